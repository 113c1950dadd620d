import assert from "node:assert/strict";
import { all, having, not } from "../support/expect.ts";
import { conformance, fixture } from "./suite.ts";

const account = fixture("account.html");
const sentence = "The tide comes in twice a day, and the harbour fills with boats that were lying in the mud. ";

conformance("reading", [
  {
    name: "text, html, value and attr read an element, and wait for it to exist",
    page: account,
    spec: async ({ tab }) => {
      await tab.evaluate(`setTimeout(() => document.body.insertAdjacentHTML("beforeend", "<p id=late>Late</p>"), 100)`);
      return [
        await tab.text("#late"),
        await tab.text("#intro"),
        await tab.html("#intro b"),
        await tab.value("#email"),
        await tab.attr("#intro", "data-kind"),
        await tab.attr("#intro", "lang"),
        await tab.title(),
      ];
    },
    value: ["Late", "Change anything here.", "<b>anything</b>", "a@example.test", "lead", null, "Account"],
  },
  {
    name: "count and isVisible answer without waiting",
    page: `${account}<p id=ghost style="visibility: hidden">Ghost</p>`,
    spec: async ({ tab }) => [
      await tab.count("li"),
      await tab.count(".absent"),
      await Promise.all(["#save", "#far", "#secret", "#ghost", ".absent"].map((selector) => tab.isVisible(selector))),
    ],
    value: [3, 0, [true, true, false, false, false]],
    check: ({ steps }) => assert.deepEqual(steps.slice(1).filter((step) => step.durationMs > 6000), []),
  },
  {
    name: "observe lists the interactive elements with role, name, value and states",
    page: account,
    spec: ({ tab }) => tab.observe(),
    check: ({ value: { url, title, viewport, scroll, elements } }) => {
      assert.deepEqual([new URL(url).hostname, title], ["127.0.0.1", "Account"]);
      assert.deepEqual(Object.keys(scroll).sort(), ["height", "scrollHeight", "scrollWidth", "width", "x", "y"]);
      assert(scroll.scrollHeight > 3000 && viewport.width > 0);
      assert.deepEqual(elements.map(({ role, name }) => `${role} ${name}`), [
        ...["link Help", "textbox Email", "checkbox Newsletter", "button Save", "button Remove"],
        ...["button Buy", "button Buy", "button Buy", "button Far away"],
      ]);
      assert.equal(new Set(elements.map(({ id }) => id)).size, elements.length);
      assert.equal(elements[1].value, "a@example.test");
      assert.deepEqual([elements[2].states, elements[4].states], [["checked"], ["disabled"]]);
    },
  },
  {
    name: "observe widens with includeAll and narrows with viewportOnly",
    page: account,
    spec: async ({ tab }) => {
      const list = async (options) => (await tab.observe(options)).elements.map((e) => `${e.role} ${e.name}`).join();
      return [await list({ includeAll: true }), await list({ viewportOnly: true })];
    },
    value: [all(/heading Your account/, /navigation/, /main/, not(/Secret/)), all(/button Save/, not(/Far away/))],
  },
  {
    name: "ariaSnapshot gives YAML with refs, and honours a selector, depth and boxes",
    page: account,
    spec: async ({ tab }) => [
      await tab.ariaSnapshot(),
      await tab.ariaSnapshot("ul"),
      await tab.ariaSnapshot("main", { depth: 1 }),
      await tab.ariaSnapshot("nav", { boxes: true }),
    ],
    value: [
      all(/- heading "Your account"/, /- button "Save".*\[ref=e\d+\]/, /checkbox.*\[checked\]/, not(/Secret|box=/)),
      all(/button "Buy"/, not(/Save/)),
      all(/main/, not(/Buy/)),
      /link "Help".*\[box=[\d., -]+\]/,
    ],
  },
  {
    name: "extract gives the main content as Markdown or text",
    page: `<title>Coast</title><nav><a href=/>Site menu</a></nav><article><h2>Tides</h2><p>${sentence.repeat(6)}
      <p>See the <a href="table">tide table</a> for <b>today</b>.</article><script>"script text"</script>`,
    spec: async ({ tab }) => [await tab.extract("markdown"), await tab.extract("text")],
    value: [
      all(/#+ Tides/, /\[tide table\]\(.*table\)/, /\*\*today\*\*/, not(/Site menu|script text/)),
      all(/See the tide table for today\./, not(/\*\*|<b>|script text/)),
    ],
  },
  {
    name: "extract fails when there is no content",
    page: "<div></div>",
    spec: ({ tab }) => tab.extract("markdown"),
    fails: /content/,
  },
  {
    name: "waitFor and waitForSelector wait for each state",
    page: `<p id=a hidden>A</p>`,
    spec: async ({ tab, page }) => {
      const later = (change) => tab.evaluate(`setTimeout(() => { ${change} }, 80)`);
      const seen = [await (await tab.waitFor("#a")).attr("id")];
      for (const options of [{ visible: true }, { hidden: true }, { state: "visible" }, { state: "hidden" }]) {
        await later("a.hidden = !a.hidden");
        await tab.waitForSelector("#a", options);
        seen.push(await tab.isVisible("#a"));
      }
      await later("a.remove()");
      await page.waitForSelector("#a", { state: "detached" });
      return [...seen, await tab.count("#a")];
    },
    value: ["a", true, false, true, false, 0],
  },
  {
    name: "waitForText sees only visible text, within its selector",
    page: `<p hidden>Unseen</p><p id=a></p><p id=b>Elsewhere</p>`,
    spec: async ({ tab, soon, failure }) => {
      await tab.evaluate(`setTimeout(() => a.innerHTML = "Order <b>42</b>", 80)`);
      await tab.waitForText("Order 42");
      const text = await tab.text("#a");
      await tab.waitForText(/order \d+/i, { selector: "#a" });
      const misses = [tab.waitForText("Unseen", soon), tab.waitForText("Elsewhere", { selector: "#a", ...soon })];
      return [text, ...await Promise.all(misses.map(failure))];
    },
    value: ["Order 42", /Unseen/, /Elsewhere/],
  },
  {
    name: "waitForFunction sees changes outside the DOM, and gives the first truthy value",
    page: "",
    spec: async ({ tab, page, soon, failure }) => {
      await tab.evaluate("setTimeout(() => log.push(5), 80)");
      return [
        await tab.waitForFunction((factor) => globalThis.log[0] * factor, { polling: 20 }, 3),
        await tab.waitForFunction("log.length"),
        await (await page.waitForFunction(() => ({ first: globalThis.log[0] }))).jsonValue(),
        await failure(tab.waitForFunction(() => Promise.resolve(false), soon)),
      ];
    },
    value: [15, 1, { first: 5 }, /after \d{3,4} ms/],
  },
  {
    name: "a handle acts on and reads its element",
    page: `<input id=a style="all: unset; position: absolute; left: 10px; top: 20px; width: 100px; height: 30px"
      onmouseover="log.push('over')"><ul id=list style="margin-top: 90px"><li>x<li>y</ul><li>outside`,
    spec: async ({ tab, page, log, clicks }) => {
      const field = await tab.waitFor("#a");
      await field.hover();
      await field.focus();
      await field.fill("ab");
      await field.type("c");
      await field.press("Backspace");
      await field.click();
      const list = await page.$("#list");
      return [
        [await field.value(), await field.boundingBox(), (await log())[0], await clicks()],
        await field.evaluate((element, suffix) => element.id + suffix, "!"),
        [await (await list.$("li")).text(), (await list.$$("li")).length],
        await list.$eval("li", (item) => item.textContent),
        await list.$$eval("li", (items) => items.map((item) => item.textContent)),
      ];
    },
    value: [["ab", { x: 10, y: 20, width: 100, height: 30 }, "over", ["a"]], "a!", ["x", 2], "x", ["x", "y"]],
  },
  {
    name: "a hidden element has no box, and a disposed handle is refused",
    page: account,
    spec: async ({ page, failure }) => {
      const [hidden, save] = [await page.$("#secret"), await page.$("#save")];
      await save.dispose();
      await save.dispose();
      return [await hidden.boundingBox(), await failure(() => save.click())];
    },
    value: [null, /dispose/],
  },
  {
    name: "page speaks puppeteer",
    page: account,
    spec: async ({ page, clicks }) => {
      await page.click("text/Save");
      await page.type("#email", "!");
      return {
        content: await page.content(),
        absent: [await page.$(".absent"), await page.$$(".absent")],
        items: (await page.$$("li")).length,
        email: await page.$eval("#email", (field, prefix) => prefix + field.value, ">"),
        ids: await page.$$eval("li button", (buttons, last) => buttons.slice(last).map(({ id }) => id), -1),
        first: (await clicks())[0],
      };
    },
    value: {
      content: all(/^<!DOCTYPE html>/i, /<h1>Your account<\/h1>/),
      absent: [null, []],
      items: 3,
      email: ">a@example.test!",
      ids: ["buy-rice"],
      first: "save",
    },
  },
  {
    name: "each getBy locator finds its element",
    page: account,
    spec: ({ page }) =>
      Promise.all([
        page.getByRole("button", { name: "Save" }),
        page.getByRole("checkbox", { checked: true }),
        page.getByText(/^far/i),
        page.getByText("Help", { exact: true }),
        page.getByLabel("Email"),
        page.getByPlaceholder("you@host"),
        page.getByAltText("Logo"),
        page.getByTitle("Keep changes"),
        page.getByTestId("save-button"),
      ].map((locator) => locator.attr("id"))),
    value: ["save", "news", "far", "help", "email", "email", "logo", "save", "save"],
  },
  {
    name: "locators narrow, go deeper and find their element anew",
    page: account,
    spec: async ({ page, clicks }) => {
      const buttons = page.locator("li").getByRole("button");
      await buttons.first().click();
      await page.evaluate(`document.querySelector("ul").innerHTML += ""`);
      await buttons.first().click();
      await buttons.last().click();
      await buttons.nth(1).click();
      await page.locator("li").filter({ hasText: "rice" }).locator("button").click();
      await page.locator("#email").fill("new");
      return [await clicks(), await buttons.count(), await (await page.locator("#email").waitHandle()).value()];
    },
    value: [["buy-milk", "buy-milk", "buy-rice", "buy-eggs", "buy-rice"], 3, "new"],
  },
  {
    name: "a getBy locator fails when ambiguous, and setTimeout limits a locator",
    page: account,
    spec: async ({ page, soon, failure, clicks }) => [
      await failure(page.getByRole("button", { name: "Buy" }).click(soon)),
      await failure(page.locator(".absent").setTimeout(150).click()),
      await clicks(),
    ],
    value: [/3 (elements|matches)/, /150 ?ms/, []],
  },
  {
    name: "browser describes itself, and closing it ends only the script's view",
    page: account,
    spec: async ({ browser, tab }) => {
      const before = {
        titles: await Promise.all((await browser.pages()).map((page) => page.title())),
        version: await browser.version(),
        endpoint: browser.wsEndpoint(),
        connected: browser.connected,
      };
      await tab.title();
      await browser.disconnect();
      await browser.close();
      return [before, browser.connected];
    },
    value: [having({ titles: ["Account"], version: /./, endpoint: /^(headless|cmux):\/\/./, connected: true }), false],
  },
]);
