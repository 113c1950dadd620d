import { existsSync } from "node:fs";
import { join } from "node:path";
import { explain, type TabspecError, UsageError } from "../base/errors.ts";
import { checkDriver } from "../doctor/drivers.ts";
import { examine, type Finding } from "../doctor/finding.ts";
import { checkRuntime } from "../doctor/runtime.ts";
import { DEFAULT_DRIVER, DRIVERS } from "../drivers/backends.ts";
import { indent, inert, outputTo, painterFor } from "../report/terminal.ts";
import { type Config, CONFIG_FILE, loadConfig } from "../config/config.ts";
import { redactorFor } from "../config/redaction.ts";
import { resolveSettings, withAbsolutePaths } from "../config/settings.ts";
import { EXIT_ENVIRONMENT, EXIT_USAGE } from "./exit_codes.ts";
import { EXIT_FOR_STATUS, watchForInterrupt } from "./interrupt.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

export const COMMAND = {
  usage: "doctor [flags]",
  summary: "Checks the runtime, the config, the browser and cmux, and says how to mend what is wrong.\n" +
    "A driver that neither the config nor a flag asks for is reported, but cannot fail the check.",
  example: "tabspec doctor --driver cmux",
  flags: {
    "self-test": { help: "Try what the cmux driver needs on the running cmux, and print a result for a bug report" },
    ...settingFlags("doctor"),
  },
};

const VERDICTS = { ok: "green", note: "yellow", fail: "red" } as const;
const VERDICT_WIDTH = 5;
const TOPIC_WIDTH = 1 + Math.max("runtime".length, ...DRIVERS.map(({ doctor }) => doctor.topic.length));

async function runSelfTest(cwd: string, asked: Config): Promise<number> {
  const { root, config } = await loadConfig(cwd);
  const driver = asked.driver ?? config.driver ?? DEFAULT_DRIVER;
  if (driver !== "cmux") {
    throw new UsageError(`Cannot use --self-test with the ${driver} driver: it tests cmux`, {
      next: "Run: tabspec doctor --driver cmux --self-test",
    });
  }
  // As flags, so that those of another driver are refused.
  const settings = resolveSettings(root, config, asked, cwd);
  const { selfTest } = await import("../doctor/self_test/mod.ts");
  const [output, signal] = [outputTo(Deno.stdout), watchForInterrupt()];
  const hasPassed = await selfTest(settings, (text) => output.write(text), signal);
  return EXIT_FOR_STATUS[signal.aborted ? "interrupted" : hasPassed ? "passed" : "failed"];
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  const cwd = Deno.cwd();
  // Unlike a run, this looks at every driver, so the flags of all are welcome.
  const asked: Config = withAbsolutePaths(toConfig(flags), cwd);
  if (flags["self-test"]) return await runSelfTest(cwd, asked);
  let settings = resolveSettings(cwd, asked, {}, cwd);

  const output = outputTo(Deno.stdout);
  /** @returns Whether it fails the check. */
  const report = (topic: string, finding: Finding, isNeeded = true): boolean => {
    const verdict = "summary" in finding ? "ok" : isNeeded ? "fail" : "note";
    const shown = (problem: TabspecError) => isNeeded ? problem : { message: problem.message, next: problem.next };
    const text = "summary" in finding ? finding.summary : explain(shown(finding.problem));
    const body = indent(inert(redactorFor(settings).prose(text)), VERDICT_WIDTH + TOPIC_WIDTH).trimStart();
    const mark = painterFor(output)(VERDICTS[verdict], verdict.padEnd(VERDICT_WIDTH));
    output.write(`${mark}${topic.padEnd(TOPIC_WIDTH)}${body}\n`);
    return verdict === "fail";
  };

  const hasBadRuntime = report("runtime", await checkRuntime());
  const configFinding = await examine(async () => {
    const { root, config } = await loadConfig(cwd);
    settings = resolveSettings(root, { ...config, ...asked }, {}, cwd);
    const path = join(root, CONFIG_FILE);
    return existsSync(path) ? path : `No ${CONFIG_FILE}, so the defaults hold. npx tabspec init writes one`;
  }, `Correct ${CONFIG_FILE}`);
  const hasBadConfig = report("config", configFinding);

  let hasBadDriver = false;
  for (const { name, settings: rows, doctor } of DRIVERS) {
    const isNeeded = settings.driver === name || Object.keys(rows).some((key) => key in asked);
    const finding = await checkDriver({ ...settings, driver: name }, isNeeded);
    if (report(doctor.topic, finding, isNeeded)) hasBadDriver = true;
  }

  if (hasBadConfig) return EXIT_USAGE;
  return hasBadRuntime || hasBadDriver ? EXIT_ENVIRONMENT : 0;
}
