// Swagger UI, a React app, driven through `page` and locators: send a request and compare what it shows.
await page.goto("/api_docs.html");

await page.getByText("List the products").click();
await page.getByRole("button", { name: "Try it out" }).click();
const [response] = await Promise.all([
  page.waitForResponse("/api/products.json"),
  page.getByRole("button", { name: "Execute" }).click(),
]);
assert.equal(response.status(), 200);

const shown = await tab.text(".live-responses-table .highlight-code pre");
assert.deepEqual(JSON.parse(shown), await response.json());
