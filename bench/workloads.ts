/** The same steps in each form. Both tools run the module's very bytes. */

export interface Workload {
  script(n: number): string;
  /** The body of a test with `page`. */
  test(n: number): string;
}

export const FORM: Workload = {
  script: (n) => `
await tab.goto("/bench/form.html");
await tab.fill("#name", "User ${n}");
await tab.fill("#email", "user${n}@example.test");
await tab.check("#terms");
const [response] = await Promise.all([tab.waitForResponse("/api/sign-up"), tab.click("#submit")]);
assert((await response.json()).ok === true);
await tab.waitForText("Welcome, User ${n}", { selector: "#result" });
for (let i = 0; i < 5; i++) await tab.click("#more");
assert(await tab.count("#items li") === 5);
await tab.screenshot();`,
  test: (n) => `
await page.goto("/bench/form.html");
await page.locator("#name").fill("User ${n}");
await page.locator("#email").fill("user${n}@example.test");
await page.locator("#terms").check();
const [response] = await Promise.all([page.waitForResponse("**/api/sign-up"), page.locator("#submit").click()]);
expect((await response.json()).ok).toBe(true);
await expect(page.locator("#result")).toHaveText("Welcome, User ${n}");
for (let i = 0; i < 5; i++) await page.locator("#more").click();
await expect(page.locator("#items li")).toHaveCount(5);
await page.screenshot();`,
};

const swaggerSteps = `
await page.goto("/api_docs.html");
await page.getByText("List the products").click();
await page.getByRole("button", { name: "Try it out" }).click();
const [response] = await Promise.all([
  page.waitForResponse("**/api/products.json"),
  page.getByRole("button", { name: "Execute" }).click(),
]);
expect(response.status()).toBe(200);
expect(JSON.parse(await page.locator(".live-responses-table .highlight-code pre").innerText())).toEqual(await response.json());
await page.screenshot();`;

/** Swagger UI, a React application with 1.4 MB of script. */
export const SWAGGER: Workload = { script: () => swaggerSteps, test: () => swaggerSteps };

export function scriptFiles(folder: string, { script }: Workload, count: number): Record<string, string> {
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`${folder}/${n}.spec.ts`, script(n)]));
}

export function moduleFile(folder: string, { test }: Workload, count: number): Record<string, string> {
  const tests = Array.from({ length: count }, (_, n) => `test("spec ${n}", async ({ page }) => {${test(n)}\n});`);
  return { [`${folder}/all.spec.ts`]: ['import { expect, test } from "@playwright/test";', ...tests].join("\n") };
}
