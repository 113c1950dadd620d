import assert from "node:assert/strict";
import { script } from "../support/routes.ts";
import { conformance } from "./suite.ts";

const SORTABLE_JS = Deno.readTextFileSync(new URL(import.meta.resolve("sortablejs")));

const scroller = (id, style = "", inner = "") =>
  `<div id=${id} style="height: 100px; width: 200px; overflow: auto; ${style}">${inner}<div style="height: 400px; width: 600px"></div></div>`;

const sortable = `<style>p { height: 40px; margin: 0 }</style>
  <div id=list><p id=a>A</p><p id=b>B</p><p id=c>C</p><p id=d>D</p></div>
  <script>
    // As drag libraries do, it starts up on a timer.
    let item, isReady;
    const begin = (event) => { item = event.target; setTimeout(() => isReady = true); };
    function over({ clientX, clientY }) {
      const other = document.elementFromPoint(clientX, clientY);
      if (isReady && other === item.nextElementSibling) other.after(item);
    }
  </script>`;

async function sortByHand({ tab, page }) {
  await page.mouse.move(50, 28);
  await page.mouse.down();
  await page.mouse.move(50, 148, { steps: 12 });
  await page.mouse.up();
  return await tab.evaluate("list.textContent");
}

conformance("gestures", [
  {
    name: "the wheel scrolls once, by its distance, the nearest box that can move and is allowed to",
    page: `<body style="margin: 0; height: 3000px"><style>body > div { position: absolute !important; top: 0 }</style>
      ${scroller("plain", "left: 0")}
      ${scroller("outer", "left: 200px", `<div id=full style="height: 50px; overflow: auto">x</div>`)}
      ${scroller("cancelled", "left: 400px")}${scroller("stopped", "left: 600px")}
      ${scroller("zoomed", "left: 0; top: 400px; zoom: 0.5; height: 200px")}
      ${scroller("contained", "left: 200px; top: 200px; overscroll-behavior-y: contain")}
      ${scroller("passed", "left: 400px; top: 200px", `<div style="position: fixed; width: 90px; height: 90px"></div>`)}
      <script>
        cancelled.onwheel = (event) => event.preventDefault();
        stopped.onwheel = (event) => event.stopPropagation();
        contained.scrollTop = 9999;
        addEventListener("wheel", () => log.push(1), true);
      </script>`,
    spec: async ({ tab, page }) => {
      async function turn(x, y, deltaX, deltaY, until = "true") {
        await page.mouse.move(x, y);
        await page.mouse.wheel({ deltaX, deltaY });
        await tab.waitForFunction(until);
      }
      await turn(20, 20, 0, 100, "plain.scrollTop >= 100");
      await turn(20, 20, 30, 0, "plain.scrollLeft >= 30");
      await turn(220, 20, 0, 40, "outer.scrollTop >= 40");
      await turn(420, 20, 0, 40);
      await turn(620, 20, 0, 50, "stopped.scrollTop >= 50");
      await turn(20, 220, 0, 50, "zoomed.scrollTop >= 50");
      await turn(220, 220, 0, 500);
      await turn(420, 220, 0, 70, "scrollY + passed.scrollTop >= 70");
      return await tab.evaluate(() => [
        plain.scrollLeft,
        ...[plain, outer, cancelled, stopped, zoomed, passed].map((box) => box.scrollTop),
        scrollY,
        log.length,
      ]);
    },
    value: (seen) => assert.deepEqual(seen, [30, 100, 40, 0, 50, 100, 0, 70, 8]),
  },
  {
    name: "clicks, boxes and sliders follow CSS zoom on any ancestor, also in a scrolled page",
    page: `<body style="margin: 0"><style>button { display: block; width: 80px; height: 40px }</style>
      <div style="zoom: 0.5; padding: 400px"><button id=small>S</button></div>
      <div style="height: 2000px"></div>
      <div style="zoom: 2; padding: 20px"><div style="zoom: 1.5">
        <button id=large>L</button><input id=slider type=range step=25 value=0>
      </div></div>`,
    spec: async ({ tab, clicks }) => {
      const boxOf = async (selector) => await (await tab.waitForSelector(selector)).boundingBox();
      await tab.click("#small");
      const small = await boxOf("#small");
      await tab.click("#large");
      await tab.click("#slider");
      const { x, width, height } = await boxOf("#large");
      await tab.evaluate("document.documentElement.style.zoom = 1.5");
      await tab.click("#small");
      await tab.click("#large");
      return [await clicks(), small, [x, width, height].map(Math.round), await tab.evaluate("slider.value")];
    },
    value: [
      ["small", "large", "slider", "small", "large"],
      { x: 200, y: 200, width: 40, height: 20 },
      [40, 240, 120],
      "50",
    ],
  },
  {
    name: "a captured pointer stays with its element until it is released, handed on or removed",
    page:
      `<style>body { margin: 0; user-select: none; -webkit-user-select: none } div { height: 50px }</style><div id=knob></div><div id=rest></div><div id=heir></div>
      <script>
        for (const type of "pointerdown pointermove pointerup pointerover mouseup click gotpointercapture lostpointercapture".split(" ")) {
          addEventListener(type, ({ target }) => log.push(type.replace("pointer", "") + " " + (target.id ?? "document")), true);
        }
        var onMove;
        knob.onpointerdown = ({ pointerId }) => {
          log.length = 0;
          knob.setPointerCapture(pointerId);
          log.push(knob.hasPointerCapture(pointerId));
        };
        knob.onpointermove = ({ buttons, pointerId }) => buttons && onMove?.(pointerId);
      </script>`,
    spec: async ({ tab, page }) => {
      const seen = [];
      for (const act of ["0", "knob.releasePointerCapture(id)", "heir.setPointerCapture(id)", "knob.remove()"]) {
        await tab.evaluate(`void (onMove = (id) => ${act})`);
        await page.mouse.move(20, 20);
        await page.mouse.down();
        await page.mouse.move(20, 70);
        await page.mouse.move(25, 75);
        await page.mouse.up();
        seen.push(
          await tab.evaluate("log.slice(0, log.findLastIndex((line) => /^(click|mouseup)/.test(line)) + 1).join()"),
        );
      }
      return seen;
    },
    check({ value, cmuxWay }) {
      const expected = [
        "move knob,up knob,mouseup knob,lostcapture knob,click knob",
        "lostcapture knob,over rest,move rest,up rest,mouseup rest,click ",
        "lostcapture knob,over heir,gotcapture heir,move heir,up heir,mouseup heir,lostcapture heir,click heir",
        "lostcapture document,over heir,move heir,up heir,mouseup heir",
      ].map((rest) => `true,gotcapture knob,move knob,${rest}`);
      // With real input, what follows the release is up to the engine, and WebKit has an order of its own.
      const compared = (seen) => cmuxWay === "repl" ? seen.replace(/(,up \w+).*/, "$1") : seen;
      assert.deepEqual(value.map(compared), expected.map(compared));
    },
  },
  {
    name: "a list that sorts by native drag events sees the whole way",
    page:
      `${sortable}<script>a.draggable = true; list.ondragstart = begin; list.ondragenter = list.ondragover = over</script>`,
    spec: sortByHand,
    value: "BCDA",
  },
  {
    name: "a list that sorts by pointer events sees the whole way",
    page: `${sortable}<script>list.onpointerdown = begin; list.onpointermove = over</script>`,
    spec: sortByHand,
    value: "BCDA",
  },
  {
    name: "SortableJS, which looks at the pointer on a timer, sees where a drag ends",
    page: `${sortable}<script src=library.js></script><script>new Sortable(list, { forceFallback: true })</script>`,
    routes: { "library.js": script(SORTABLE_JS) },
    spec: async ({ tab, page }) => {
      await page.mouse.move(50, 28);
      await page.mouse.down();
      await page.mouse.move(50, 165, { steps: 24 });
      await page.mouse.up();
      return await tab.evaluate("list.textContent");
    },
    value: "BCDA",
  },
  {
    name: "focus events come once and in order, whoever moves the focus",
    page: `<input id=a><input id=b><button id=c onclick="a.focus()">C</button><p id=text>Text</p>
      <iframe srcdoc="<input id=d onfocus='parent.log.push(\`focus d\`)' onblur='parent.log.push(\`blur d\`)'>"></iframe>
      <script>
        for (const type of ["focus", "blur", "focusin", "focusout", "change"]) {
          document.addEventListener(type, (e) => e.target.id && log.push([type, e.target.id, e.relatedTarget?.id].join(" ").trim()), true);
        }
      </script>`,
    spec: async ({ tab }) => {
      const taken = () => tab.evaluate("log.splice(0).join()");
      await tab.fill("#a", "one");
      await tab.press("Tab");
      const byKey = await taken();
      await tab.type("#b", "two");
      await tab.click("#c");
      const byClickAndScript = await taken();
      await (await tab.frame("iframe")).click("#d");
      await tab.click("#text");
      return [byKey, byClickAndScript, await taken(), await tab.evaluate("document.hasFocus()")];
    },
    value: [
      "focus a,focusin a,change a,blur a b,focusout a b,focus b a,focusin b a",
      "change b,blur b c,focusout b c,focus c b,focusin c b,blur c a,focusout c a,focus a c,focusin a c",
      "blur a,focusout a,focus d,blur d",
      true,
    ],
  },
]);
