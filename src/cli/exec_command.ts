import { UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { DEFAULT_TAB, MAX_TAB_NAME_CHARS } from "../service/mcp/tab_names.ts";
import { addressFor } from "../service/shell/address.ts";
import type { Action } from "../service/shell/keeper.ts";
import { callOrStartKeeper } from "../service/shell/start.ts";
import { parseFlags } from "./flags.ts";
import { exitOnInterrupt } from "./exit_on_interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";
import { readTabLimits, TAB_LIMIT_FLAGS } from "./tab_limit_flags.ts";

export const COMMAND = {
  usage: "exec [--tab <name>] <code | -> [flags]",
  summary: "Runs one script on a tab that outlives the command. The page and top-level names stay for the next.\n" +
    "A tab keeps the settings that it was opened with, so later calls need not repeat them.",
  example: `tabspec exec 'await tab.goto("/"); return await tab.ariaSnapshot()'`,
  flags: {
    tab: { value: "<name>", help: `The tab, which opens on first use (default ${DEFAULT_TAB})` },
    surface: { value: "<uuid>", help: "On cmux: attach a new tab to this browser surface, and leave that open" },
    ...TAB_LIMIT_FLAGS,
    ...settingFlags("exec", { timeout: "Time for this script", params: "A value for this script's params" }),
  },
} as const;

/** @throws {UsageError} @throws {HelpRequest} */
export function actionFor(args: string[]): Action {
  const { flags, positionals: [code, extra] } = parseFlags(COMMAND, args);
  if (code === undefined || extra !== undefined) {
    throw new UsageError(code === undefined ? "No script given" : `Unknown argument ${quote(extra!)}`, {
      next: "Give the script as one argument in quotes, or - to read it from standard input",
    });
  }
  if (/^[\w./-]+\.(m?[jt]s)$/.test(code)) {
    throw new UsageError(`Cannot run ${quote(code)}: exec takes code, not a file's name`, {
      next: `Use: tabspec exec - < ${code}`,
    });
  }
  const { tab = DEFAULT_TAB, surface } = flags;
  if (!tab || tab.length > MAX_TAB_NAME_CHARS) {
    throw new UsageError(`Invalid value ${quote(tab)} for --tab`, {
      next: `Give a name of 1 to ${MAX_TAB_NAME_CHARS} characters`,
    });
  }
  const request = {
    tab,
    code: code === "-" ? undefined : code,
    surface,
    flags: toConfig(flags),
    ...readTabLimits(flags),
  };
  return (tabs, caller) => tabs.exec(request, caller);
}

export function main(args: string[]): Promise<number> {
  actionFor(args);
  exitOnInterrupt();
  return callOrStartKeeper(addressFor(Deno.cwd()), ["exec", ...args]);
}
