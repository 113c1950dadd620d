/** Does a run's evidence still hold? */
import { memoize } from "../base/memoize.ts";
import type { Workspace } from "../base/workspace.ts";
import { findDamage } from "./damage.ts";
import { currentDigest, decidingFiles, inputFiles, isInWorkspace, staleFiles } from "./file_evidence.ts";
import type { Asker } from "./live/asker.ts";
import { type LiveVerification, verifyLive } from "./live/verify.ts";
import type { StoredRun } from "./read_run.ts";
import { attemptsOf } from "./record.ts";
import { RECORD_FILE } from "./run_folder.ts";

export interface Problem {
  /** `damaged` is about the run folder, `stale` about the workspace or a live server. */
  kind: "damaged" | "stale";
  file: string;
  detail: string;
  specs: string[];
}

export interface Verification {
  problems: Problem[];
  blobCount: number;
  fileCount: number;
  /** Inputs that have no file in the workspace to compare with. */
  unchecked: string[];
  live: LiveVerification;
}

/** @param asker Without one, no live server is asked. */
export async function verifyRun(run: StoredRun, workspace: Workspace, asker?: Asker): Promise<Verification> {
  const problems = new Map<string, Problem>();
  const report = (kind: Problem["kind"], file: string, detail: string, spec?: string) => {
    const key = `${kind} ${file} ${file === RECORD_FILE ? detail : ""}`;
    const problem = problems.get(key) ?? { kind, file, detail, specs: [] };
    if (spec !== undefined && !problem.specs.includes(spec)) problem.specs.push(spec);
    problems.set(key, problem);
  };
  const { damage, blobCount } = await findDamage(run);
  for (const { file, detail, spec } of damage) report("damaged", file, detail, spec);

  const digestOf = memoize((path: string) => currentDigest(workspace, path));
  for (const spec of run.record.specs.flatMap(attemptsOf)) {
    for (const { path, change } of await staleFiles(decidingFiles(spec), digestOf)) {
      report("stale", path, change, spec.id);
    }
  }
  // A damaged record could send requests anywhere, and has nothing sound to compare them with.
  const live = await verifyLive(run, damage.length ? undefined : asker);
  for (const { request, what, spec } of live.changes) report("stale", request, what, spec);
  const files = run.record.specs.flatMap(inputFiles);
  const paths = (
    inWorkspace: boolean,
  ) => [...new Set(files.filter((file) => isInWorkspace(file) === inWorkspace).map(({ path }) => path))];
  return { problems: [...problems.values()], blobCount, fileCount: paths(true).length, unchecked: paths(false), live };
}
