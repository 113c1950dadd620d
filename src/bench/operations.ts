/** The built-in operations. Each goes through the same `Tab` as a spec's call, and is checked once the clock has stopped. */
import { TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import { clip, quote } from "../base/text.ts";
import { click, fill } from "../tab/actions.ts";
import { capture } from "../tab/capture.ts";
import type { Exchange } from "../tab/driver.ts";
import { evaluate } from "../tab/evaluation.ts";
import { observe } from "../tab/observation.ts";
import { ScriptFunction } from "../tab/page_function.ts";
import type { Tab } from "../tab/tab.ts";
import type { Target } from "../tab/target.ts";
import { type Lane, type Operation, sampleSince } from "./lane.ts";
import { payloadFor } from "./pages.ts";
import type { Sample } from "./result.ts";

export const OPERATION_NAMES = [
  "launch",
  "open",
  "navigate",
  "evaluate",
  "click",
  "fill",
  "observe-100",
  "observe-10000",
  "screenshot",
  "response",
] as const;
export type OperationName = typeof OPERATION_NAMES[number];

const COLORS = ["#ff0000", "#00ff00", "#0000ff", "#ffff00", "#00ffff", "#ff00ff"];

function check(what: string, actual: unknown, expected: unknown): void {
  const [got, wanted] = [JSON.stringify(actual) ?? "undefined", JSON.stringify(expected)];
  if (got !== wanted) throw new TabspecError(`Wrong result: ${what} is ${clip(got, 100)}, not ${clip(wanted, 100)}`);
}

/** As a function's source, which unlike a string needs no parsing. */
function inPage(tab: Tab, progress: Progress, expression: string): Promise<unknown> {
  const code = new ScriptFunction(`() => ${expression}`, () => Promise.resolve());
  return evaluate(tab, progress, { frameId: tab.mainFrame.id, code, args: [] });
}

function find(tab: Tab, selector: string): Target {
  return { frameId: tab.mainFrame.id, steps: [{ by: "selector", selector }], strict: false };
}

/** The pure colour nearest to the last pixel, since a display's profile may shift it. */
async function cornerColor(png: Uint8Array): Promise<string> {
  const { default: sharp } = await import("sharp");
  const pixels = await sharp(png).removeAlpha().raw().toBuffer();
  return `#${[...pixels.subarray(-3)].map((level) => level > 160 ? "ff" : "00").join("")}`;
}

type TabSample = (tab: Tab, lane: Lane, progress: Progress, turn: number) => Promise<Sample>;
type Unnamed = Omit<Operation, "name">;

function onPage(url: string, sample: TabSample): Unnamed {
  return {
    prepare: async (lane, progress) =>
      void await (await lane.tab(progress)).navigation.go(progress, new URL(url), "load"),
    sample: async (lane, progress, turn) => sample(await lane.tab(progress), lane, progress, turn),
  };
}

function observing(origin: string, count: number): Unnamed {
  return onPage(`${origin}/links/${count}`, async (tab, lane, progress) => {
    const [sample, { elements }] = await lane.time(() => observe(tab, progress, tab.mainFrame.id, {}));
    check("the number of elements", elements.length, count);
    elements.forEach(({ role, name }, i) => check(`element ${i}`, [role, name], ["link", `Item ${i}`]));
    return sample;
  });
}

const launching: Unnamed = {
  isSlow: true,
  roundTripsVary: true,
  isWarmedOnce: true,
  async sample(lane) {
    await lane[Symbol.asyncDispose]();
    const start = performance.now();
    const { meter, backend } = await lane.running();
    const sample = sampleSince(start, meter, { roundTrips: 0 });
    const version = await backend.version();
    if (!/\/\d/.test(version)) throw new TabspecError(`Wrong result: the browser's version is ${quote(version)}`);
    return sample;
  },
};

const opening: Unnamed = {
  isSlow: true,
  roundTripsVary: true,
  async sample(lane, progress) {
    const [sample, opened] = await lane.time(() => lane.openContext(progress));
    await using context = opened;
    check("the new tab's URL", await inPage(context.firstTab, progress, "location.href"), "about:blank");
    return sample;
  },
};

const evaluating: TabSample = async (tab, lane, progress, turn) => {
  const [sample, value] = await lane.time(() => inPage(tab, progress, `[document.title, ${turn} * 2]`));
  check("the value", value, ["Page 0", turn * 2]);
  return sample;
};

const clicking: TabSample = async (tab, lane, progress) => {
  await inPage(tab, progress, `document.querySelector("#count").dataset.clicks = 0`);
  const [sample] = await lane.time(() => click(tab, progress, find(tab, "#count"), {}));
  check("the number of clicks", await inPage(tab, progress, `+document.querySelector("#count").dataset.clicks`), 1);
  return sample;
};

const filling: TabSample = async (tab, lane, progress, turn) => {
  const [sample] = await lane.time(() => fill(tab, progress, find(tab, "#name"), `Name ${turn}`));
  check("the field's value", await inPage(tab, progress, `document.querySelector("#name").value`), `Name ${turn}`);
  return sample;
};

const capturing: TabSample = async (tab, lane, progress, turn) => {
  const color = COLORS[turn % COLORS.length];
  await inPage(tab, progress, `document.body.style.background = "${color}"`);
  const [sample, { png, width }] = await lane.time(() => capture(tab, progress, "viewport"));
  // A pane on a dense display gives more pixels than the viewport has.
  check("the picture's width", width, Math.max(width, tab.driver.viewport().width));
  check("the picture's colour", await cornerColor(png), color);
  return sample;
};

const fetching: TabSample = async (tab, lane, progress, turn) => {
  await inPage(tab, progress, `document.querySelector("#load").dataset.turn = ${turn}`);
  const matches = ({ url }: Exchange) => url.endsWith(`/data?turn=${turn}`);
  const [sample, { status, body }] = await lane.time(async () => {
    const [exchange] = await Promise.all([
      tab.traffic.waitForResponse(progress, { key: "data", awaited: Promise.resolve(), matches }),
      click(tab, progress, find(tab, "#load"), {}),
    ]);
    return { status: exchange.response?.status, body: await progress.race(exchange.body) };
  });
  check("the status", status, 200);
  check("the body", "bytes" in body ? new TextDecoder().decode(body.bytes) : body.reason, payloadFor(turn));
  return sample;
};

/** @param origin Where the pages are served. */
export function builtInOperations(names: readonly OperationName[], origin: string): Operation[] {
  const form = `${origin}/form`;
  const navigating: TabSample = async (tab, lane, progress, turn) => {
    const [sample] = await lane.time(() => tab.navigation.go(progress, new URL(`${form}?turn=${turn}`), "load"));
    check("the page", await inPage(tab, progress, "[document.title, document.readyState]"), [
      `Page ${turn}`,
      "complete",
    ]);
    return sample;
  };
  const all: Record<OperationName, Unnamed> = {
    "launch": launching,
    "open": opening,
    "navigate": { ...onPage(form, navigating), roundTripsVary: true },
    "evaluate": onPage(form, evaluating),
    "click": onPage(form, clicking),
    "fill": onPage(form, filling),
    "observe-100": observing(origin, 100),
    "observe-10000": { ...observing(origin, 10_000), isSlow: true, isWarmedOnce: true },
    "screenshot": onPage(form, capturing),
    "response": { ...onPage(form, fetching), roundTripsVary: true },
  };
  return names.map((name) => ({ name, ...all[name] }));
}
