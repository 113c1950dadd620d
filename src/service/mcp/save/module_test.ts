import assert from "node:assert/strict";
import { asModule } from "./module.ts";

const CASES = {
  'await tab.click("li", { force: true });': 'await page.locator("li").first().click({ force: true });',
  'await tab.count("li");': 'await page.locator("li").count();',
  'await tab.type("#a", "x");': 'await page.locator("#a").pressSequentially("x");',
  'await tab.press("Enter");': 'await page.keyboard.press("Enter");',
  'await tab.press("#a", "Enter");': 'await page.locator("#a").press("Enter");',
  'await page.keyboard.type("x");': 'await page.keyboard.type("x");',
  'await tab.drag("#a", "#b");': 'await page.locator("#a").dragTo(page.locator("#b"));',
  'await tab.waitFor("#a");': 'await page.locator("#a").waitFor({ state: "attached" });',
  'await tab.waitForUrl("/a");': 'await page.waitForURL((url) => url.href.includes("/a"));',
  'await tab.frameLocator("#f").locator("#a").value();':
    'await page.locator("#f").contentFrame().locator("#a").inputValue();',
  'const a = tab.locator("#a"); await a.attr("x");': 'const a = page.locator("#a"); await a.getAttribute("x");',
  'f(await tab.text("#a"));': 'f((await page.locator("#a").innerText()).trim());',
  // These have no plain equivalent.
  'const a = page.locator("#a"); await a.html();': 'const a = tab.locator("#a"); await a.html();',
  'await tab.click("#a", { count: 3 });': 'await tab.click("#a", { count: 3 });',
  'await tab.click("aria/Save");': 'await tab.click("aria/Save");',
  'await tab.press("Enter", "input");': 'await tab.press("Enter", "input");',
  'await page.goto("/", { waitUntil: "networkidle2" });': 'await tab.goto("/", { waitUntil: "networkidle2" });',
};

Deno.test("a module has Playwright's call wherever that means the same", () => {
  for (const [script, expected] of Object.entries(CASES)) {
    const { code, onTab } = asModule(script, "t", new Set());
    assert.equal(code.split("\n").at(-3)!.trim(), expected);
    assert.equal(onTab.length > 0, expected.includes("tab."), script);
  }
});
