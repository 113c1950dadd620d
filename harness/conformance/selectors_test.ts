import assert from "node:assert/strict";
import { all } from "../support/expect.ts";
import { stepOf } from "../support/run_folder.ts";
import { conformance, failedAtOnce, fixture } from "./suite.ts";

const account = fixture("account.html");

/** A case in which each selector must find the element with the given id. */
function finds(name, page, idBySelector) {
  const spec = `await tab.goto("{{here}}");
    const found = {};
    for (const selector of ${
    JSON.stringify(Object.keys(idBySelector))
  }) found[selector] = await tab.attr(selector, "id");
    return found;`;
  return { name, page, spec, value: idBySelector };
}

conformance("selectors", [
  finds("CSS and puppeteer's prefixes find their element", account, {
    "#save": "save",
    "li:nth-child(2) > button": "buy-eggs",
    '[title="Keep changes"]': "save",
    "text/Save": "save",
    "text/Far aw": "far",
    "aria/Email": "email",
    'aria/Save[role="button"]': "save",
    "xpath///nav/a": "help",
    "pierce/#save": "save",
    "p-text/Save": "save",
    "p-aria/Email": "email",
    "p-xpath///nav/a": "help",
    "p-pierce/#save": "save",
    "::-p-text(Save)": "save",
    "::-p-aria(Email)": "email",
    "::-p-xpath(//nav/a)": "help",
  }),
  finds("Playwright's forms find their element, and >> chains any forms", account, {
    "text=Save": "save",
    'text="Save"': "save",
    'li:has-text("eggs") button': "buy-eggs",
    "#secret:visible, #far:visible": "far",
    'role=button[name="Save"]': "save",
    "main >> text=Save": "save",
    'li:has-text("rice") >> aria/Buy': "buy-rice",
    "xpath///li[2] >> text/Buy": "buy-eggs",
  }),
  finds(
    "selectors look into open shadow roots",
    `<div><template shadowrootmode="open"><p><template shadowrootmode="open">
      <button id=deep class=inner>Deep</button></template></p></template></div>`,
    { ".inner": "deep", "pierce/.inner": "deep", "text/Deep": "deep", "aria/Deep": "deep" },
  ),
  finds(
    "text matches the innermost visible element, exact matches first",
    `<p hidden>Pay</p><p id=long>Pay later</p><div id=outer><span id=exact>Pay</span></div>
    <p id=spaced>Two\n   words</p><p id=odd>Say "hi" (größer) 日本</p><script>"Two words"</script>
    <button id=draft>Send draft</button><button id=send>Send</button>`,
    {
      "text/Pay": "exact",
      "text/later": "long",
      "text/Two words": "spaced",
      'text/Say "hi" (größer) 日本': "odd",
      "aria/Send": "send",
    },
  ),
  {
    name: "a text or name shared by a wrapper and its control acts on the control",
    page: `<div id=wrapper style="padding: 0 0 300px"><button id=go>Go</button></div>
      <table><tr><td id=cell style="padding: 0 400px 0 0"><a id=edit href="#">Edit</a></table>
      <section aria-label=Search><input id=query aria-label=Search></section>`,
    spec: async ({ tab, clicks }) => {
      for (const selector of ["text/Go", "aria/Go", "text=Go", "text/Edit", "aria/Edit"]) await tab.click(selector);
      const clicked = await clicks();
      await tab.fill("aria/Search", "cats");
      return [clicked, await tab.value("#query")];
    },
    value: [["go", "go", "go", "edit", "edit"], "cats"],
  },
  {
    name: "a selector takes its first match and the step notes how many there were",
    page: account,
    spec: async ({ tab, clicks }) => {
      await tab.click("li button");
      return await clicks();
    },
    value: ["buy-milk"],
    check: (spec) => assert.equal(stepOf(spec, "tab.click").matches, 3),
  },
  {
    name: "every spelling of a ref, an id, a handle and a locator is a selector",
    page: account,
    spec: async ({ tab, page, clicks }) => {
      const { id } = (await tab.observe()).elements.find(({ name }) => name === "Save");
      for (const prefix of ["e", "@e", "aria-ref=e", "aria-ref/e", "ariaref/e"]) await tab.click(prefix + id);
      await (await tab.id(id)).click();
      await (await tab.ref(`e${id}`)).click();
      await tab.click(await tab.waitFor("#save"));
      await tab.click(page.locator("#save"));
      return await clicks();
    },
    value: Array(9).fill("save"),
  },
  {
    name: "ids and refs are one numbering that stays bound to its nodes",
    page: `<button id=a>Alpha</button><button id=b>Beta</button>`,
    spec: async ({ tab, clicks }) => {
      const idOf = async (wanted) => (await tab.observe()).elements.find(({ name }) => name === wanted).id;
      const first = await idOf("Beta");
      await tab.evaluate(() => document.body.insertAdjacentHTML("afterbegin", "<button id=c>Gamma</button>"));
      const inSnapshot = Number((await tab.ariaSnapshot()).match(/"Beta".*\[ref=e(\d+)\]/)[1]);
      await tab.click(`e${first}`);
      return [inSnapshot === first, await idOf("Beta") === first, await idOf("Gamma") !== first, await clicks()];
    },
    value: [true, true, true, ["b"]],
  },
  {
    name: "a ref or handle to a re-rendered node is stale at once",
    page: `<div id=box><button id=a>Alpha</button></div>`,
    spec: async ({ tab, failure, clicks }) => {
      const [{ id }] = (await tab.observe()).elements;
      const handle = await tab.waitFor("#a");
      await tab.evaluate(() => void (box.innerHTML += ""));
      await tab.observe();
      return [await failure(tab.click(`e${id}`)), await failure(handle.click()), await clicks()];
    },
    value: [/stale/i, /stale/i, []],
    check: failedAtOnce,
  },
  {
    name: "a ref from before a navigation is stale, also once the new page is numbered",
    page: `<button id=a>Alpha</button>`,
    spec: async ({ tab, failure, clicks }) => {
      const [{ id }] = (await tab.observe()).elements;
      await tab.reload();
      const before = await failure(tab.click(`e${id}`));
      await tab.observe();
      return [before, await failure(tab.click(`e${id}`)), await clicks()];
    },
    value: [/stale/i, /stale/i, []],
    check: failedAtOnce,
  },
  {
    name: "a ref never given out and a malformed selector fail at once",
    page: account,
    spec: async ({ tab, failure }) => [
      await failure(tab.click("e9999")),
      await failure(tab.click("button[")),
      await failure(tab.click("xpath///*[")),
      await failure(() => tab.click("")),
    ],
    value: [all(/e9999/, /observe|ariaSnapshot/), /button\[/, /\/\/\*\[/, /selector/i],
    check: failedAtOnce,
  },
]);
