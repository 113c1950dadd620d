/** What the tools answer, in words that an agent can act on. */
import { join } from "node:path";
import { clip, quote } from "../../base/text.ts";
import { fromStored, type Json } from "../../base/value_codec.ts";
import type { Display, RunRecord, SpecRecord } from "../../evidence/record.ts";
import { describeFailure } from "../../report/failure_text.ts";
import { eventLines, loadingLines, meanwhileLines } from "../../report/meanwhile_text.ts";
import { describeCounts, failureOf, headlineOf, LOOKS, outcomeOf, unpainted } from "../../report/outcome.ts";
import { describeDuration, inertLine } from "../../report/terminal.ts";
import type { ScriptResult } from "../../runner/session/result.ts";
import type { RanScript } from "./tabs.ts";

const FAILURES_IN_FULL = 3;
const LISTED_PASSES = 20;
/** Of what happened meanwhile, for all the specs that passed. */
const PASSES_LINES = 30;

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
  // A failure names its page itself.
  const moved = record.meanwhile?.url && !record.error ? `, now at ${inertLine(clip(script.url, 300))}` : "";
  const outcome = `Script ${script.number} ${LOOKS[record.status].word} on tab ${quote(tab)}${moved}`;
  const meanwhile = record.error ? [] : [...eventLines(record, script.url), ...loadingLines(record, script.url)];
  return {
    isError: record.status !== "passed",
    blocks: [
      ...blocks,
      ...value === undefined ? [] : [`Returned:${value.includes("\n") ? "\n" : " "}${value}`],
      [outcome, ...meanwhile, ...record.notes.map((note) => `Note: ${note}`)].join("\n"),
      ...failureBlocks(record, folder, true).map((text) => text.replace("raise --timeout", "raise timeoutMs")),
    ],
  };
}

/** Where not all are listed, those in which something happened come first. */
function passLines(passed: SpecRecord[], lineOf: (spec: SpecRecord) => string): string[] {
  const eventful = new Set(passed.filter((spec) => eventLines(spec).length));
  const listed = new Set([...new Set([...eventful, ...passed])].slice(0, LISTED_PASSES));
  let room = PASSES_LINES;
  const lines = passed.filter((spec) => listed.has(spec)).flatMap((spec) => {
    const told = meanwhileLines(spec);
    if (told.length > room) return [`${lineOf(spec)}${eventful.has(spec) ? " (see its meanwhile in run.json)" : ""}`];
    room -= told.length;
    return [lineOf(spec), ...told.map((line) => `  ${line}`)];
  });
  return [...lines, ...passed.length > listed.size ? [`… and ${passed.length - listed.size} more that passed`] : []];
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
    ...passLines(passed, lineOf),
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
