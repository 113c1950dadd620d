import { isAbsolute, join, relative } from "node:path";
import { plural } from "../base/text.ts";
import { fromStored } from "../base/value_codec.ts";
import type { RunRecord, SpecRecord, SpecStatus } from "../evidence/record.ts";
import type { Reporter } from "../runner/events.ts";
import { describeFailure, firstLines } from "./failure_text.ts";
import { describeDuration, indent, inert, inertLine, type Output, type Paint, painterFor } from "./terminal.ts";

const OUTPUT_LINES = 200;
const LOOKS: Record<SpecStatus, { mark: string; style: Parameters<Paint>[0]; word: string }> = {
  passed: { mark: "✓", style: "green", word: "passed" },
  failed: { mark: "✗", style: "red", word: "failed" },
  timedOut: { mark: "✗", style: "red", word: "timed out" },
  skipped: { mark: "-", style: "yellow", word: "skipped" },
  interrupted: { mark: "!", style: "yellow", word: "interrupted" },
};

export function shortPath(path: string): string {
  const near = relative(Deno.cwd(), path);
  return near && !near.startsWith("..") && !isAbsolute(near) ? near : path;
}

/** What the script displayed and returned. */
function outputOf({ displays, value, notes, cacheNote }: SpecRecord): string {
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
  const counts = Object.entries(LOOKS).flatMap(([status, { style, word }]) => {
    const count = run.specs.filter((spec) => spec.status === status).length;
    const text = `${count} ${word}`;
    return count ? [paint(style, text)] : status === "passed" || status === "failed" ? [text] : [];
  });
  const cached = run.specs.filter(({ cached }) => cached).length;
  return `${counts.join(", ")} ${
    paint("dim", `(${cached ? `${cached} cached, ` : ""}${describeDuration(run.durationMs)})`)
  }`;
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
      const { mark, style, word } = LOOKS[spec.status];
      const remark = [spec.status !== "passed" && word, spec.cached ? "cached" : describeDuration(spec.durationMs)]
        .filter(Boolean).join(", ");
      print(`  ${paint(style, mark)} ${inertLine(spec.id)} ${paint("dim", `(${remark})`)}`);
      const shown = outputOf(spec);
      if (shown) print(paint("dim", indent(shown, 6)));
    } else if (event.type === "runEnd") {
      const { run, folder } = event;
      for (const [i, spec] of run.specs.filter(({ error }) => error).entries()) {
        print(`\n${paint("bold", `${i + 1}) ${inertLine(spec.id)}`)}\n`);
        print(indent(describeFailure(spec, (file) => shortPath(join(folder, file)), paint), 3));
      }
      print(
        `\n${summary(run, paint)}\n${
          paint("dim", `Digest: ${run.digest}\nRun folder: ${inertLine(shortPath(folder))}`)
        }`,
      );
    }
  };
}
