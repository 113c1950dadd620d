/** Running specs and verifying runs, for paths that come from an agent. */
import { dirname, join } from "node:path";
import { UsageError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { statOf } from "../../base/stat_of.ts";
import { quote } from "../../base/text.ts";
import { isInside, realPath } from "../../base/workspace.ts";
import { recentRuns } from "../../evidence/latest_run.ts";
import { readRun } from "../../evidence/read_run.ts";
import { RECORD_FILE } from "../../evidence/run_folder.ts";
import { verifyRun } from "../../evidence/verify.ts";
import { describeVerification } from "../../report/verify_text.ts";
import { unpainted } from "../../report/outcome.ts";
import type { SpecsRequest, Workbench } from "../../runner/session/workbench.ts";
import { type Reply, runReply } from "./replies.ts";

export class Runs {
  /** The folder of the last run of specs that this server made. */
  latest: string | undefined;

  constructor(readonly workbench: Workbench) {}

  async run(request: SpecsRequest): Promise<Reply> {
    const { workspace } = this.workbench.settings;
    // Before any folder is listed, or its names could come back in a suggestion.
    for (const path of request.paths ?? []) workspace.resolve(path, "read", "run");
    const { record, folder } = await this.workbench.runSpecs(request);
    this.latest = folder;
    return runReply(record, folder, workspace.nameOf(folder));
  }

  async #folderOf(run: string | undefined): Promise<string> {
    const { workspace, out, isOutDefault } = this.workbench.settings;
    if (run === undefined) {
      // An open tab has a folder too, but no record yet.
      const latest = this.latest ?? (await recentRuns(workspace.root)).find((each) => statOf(join(each, RECORD_FILE)));
      if (latest) return latest;
      throw new UsageError("There is no run to verify", { next: "Call run_specs first, or name a run folder" });
    }
    const folder = realPath(workspace.absolute(run));
    if (isInside(realPath(isOutDefault ? dirname(out) : out), folder)) return folder;
    try {
      return workspace.resolve(run, "read");
    } catch {
      throw new UsageError(`Cannot verify ${quote(run)}: it is not a run folder in the workspace`, {
        next: "Name one that run_specs or save_spec gave",
      });
    }
  }

  async verify(run: string | undefined, signal: AbortSignal): Promise<Reply> {
    const { workspace } = this.workbench.settings;
    const stored = await readRun(await this.#folderOf(run));
    using waiting = new Progress(signal);
    const verification = await waiting.race(verifyRun(stored, workspace));
    const isError = verification.problems.length > 0;
    const lines = [
      `Run: ${workspace.nameOf(stored.folder)}`,
      describeVerification(verification, stored.record, unpainted),
      ...isError ? ["Next: Call run_specs for a record of things as they are now"] : [],
    ];
    return { isError, blocks: [lines.join("\n")] };
  }
}
