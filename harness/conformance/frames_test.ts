import assert from "node:assert/strict";
import { all } from "../support/expect.ts";
import { json } from "../support/routes.ts";
import { responseTo } from "../support/run_folder.ts";
import { conformance, failedAtOnce } from "./suite.ts";

const routes = {
  form: `<label>Card <input id=card></label><button id=pay onclick="fetch('api')">Pay</button><a href=done>Next</a>`,
  done: "<h1>Done</h1>",
  api: json("paid"),
};
// Far down and with a thick border, so that a click which ignores either lands elsewhere.
const iframe = (source, name = "checkout") =>
  `<iframe id=${name} name=${name} src="${source}" width=500 height=300
    style="margin: 900px 0 0 70px; border: 25px solid; padding: 15px"></iframe>`;

/** The same cases for a frame of the page's own origin and for one of another site. */
function frameCases(kind, prefix) {
  const page = `<button id=outer>Outer</button>${iframe(`${prefix}form`)}`;
  return [{
    name: `a ${kind} frame acts, reads and waits in its own document`,
    page,
    routes,
    spec: async ({ tab, clicks }) => {
      const frame = await tab.frame("#checkout");
      await frame.fill("aria/Card", "42");
      await frame.type("#card", "43");
      await frame.click("text/Pay");
      const paid = await (await tab.waitForResponse("/api")).json();
      const inside = [frame.name(), await frame.value("#card"), await frame.evaluate("clicks"), paid];
      await frame.click("a");
      await frame.waitForText("Done");
      return [inside, frame.url(), tab.url(), await tab.count("h1"), await clicks()];
    },
    value: [["checkout", "4243", ["pay"], "paid"], /\/done$/, /\/$/, 0, []],
    check: (spec, run) => assert.equal(run.blobText(responseTo(spec, "/api").body), '"paid"'),
  }, {
    name: `observe and ariaSnapshot look into a ${kind} frame, and their refs work from the tab`,
    page,
    routes,
    spec: async ({ tab }) => {
      const { elements } = await tab.observe();
      await tab.fill(`e${elements.find(({ name }) => name === "Card").id}`, "42");
      await tab.click((await tab.ariaSnapshot()).match(/button "Pay".*\[ref=(\w+)\]/)[1]);
      const distinct = new Set(elements.map(({ id }) => id)).size;
      return [distinct, await (await tab.frame("#checkout")).evaluate("[card.value, clicks]")];
    },
    value: [4, ["42", ["pay"]]],
  }, {
    name: `a ${kind} frame inside a ${kind} frame is reached`,
    page: iframe(`${prefix}middle`, "middle"),
    routes: { ...routes, middle: `<iframe id=inner name=inner src="form" style="margin: 400px 0 0 40px"></iframe>` },
    spec: async ({ tab, page }) => {
      await page.frameLocator("#middle").frameLocator("#inner").getByRole("button", { name: "Pay" }).click();
      return [await (await tab.frame({ name: "inner" })).evaluate("clicks"), tab.frames().length];
    },
    value: [["pay"], 3],
  }, {
    name: `a cover over a ${kind} frame stops a click inside it`,
    page: `${page}<div id=consent style="position: fixed; inset: 0"></div>`,
    routes,
    spec: async ({ tab, failure, clicks }) => {
      const frame = await tab.frame("#checkout");
      await frame.waitFor("#pay");
      return [await failure(frame.click("#pay", { timeout: 1000 })), await frame.evaluate("clicks"), await clicks()];
    },
    value: [all(/covered/, /consent/), [], []],
  }];
}

conformance("frames", [
  ...frameCases("same-origin", ""),
  ...frameCases("cross-origin", "{{other}}"),
  {
    name: "a frame of the page's origin inside a cross-origin frame is reached",
    page: `<iframe id=middle width=500 height=300></iframe>
      <script>middle.src = "{{other}}middle#" + location.href + "form"</script>`,
    routes: { ...routes, middle: `<iframe id=inner></iframe><script>inner.src = location.hash.slice(1)</script>` },
    spec: async ({ tab }) => {
      const inner = await (await tab.frame("#middle")).frame("#inner");
      await inner.click("#pay");
      return [inner.url(), await inner.evaluate("clicks")];
    },
    value: [/127\.0\.0\.1.*form$/, ["pay"]],
  },
  {
    name: "frames are found by name, URL, handle and predicate, and listed",
    page: `${iframe("form")}<iframe name=inline srcdoc="<p>Inline</p>"></iframe>`,
    routes,
    spec: async ({ tab }) => {
      await tab.evaluate(
        `setTimeout(() => document.body.insertAdjacentHTML("beforeend", "<iframe name=late src=done></iframe>"), 80)`,
      );
      const found = [
        await tab.waitForFrame("/done"),
        await tab.waitForFrame((frame) => frame.name() === "late"),
        await tab.frame({ name: "checkout" }),
        await tab.frame({ url: /form$/ }),
        await (await tab.waitFor("#checkout")).contentFrame(),
      ];
      return [
        found.map((frame) => frame.name()),
        await (await tab.frame({ name: "inline" })).text("p"),
        [tab.frames().length, tab.mainFrame().url() === tab.url()],
      ];
    },
    value: [["late", "late", "checkout", "checkout", "checkout"], "Inline", [4, true]],
  },
  {
    name: "a call on a frame that was removed fails at once",
    page: iframe("form"),
    routes,
    spec: async ({ tab }) => {
      const frame = await tab.frame("#checkout");
      await tab.evaluate(() => document.querySelector("iframe").remove());
      await frame.click("#pay");
    },
    fails: /detached|removed|gone|left/,
    check: failedAtOnce,
  },
]);
