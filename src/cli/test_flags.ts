/** The flags of `tabspec test`: Playwright's, and those of ours that mean the same there. */
import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { driverOfSetting } from "../drivers/backends.ts";
import { ROWS } from "../config/table.ts";
import type { Overrides } from "../protocol/suite.ts";
import type { FlagValues } from "./flags.ts";
import { settingFlags } from "./setting_flags.ts";

const UPDATE_MODES = ["all", "changed", "missing", "none", "default"];
const TRACE_MODES = [
  "on",
  "off",
  "on-first-retry",
  "on-all-retries",
  "retain-on-failure",
  "retain-on-first-failure",
  "retain-on-failure-and-retries",
];
const SHORT: Record<string, string> = {
  ...{ "-c": "--config", "-g": "--grep", "-G": "--grep-invert", "-j": "--workers", "-u": "--update-snapshots" },
  "-x": "--max-failures=1",
};
const SETTINGS = [
  "record",
  "replay",
  "ignoreParams",
  "ignoreFields",
  "allowHosts",
  "secrets",
  "redact",
  "cache",
  "affected",
  "out",
  "driver",
];

export const PLAYWRIGHT_FLAGS = {
  "config": { value: "<file>", help: "The config, or its folder. Also -c" },
  "project": {
    value: "<name>",
    repeatable: true,
    help: "Run only these projects, and those that they depend on. * stands for any text",
  },
  "no-deps": { help: "Leave out the projects that they depend on" },
  "grep": { value: "<regexp>", help: "Run only tests whose project, file, titles or tags match. Also -g" },
  "grep-invert": { value: "<regexp>", help: "Leave out tests that match. Also -G" },
  "last-failed": { help: "Run only the tests that failed in the last run, under either runner" },
  "only-changed": {
    value: "[commit]",
    help: "Run only the files that differ from this commit (default HEAD), or import one that does",
  },
  "shard": { value: "<i/n>", help: "Run only the i-th of n parts" },
  "list": { help: "Print the tests that would run, and run none" },
  "check": { help: "Load the suite, run nothing, and list what would be refused" },
  "pass-with-no-tests": { help: "Exit with 0 if no test is found" },
  "workers": { value: "<n|%>", help: "Tests at a time, or a share of the cores (default 50%). Also -j" },
  "fully-parallel": { help: "Run the tests of one file side by side" },
  "retries": { value: "<n>", help: "Run a failed test again, at most this often" },
  "repeat-each": { value: "<n>", help: "Run each test this many times" },
  "max-failures": { value: "<n>", help: "Start no more tests after this many have failed. -x is for 1" },
  "timeout": { value: "<ms>", help: "Time for a test, or 0 for no limit (default 30000)" },
  "global-timeout": { value: "<ms>", help: "Time for the whole run" },
  "forbid-only": { help: "Refuse test.only" },
  "fail-on-flaky-tests": { help: "Exit with 1 if a test passed only on a retry" },
  "update-snapshots": {
    value: "[mode]",
    help: `Which baselines to write: ${UPDATE_MODES.join(", ")} (alone: changed). Also -u`,
  },
  "ignore-snapshots": { help: "Pass over every comparison with a baseline" },
  "headed": { help: "Show the browser" },
  "trace": { value: "<mode>", help: "When to keep page states and a film strip, in place of use.trace" },
  "reporter": {
    value: "<names>",
    help: "list, line, dot, github, junit, json, html, blob, null, or a module. Commas part several",
  },
  "quiet": { help: "Do not show what tests print" },
  "output": { value: "<dir>", help: "Where tests put their files (default test-results)" },
  "ignore-key": {
    value: "<key>",
    repeatable: true,
    help: "Pass over this key of the config, which tabspec does not know, as Playwright does in silence",
  },
  "tsconfig": { value: "<file>", help: "One tsconfig for all files" },
} as const;

const isShared = (key: string) => SETTINGS.includes(key) || (!!driverOfSetting(key) && key !== "headed");
const ofRun = settingFlags("run");
export const OUR_FLAGS = Object.fromEntries(
  ROWS.flatMap(([key, { flag }]) => flag && isShared(key) ? [[flag.name, ofRun[flag.name]!]] : []),
);

/** Spells out the short flags and those whose value may be left out. @returns Also the words that follow `--project`. */
export function spellOut(given: string[]): { args: string[]; afterProject: string[] } {
  const [args, afterProject] = [[] as string[], [] as string[]];
  const rest = given.flatMap((arg) => /^-[cgGj]./.test(arg) ? [arg.slice(0, 2), arg.slice(2).replace(/^=/, "")] : arg);
  const hasWord = () => rest.length > 0 && !rest[0]!.startsWith("-");
  for (let arg; (arg = rest.shift()) !== undefined;) {
    arg = Object.hasOwn(SHORT, arg) ? SHORT[arg]! : arg;
    if (arg === "--update-snapshots") arg += `=${UPDATE_MODES.includes(rest[0]!) ? rest.shift() : "changed"}`;
    if (arg === "--only-changed") arg += `=${hasWord() ? rest.shift() : "HEAD"}`;
    args.push(arg);
    if (arg !== "--project" || !hasWord()) continue;
    args.push(rest.shift()!);
    while (hasWord()) afterProject.push(rest.shift()!);
  }
  return { args, afterProject };
}

/** @throws {UsageError} */
export function overridesOf(flags: FlagValues<typeof PLAYWRIGHT_FLAGS>): Overrides {
  const checked = (name: keyof typeof flags, form: RegExp, expected: string) => {
    const value = flags[name] as string | undefined;
    if (value === undefined || form.test(value)) return value;
    throw new UsageError(`Invalid value ${JSON.stringify(value)} for --${name}: expected ${expected}`, {
      next: "See tabspec test --help",
    });
  };
  const count = (name: keyof typeof flags, form = /^\d{1,9}$/) => {
    const text = checked(name, form, form.test("0") ? "a whole number" : "a whole number from 1");
    return text === undefined ? undefined : Number(text);
  };
  const oneOf = (name: keyof typeof flags, choices: string[]) =>
    checked(name, new RegExp(`^(${choices.join("|")})$`), `one of ${choices.join(", ")}`);
  const [current, total] = checked("shard", /^[1-9]\d*\/[1-9]\d*$/, "a form such as 2/4")?.split("/").map(Number) ?? [];
  if (current! > total!) {
    throw new UsageError(`Invalid value ${flags.shard} for --shard: there are only ${total} parts`);
  }
  return {
    ...{ timeout: count("timeout"), globalTimeout: count("global-timeout"), retries: count("retries") },
    ...{ repeatEach: count("repeat-each", /^[1-9]\d{0,5}$/), maxFailures: count("max-failures") },
    workers: checked("workers", /^[1-9]\d*%?$/, "a number, or a share such as 50%"),
    ...{ fullyParallel: flags["fully-parallel"], forbidOnly: flags["forbid-only"], quiet: flags.quiet },
    ...{ failOnFlakyTests: flags["fail-on-flaky-tests"], ignoreSnapshots: flags["ignore-snapshots"] },
    updateSnapshots: oneOf("update-snapshots", UPDATE_MODES),
    ...{ outputDir: flags.output && resolve(flags.output), tsconfig: flags.tsconfig && resolve(flags.tsconfig) },
    reporter: flags.reporter?.split(",").map((
      name,
    ): [string] => [/^\.|\.[cm]?[jt]s$/.test(name) ? resolve(name) : name]),
    ignoredKeys: flags["ignore-key"] ?? [],
    shard: current ? { current, total: total! } : undefined,
    use: { headless: flags.headed && false, trace: oneOf("trace", TRACE_MODES) },
  };
}
