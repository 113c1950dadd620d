import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { differs, diffRuns } from "../evidence/diff.ts";
import { readRun, type StoredRun } from "../evidence/read_run.ts";
import { describeDifferences } from "../report/evidence_text.ts";
import { outputTo, painterFor } from "../report/terminal.ts";
import { parseFlags, refusePositionals } from "./flags.ts";

export const COMMAND = {
  usage: "diff <run> <run>",
  summary: "Says for each spec which inputs changed, the first step that differs, and which responses differ.",
  example: "tabspec diff runs/before runs/after",
  flags: {},
};

/** @returns The exit code. */
export async function printDifferences(runs: [StoredRun, StoredRun], names: [string, string]): Promise<number> {
  const specs = await diffRuns(...runs);
  const output = outputTo(Deno.stdout);
  output.write(`${describeDifferences(specs, names, painterFor(output))}\n`);
  return specs.some(differs) ? 1 : 0;
}

export async function main(args: string[]): Promise<number> {
  const { positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals, 2);
  const [first, second] = positionals;
  if (!first || !second) {
    throw new UsageError("Cannot compare fewer than two runs", { next: `Usage: tabspec ${COMMAND.usage}` });
  }
  return await printDifferences([await readRun(resolve(first)), await readRun(resolve(second))], ["first", "second"]);
}
