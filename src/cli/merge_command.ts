import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { noteLatestRun } from "../evidence/latest_run.ts";
import { mergeRuns } from "../evidence/merge.ts";
import { createReporter } from "../report/reporters.ts";
import { loadConfig } from "../config/config.ts";
import { FREE_AMONG_SHARDS } from "../config/deciding_settings.ts";
import { parseFlags } from "./flags.ts";
import { EXIT_FOR_STATUS } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

export const COMMAND = {
  usage: "merge <runs…> --out <dir>",
  summary: "Joins the runs of all shards into one, and reports it. A folder that holds runs stands for them all.",
  example: "tabspec merge artifacts --out merged --reporter junit=results.xml",
  flags: settingFlags("merge", { out: "The merged run folder" }),
} as const;

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  const { out, reporters = ["list"] } = toConfig(flags);
  if (!positionals.length || !out) {
    throw new UsageError(positionals.length ? "The flag --out is required" : "Cannot merge no runs", {
      next: `Usage: tabspec ${COMMAND.usage}`,
    });
  }
  const { root } = await loadConfig(Deno.cwd());
  const report = await createReporter(reporters, root);
  const folder = resolve(out);
  const run = await mergeRuns(positionals, folder, FREE_AMONG_SHARDS);
  await noteLatestRun(root, folder);
  for (const spec of run.specs) report({ type: "specEnd", spec });
  report({ type: "runEnd", run, folder });
  return EXIT_FOR_STATUS[run.status];
}
