/** What the tools answer, in words that an agent can act on. */
import { join } from "node:path";
import { clip, quote } from "../../base/text.ts";
import { fromStored, type Json } from "../../base/value_codec.ts";
import type { Display, RunRecord, SpecRecord } from "../../evidence/record.ts";
import { describeFailure } from "../../report/failure_text.ts";
import { describeCounts, failureOf, headlineOf, LOOKS, outcomeOf, unpainted } from "../../report/outcome.ts";
import { describeDuration, inertLine } from "../../report/terminal.ts";
import type { ScriptResult } from "../../runner/session/result.ts";
import type { RanScript } from "./tabs.ts";

const FAILURES_IN_FULL = 3;
const LISTED_PASSES = 20;

export type Block = string | Extract<Display, { type: "image" }>;

export interface Reply {
  blocks: Block[];
  isError?: boolean;
}

function inspect(stored: Json): string | undefined {
  const value = fromStored(stored, (type, inner) => ({ [type]: inner }));
  if (value === undefined || (typeof value === "string" && value.includes("\n"))) return value;
  const whole = { depth: 20, iterableLimit: 10_000, strAbbreviateSize: 10_000_000 };
  return Deno.inspect(value, { ...whole, breakLength: 160, compact: true });
}

/** A value in one short line. */
export function valueText(stored: Json): string {
  return clip((inspect(stored) ?? "nothing").replace(/\s+/g, " "), 200);
}

/** @param isLive The tab is still there, so the refs in the observation can be used. */
export function failureBlocks(spec: SpecRecord, folder: string, isLive: boolean): string[] {
  if (!spec.error) return [];
  const { ariaSnapshot, ...error } = spec.error;
  const seen = ariaSnapshot === undefined
    ? "none could be taken"
    : ariaSnapshot
    ? `\n${ariaSnapshot}`
    : "the page is empty";
  return [
    describeFailure({ ...spec, error }, (file) => join(folder, file), unpainted),
    `Observation: ${isLive ? seen : seen.replace(/ \[ref=e\d+\]/g, "")}`.replace(": \n", ":\n"),
  ];
}

export function scriptReply(
  tab: string,
  { record, displays, script }: ScriptResult & { script: RanScript },
  folder: string,
): Reply {
  const blocks: Block[] = [];
  for (const display of displays) {
    if (display.type === "image") blocks.push(display);
    else blocks.push(typeof blocks.at(-1) === "string" ? `${blocks.pop()}\n${display.text}` : display.text);
  }
  const value = record.status === "passed" ? inspect(record.value) : undefined;
  const outcome = `Script ${script.number} ${LOOKS[record.status].word} on tab ${quote(tab)}, now at ${
    clip(script.url, 300)
  }`;
  return {
    isError: record.status !== "passed",
    blocks: [
      ...blocks,
      ...value === undefined ? [] : [`Returned:${value.includes("\n") ? "\n" : " "}${value}`],
      [outcome, ...record.notes.map((note) => `Note: ${note}`)].join("\n"),
      ...failureBlocks(record, folder, true).map((text) => text.replace("raise --timeout", "raise timeoutMs")),
    ],
  };
}

/** @param name How the agent may name `folder`. */
export function runReply(run: RunRecord, folder: string, name: string): Reply {
  const passed = run.specs.filter((spec) => outcomeOf(spec) === "passed");
  const others = run.specs.filter((spec) => !passed.includes(spec));
  const lineOf = (spec: SpecRecord) => {
    const failure = failureOf(spec);
    const detail = failure ? `: ${headlineOf(failure)}` : inspect(spec.value) ? ` → ${valueText(spec.value)}` : "";
    return inertLine(`${LOOKS[outcomeOf(spec)].word} ${spec.id}${detail}`);
  };
  const summary = [
    `${describeCounts(run, unpainted)} (${describeDuration(run.durationMs)})`,
    `Run: ${name}`,
    ...others.map(lineOf),
    ...passed.slice(0, LISTED_PASSES).map(lineOf),
    ...passed.length > LISTED_PASSES ? [`… and ${passed.length - LISTED_PASSES} more that passed`] : [],
  ];
  const failures = others.flatMap((spec) => failureOf(spec) ?? []).slice(0, FAILURES_IN_FULL);
  return {
    isError: run.status !== "passed",
    blocks: [
      summary.join("\n"),
      ...failures.map((spec) => [`${spec.id}:`, ...failureBlocks(spec, folder, false)].join("\n")),
    ],
  };
}
