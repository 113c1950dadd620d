import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { realPath, Workspace } from "../base/workspace.ts";
import { latestRunFolder, noteLatestRun } from "../evidence/latest_run.ts";
import { readRun, type StoredRun } from "../evidence/read_run.ts";
import { type Verification, verifyRun } from "../evidence/verify.ts";
import { describeVerification } from "../report/verify_text.ts";
import { shortPath } from "../report/list.ts";
import { inertLine, outputTo, painterFor, say } from "../report/terminal.ts";
import { loadConfig } from "../config/config.ts";
import { neededServers } from "../config/needed_servers.ts";
import { applicationUrls, askerFor } from "../config/live_asker.ts";
import { resolveSettings, type Settings } from "../config/settings.ts";
import { WebServers } from "../runner/web_server/mod.ts";
import { printDifferences } from "./diff_command.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

const RERUN_FLAGS = settingFlags("verify");

export const COMMAND = {
  usage: "verify [run] [--live] [--rerun]",
  summary:
    "Checks a run's blobs and digests, and compares its inputs with the workspace. By default, the latest run.\n" +
    "It needs no browser. The flags after --rerun apply to the rerun.",
  example: "tabspec verify runs/nightly --rerun",
  flags: {
    live: { help: "Also ask live servers again, by GET and HEAD only" },
    rerun: { help: "Also run the specs again, with the recorded params and settings, and compare" },
    ...RERUN_FLAGS,
  },
};

async function verifyWithServers(run: StoredRun, settings: Settings, signal: AbortSignal): Promise<Verification> {
  await using servers = new WebServers(say);
  await servers.ensure(settings, signal);
  // A run folder may come from anywhere, so secrets go only where the config says that the application is.
  const origins = applicationUrls(settings).map((url) => new URL(url).origin);
  const asker = askerFor(settings, signal, (url) => origins.includes(new URL(url).origin));
  return await verifyRun(run, settings.workspace, asker);
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals, 1);
  const idle = !flags.rerun &&
    Object.keys(RERUN_FLAGS).find((name) => name in flags && !(flags.live && name === "secret"));
  if (idle) throw new UsageError(`Cannot use --${idle} without --rerun`, { next: "Add --rerun, or leave it out" });
  const asked = toConfig(flags);
  const cwd = Deno.cwd();
  const { root, config } = await loadConfig(cwd);
  const stored = await readRun(positionals[0] ? resolve(positionals[0]) : await latestRunFolder(root));
  if (asked.out && realPath(resolve(asked.out)) === realPath(stored.folder)) {
    throw new UsageError("Cannot rerun into the folder that is being verified", { next: "Choose another --out" });
  }

  const output = outputTo(Deno.stdout);
  const signal = flags.live || flags.rerun ? watchForInterrupt() : new AbortController().signal;
  // The run may have been sent elsewhere by a flag.
  const { baseUrl, context } = stored.record.specs.find(({ baseUrl }) => URL.canParse(baseUrl ?? "")) ?? {};
  const asRecorded = context?.settings.site ? { site: "." } : { baseUrl };
  const verification = flags.live
    ? await verifyWithServers(
      stored,
      resolveSettings(
        root,
        { ...config, webServer: neededServers(config, asRecorded) },
        { secrets: asked.secrets },
        cwd,
      ),
      signal,
    )
    : await verifyRun(stored, new Workspace(root, config.permissions));
  if (signal.aborted) return EXIT_INTERRUPTED;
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
  const webServer = neededServers(config, asked.baseUrl ? {} : asRecorded);
  const again = await rerun(stored, { root, config: { ...config, webServer }, flags: asked, cwd, signal });
  if (asked.out) await noteLatestRun(root, again.folder);
  if (signal.aborted) return EXIT_INTERRUPTED;
  output.write(`\nRan again into ${inertLine(shortPath(again.folder))}\n`);
  return Math.max(code, await printDifferences([stored, again], ["recorded", "rerun"]));
}
