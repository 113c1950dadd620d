import { mergeTests, type Tab, test as base } from "tabspec";
import { is } from "./same.ts";

class Cart {
  constructor(readonly tab: Tab, readonly size: number) {}
}

const test = base.extend<{ cart: Cart; size: number; log: void }, { port: number }>({
  size: [1, { option: true }],
  port: [({ browserName }, use, { workerIndex }) => use(browserName.length + workerIndex), { scope: "worker" }],
  cart: async ({ tab, size, port }, use, info) => await use(new Cart(tab, size + port + info.retry)),
  log: [({ cart: _ }, use) => use(), { auto: true }],
  page: async ({ page }, use) => {
    await page.goto("/");
    await use(page);
  },
}).extend({ cart: ({ cart }, use) => use(new Cart(cart.tab, 2)) });

test.describe.serial("cart", { tag: ["@cart"] }, () => {
  test.use({ size: 2 });
  test.skip(({ size }) => size > 2, "too large");
  test.beforeAll(({ port }) => is<number>()(port));
  test("has fixtures", async ({ cart }) => {
    is<Cart>()(cart);
    is<number>()(await test.step("count", () => cart.tab.count("li")));
  });
});

mergeTests(test, base.extend<{ user: string }>({ user: "ann" }))("has both", ({ cart, user }) => {
  is<Cart>()(cart);
  is<string>()(user);
});
base.extend({ untyped: 1 })("knows the name", ({ untyped }) => is<unknown>()(untyped));

// @ts-expect-error: only the extended test has it
base("a", ({ cart }) => cart);
// @ts-expect-error: the value is of another type
base.extend<{ size: number }>({ size: ({ tab }, use) => use(tab.url()) });
// @ts-expect-error: a worker fixture must say so
base.extend<object, { port: number }>({ port: 1 });
// @ts-expect-error: a worker fixture has no tab
base.extend<object, { url: string }>({ url: [({ tab }, use) => use(tab.url()), { scope: "worker" }] });
// @ts-expect-error: the option is a number
test.use({ size: "2" });
// @ts-expect-error: no such option
test.use({ sise: 2 });
// @ts-expect-error: a tag starts with @
test("b", { tag: "fast" }, () => {});
// @ts-expect-error: it has no tab
test.beforeAll(({ page }) => page);
