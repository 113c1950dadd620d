/** Which run of a workspace is the latest, wherever its folder went. */
import { dirname, join, relative, resolve } from "node:path";
import * as z from "zod";
import { UsageError } from "../base/errors.ts";
import { statOf } from "../base/stat_of.ts";
import { isInside, realPath } from "../base/workspace.ts";
import { writeAtomically } from "./run_folder.ts";
import { listRuns, startOfRun } from "./runs_store.ts";

const FORMAT = 1;
const schema = z.object({ format: z.literal(FORMAT), folder: z.string(), at: z.number() });

function pathIn(workspaceRoot: string): string {
  return join(workspaceRoot, ".tabspec", "latest-run.json");
}

/** For a run that has just ended in a folder of the user's choice. A workspace that cannot be written to goes without. */
export async function noteLatestRun(workspaceRoot: string, folder: string): Promise<void> {
  const [root, real] = [realPath(workspaceRoot), realPath(folder)];
  const path = pathIn(root);
  // A folder in the workspace moves with it.
  const note = { format: FORMAT, folder: isInside(root, real) ? relative(root, real) : real, at: Date.now() };
  await Deno.mkdir(dirname(path), { recursive: true })
    .then(() => writeAtomically(path, `${JSON.stringify(note)}\n`)).catch(() => {});
}

/** The runs under `.tabspec/runs/` and the last that went elsewhere, newest first. */
export async function recentRuns(workspaceRoot: string): Promise<string[]> {
  const runs = await listRuns(workspaceRoot);
  const noted = await Deno.readTextFile(pathIn(workspaceRoot)).then((text) => schema.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!noted) return runs;
  const newer = runs.filter((run) => startOfRun(run) > noted.at).length;
  return runs.toSpliced(newer, 0, resolve(workspaceRoot, noted.folder));
}

/** @throws {UsageError} If there is none. An older run never stands in for one that is gone. */
export async function latestRunFolder(workspaceRoot: string): Promise<string> {
  const [latest] = await recentRuns(workspaceRoot);
  if (latest && statOf(latest)) return latest;
  throw new UsageError(latest ? `Cannot open the latest run: ${latest} is gone` : "No run found in this workspace", {
    next: "Run tabspec run first, or name a run folder",
  });
}
