/** Joins the runs of all shards into the run that one machine would have made. */
import { basename, join } from "node:path";
import { DamagedRunError, UsageError } from "../base/errors.ts";
import { realPath } from "../base/workspace.ts";
import { blobsOf } from "./blobs.ts";
import { findDamage } from "./damage.ts";
import { digestRun } from "./digests.ts";
import { readRun, type StoredRun } from "./read_run.ts";
import { attemptsOf, type RunRecord, statusOfRun } from "./record.ts";
import { blobReader, RECORD_FILE, RunFolder } from "./run_folder.ts";
import { entriesOf } from "./runs_store.ts";
import { checkAgreement, ONE_DIVISION } from "./shard_agreement.ts";

const SEARCH_DEPTH = 4;
/** So many are held in memory while they are copied. */
const BLOBS_AT_ONCE = 16;

/** The run folders at or below `path`. CI services download each artifact into a folder of its own. */
async function runsBelow(path: string, depth: number): Promise<string[]> {
  const entries = await entriesOf(path);
  if (entries.some(({ name }) => name === RECORD_FILE || name === "blobs")) return [path];
  const folders = entries.filter(({ name, isFile }) => depth && !isFile && name !== "node_modules");
  return (await Promise.all(folders.map(({ name }) => runsBelow(join(path, name), depth - 1)))).flat().sort();
}

async function openShards(paths: string[], out: string): Promise<StoredRun[]> {
  const runs: StoredRun[] = [];
  for (const path of paths) {
    const found = await runsBelow(path, SEARCH_DEPTH);
    for (const folder of found.length ? found : [path]) {
      const run = await readRun(folder);
      if (realPath(run.folder) !== realPath(out)) runs.push(run);
      // What an earlier merge left there is no input.
      else if (run.record.shard) {
        throw new UsageError(`Cannot merge into ${out}: it is one of the shards`, { next: "Choose another --out" });
      }
    }
  }
  return runs;
}

function checkComplete(runs: StoredRun[]): void {
  const whole = runs.find(({ record }) => !record.shard);
  if (whole || !runs[0]) {
    throw new UsageError(`Cannot merge ${whole ? `${whole.folder}: it is not a shard` : "no shards"}`, {
      next: "Name only runs that were made with --shard i/n",
    });
  }
  const traits: Record<string, (record: RunRecord) => string | number> = {
    "numbers of shards": ({ shard }) => shard!.total,
    "drivers": ({ driver }) => driver,
    "versions of tabspec": ({ versions }) => versions.tabspec,
    "formats": ({ format }) => format,
    "suites": ({ shard }) => shard!.suite.slice(0, 19),
  };
  for (const [what, of] of Object.entries(traits)) {
    const odd = runs.find(({ record }) => of(record) !== of(runs[0]!.record));
    if (!odd) continue;
    const sides = [runs[0], odd].map(({ folder, record }) => `${folder} has ${of(record)}`).join(", ");
    throw new UsageError(`Cannot merge shards of different ${what}: ${sides}`, { next: ONE_DIVISION });
  }

  const { total } = runs[0].record.shard!;
  const byIndex = Map.groupBy(runs, ({ record }) => record.shard!.index);
  for (const [index, same] of byIndex) {
    const folders = same.map(({ folder }) => folder).join(" and ");
    if (index < 1 || index > total) {
      throw new DamagedRunError(`${folders} is damaged: it claims to be shard ${index}/${total}`);
    }
    if (same.length > 1) {
      throw new UsageError(`Cannot merge: shard ${index}/${total} is repeated, in ${folders}`, {
        next: "Keep one of them",
      });
    }
  }
  const missing = Array.from({ length: Math.min(total, runs.length + 20) }, (_, i) => i + 1).filter((index) =>
    !byIndex.has(index)
  );
  if (!missing.length) return;
  const names = missing.map((index) => `${index}/${total}`).join(", ");
  throw new UsageError(`Cannot merge: ${missing.length > 1 ? `shards ${names} are` : `shard ${names} is`} missing`, {
    next: "Name the run folder of every shard. A shard that failed has one too",
  });
}

async function checkIntact(run: StoredRun): Promise<void> {
  // The workspace may be at another commit, or absent: only damage counts.
  const [damage] = (await findDamage(run)).damage;
  if (!damage) return;
  throw new DamagedRunError(`Cannot merge ${run.folder}: it is damaged (${damage.file}: ${damage.detail})`, {
    next: "Fetch or run that shard again. tabspec verify <run> lists all that is wrong with it",
  });
}

async function copyEvidence({ folder: from, record }: StoredRun, to: RunFolder): Promise<void> {
  const named = record.specs.flatMap(blobsOf).map(({ digest }) => digest);
  const digests = [...new Set([...named, ...Object.values(record.seal?.files ?? {})])];
  for (let i = 0; i < digests.length; i += BLOBS_AT_ONCE) {
    const read = blobReader(from);
    for (const digest of digests.slice(i, i + BLOBS_AT_ONCE)) to.put(await read(digest));
    await to.flush();
  }
  for (const shot of record.specs.flatMap(attemptsOf).flatMap(({ screenshots }) => screenshots)) {
    if (shot.file) shot.file = await to.namePicture(shot.digest, basename(shot.file));
  }
}

/**
 * Nothing is written unless all shards are there and sound.
 *
 * @param paths Run folders, or folders that hold some.
 * @param mayDiffer The settings in specs' records that each shard may choose for itself.
 * @throws {UsageError} @throws {DamagedRunError}
 */
export async function mergeRuns(
  paths: string[],
  out: string,
  mayDiffer: string[],
): Promise<RunRecord> {
  const runs = await openShards(paths, out);
  checkComplete(runs);
  for (const run of runs) await checkIntact(run);
  checkAgreement(runs, mayDiffer);

  const records = runs.sort((a, b) => a.record.shard!.index - b.record.shard!.index).map(({ record }) => record);
  const specs = records.flatMap(({ specs }) => specs).sort((a, b) => a.id < b.id ? -1 : 1);
  if (!specs.length) throw new UsageError("Cannot merge: no shard has any spec", { next: ONE_DIVISION });
  const browsers = new Set(records.flatMap(({ versions }) => versions.browser ?? []));
  const merged: RunRecord = {
    // The specs' digests follow the rules of the format that they were made in.
    format: records[0]!.format,
    driver: records[0]!.driver,
    status: statusOfRun(specs),
    digest: digestRun(specs),
    startedAt: records.map(({ startedAt }) => startedAt).sort()[0]!,
    // Shards run side by side, on machines whose clocks may differ.
    durationMs: Math.max(...records.map(({ durationMs }) => durationMs)),
    versions: { tabspec: records[0]!.versions.tabspec, browser: [...browsers].join(", ") || undefined },
    specs,
  };
  const folder = await RunFolder.create(out);
  try {
    for (const run of runs) await copyEvidence(run, folder);
  } catch (error) {
    await folder.abandon();
    throw error;
  }
  return await folder.finish(merged);
}
