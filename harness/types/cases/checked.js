// @ts-check
import "tabspec/globals";

/** @param {import("tabspec").Tab} popup */
export const titleOf = (popup) => popup.evaluate(() => document.title);

(await titleOf(await tab.waitForPopup())).toUpperCase();
// @ts-expect-error: a title is a string
(await titleOf(tab)).toFixed();
// @ts-expect-error: no such call
await tab.clik("a");
