import { UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { Workbench } from "../runner/session/workbench.ts";
import { MIN_OUTPUT_CHARS } from "../service/mcp/limit.ts";
import { serveMcp } from "../service/mcp/server.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

const MAX_NUMBER = 2 ** 31 - 1;

export const COMMAND = {
  usage: "mcp [flags]",
  summary: "Serves an agent over MCP on standard input and output: scripts on named tabs, saving them as specs,\n" +
    "running specs and verifying runs. It reads tabspec.json as run does.",
  example: "tabspec mcp --base-url http://localhost:3000",
  flags: {
    "idle-timeout": { value: "<ms>", help: "Close a tab that has been idle this long; 0 for never (default 900000)" },
    "max-tabs": { value: "<n>", help: "Tabs that may be open at a time (default 8)" },
    "max-output": { value: "<n>", help: "Characters of text in a reply (default 30000)" },
    ...settingFlags("mcp", { out: "Put each tab's and each run's folder in here (default: .tabspec/runs/)" }),
  },
} as const;

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  const wholeNumber = (name: "idle-timeout" | "max-tabs" | "max-output", least: number, byDefault: number) => {
    const given = flags[name] ?? `${byDefault}`;
    if (/^\d+$/.test(given) && +given >= least && +given <= MAX_NUMBER) return +given;
    throw new UsageError(`Invalid value ${quote(given)} for --${name}`, {
      next: `Give a whole number from ${least} to ${MAX_NUMBER}`,
    });
  };
  const limits = {
    idleMs: wholeNumber("idle-timeout", 0, 900_000),
    maxTabs: wholeNumber("max-tabs", 1, 8),
    maxOutputChars: wholeNumber("max-output", MIN_OUTPUT_CHARS, 30_000),
  };
  const signal = watchForInterrupt();
  await using workbench = await Workbench.open({ cwd: Deno.cwd(), flags: toConfig(flags) });
  await serveMcp(workbench, { ...limits, signal });
  return signal.aborted ? EXIT_INTERRUPTED : 0;
}
