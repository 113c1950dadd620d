/** The steps in order, each with what it caused. Two sides go row by row. */
import { clip } from "../../../base/text.ts";
import type { Json } from "../../../base/value_codec.ts";
import type { StepRecord } from "../../../evidence/record.ts";
import { topicOf } from "../../../evidence/step_traits.ts";
import type { Side } from "../model.ts";
import { blobView } from "./blobs.ts";
import { inlineValue, textBlock, valueBlock } from "./code.ts";
import { columns } from "./columns.ts";
import { button, type Child, disclosure, el, paged } from "./dom.ts";
import { eventList, type PageEvent } from "./events.ts";
import { captioned, dim, duration, facts, tag } from "./labels.ts";
import { blobDigest, isUndefined, responseStatus } from "./values.ts";

const STEPS_AT_ONCE = 200;

/** When the step ran, within the spec's time. */
function timeBar({ startMs, durationMs }: StepRecord, totalMs: number): HTMLElement {
  const bar = el("span");
  const share = (ms: number) => `${Math.min(100, ms / Math.max(totalMs, 1) * 100)}%`;
  bar.style.left = `min(${share(startMs)}, 100% - 2px)`;
  bar.style.width = share(durationMs);
  return el("span", "time-bar", bar);
}

export function stepDetails(step: StepRecord, { previews }: Side): Child {
  const whole = (value: Json) => {
    const digest = blobDigest(value);
    return digest ? blobView(previews, digest, "Value") : valueBlock(value);
  };
  const isVoid = step.result === null && (step.effect === "acts" || step.effect === "asserts");
  // The error that ended a spec may have the log in it.
  const log = step.log?.some((line) => !step.error?.includes(line)) && step.log.join("\n");
  return [
    facts([
      ["At", step.file && [step.file, step.line !== undefined && `:${step.line}`]],
      ["Within", step.within?.join(" › ")],
      ["On", step.on],
      ["Time", `${duration(step.durationMs)}, from ${duration(step.startMs)}`],
      ["Matches", step.matches?.toString()],
    ]),
    captioned("Arguments", step.args.length > 0 && step.args.map(whole)),
    step.error === undefined
      ? captioned("Result", !isVoid && whole(step.result))
      : captioned("Error", textBlock(step.error)),
    captioned("Call log", log && textBlock(log)),
  ];
}

export function callText({ call, on, args }: StepRecord): Child {
  return [
    [el("b", "", call), "(", args.slice(0, 8).map((arg, i) => [i > 0 && ", ", inlineValue(arg, 90)])],
    [args.length > 8 && ", …", ")", on && dim(` on ${clip(on, 60)}`)],
  ];
}

function stepView(step: StepRecord, side: Side, events?: PageEvent[]): HTMLElement {
  const { index, result, error, matches = 0 } = step;
  // A screenshot speaks for itself, below.
  const hasResult = error === undefined && result !== null && !isUndefined(result) && topicOf(step) !== "picture";
  const line = [
    el("span", "number", `${index}`),
    el(
      "span",
      "text",
      callText(step),
      hasResult && el("span", "result", " →\u00a0", inlineValue(responseStatus(result) ?? result, 70)),
      error !== undefined && el("span", "step-error bad", clip(error.split("\n", 1)[0]!, 200)),
    ),
    matches > 1 && tag(`${matches} matches`, "warn"),
    timeBar(step, side.spec.durationMs),
    el("span", "aside time", duration(step.durationMs)),
  ];
  const className = error === undefined ? "step" : "step failed";
  const inside = () => [
    side.showPage && el("div", "chips", button("chip", "Show the page", () => side.showPage!(index))),
    stepDetails(step, side),
  ];
  return el("div", className, disclosure("call", line, inside), eventList(events));
}

/** Indents a step below its `test.step` titles. Those that it shares with the step before are not repeated. */
function grouped(view: HTMLElement, { within = [] }: StepRecord, before: StepRecord | undefined): HTMLElement {
  const firstNew = within.findIndex((title, depth) => title !== before?.within?.[depth]);
  return within.reduceRight((inner, title, depth) => {
    const begins = firstNew >= 0 && depth >= firstNew;
    return el("div", "group", begins && el("h4", "", title), el("div", "members", inner));
  }, view);
}

/** @param events For each side. @param parting The first step at which the sides differ. @param sought A step to mark. */
export function timeline(
  sides: Side[],
  events: Map<number | undefined, PageEvent[]>[],
  parting?: number,
  sought?: number,
): Child {
  const length = Math.max(...sides.map(({ spec }) => spec.steps.length));
  const row = (index: number) => {
    const cells = columns(sides, (side, i) => {
      const step = side.spec.steps[index];
      return step && grouped(stepView(step, side, events[i]!.get(step.index)), step, side.spec.steps[index - 1]);
    });
    const className = index === sought ? "row sought" : "row";
    if (index !== parting) return el("div", className, cells);
    return el("div", `${className} parting`, el("div", "flag", "First difference"), cells);
  };
  const failed = Math.max(...sides.map(({ spec }) => spec.steps.findLastIndex(({ error }) => error !== undefined)));
  const rows = paged([...Array(length).keys()], STEPS_AT_ONCE, row, sought ?? parting ?? failed);
  return length > 0 && el("div", "timeline", rows);
}
