/** Shows where two runs of a spec part. */
import { structuredPatch } from "diff";
import { indentedJson } from "../base/json_depth.ts";
import { clip } from "../base/text.ts";
import type { Json } from "../base/value_codec.ts";
import type { StepDifference, StepSide } from "../evidence/step_difference.ts";
import { indent, inert, type Paint } from "./terminal.ts";

const SHORT_CHARS = 200;
const DIFF_LINES = 40;
const DIFF_PATIENCE_MS = 1000;

/** Long lines are cut around the place where the two texts first part. */
export function textDiff(before: string, after: string, paint: Paint): string {
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", { context: 2, timeout: DIFF_PATIENCE_MS });
  if (!patch) return "(too different to show)";
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const column = same - before.lastIndexOf("\n", same - 1) - 1;
  const skipped = column > SHORT_CHARS / 2 ? column - SHORT_CHARS / 4 : 0;
  const lines = patch.hunks.flatMap(({ oldStart, lines }) => [`@ line ${oldStart}`, ...lines]);
  const shown = lines.slice(0, DIFF_LINES).map((line) => {
    const rest = skipped && line.length > SHORT_CHARS ? `…${line.slice(1 + skipped)}` : line.slice(1);
    return paint(({ "-": "red", "+": "green" } as const)[line[0]!] ?? "dim", inert(line[0] + clip(rest, SHORT_CHARS)));
  });
  return [...shown, ...lines.length > DIFF_LINES ? [`… and ${lines.length - DIFF_LINES} more lines`] : []].join("\n");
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
  const width = Math.max(...names.map(({ length }) => length)) + 1;
  const isSameCall = callOf(sides[0]) === callOf(sides[1]);
  const resultOf = ({ step, value }: StepSide): Json => index === undefined ? value : step?.result ?? null;
  const outcomeOf = (side: StepSide) => {
    const failure = index === undefined || !side.step ? side.error : side.step.error;
    if (failure) return `${side.step ? "failed" : side.status}: ${failure.split("\n")[0]}`;
    return index !== undefined && !side.step ? side.status : clip(JSON.stringify(resultOf(side)), SHORT_CHARS);
  };
  const { file, line } = sides[0].step ?? sides[1].step ?? {};
  const place = file ? ` (${file}:${line})` : "";
  const heading = index === undefined
    ? "The steps agree, but the outcome differs"
    : `Step ${index}${place}${isSameCall ? `: ${callOf(sides[0])}` : ""}`;
  const rows = sides.map((side, i) =>
    `${`${names[i]}:`.padEnd(width)} ${isSameCall ? "" : `${callOf(side)} → `}${outcomeOf(side)}`
  );

  const [before, after] = sides.map(resultOf).map((result) =>
    typeof result === "string" ? result : indentedJson(result)
  ) as [string, string];
  const needsDiff = before !== after && Math.min(before.length, after.length) > SHORT_CHARS / 2;
  return [
    inert(heading),
    indent(inert(rows.join("\n")), 2),
    ...needsDiff ? [indent(textDiff(before, after, paint), 2)] : [],
  ].join("\n");
}
