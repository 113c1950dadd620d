/** A run as GitHub's job summary. */
import { clip, plural } from "../base/text.ts";
import type { RunRecord, SpecRecord } from "../evidence/record.ts";
import { describeFailure } from "./failure_text.ts";
import {
  describeCounts,
  failureOf,
  headlineOf,
  LOOKS,
  type Outcome,
  outcomeOf,
  skipReason,
  unpainted,
} from "./outcome.ts";
import { describeDuration, inert } from "./terminal.ts";

/** GitHub drops a summary of over 1 MiB. The table and the details get this much each. */
const PART_BYTES = 400_000;
const ORDER: Outcome[] = ["failed", "timedOut", "interrupted", "flaky", "skipped", "passed"];

/** All text goes on one line of an HTML block, where Markdown means nothing. `code` keeps links and mentions off. */
function code(text: string, limit = 500): string {
  const escaped = inert(clip(text, limit).toWellFormed()).replace(/[&<>\n]/g, (char) => `&#${char.charCodeAt(0)};`);
  return text && `<code>${escaped}</code>`;
}

function row(spec: SpecRecord): string {
  const { mark, word } = LOOKS[outcomeOf(spec)];
  const remarks = [
    ...(spec.attempts ?? []).map((go, i) => `Attempt ${i + 1}: ${headlineOf(go)}`),
    failureOf(spec) === spec && headlineOf(spec),
    spec.status === "skipped" && (skipReason(spec) ?? spec.notes[0]),
  ];
  const cells = [
    `${mark} ${word}`,
    code(spec.id),
    code(spec.tags?.join(" ") ?? ""),
    spec.cached ? "cached" : describeDuration(spec.durationMs),
    remarks.flatMap((remark) => remark ? [code(remark)] : []).join("<br>"),
  ];
  return `<tr>${cells.map((cell) => `<td>${cell}</td>`).join("")}</tr>`;
}

function details(spec: SpecRecord): string {
  const text = describeFailure(failureOf(spec)!, (file) => file, unpainted);
  return `<details><summary>${code(spec.id)}</summary><pre>${code(text, 10_000)}</pre></details>`;
}

function fitting(parts: string[]): string[] {
  let bytes = 0;
  return parts.filter((part) => (bytes += new TextEncoder().encode(part).length + 1) <= PART_BYTES);
}

export function jobSummary(run: RunRecord): string {
  const specs = ORDER.flatMap((outcome) => run.specs.filter((spec) => outcomeOf(spec) === outcome));
  const troubled = specs.filter(failureOf);
  const [rows, failures] = [fitting(specs.map(row)), fitting(troubled.map(details))];
  const table = (part: string[]) =>
    ["<table><tr><th>Result</th><th>Spec</th><th>Tags</th><th>Time</th><th>Notes</th></tr>", ...part, "</table>"].join(
      "\n",
    );
  const notable = specs.filter((spec) => outcomeOf(spec) !== "passed").length;
  const passed = rows.slice(notable);
  const blocks = [
    `### tabspec${run.shard ? `, shard ${run.shard.index}/${run.shard.total}` : ""}: ${describeCounts(run, unpainted)}`,
    `<p>On ${code(run.driver)} in ${describeDuration(run.durationMs)}. Digest: ${code(run.digest)}</p>`,
    notable && table(rows.slice(0, notable)),
    failures.join("\n"),
    passed.length && `<details><summary>${plural(passed.length, "spec")} passed</summary>\n${table(passed)}</details>`,
    (rows.length < specs.length || failures.length < troubled.length) && "There is no room for the rest: see run.json.",
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n\n`;
}
