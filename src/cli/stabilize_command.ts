import { join } from "node:path";
import { makeScratchFolder } from "../base/cleanup.ts";
import { UsageError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { addVolatileRules } from "../config/add_volatile.ts";
import { CONFIG_FILE, loadConfig } from "../config/config.ts";
import { resolveSettings, type Settings } from "../config/settings.ts";
import { createBackend } from "../drivers/backends.ts";
import { Stabilizer } from "../evidence/stabilize/mod.ts";
import { describeProposals, describeUnsettled } from "../report/stabilize_text.ts";
import { outputTo, painterFor, say } from "../report/terminal.ts";
import { findSpecs, type SpecSource } from "../runner/find_specs.ts";
import { type RunOptions, runSpecs } from "../runner/run.ts";
import { WebServers } from "../runner/web_server/mod.ts";
import { parseFlags } from "./flags.ts";
import { EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

type Pace = NonNullable<RunOptions["pace"]>;

const DEFAULT_RUNS = 3;
/** A race that is lost once in ten runs would show in no three. */
const PACES: Record<Pace, string> = { slowServer: ", with slow answers", patient: ", letting each page load" };

export const COMMAND = {
  usage: "stabilize [paths…] [--write]",
  summary: 'Finds what differs between runs of an unchanged application, and proposes "volatile" rules for it.\n' +
    "It really runs the specs several times, so whatever they write is written each time.",
  example: "tabspec stabilize specs/checkout.spec.ts --write",
  flags: {
    write: { help: `Add the rules to ${CONFIG_FILE}` },
    runs: {
      value: "<n>",
      help:
        `Run at least this often (default: ${DEFAULT_RUNS}), up to twice that while runs show more, and then twice for races`,
    },
    ...settingFlags("stabilize"),
  },
} as const;

/** Each spec must really run, once, and leave no recording or baseline behind. */
const PLAIN_RUN = {
  cache: false,
  affected: false,
  retries: 0,
  repeatEach: 1,
  maxFailures: undefined,
  record: undefined,
  updateSnapshots: false,
  isOutDefault: false,
};

/** @returns How many runs it took. */
async function learn(
  stabilizer: Stabilizer,
  sources: SpecSource[],
  settings: Settings,
  least: number,
  signal: AbortSignal,
): Promise<number> {
  await using backend = await createBackend(settings);
  const scratch = makeScratchFolder("stabilize");
  let count = 0;
  const runOnce = async (pace?: Pace) => {
    const out = join(scratch, `${++count}`);
    const options = { settings: { ...settings, ...PLAIN_RUN, out }, backend, report() {}, signal, isAside: true, pace };
    // Started anew as for any run, since some values last as long as a server does.
    await using servers = new WebServers(say);
    const record = await servers.during(settings, signal, () => runSpecs(sources, options));
    if (signal.aborted) return false;
    const passed = record.specs.filter(({ status }) => status === "passed").length;
    say(`Run ${count}${pace ? PACES[pace] : ""}: ${passed} of ${plural(record.specs.length, "spec")} passed`);
    return await stabilizer.learnFrom({ folder: out, record }, !!pace);
  };
  for (let wanted = least; count < wanted && !signal.aborted;) wanted = await runOnce() ? 2 * least : least;
  for (const pace of Object.keys(PACES) as Pace[]) if (!signal.aborted) await runOnce(pace);
  return count;
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  const least = Number(flags.runs ?? DEFAULT_RUNS);
  if (!Number.isInteger(least) || least < 2) {
    throw new UsageError(`Invalid value ${JSON.stringify(flags.runs)} for --runs`, {
      next: "Give a whole number from 2",
    });
  }
  if (positionals.includes("-")) {
    throw new UsageError("Cannot stabilize standard input", { next: "Save the script as a spec file" });
  }
  const cwd = Deno.cwd();
  const { root, config } = await loadConfig(cwd);
  const settings = resolveSettings(root, config, toConfig(flags), cwd);
  const sources = await findSpecs(positionals, settings, cwd);
  const signal = watchForInterrupt();
  say(
    `Running the specs ${
      least + Object.keys(PACES).length
    } times or more. Whatever they write to the application is written each time`,
  );
  const stabilizer = new Stabilizer();
  const runs = await learn(stabilizer, sources, settings, least, signal);
  if (signal.aborted) return EXIT_INTERRUPTED;

  const { proposals, unsettled } = stabilizer;
  const output = outputTo(Deno.stdout);
  const paint = painterFor(output);
  const print = (lines: string[]) => output.write(lines.map((line) => `${line}\n`).join(""));
  print([...describeProposals(proposals, paint), ...describeUnsettled(unsettled, paint)]);
  const left = new Set(unsettled.map(({ spec }) => spec)).size;
  const how = proposals.length ? "With these rules, " : "With no new rule, ";
  print([how + (left ? `${plural(left, "spec")} would still vary or fail` : `all ${runs} runs agree`)]);
  if (proposals.length && flags.write) await addVolatileRules(root, proposals.map(({ rule }) => rule));
  if (proposals.length) {
    print([flags.write ? `Added them to ${CONFIG_FILE}` : `Add --write to put them into ${CONFIG_FILE}`]);
  }
  return left ? 1 : 0;
}
