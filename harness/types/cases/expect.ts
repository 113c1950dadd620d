import { expect as base, type Located } from "tabspec";
import { is } from "./same.ts";

const button = page.getByRole("button");
is<Promise<void>>()(expect(button).not.toHaveText([/a/, "b"], { ignoreCase: true }));
is<Promise<void>>()(expect(tab.ref("e1")).toBeVisible());
is<Promise<void>>()(expect.soft(tab).toHaveURL((url) => url.pathname === "/"));
is<Promise<void>>()(expect(await page.goto("/")).toBeOK());
is<Promise<void>>()(expect(tab.title()).resolves.not.toBe(""));
is<Promise<void>>()(expect(tab.click("a")).rejects.toThrow(/covered/));
is<Promise<void>>()(expect.poll(() => tab.count("li"), { intervals: [10] }).toBeGreaterThan(1));
is<Promise<void>>()(expect(() => tab.click("a")).toPass());
is<void>()(expect(await read.json("a.json")).toEqual({ id: expect.any(Number), tags: expect.not.arrayOf(1) }));

const extended = base.extend({
  toBeMultipleOf(received: number, factor: number) {
    return { pass: received % factor === 0, message: () => `${this.isNot} ${this.utils.printReceived(received)}` };
  },
  toBeWide: async (received: Located) => ({ pass: (await received.boundingBox())!.width > 100 }),
});
is<void>()(extended(4).not.toBeMultipleOf(3));
is<Promise<void>>()(extended.soft(button).toBeWide());
extended([4]).toEqual([extended.toBeMultipleOf(2)]);

// @ts-expect-error: it is for a locator
expect("text").toBeVisible();
// @ts-expect-error: it is for a page
expect(button).toHaveURL("/");
// @ts-expect-error: it is for a locator
expect(page).toHaveText("a");
// @ts-expect-error: a frame has no picture of its own
expect(tab.mainFrame()).toHaveScreenshot();
// @ts-expect-error: the handle is not awaited
expect(page.$("a")).toBeVisible();
// @ts-expect-error: poll takes only matchers of values
expect.poll(() => button).toBeVisible();
// @ts-expect-error: a count is a number
expect(button).toHaveCount("1");
// @ts-expect-error: it is for numbers
extended("4").toBeMultipleOf(2);
// @ts-expect-error: its argument is a number
extended(4).toBeMultipleOf("2");
