import { isAbsolute, join, relative } from "node:path";
import { plural } from "../base/text.ts";
import { fromStored } from "../base/value_codec.ts";
import type { RunRecord, SpecRecord } from "../evidence/record.ts";
import type { Reporter } from "../runner/events.ts";
import { describeFailure, firstLines } from "./failure_text.ts";
import { meanwhileLines } from "./meanwhile_text.ts";
import { describeCounts, failureOf, headlineOf, LOOKS, outcomeOf, skipReason } from "./outcome.ts";
import { describeDuration, indent, inert, inertLine, type Output, type Paint, painterFor } from "./terminal.ts";

const OUTPUT_LINES = 200;

export function shortPath(path: string): string {
  const near = relative(Deno.cwd(), path);
  return near && !near.startsWith("..") && !isAbsolute(near) ? near : path;
}

/** What the script displayed and returned. */
export function outputOf({ displays, value, notes, cacheNote }: SpecRecord): string {
  const returned = fromStored(value, (type, inner) => ({ [type]: inner }));
  const texts = displays.flatMap((display) => display.type === "text" ? [display.text] : []);
  const shown = [
    texts.length && firstLines(texts.join("\n"), OUTPUT_LINES),
    returned !== undefined &&
    firstLines(`→ ${Deno.inspect(returned, { depth: 6, breakLength: 110, strAbbreviateSize: 20_000 })}`, OUTPUT_LINES),
    ...notes.map((note) => `Note: ${note}`),
    cacheNote,
  ];
  return inert(shown.filter(Boolean).join("\n"));
}

function summary(run: RunRecord, paint: Paint): string {
  const cached = run.specs.filter(({ cached }) => cached).length;
  const remarks = [
    run.shard && `shard ${run.shard.index}/${run.shard.total}`,
    cached && `${cached} cached`,
    describeDuration(run.durationMs),
  ];
  return `${describeCounts(run, paint)} ${paint("dim", `(${remarks.filter(Boolean).join(", ")})`)}`;
}

/** A line for each spec as it ends, then the failures in full. */
export function listReporter(output: Output): Reporter {
  const paint = painterFor(output);
  const print = (text: string) => output.write(`${text}\n`);
  return (event) => {
    if (event.type === "runStart") {
      print(
        paint(
          "dim",
          `Running ${plural(event.total, "spec")} on ${event.driver} with ${plural(event.workers, "worker")}\n`,
        ),
      );
    } else if (event.type === "specEnd") {
      const { spec } = event;
      const { mark, style, word } = LOOKS[outcomeOf(spec)];
      const remark = [
        outcomeOf(spec) !== "passed" && [word, inertLine(skipReason(spec) ?? "")].filter(Boolean).join(": "),
        spec.status === "passed" && spec.annotations?.some(({ type }) => type === "fail") && "failed as expected",
        spec.cached ? "cached" : describeDuration(spec.durationMs),
      ]
        .filter(Boolean).join(", ");
      print(`  ${paint(style, mark)} ${inertLine(spec.id)} ${paint("dim", `(${remark})`)}`);
      for (const [i, attempt] of (spec.attempts ?? []).entries()) {
        const cause = attempt.error ? `: ${inertLine(headlineOf(attempt))}` : "";
        print(paint("dim", `      Attempt ${i + 1} ${LOOKS[attempt.status].word}${cause}`));
      }
      const shown = outputOf(spec);
      if (shown) print(paint("dim", indent(shown, 6)));
      for (const line of meanwhileLines(spec)) print(paint("dim", indent(line, 6)));
    } else if (event.type === "runEnd") {
      const { run, folder } = event;
      for (const [i, spec] of run.specs.filter(failureOf).entries()) {
        const remark = spec.flaky ? ` (flaky: passed on attempt ${(spec.attempts?.length ?? 0) + 1})` : "";
        print(`\n${paint("bold", `${i + 1}) ${inertLine(spec.id)}${remark}`)}\n`);
        print(indent(describeFailure(failureOf(spec)!, (file) => shortPath(join(folder, file)), paint), 3));
      }
      print(
        `\n${summary(run, paint)}\n${
          paint("dim", `Digest: ${run.digest}\nRun folder: ${inertLine(shortPath(folder))}`)
        }`,
      );
    }
  };
}
