/** What a spec needs, through the same `Tab` as its calls. Each check begins on a freshly loaded form. */
import { attemptWithin } from "../../base/progress.ts";
import type { Context } from "../../browser/context.ts";
import type { Stay } from "../../drivers/cmux/stay.ts";
import { click, fill, hover, press, sendInput, type, upload } from "../../tab/actions.ts";
import { CMUX_LIMITS, type Feature } from "../../tab/capabilities.ts";
import { capture } from "../../tab/capture.ts";
import { drag } from "../../tab/drag.ts";
import type { Exchange, NewCookie } from "../../tab/driver.ts";
import { evaluate } from "../../tab/evaluation.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Target, TargetStep } from "../../tab/target.ts";
import type { Check, Visit } from "./check.ts";
import { cover } from "./cover.ts";
import type { Site } from "./site.ts";

export interface WayStage {
  stay: Stay;
  context: Context;
  tab: Tab;
  site: Site;
}
type Acting = WayStage & Visit;

export const COOKIE_PREFIX = "tabspec_self_test_";
/** So that it goes even if we are killed. */
const COOKIE_LIFE_S = 120;
const EFFECT_PATIENCE_MS = 3000;

function find({ tab }: Acting, ...selectors: string[]): Target {
  const steps = selectors.flatMap((selector): TargetStep[] => [{ by: "enterFrame" }, { by: "selector", selector }]);
  return { frameId: tab.mainFrame.id, steps: steps.slice(1), strict: false };
}

function inPage({ tab, progress }: Acting, expression: string): Promise<unknown> {
  const code = new ScriptFunction(`() => (${expression})`, () => Promise.resolve());
  return evaluate(tab, progress, { frameId: tab.mainFrame.id, code, args: [] });
}

/** For an effect that follows its cause. If `condition` never holds, the result shows what is there instead. */
async function once(acting: Acting, condition: string, result: string): Promise<unknown> {
  await attemptWithin(
    EFFECT_PATIENCE_MS,
    (progress) => progress.poll(async () => await inPage({ ...acting, progress }, condition) || undefined),
    acting.progress.signal,
  );
  return await inPage(acting, result);
}

function clickOn(acting: Acting, ...selectors: string[]): Promise<void> {
  return click(acting.tab, acting.progress, find(acting, ...selectors), {});
}

function go({ tab, progress }: Acting, to: string): Promise<unknown> {
  return tab.navigation.go(progress, to === "back" ? to : new URL(to), "load");
}

function needs(feature: Feature): Check<WayStage>["lacking"] {
  return ({ tab }) => {
    if (!tab.driver.lacks.has(feature)) return undefined;
    const { methods, repl } = CMUX_LIMITS[feature];
    return methods !== "no"
      ? `cmux has it ${methods}`
      : repl === "yes"
      ? "only the REPL has it"
      : "cmux does not have it";
  };
}

function clickInFrame(src: string): Check<WayStage>["run"] {
  return async (acting) => {
    await inPage(acting, `onmessage = ({ data }) => log.push(data), addFrame(${src})`);
    await clickOn(acting, "iframe", "button");
    return await once(acting, "log.length", "log");
  };
}

/** @returns Whether cmux lists it, whether the page sees it, and whether it is still there after its deletion. */
async function tryCookie(acting: Acting, attributes: Partial<NewCookie>): Promise<object> {
  const { context: { driver }, progress, site: { origin } } = acting;
  const name = COOKIE_PREFIX + crypto.randomUUID().slice(0, 8);
  const expires = Math.round(Date.now() / 1000) + COOKIE_LIFE_S;
  const cookie = { name, value: "1", domain: "127.0.0.1", path: "/", secure: false, expires, ...attributes };
  const isListed = async () => (await driver.cookies(progress, [origin])).some((each) => each.name === name);
  // The profile may be the user's, so an interruption must not come between setting and deleting.
  using lasting = progress.outliving(EFFECT_PATIENCE_MS);
  let seen;
  try {
    await driver.setCookies(lasting, [cookie]);
    await go(acting, `${origin}/next`);
    seen = { isListed: await isListed(), inPage: await inPage(acting, `document.cookie.includes("${name}")`) };
  } finally {
    await driver.deleteCookies(lasting, [cookie]);
  }
  return { ...seen, isLeft: await isListed() };
}

async function colorOfCorner({ tab, progress }: Acting): Promise<string> {
  const { default: sharp } = await import("sharp");
  const pixels = await sharp((await capture(tab, progress, "viewport")).png).removeAlpha().raw().toBuffer();
  // The nearest pure colour, since a display's profile may shift it.
  return `#${[...pixels.subarray(0, 3)].map((level) => level > 160 ? "f" : "0").join("")}`;
}

export const WAY_CHECKS: Check<WayStage>[] = [
  {
    name: "navigation",
    expected: ["Form", "Next", "Form"],
    async run(acting) {
      const titles = [await inPage(acting, "document.title")];
      for (const step of [() => clickOn(acting, "#link"), () => go(acting, "back")]) {
        await step();
        titles.push(await inPage(acting, "document.title"));
      }
      return titles;
    },
  },
  {
    name: "a click waits for the site that its script goes to",
    expected: "localhost",
    run: async (acting) => (await clickOn(acting, "#away"), inPage(acting, "location.hostname")),
  },
  {
    name: "a failed load",
    expected: "an error",
    run: (acting) =>
      go(acting, acting.site.deadOrigin).then(
        () => "a page",
        (error) => acting.progress.signal.aborted ? Promise.reject(error) : "an error",
      ),
  },
  {
    name: "click",
    expected: ["pointerdown", "mousedown", "pointerup", "mouseup", "click"],
    async run(acting) {
      await inPage(acting, 'watch("button", "pointerdown mousedown pointerup mouseup click")');
      await clickOn(acting, "#button");
      return await inPage(acting, "log");
    },
  },
  {
    name: "trusted clicks",
    expected: [true],
    lacking: needs("trustedInput"),
    async run(acting) {
      await inPage(acting, 'watch("button", "click", (event) => event.isTrusted)');
      await clickOn(acting, "#button");
      return await inPage(acting, "log");
    },
  },
  {
    name: "typing",
    expected: ["Ab é1", "?q=Ab+%C3%A91"],
    async run(acting) {
      const [{ tab, progress }, field] = [acting, find(acting, "#field")];
      await type(tab, progress, field, "Ab é12", {});
      await press(tab, progress, field, "Backspace");
      const typed = await inPage(acting, "field.value");
      await press(tab, progress, field, "Enter");
      return [typed, await inPage(acting, "location.search")];
    },
  },
  {
    name: "blur",
    expected: ["focus", "change", "blur"],
    async run(acting) {
      await inPage(acting, 'watch("field", "focus change blur")');
      await fill(acting.tab, acting.progress, find(acting, "#field"), "text");
      await clickOn(acting, "#button");
      return await inPage(acting, "log");
    },
  },
  {
    name: "hover",
    expected: ["mouseenter", "mouseleave"],
    async run(acting) {
      await hover(acting.tab, acting.progress, find(acting, "#field"), {});
      await inPage(acting, 'watch("button", "mouseenter mouseleave")');
      for (const id of ["#button", "#field"]) await hover(acting.tab, acting.progress, find(acting, id), {});
      return await once(acting, "log.length > 1", "log");
    },
  },
  {
    name: "CSS :hover",
    expected: "rgb(255, 0, 0)",
    lacking: needs("cssHover"),
    async run(acting) {
      await hover(acting.tab, acting.progress, find(acting, "#tip"), {});
      return await once(acting, 'tip.matches(":hover")', "getComputedStyle(tip).color");
    },
  },
  {
    name: "the wheel",
    expected: 100,
    async run(acting) {
      const { tab, progress } = acting;
      await sendInput(tab, progress, () => [...tab.mouse.move({ x: 20, y: 20 }), tab.mouse.wheel(0, 100)]);
      return await once(acting, "box.scrollTop >= 100", "box.scrollTop");
    },
  },
  {
    name: "a drag with pointer capture",
    expected: [90],
    async run(acting) {
      await inPage(
        acting,
        'knob.onpointerdown = (e) => knob.setPointerCapture(e.pointerId), watch("knob", "pointerup", (e) => e.clientX)',
      );
      await drag(acting.tab, acting.progress, find(acting, "#knob"), { x: 90, y: 55 });
      return await inPage(acting, "log");
    },
  },
  { name: "frames", expected: ["clicked"], run: clickInFrame('"/frame"') },
  {
    name: "cross-origin frames",
    expected: ["clicked"],
    lacking: needs("crossOriginFrames"),
    run: clickInFrame('other + "/frame"'),
  },
  {
    name: "dialogs by policy",
    expected: [null, "Ada"],
    async run(acting) {
      await clickOn(acting, "#ask");
      await acting.tab.driver.setDialogPolicy(acting.progress, { action: "accept", promptText: "Ada" });
      await clickOn(acting, "#ask");
      return await once(acting, "log.length > 1", "log");
    },
  },
  {
    name: "dialogs by handler",
    expected: ["Name? Grace"],
    lacking: needs("dialogHandlers"),
    async run(acting) {
      const { driver } = acting.tab;
      driver.handleDialogs(({ message }) => Promise.resolve({ accepted: true, promptText: `${message} Grace` }));
      await clickOn(acting, "#ask");
      return await once(acting, "log.length", "log").finally(() => driver.handleDialogs(undefined));
    },
  },
  {
    name: "popups",
    expected: "Next",
    lacking: needs("popups"),
    async run(acting) {
      const opened = new Promise<Tab>((resolve) => acting.tab.events.on("popup", resolve));
      await clickOn(acting, "#popup");
      await using tab = await acting.progress.race(opened);
      await tab.navigation.waitForFirstPage(acting.progress, EFFECT_PATIENCE_MS);
      return await once({ ...acting, tab }, "document.title", "document.title");
    },
  },
  {
    name: "uploads",
    expected: "abc",
    async run(acting) {
      const file = { name: "a.txt", type: "text/plain", bytes: new TextEncoder().encode("abc") };
      await upload(acting.tab, acting.progress, find(acting, "#file"), [file]);
      return await inPage(acting, "file.files[0]?.text()");
    },
  },
  {
    name: "a response is recorded",
    expected: "größe",
    async run(acting) {
      const heard = new Promise<Exchange>((resolve) =>
        acting.tab.driver.events.on("response", (exchange) => exchange.url.endsWith("/data") && resolve(exchange))
      );
      await inPage(acting, 'fetch("/data").then((response) => response.text())');
      const body = await acting.progress.race(heard.then(({ body }) => body));
      return "bytes" in body ? new TextDecoder().decode(body.bytes) : body.reason;
    },
  },
  {
    name: "a strict CSP",
    expected: true,
    async run(acting) {
      await go(acting, `${acting.site.origin}/strict`);
      await clickOn(acting, "input");
      return await inPage(acting, 'document.querySelector("input").checked');
    },
  },
  {
    name: "cookies",
    expected: { isListed: true, inPage: true, isLeft: false },
    run: (acting) => tryCookie(acting, {}),
  },
  {
    name: "httpOnly cookies",
    expected: { isListed: true, inPage: false, isLeft: false },
    lacking: needs("httpOnlyCookies"),
    run: (acting) => tryCookie(acting, { httpOnly: true }),
  },
  {
    name: "the viewport",
    expected: [640, 480],
    lacking: needs("viewport"),
    async run(acting) {
      await acting.tab.driver.setViewport(acting.progress, { width: 640, height: 480, deviceScaleFactor: 1 });
      return await inPage(acting, "[innerWidth, innerHeight]");
    },
  },
  {
    name: "a screenshot straight after a change",
    expected: ["#f00", "#00f"],
    async run(acting) {
      const colors = [];
      for (const color of ["#f00", "#00f"]) {
        await inPage(acting, `document.documentElement.style.background = "${color}"`);
        colors.push(await colorOfCorner(acting));
      }
      return colors;
    },
  },
  {
    name: "a hidden page",
    expected: [["frame"], "text", "#0f0"],
    async run(acting) {
      await using _ = await cover(acting.stay, acting.tab.driver.targetId);
      await fill(acting.tab, acting.progress, find(acting, "#field"), "text");
      await clickOn(acting, "#late");
      const frames = await once(acting, "log.length", "log");
      acting.note(
        `visibility: ${await inPage(
          acting,
          'document.documentElement.style.background = "#0f0", document.visibilityState',
        )}`,
      );
      return [frames, await inPage(acting, "field.value"), await colorOfCorner(acting)];
    },
  },
];
