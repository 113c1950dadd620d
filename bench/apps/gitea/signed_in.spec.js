// Tests that post a form.
import { expect, test } from "@playwright/test";

async function signIn(page, password = "bench-password-1") {
  await page.goto("/user/login");
  await page.getByLabel("Username or Email Address").fill("tester");
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign In" }).click();
}

test("a wrong password is refused", async ({ page }) => {
  await signIn(page, "another-password");
  await expect(page.getByText("Username or password is incorrect.")).toBeVisible();
});

test("the dashboard lists the repositories", async ({ page }) => {
  await signIn(page);
  await expect(page.locator(".repo-owner-name-list li")).toHaveCount(4);
});

test("the settings show the account", async ({ page }) => {
  await signIn(page);
  await page.waitForURL("/");
  await page.goto("/user/settings");
  await expect(page.locator("#username")).toHaveValue("tester");
});

test("a comment is previewed", async ({ page }) => {
  await signIn(page);
  await page.waitForURL("/");
  await page.goto("/tester/alpha/issues/new");
  await page.locator("textarea[name=content]").fill("It is **urgent**");
  await page.getByText("Preview", { exact: true }).click();
  await expect(page.locator(".markup strong")).toHaveText("urgent");
});
