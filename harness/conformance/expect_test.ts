import assert from "node:assert/strict";
import { all } from "../support/expect.ts";
import { html } from "../support/routes.ts";
import { PICTURE_CASE } from "../visual/picture_case.ts";
import { conformance } from "./suite.ts";

const PAGE = `<!DOCTYPE html><title> The  shop </title>
  <h1 id="top" class="big red" data-n="1">Hello <b>big</b>
    world<script type="text/plain">code</script></h1>
  <ul><li class="a">One</li><li class="a b">Two</li><li>Three</li></ul>
  <label>Name <input id="name" value="Ada" aria-describedby="hint"></label><p id="hint">In full</p>
  <label id="agree"><input type="checkbox" checked> Agree</label>
  <input id="fixed" readonly aria-label="Fixed"><button disabled><span>Pay</span></button>
  <select multiple aria-label="Sizes"><option selected>s<option>m<option selected>l</select>
  <a href="/cart/">Cart: 2</a><p id="gone" hidden>Gone</p><div id="host"></div><div id="empty"> </div>
  <iframe src="inner"></iframe><p id="far">Far</p>`;

conformance("expect", [PICTURE_CASE, {
  name: "each retrying matcher passes when it should, under a strict CSP, and is one step",
  page: html(PAGE, { headers: { "content-security-policy": "default-src 'self'" } }),
  routes: { inner: "<h2>Inside</h2>" },
  spec: async ({ tab, page, here }) => {
    await tab.evaluate(() => {
      document.querySelector("#host").attachShadow({ mode: "open" }).innerHTML = "<i>Shadow</i>";
      document.querySelector("#far").style.marginTop = "3000px";
      document.querySelector("#name").focus();
      document.querySelector("h1").model = { ids: [1, 2] };
      setTimeout(() => document.querySelector("#empty").after(document.createElement("hr")), 150);
    });
    const at = (selector) => expect(page.locator(selector));
    await at("hr").toBeAttached();
    await at("h1").toBeVisible();
    await at("#gone").toBeHidden();
    await at("#none").not.toBeVisible();
    await at("#none").toBeAttached({ attached: false });
    await expect(page.frameLocator("#none").locator("p")).toHaveCount(0);
    await expect(page.frameLocator("iframe").getByRole("heading")).toHaveText("Inside");
    await at("h1").toHaveText("Hello big world");
    await at("h1").toContainText("BIG w", { ignoreCase: true });
    await at("h1").not.toHaveText(/big world/);
    await at("h1").toHaveText(/big world/, { useInnerText: true });
    await at("#host").toHaveText("Shadow");
    await at("li").toHaveText(["One", /T/, "Three"]);
    await at("li").not.toHaveText(["One", "Three"]);
    await at("li").toContainText(["ne", "ree"]);
    await at("li").not.toContainText(["ree", "ne"]);
    await at("li").toHaveClass(["a", /b/, ""]);
    await at("h1").toContainClass("red big");
    await at("h1").not.toContainClass("bi");
    await at("h1").toHaveId("top");
    await at("h1").toHaveAttribute("data-n", { timeout: 9000 });
    await at("h1").not.toHaveAttribute("data-n", "2");
    await at("h1").toHaveCSS("display", "block");
    await at("h1").toHaveJSProperty("model.ids", [1, 2]);
    await at("h1").toHaveRole("heading");
    await at("h1").toBeInViewport({ ratio: 1 });
    await at("#far").not.toBeInViewport();
    await at("#empty").toBeEmpty();
    await at("#name").toBeFocused();
    await at("#name").toBeEditable();
    await at("#fixed").toBeEditable({ editable: false });
    await at("#name").toHaveAccessibleName("Name");
    await at("#name").toHaveAccessibleDescription(/full/);
    await expect(await tab.waitFor("#name")).toHaveValue("Ada");
    await at("select").toHaveValues(["s", /l/]);
    await at("#agree").toBeChecked();
    await at("#agree").not.toBeChecked({ indeterminate: true });
    await at("button span").toBeDisabled();
    await at("#name").toBeEnabled();
    await expect(tab).toHaveTitle("The shop");
    await expect(page).toHaveURL(here);
    await expect(page).toHaveURL((url) => url.pathname === here);
    await expect(page).toMatchAriaSnapshot(`
      - heading /^Hello/ [level=1]
      - list:
        - listitem: One
        - listitem: /Th/
      - textbox "Name": Ada
      - checkbox "Agree" [checked]
      - 'link "Cart: 2"':
        - /url: /cart/
    `);
    await at("ul").not.toMatchAriaSnapshot("- list:\n  - /children: equal\n  - listitem: One");
    await at("body").not.toMatchAriaSnapshot("- checkbox [checked=false]");
  },
  check(spec) {
    const calls = spec.steps.map(({ call }) => call);
    assert.deepEqual(calls.slice(2, 4), ["locator.expect.toBeAttached", "locator.expect.toBeVisible"]);
    assert.equal(calls.length, 48);
  },
}, {
  name: "a retrying matcher that fails says what it expected and received",
  page: html(PAGE),
  routes: { inner: "" },
  spec: async ({ page, soon, failure }) => {
    // The first look is the slow one, and must not have the short limit.
    await expect(page).toMatchAriaSnapshot("- list");
    const at = (selector) => expect.configure(soon)(page.locator(selector));
    return Promise.all([
      () => at("#hint").toHaveText("Short"),
      () => at("#hint").not.toBeVisible(),
      () => at("#hnit").not.toHaveText("Any"),
      () => at("li").toHaveCount(2),
      () => at("ul").toMatchAriaSnapshot("- listitem: Four"),
      () => expect(page, "the title").toHaveTitle(/Bank/, soon),
      () => expect(page.locator("li")).toBeVisible(),
      () => expect(page.locator("h1")).not.toBeChecked(),
      () => at("ul").toMatchAriaSnapshot("- list [sorted]"),
      () => at("h1").toHaveText("a", { ignorecase: true }),
      () => expect("h1").toBeVisible(),
    ].map(failure));
  },
  value: [
    /^expect\(locator\("#hint"\)\)\.toHaveText\(\) failed: .* \d+ ms\)\nExpected: "Short"\nReceived: "In full"$/,
    /\.not\.toBeVisible\(\) failed.*\nExpected: not visible\nReceived: visible/,
    /no element matches.*\nExpected: not "Any"\nReceived: no element/,
    /Expected: 2\nReceived: 3/,
    /Expected:\n {2}- listitem: Four\nReceived:\n {2}- list:\n {4}- listitem: One/,
    all(/^the title\n\nexpect\(page\)\.toHaveTitle\(\) failed/, /Received: "The shop"/),
    /3 elements match \(strict mode violation\)/,
    /is not a checkbox/,
    /template is not valid: \[sorted\]/,
    /did you mean "ignoreCase"/,
    /takes a locator or a handle, and was given "h1"/,
  ],
}]);
