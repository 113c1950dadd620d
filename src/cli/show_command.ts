import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { loadConfig } from "../config/config.ts";
import { latestRunFolder } from "../evidence/latest_run.ts";
import { readRun } from "../evidence/read_run.ts";
import { attemptsOf, type SpecRecord } from "../evidence/record.ts";
import { describeStep, describeSteps } from "../report/states_text.ts";
import { inert, outputTo } from "../report/terminal.ts";
import { parseFlags, refusePositionals } from "./flags.ts";

const NAMED_SPECS = 10;

export const COMMAND = {
  usage: "show [run] [--spec <id>] [--step <n>] [--attempt <n>]",
  summary: "Lists a spec's steps, or prints the accessibility snapshot before and after one.\n" +
    "By default, of the latest run. Steps have snapshots if it ran with --trace.",
  example: "tabspec show --spec checkout --step 3",
  flags: {
    spec: {
      value: "<id>",
      help: "The spec's id, or a part that no other has. By default the only one, or the only one that failed",
    },
    step: { value: "<n>", help: "The step's number in the list" },
    attempt: { value: "<n>", help: "Which attempt at a spec that was retried, from 1 (default the last)" },
  },
} as const;

function chooseSpec(specs: SpecRecord[], wanted = ""): SpecRecord {
  const matching = specs.filter(({ id }) => id.includes(wanted));
  const failed = specs.filter(({ error }) => error);
  const meant = wanted || !failed.length ? matching : failed;
  const found = meant.length === 1 ? meant[0] : matching.find(({ id }) => id === wanted);
  if (found) return found;
  const ids = (matching.length ? matching : specs).toSorted((a, b) => Number(!a.error) - Number(!b.error))
    .map(({ id }) => JSON.stringify(id));
  const reason = wanted ? `${matching.length || "none"} match ${quote(wanted)}` : `the run has ${specs.length}`;
  throw new UsageError(`Cannot choose a spec: ${reason}`, {
    next: `Give --spec one of ${ids.slice(0, NAMED_SPECS).join(", ")}${ids.length > NAMED_SPECS ? ", …" : ""}`,
  });
}

function numbered<T>(items: T[], noun: string, given: string, first: number): T {
  const item = /^\d+$/.test(given) ? items[Number(given) - first] : undefined;
  if (item) return item;
  throw new UsageError(`The spec has no ${noun} ${quote(given)}`, {
    next: items.length ? `Give --${noun} a number from ${first} to ${first + items.length - 1}` : `Leave --${noun} out`,
  });
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals, 1);
  const path = positionals[0] ? resolve(positionals[0]) : await latestRunFolder((await loadConfig(Deno.cwd())).root);
  const { folder, record } = await readRun(path);
  const chosen = chooseSpec(record.specs, flags.spec);
  const spec = flags.attempt === undefined ? chosen : numbered(attemptsOf(chosen), "attempt", flags.attempt, 1);
  const text = flags.step === undefined
    ? await describeSteps(folder, spec)
    : await describeStep(folder, spec, numbered(spec.steps, "step", flags.step, 0));
  outputTo(Deno.stdout).write(`${inert(text)}\n`);
  return 0;
}
