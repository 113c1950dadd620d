import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { differs, diffRuns } from "../evidence/diff.ts";
import { readRun, type StoredRun } from "../evidence/read_run.ts";
import { breachesOf } from "../evidence/seal.ts";
import { describeDifferences } from "../report/diff_text.ts";
import { outputTo, painterFor, say } from "../report/terminal.ts";
import { parseFlags, refusePositionals } from "./flags.ts";

export const COMMAND = {
  usage: "diff <run> <run> [--all]",
  summary:
    "Says for each spec how its verdict changed, the first step that differs, and which responses and inputs do.",
  example: "tabspec diff runs/before runs/after",
  flags: {
    all: { help: "Fold nothing: also show what looks volatile, longer excerpts, and the specs that are the same" },
  },
};

/** @returns The exit code. */
export async function printDifferences(
  runs: [StoredRun, StoredRun],
  names: [string, string],
  all = false,
): Promise<number> {
  const specs = await diffRuns(...runs);
  const output = outputTo(Deno.stdout);
  for (const [i, { record }] of runs.entries()) {
    if (breachesOf(record).length) {
      say(`Warning: The ${names[i]} run is not as it was sealed. tabspec verify says where`);
    }
  }
  output.write(`${describeDifferences(specs, { names, paint: painterFor(output), all })}\n`);
  return specs.some(differs) ? 1 : 0;
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals, 2);
  const [first, second] = positionals;
  if (!first || !second) {
    throw new UsageError("Cannot compare fewer than two runs", { next: `Usage: tabspec ${COMMAND.usage}` });
  }
  const [before, after] = [await readRun(resolve(first)), await readRun(resolve(second))];
  return await printDifferences([before, after], ["first", "second"], flags.all);
}
