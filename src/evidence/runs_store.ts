/** The runs that go under `.tabspec/runs/` when no `--out` is given. */
import { basename, join } from "node:path";
import { isRunning, removeQuietly } from "../base/cleanup.ts";
import { statOf } from "../base/stat_of.ts";

/** The time, so that names sort by age, and the process that wrote it. */
const RUN_NAME = /^\d{4}-\d\d-\d\dT[\d-]+Z-(\d+)$/;

function runsFolder(workspaceRoot: string): string {
  return join(workspaceRoot, ".tabspec", "runs");
}

let lastTime = 0;

export function newRunFolder(workspaceRoot: string): string {
  // One process may begin two runs within a millisecond.
  lastTime = Math.max(Date.now(), lastTime + 1);
  return join(runsFolder(workspaceRoot), `${new Date(lastTime).toISOString().replace(/[:.]/g, "-")}-${Deno.pid}`);
}

/** When a run of {@link listRuns} began, in milliseconds. */
export function startOfRun(folder: string): number {
  return Date.parse(basename(folder).replace(/T(\d+)-(\d+)-(\d+)-(\d+)Z.*/, "T$1:$2:$3.$4Z"));
}

export async function entriesOf(folder: string): Promise<Deno.DirEntry[]> {
  return await Array.fromAsync(Deno.readDir(folder)).catch(() => []);
}

/** Newest first. */
export async function listRuns(workspaceRoot: string): Promise<string[]> {
  const names = (await entriesOf(runsFolder(workspaceRoot))).map(({ name }) => name).filter((name) =>
    RUN_NAME.test(name)
  );
  return names.sort().reverse().map((name) => join(runsFolder(workspaceRoot), name));
}

/** The pictures are second names of blobs, and take no room of their own. */
function sizeOf(path: string): number {
  try {
    const { isDirectory, size } = Deno.lstatSync(path);
    if (!isDirectory) return size;
    return [...Deno.readDirSync(path)].reduce(
      (sum, { name }) => sum + (name === "screenshots" ? 0 : sizeOf(join(path, name))),
      0,
    );
  } catch {
    return 0;
  }
}

/** The sizes of finished runs, which would otherwise be added up anew after every run. Without it, they are. */
const SIZES_FILE = "run-sizes.json";
const SIZES_FORMAT = 1;

function readSizes(path: string): Record<string, number> {
  try {
    const { format, sizes } = JSON.parse(Deno.readTextFileSync(path));
    return format === SIZES_FORMAT ? { ...sizes } : {};
  } catch {
    return {};
  }
}

/** Removes the oldest runs beyond the limits. The newest stays, and so does one that is being written. */
export async function pruneRuns(
  workspaceRoot: string,
  { count, bytes }: { count: number; bytes: number },
): Promise<void> {
  const sizesPath = join(workspaceRoot, ".tabspec", SIZES_FILE);
  const known = readSizes(sizesPath);
  const sizes: Record<string, number> = {};
  let total = 0;
  // A name alone does not make a folder ours.
  const runs = (await listRuns(workspaceRoot)).filter((run) =>
    statOf(join(run, "blobs")) ?? statOf(join(run, "run.json"))
  );
  for (const [age, folder] of runs.entries()) {
    const name = basename(folder);
    const isFinished = name in known || sizeOf(join(folder, "run.json")) > 0;
    if (age < count && total <= bytes) {
      const size = Number(known[name]) || sizeOf(folder);
      total += size;
      if (isFinished) sizes[name] = size;
    }
    if (age === 0 || (age < count && total <= bytes)) continue;
    const pid = Number(/\d+$/.exec(folder)![0]);
    if (isFinished || !isRunning(pid)) await removeQuietly(folder);
  }
  await Deno.writeTextFile(sizesPath, JSON.stringify({ format: SIZES_FORMAT, sizes })).catch(() => {});
}
