import { all } from "../support/expect.ts";
import { conformance } from "./suite.ts";

const COVER = "position: fixed; inset: 0; background: white";

conformance("pointer", [
  {
    name: "a click sends the whole event sequence and moves the focus",
    page: `<button id=a>A</button><script>
      for (const type of ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"])
        a.addEventListener(type, () => log.push(type))</script>`,
    spec: async ({ tab, log }) => {
      await tab.click("#a");
      return await log();
    },
    value: ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"],
  },
  {
    name: "a click honours button, count, modifiers and position",
    page: `<div id=a style="position: absolute; left: 100px; top: 100px; width: 100px; height: 100px"
      oncontextmenu="log.push('menu ' + event.button); return false" ondblclick="log.push('double')"
      onclick="if (event.shiftKey) log.push([event.clientX, event.clientY])"></div>`,
    spec: async ({ tab, log }) => {
      await tab.click("#a", { modifiers: ["Shift"], position: { x: 10, y: 20 }, delay: 10 });
      await tab.click("#a", { count: 2 });
      await tab.dblclick("#a");
      await tab.click("#a", { button: "right" });
      return await log();
    },
    value: [[110, 120], "double", "double", "menu 2"],
  },
  {
    name: "input is trusted",
    page: `<input id=a onclick="log.push(event.isTrusted)" onkeydown="log.push(event.isTrusted)">`,
    spec: async ({ tab, log }) => {
      await tab.click("#a");
      await tab.press("x");
      return await log();
    },
    value: [true, true],
  },
  {
    name: "a click waits for its target to appear, show, be enabled and be uncovered",
    page: `<button id=shown hidden>A</button><button id=enabled disabled>B</button><button id=freed>C</button>
      <div id=veil hidden style="${COVER}"></div>`,
    spec: async ({ tab, clicks }) => {
      const changes = {
        added: `document.body.insertAdjacentHTML("beforeend", "<button id=added>D</button>")`,
        shown: "shown.hidden = false",
        enabled: "enabled.disabled = false",
        freed: "veil.hidden = true",
      };
      for (const [id, change] of Object.entries(changes)) {
        await tab.evaluate(`veil.hidden = ${id !== "freed"}; setTimeout(() => { ${change} }, 120)`);
        await tab.click(`#${id}`);
      }
      return await clicks();
    },
    value: ["added", "shown", "enabled", "freed"],
  },
  {
    name: "a target that stays covered fails naming the cover, and nothing is clicked",
    page: `<button id=pay>Pay</button><div id=consent style="${COVER}"></div>`,
    spec: async ({ tab, soon, failure, clicks }) => [await failure(tab.click("#pay", soon)), await clicks()],
    value: [all(/covered/, /consent/), []],
  },
  {
    name: "a cover that appears when the pointer arrives does not get the click",
    page: `<button id=pay onmouseover="trap.hidden = false">Pay</button><div id=trap hidden style="${COVER}"></div>`,
    spec: async ({ tab, soon, clicks }) => {
      const outcome = await tab.click("#pay", soon).then(() => "pay", () => "");
      return (await clicks()).join() === outcome || { outcome, clicked: await clicks() };
    },
    value: true,
  },
  {
    name: "a target that stays disabled fails, also through its fieldset or ARIA",
    page: `<button id=a disabled>A</button><fieldset disabled><button id=b>B</button></fieldset>
      <div id=c role=button aria-disabled=true>C</div>`,
    spec: async ({ tab, queued, failure, clicks }) => [
      await Promise.all(["#a", "#b", "#c"].map((selector) => failure(tab.click(selector, queued)))),
      await clicks(),
    ],
    value: [[/disabled/, /disabled/, /disabled/], []],
  },
  {
    name: "force skips the checks",
    page: `<div id=a role=button aria-disabled=true>A</div>`,
    spec: async ({ tab, clicks }) => {
      await tab.click("#a", { force: true });
      return await clicks();
    },
    value: ["a"],
  },
  {
    name: "a moving target is clicked once it is still",
    page: `<button id=a style="position: relative" onclick="log.push(a.getAnimations().length)">A</button>`,
    spec: async ({ tab, log, clicks }) => {
      await tab.evaluate(() => void a.animate({ left: ["600px", "0px"] }, 500));
      await tab.click("#a");
      return [await clicks(), await log()];
    },
    value: [["a"], [0]],
  },
  {
    name: "a target below the fold or inside a scroller is reached, also with smooth scrolling",
    page: `<style>* { scroll-behavior: smooth }</style><div style="height: 3000px"></div><button id=low>Low</button>
      <div style="height: 80px; width: 200px; overflow: auto"><button id=inner style="margin: 900px">In</button></div>`,
    spec: async ({ tab, clicks }) => {
      await tab.click("#low");
      await tab.click("#inner");
      return await clicks();
    },
    value: ["low", "inner"],
  },
  {
    name: "other scroll positions are tried when a fixed bar covers the target",
    page: `<div id=bar style="position: fixed; inset: 0 0 25% 0; background: grey"></div>
      <button id=a style="margin: 2000px 0">A</button>`,
    spec: async ({ tab, clicks }) => {
      await tab.click("#a");
      return await clicks();
    },
    value: ["a"],
  },
  {
    name: "other points are tried when the centre is covered, wrapped or off screen",
    page: `<button id=half style="position: absolute; left: 0; top: 0; width: 300px; height: 100px">A</button>
      <div id=badge style="position: absolute; left: 110px; top: 0; width: 80px; height: 100px"></div>
      <p style="margin-top: 150px; width: 20ch; font: 16px/3 monospace">xxxxxxxxxxxxxxxx <a id=wrapped href="#">ab cd</a></p>
      <div id=huge style="height: 5000px"></div>`,
    spec: async ({ tab, clicks }) => {
      for (const id of ["half", "wrapped", "huge"]) await tab.click(`#${id}`);
      return await clicks();
    },
    value: ["half", "wrapped", "huge"],
  },
  {
    name: "hover sends the events of entering and leaving",
    page: `<p id=a onmouseenter="log.push('in a')" onmouseleave="log.push('out a')">A</p>
      <p id=b onmouseover="log.push('in b')">B</p><style>body { margin: 50px }</style>`,
    spec: async ({ tab, log }) => {
      await tab.hover("#a");
      await tab.hover("#b");
      return await log();
    },
    value: ["in a", "out a", "in b"],
  },
  {
    name: "hover applies CSS :hover",
    page: `<style>#item { display: none } #menu:hover #item { display: block }</style>
      <div id=menu style="margin: 50px">Menu <button id=item>Item</button></div>`,
    spec: async ({ tab, clicks }) => {
      const before = await tab.isVisible("#item");
      await tab.hover("#menu");
      await tab.click("#item");
      return [before, await clicks()];
    },
    value: [false, ["item"]],
  },
  {
    name: "scroll moves the page or an element, and scrollIntoView reveals one",
    page: `<div id=box style="height: 100px; overflow: auto"><p style="height: 900px"></p></div>
      <p id=end style="margin-top: 3000px; width: 4000px">End</p>`,
    spec: async ({ tab }) => {
      await tab.scroll(0, 70, { selector: "#box" });
      await tab.scroll(30, 200);
      await tab.scroll(0, 50);
      const offsets = await tab.evaluate(() => [box.scrollTop, scrollX, scrollY]);
      await tab.scrollIntoView("#end");
      return [offsets, await tab.evaluate(() => end.getBoundingClientRect().top < innerHeight)];
    },
    value: [[70, 30, 250], true],
  },
  {
    name: "drag drives pointer events between selectors or points",
    page: `<style>div { position: absolute; top: 0; width: 100px; height: 100px; -webkit-user-select: none }</style>
      <div id=from style="left: 0"></div><div id=to style="left: 300px"></div><script>
      let moved;
      onpointerdown = (e) => { moved = false; log.push(e.target.id) };
      onpointermove = (e) => moved ||= e.buttons === 1;
      onpointerup = (e) => log.push([e.target.id, e.clientX, moved]);</script>`,
    spec: async ({ tab, log }) => {
      await tab.drag("#from", "#to");
      await tab.drag({ x: 310, y: 10 }, { x: 20, y: 20 });
      return await log();
    },
    value: ["from", ["to", 350, true], "to", ["from", 20, true]],
  },
  {
    name: "drag carries data through HTML drag and drop",
    page: `<p id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'ace')"
        ondragend="log.push('end')">Card</p>
      <div id=pile style="height: 200px" ondragover="event.preventDefault()"
        ondrop="event.preventDefault(); log.push(event.dataTransfer.getData('text/plain'))"></div>`,
    spec: async ({ tab, log }) => {
      await tab.drag("#card", "#pile");
      return await log();
    },
    value: ["ace", "end"],
  },
  {
    name: "page.mouse moves, presses, clicks and turns the wheel",
    page: `<div style="height: 3000px"></div><script>
      for (const type of ["mousedown", "mouseup"]) addEventListener(type, (e) => log.push([type, e.clientX, e.clientY]))
      </script>`,
    spec: async ({ page, log }) => {
      await page.mouse.move(10, 20);
      await page.mouse.down();
      await page.mouse.move(30, 40);
      await page.mouse.up();
      await page.mouse.click(50, 60);
      await page.mouse.wheel({ deltaY: 120 });
      await page.waitForFunction(() => scrollY === 120);
      return await log();
    },
    value: [["mousedown", 10, 20], ["mouseup", 30, 40], ["mousedown", 50, 60], ["mouseup", 50, 60]],
  },
]);
