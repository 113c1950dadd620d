import { type Download, expect, type Locator, type Page, type Request, test } from "tabspec";
import { is } from "./same.ts";

class Catalog {
  readonly items: Locator;
  constructor(readonly page: Page) {
    this.items = page.getByRole("listitem").filter({ has: page.getByText("Herb") });
  }
}

test.use({ viewport: { width: 400, height: 600 }, locale: "sv-SE", storageState: { cookies: [], origins: [] } });

test("speaks Playwright's dialect", async ({ page, tab, context, request }) => {
  const { items } = new Catalog(page);
  is<number>()(await page.evaluate(({ a, b }) => a + b, { a: 1, b: 2 }));
  is<string>()(await items.evaluate((item, end) => item.innerText + end, "."));
  is<number>()(await (await page.waitForFunction((n) => n + 1, 1, { timeout: 5 })).jsonValue());
  is<void>()(await items.waitFor({ state: "hidden" }));
  is<Locator>()(page.frameLocator("iframe").first().owner());
  is<Download>()(await page.waitForEvent("download"));
  is<Page>()(await context.waitForEvent("page"));
  is<Request>()(await page.waitForRequest((sent) => sent.postData() === null));
  await context.route("**/api", async (route) => route.fulfill({ response: await request.get("/other") }));
  await page.press("input", "Enter", { strict: true });
  await tab.click(items);
  await expect(items).toHaveCount(2);
  await expect(page).toHaveTitle(/Shop/);
  await expect(await request.post("/api", { data: { id: 1 } })).toBeOK();

  // @ts-expect-error: that is tab's
  await page.observe();
  // @ts-expect-error: it takes one argument
  await page.evaluate((a: number, b: number) => a + b, 1, 2);
  // @ts-expect-error: the selector comes first
  await page.press("Enter");
  // @ts-expect-error: only a script's route takes a fixed answer
  await page.route("**/api", "abort");
  // @ts-expect-error: a frame locator is not an element
  await page.frameLocator("iframe").click();
  // @ts-expect-error: tabspec has no such event
  page.on("filechoser", () => {});
});

// @ts-expect-error: it is on or off
test.use({ isMobile: "phone" });
