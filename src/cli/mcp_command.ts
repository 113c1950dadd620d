import { Workbench } from "../runner/session/workbench.ts";
import { serveMcp } from "../service/mcp/server.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";
import { readTabLimits, TAB_LIMIT_FLAGS } from "./tab_limit_flags.ts";

export const COMMAND = {
  usage: "mcp [flags]",
  summary: "Serves an agent over MCP on standard input and output: scripts on named tabs, saving them as specs,\n" +
    "running specs and verifying runs. It reads tabspec.json as run does.",
  example: "tabspec mcp --base-url http://localhost:3000",
  flags: {
    ...TAB_LIMIT_FLAGS,
    ...settingFlags("mcp", { out: "Put each tab's and each run's folder in here (default: .tabspec/runs/)" }),
  },
} as const;

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  const limits = readTabLimits(flags);
  const signal = watchForInterrupt();
  await using workbench = await Workbench.open({ cwd: Deno.cwd(), flags: toConfig(flags) });
  await serveMcp(workbench, { ...limits, signal });
  return signal.aborted ? EXIT_INTERRUPTED : 0;
}
