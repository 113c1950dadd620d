import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { realPath, Workspace } from "../base/workspace.ts";
import { latestRunFolder, noteLatestRun } from "../evidence/latest_run.ts";
import { readRun } from "../evidence/read_run.ts";
import { verifyRun } from "../evidence/verify.ts";
import { describeVerification } from "../report/verify_text.ts";
import { shortPath } from "../report/list.ts";
import { inertLine, outputTo, painterFor } from "../report/terminal.ts";
import { loadConfig } from "../config/config.ts";
import { neededServers } from "../config/needed_servers.ts";
import { printDifferences } from "./diff_command.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

const RERUN_FLAGS = settingFlags("verify");

export const COMMAND = {
  usage: "verify [run] [--rerun]",
  summary:
    "Checks a run's blobs and digests, and compares its inputs with the workspace. By default, the latest run.\n" +
    "It needs no browser. The flags after --rerun apply to the rerun.",
  example: "tabspec verify runs/nightly --rerun",
  flags: {
    rerun: { help: "Also run the specs again, with the recorded params and settings, and compare" },
    ...RERUN_FLAGS,
  },
};

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals, 1);
  const idle = !flags.rerun && Object.keys(RERUN_FLAGS).find((name) => name in flags);
  if (idle) throw new UsageError(`Cannot use --${idle} without --rerun`, { next: "Add --rerun, or leave it out" });
  const asked = toConfig(flags);
  const cwd = Deno.cwd();
  const { root, config } = await loadConfig(cwd);
  const stored = await readRun(positionals[0] ? resolve(positionals[0]) : await latestRunFolder(root));
  if (asked.out && realPath(resolve(asked.out)) === realPath(stored.folder)) {
    throw new UsageError("Cannot rerun into the folder that is being verified", { next: "Choose another --out" });
  }

  const output = outputTo(Deno.stdout);
  const verification = await verifyRun(stored, new Workspace(root, config.permissions));
  output.write(
    `Verifying ${inertLine(shortPath(stored.folder))}\n${
      describeVerification(verification, stored.record, painterFor(output))
    }\n`,
  );
  const code = verification.problems.length ? 1 : 0;
  if (!flags.rerun) return code;
  if (verification.problems.some(({ kind }) => kind === "damaged")) {
    output.write("A damaged run is not run again, since there is nothing sound to compare with\n");
    return code;
  }

  if (!stored.record.specs.length) {
    output.write("This shard has no specs to run again\n");
    return code;
  }

  const { rerun } = await import("../runner/rerun.ts");
  const signal = watchForInterrupt();
  // The run may have been sent elsewhere by a flag.
  const { baseUrl, context } = stored.record.specs.find(({ baseUrl }) => URL.canParse(baseUrl ?? "")) ?? {};
  const webServer = neededServers(
    config,
    asked.baseUrl ? {} : context?.settings.site ? { site: "." } : { baseUrl },
  );
  const again = await rerun(stored, { root, config: { ...config, webServer }, flags: asked, cwd, signal });
  if (asked.out) await noteLatestRun(root, again.folder);
  if (signal.aborted) return EXIT_INTERRUPTED;
  output.write(`\nRan again into ${inertLine(shortPath(again.folder))}\n`);
  return Math.max(code, await printDifferences([stored, again], ["recorded", "rerun"]));
}
