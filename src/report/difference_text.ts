/** Shows where two runs of a spec part. */
import { structuredPatch } from "diff";
import { indentedJson } from "../base/json_depth.ts";
import { clip, plural } from "../base/text.ts";
import type { Json } from "../base/value_codec.ts";
import type { StepDifference, StepSide } from "../evidence/step_difference.ts";
import { indent, inert, type Paint } from "./terminal.ts";

const SHORT_CHARS = 200;
const ROW_LINES = 8;
const DIFF_PATIENCE_MS = 1000;

function firstParting(a: string, b: string): number {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same;
}

/** A long line is cut around the place where it parts from the line that took its place. */
function cutLines(lines: string[]): string[] {
  const [removed, added] = ["-", "+"].map((sign) => lines.filter((line) => line[0] === sign)) as [string[], string[]];
  return lines.map((line) => {
    const [own, others] = line[0] === "-" ? [removed, added] : [added, removed];
    const partner = line.length > SHORT_CHARS ? others[own.indexOf(line)] : undefined;
    const column = partner === undefined ? 0 : firstParting(line.slice(1), partner.slice(1));
    const rest = column > SHORT_CHARS / 2
      ? `…${line.slice(1 + column - SHORT_CHARS / 4).toWellFormed()}`
      : line.slice(1);
    return line[0] + clip(rest, SHORT_CHARS);
  });
}

/** For texts so unlike that a diff takes too long: the first line that differs. */
function firstChange(before: string, after: string): string[] {
  const start = before.slice(0, firstParting(before, after)).lastIndexOf("\n") + 1;
  const lineOf = (text: string) => text.slice(start).split("\n", 1)[0];
  return [...cutLines([`-${lineOf(before)}`, `+${lineOf(after)}`]), "@ and too much more to show"];
}

export interface Extent {
  /** How many unchanged lines to show on each side of a change. */
  context: number;
  maxLines: number;
}

export const IN_FULL: Extent = { context: 2, maxLines: 40 };

export function textDiff(before: string, after: string, paint: Paint, { context, maxLines }: Extent = IN_FULL): string {
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", { context, timeout: DIFF_PATIENCE_MS });
  const count = patch?.hunks.reduce((sum, { lines }) => sum + 1 + lines.length, 0) ?? 0;
  const lines =
    patch?.hunks.slice(0, maxLines).flatMap(({ oldStart, lines }) => [`@ line ${oldStart}`, ...cutLines(lines)]) ??
      firstChange(before, after);
  const shown = lines.slice(0, maxLines).map((line) =>
    paint(({ "-": "red", "+": "green" } as const)[line[0]!] ?? "dim", inert(line))
  );
  return [...shown, ...count > maxLines ? [`… and ${plural(count - maxLines, "more line")}`] : []].join("\n");
}

/** One row for each side, with the texts aligned. */
function sideBySide(names: [string, string], texts: string[]): string {
  const width = Math.max(...names.map(({ length }) => length)) + 2;
  const rows = texts.map((text, i) => {
    const lines = text.split("\n");
    const shown = lines.slice(0, ROW_LINES).map((line) => clip(line, 2 * SHORT_CHARS));
    if (lines.length > ROW_LINES) shown.push("…");
    return `${names[i]}:`.padEnd(width) + shown.join(`\n${" ".repeat(width)}`);
  });
  return indent(inert(rows.join("\n")), 2);
}

/** The rows, and a diff as well where they are too long to compare by eye. */
export function contrast(names: [string, string], rows: string[], [before, after]: string[], paint: Paint): string {
  const isLong = (text: string) => text.length > SHORT_CHARS / 2;
  const needsDiff = before !== after && isLong(before!) && isLong(after!);
  return [sideBySide(names, rows), ...needsDiff ? [indent(textDiff(before!, after!, paint), 2)] : []].join("\n");
}

/** Whether {@link sideBySide} leaves out part of `text`. */
export function isCut(text: string): boolean {
  const lines = text.split("\n");
  return lines.length > ROW_LINES || lines.some(({ length }) => length > 2 * SHORT_CHARS);
}

function callOf({ step }: StepSide): string {
  if (!step) return "(no such step)";
  return `${step.call}(${step.args.map((arg) => clip(JSON.stringify(arg), 80)).join(", ")})${
    step.on ? ` on ${clip(step.on, 80)}` : ""
  }`;
}

/** @param names What to call the two sides. */
export function describeStepDifference(
  { index, sides }: StepDifference,
  names: [string, string],
  paint: Paint,
): string {
  const isSameCall = callOf(sides[0]) === callOf(sides[1]);
  const resultOf = ({ step, value }: StepSide): Json => index === undefined ? value : step?.result ?? null;
  const failureOf = (side: StepSide) => index === undefined || !side.step ? side.error : side.step.error;
  const outcomeOf = (side: StepSide) => {
    if (failureOf(side)) return `${side.step ? "failed" : side.status}: ${failureOf(side)}`;
    if (index !== undefined && !side.step) return side.status;
    return side.step && resultOf(side) === null && sides.some(failureOf)
      ? "done"
      : clip(JSON.stringify(resultOf(side)), SHORT_CHARS);
  };
  const { file, line } = sides[0].step ?? sides[1].step ?? {};
  const place = file ? ` (${file}:${line})` : "";
  const heading = index === undefined
    ? "The steps agree, but the outcome differs"
    : `Step ${index}${place}${isSameCall ? `: ${callOf(sides[0])}` : ""}`;
  const rows = sides.map((side) => `${isSameCall ? "" : `${callOf(side)} → `}${outcomeOf(side)}`);
  const wholes = sides.map((side) => {
    const [failure, result] = [failureOf(side), resultOf(side)];
    if (failure) return isCut(failure) ? failure : "";
    return typeof result === "string" ? result : indentedJson(result);
  });
  return `${inert(heading)}\n${contrast(names, rows, wholes, paint)}`;
}
