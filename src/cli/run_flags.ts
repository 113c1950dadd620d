/** The flags of `run`, and the config keys that they stand for. */
import { UsageError } from "../base/errors.ts";
import { checkConfig, type Config } from "../config/config.ts";
import type { Flag, FlagValues } from "./flags.ts";

/** For every command that runs specs. */
export const SPEC_FLAGS = {
  "site": { value: "<dir>", help: "Serve this folder on loopback as the base URL" },
  "base-url": { value: "<url>", help: "Where relative URLs go" },
  "out": { value: "<dir>", help: "The run folder (default: a new one under .tabspec/runs/)" },
  "timeout": { value: "<ms>", help: "Time for a spec (default 30000)" },
  "action-timeout": { value: "<ms>", help: "Time for an action (default 5000)" },
  "workers": { value: "<n>", help: "Specs at a time (default: cores + 1, at most 8)" },
  "grep": { value: "<regexp>", help: "Run only specs whose id or tags match" },
  "grep-invert": { value: "<regexp>", help: "Leave out specs whose id or tags match" },
  "param": { value: "<k=v>", repeatable: true, help: "A value for the script's params; repeatable" },
  "secret": { value: "<NAME>", repeatable: true, help: "Give secret(NAME) this environment variable; repeatable" },
  "no-redact": { help: "Record credential headers and typed passwords as they are" },
  "replay": { value: "<dir>", help: "Answer every request from the HAR files in this folder" },
  "ignore-param": { value: "<name>", repeatable: true, help: "A query parameter that recordings ignore; repeatable" },
  "ignore-field": { value: "<name>", repeatable: true, help: "A JSON field that recordings ignore; repeatable" },
  "allow-host": { value: "<host>", repeatable: true, help: "Let pages reach only these and the base URL; repeatable" },
  "update-snapshots": { help: "Write the baselines that toHaveScreenshot finds missing or different" },
  "fail-on-page-error": { help: "Fail a spec whose page throws an uncaught error" },
  "cmux-socket": { value: "<path>", help: "cmux's socket (default: found as cmux's own CLI does)" },
  "seed": { value: "<text>", help: "Fix the page's Math.random" },
  "clock": { value: "<time>", help: "Fix the page's Date, as in 2030-01-31T12:00:00Z" },
  "no-speculate": { help: "Do nothing before the script asks for it" },
  "headed": { help: "Show the browser" },
  "browser": { value: "<path>", help: "The Chrome or Chromium to use" },
  "connect": { value: "<url>", help: "Use the running browser at this DevTools URL" },
  "no-browser-sandbox": { help: "Start Chromium without its own sandbox" },
} as const satisfies Record<string, Flag>;

export const RUN_FLAGS = {
  "reporter": { value: "<name[=file]>", repeatable: true, help: "list (default), json, junit or github; repeatable" },
  "driver": { value: "<name>", help: "headless (default) or cmux" },
  "retries": { value: "<n>", help: "Run a failed spec again, at most this often" },
  "repeat-each": { value: "<n>", help: "Run each spec this many times" },
  "max-failures": { value: "<n>", help: "Start no more specs after this many have failed" },
  "last-failed": { help: "Run only the specs that failed when they last ran" },
  "list": { help: "Print the specs that would run, and run none" },
  "fully-parallel": { help: "Run the tests of one module side by side" },
  "shard": { value: "<i/n>", help: "Run only the i-th of n parts" },
  "shard-by": { value: "<run>", help: "Balance the parts by the durations in this earlier run" },
  "record": { value: "<dir>", help: "Write each spec's traffic to this folder as HAR" },
  "cache": { help: "Reuse passed results whose evidence still holds" },
  "watch": { help: "Keep running the specs whose evidence changes" },
  ...SPEC_FLAGS,
} as const satisfies Record<string, Flag>;

function keyOf(name: string, flag: Flag): string {
  return name.replace(/^no-/, "").replace(/-(.)/g, (_, letter: string) => letter.toUpperCase()) +
    (flag.repeatable ? "s" : "");
}

function toParams(pairs: string[]): Record<string, string> {
  return Object.fromEntries(pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) {
      throw new UsageError(`Invalid value ${JSON.stringify(pair)} for --param`, { next: "Write --param name=value" });
    }
    return [key, value!];
  }));
}

/** Flags are checked by the config's own schema, so the two cannot drift apart. */
export function toConfig(values: FlagValues<typeof RUN_FLAGS>): Config {
  const raw: Record<string, unknown> = {};
  const names: Record<string, string> = {};
  for (const [name, flag] of Object.entries<Flag>(RUN_FLAGS)) {
    const value = values[name as keyof typeof RUN_FLAGS];
    if (value === undefined) continue;
    const key = keyOf(name, flag);
    names[key] = `--${name}`;
    const isNumber = /^<(ms|n)>$/.test(flag.value ?? "") && /^-?[\d.]+$/.test(String(value));
    raw[key] = name === "param"
      ? toParams(value as string[])
      : isNumber
      ? Number(value)
      : name.startsWith("no-")
      ? false
      : value;
  }
  return checkConfig(raw, (key) => names[key.split(".")[0]!]!);
}
