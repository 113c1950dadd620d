// Forty tests that only read.
import { expect, test } from "@playwright/test";

for (const name of ["alpha", "beta", "gamma", "delta"]) {
  const home = `/tester/${name}`;

  test(`${name} is found by a search`, async ({ page }) => {
    await page.goto("/explore/repos");
    await page.getByRole("searchbox").fill(name);
    await page.keyboard.press("Enter");
    await expect(page.locator(".flex-item-title")).toHaveText([new RegExp(name)]);
  });

  test(`${name} shows its readme`, async ({ page }) => {
    await page.goto(home);
    await expect(page.locator("#readme")).toContainText(`All about ${name}`);
  });

  test(`${name} opens a file`, async ({ page }) => {
    await page.goto(`${home}/src/branch/main/notes.txt`);
    await expect(page.locator(".file-view")).toContainText(`Notes on ${name}`);
  });

  test(`${name} lists its commits`, async ({ page }) => {
    await page.goto(`${home}/commits/branch/main`);
    await expect(page.locator("#commits-table .commit-summary")).toHaveText(["Add notes", "Initial commit"]);
  });

  test(`${name} lists its issues`, async ({ page }) => {
    await page.goto(`${home}/issues`);
    await expect(page.locator("#issue-list .issue-title")).toHaveCount(2);
  });

  test(`${name} opens an issue`, async ({ page }) => {
    await page.goto(`${home}/issues`);
    await page.getByRole("link", { name: "It is slow" }).click();
    await expect(page.locator(".render-content strong")).toHaveText(name);
  });

  test(`${name} has a label`, async ({ page }) => {
    await page.goto(`${home}/labels`);
    await expect(page.locator(".issue-label-list")).toContainText("bug");
  });

  test(`${name} has a milestone`, async ({ page }) => {
    await page.goto(`${home}/milestones`);
    await expect(page.getByRole("link", { name: "First" })).toBeVisible();
  });

  test(`${name} has a release`, async ({ page }) => {
    await page.goto(`${home}/releases`);
    await expect(page.getByRole("link", { name: `${name} one` })).toBeVisible();
  });

  test(`${name} lists its branches`, async ({ page }) => {
    await page.goto(`${home}/branches`);
    await expect(page.getByRole("link", { name: "main", exact: true })).toBeVisible();
  });
}
