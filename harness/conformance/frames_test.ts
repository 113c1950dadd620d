import assert from "node:assert/strict";
import { all } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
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

/** The style of a frame's parent, and its own. */
const TRANSFORMS = [
  ["", "transform: rotate(180deg)"],
  ["", "rotate: 33deg; transform-origin: 40% 70%"],
  ["", "transform: scale(1.4, 0.6)"],
  ["", "scale: -1 1"],
  ["transform: rotate(-70deg) scale(0.9)", "transform: skew(25deg, 10deg)"],
  ["perspective: 400px; perspective-origin: 0 0", "transform: rotateY(40deg) rotateX(20deg)"],
];
const ZOOMS = [["", "zoom: 1.5"], ["zoom: 0.8", "zoom: 1.5; rotate: 100deg"]];
const transformed = (source, styles) =>
  `<div id=around style="margin: 120px 200px; width: 380px"><iframe id=shown src="${source}" width=300 height=200
    style="border: solid; border-width: 9px 3px 5px 21px; padding: 17px 2px 6px 11px"></iframe></div>
  <p style="height: 2000px"><script>scrollTo(0, 30); var styles = ${JSON.stringify(styles)}</script>`;
const spots =
  `<body style="margin: 0; background: white"><style>div { position: absolute; width: 30px; height: 24px }</style>
  <div id=from style="left: 20px; top: 20px; background: blue"></div><div id=to style="left: 230px; top: 140px"></div>
  <script>for (const type of ["pointerdown", "pointerup", "pointerover"])
    addEventListener(type, (e) => e.target.id && log.push([type, e.target.id, e.clientX, e.clientY]))</script>`;

function transformCase(name, page) {
  return {
    name,
    page,
    routes: {
      spots,
      middle:
        `<body style="margin: 0"><iframe src=spots width=280 height=180 style="rotate: 170deg; scale: 0.9"></iframe>`,
    },
    spec: async ({ tab }) => {
      const frame = await tab.waitForFrame("/spots");
      const last = async (type) => (await frame.evaluate("log")).findLast(([each]) => each === type);
      const boxes = [];
      for (const [around, own] of await tab.evaluate("styles")) {
        await tab.evaluate(
          (...styles) => {
            for (const [i, element] of [around, shown].entries()) {
              element.style.cssText = `${element.dataset.first ??= element.style.cssText}; ${styles[i]}`;
            }
          },
          around,
          own,
        );
        await frame.evaluate("log = []");
        await frame.click("#from", { position: { x: 6, y: 18 } });
        const [, , x, y] = await last("pointerdown");
        assert(Math.hypot(x - 26, y - 38) < 3, `${own}: the click was at ${x}, ${y}`);
        await frame.hover("#to");
        assert.equal((await last("pointerover"))[1], "to", own);
        const from = await frame.$("#from");
        await from.dragTo("#to");
        assert.equal((await last("pointerup"))[1], "to", own);
        await from.screenshot({ silent: true });
        await tab.screenshot({ silent: true });
        boxes.push(await from.boundingBox());
      }
      return boxes;
    },
    // The browser's own painting says where the element is.
    async check(spec, run) {
      for (const [i, box] of spec.value.entries()) {
        const [part, whole] = await Promise.all([0, 1].map((n) => decodeImage(run.blob(spec.screenshots[2 * i + n]))));
        const [xs, ys] = [[], []];
        for (let y = 0; y < whole.height; y++) {
          for (let x = 0; x < whole.width; x++) if (whole.at(x, y) === "blue") xs.push(x), ys.push(y);
        }
        const painted = [Math.min(...xs), Math.min(...ys), Math.max(...xs) + 1, Math.max(...ys) + 1];
        const given = [box.x, box.y, box.x + box.width, box.y + box.height];
        assert(given.every((side, n) => Math.abs(side - painted[n]) < 3), `Style ${i}: ${given} is not ${painted}`);
        assert.deepEqual(
          [part.width, part.height, part.at(part.width >> 1, part.height >> 1)],
          [Math.round(box.width), Math.round(box.height), "blue"],
        );
      }
    },
  };
}

/** The same cases for a frame of the page's own origin and for one of another site. */
function frameCases(kind, prefix) {
  const page = `<button id=outer>Outer</button>${iframe(`${prefix}form`)}`;
  return [
    {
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
    },
    {
      name: `a ${kind} frame answers once in a document that was written anew`,
      page,
      routes,
      spec: async ({ tab, page }) => {
        await page.setContent(await tab.evaluate("document.querySelector('iframe').outerHTML"));
        const frame = await tab.frame("#checkout");
        await frame.evaluate("self.count = (self.count ?? 0) + 1");
        return await frame.evaluate("new Promise((resolve) => setTimeout(resolve, 400, count))");
      },
      value: 1,
    },
    {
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
    },
    {
      name: `a ${kind} frame inside a ${kind} frame is reached`,
      page: iframe(`${prefix}middle`, "middle"),
      routes: { ...routes, middle: `<iframe id=inner name=inner src="form" style="margin: 400px 0 0 40px"></iframe>` },
      spec: async ({ tab, page }) => {
        await page.frameLocator("#middle").frameLocator("#inner").getByRole("button", { name: "Pay" }).click();
        return [await (await tab.frame({ name: "inner" })).evaluate("clicks"), tab.frames().length];
      },
      value: [["pay"], 3],
    },
    {
      name: `a cover over a ${kind} frame stops a click inside it`,
      page: `${page}<div id=consent style="position: fixed; inset: 0"></div>`,
      routes,
      spec: async ({ tab, failure, clicks }) => {
        const frame = await tab.frame("#checkout");
        await frame.waitFor("#pay");
        return [await failure(frame.click("#pay", { timeout: 1000 })), await frame.evaluate("clicks"), await clicks()];
      },
      value: [all(/covered/, /consent/), [], []],
    },
    transformCase(
      `the pointer, boxes and pictures follow a transformed ${kind} frame`,
      transformed(`${prefix}spots`, TRANSFORMS),
    ),
  ];
}

conformance("frames", [
  ...frameCases("same-origin", ""),
  ...frameCases("cross-origin", "{{other}}"),
  transformCase("transforms of nested frames add up", transformed("middle", TRANSFORMS.slice(-2))),
  transformCase("the pointer, boxes and pictures follow a zoomed frame", transformed("spots", ZOOMS)),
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
    name: "a frame with no name goes by its element's id",
    page: `<iframe id=near src=done></iframe><iframe id=far src="data:text/html,Far"></iframe>`,
    routes,
    spec: ({ tab }) => tab.frames().map((frame) => frame.name()),
    value: ["", "near", "far"],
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
