/** From files to the jobs of one run. */
import { UsageError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import type { RunRecord } from "../../evidence/record.ts";
import { settingsForShards } from "../../config/deciding_settings.ts";
import type { SpecSource } from "../find_specs.ts";
import { discover } from "./discover.ts";
import { groupBy, type Job, type PlannedSpec } from "./job.ts";
import type { ModulePool } from "./module_pool.ts";
import { select } from "./select.ts";
import { takeShard } from "./shard.ts";
import { suiteCode } from "./suite_code.ts";

export interface Plan {
  jobs: Job[];
  /** All specs of the files, also those that are left out. */
  declared: PlannedSpec[];
  shard?: RunRecord["shard"];
}

async function discoverAll(sources: SpecSource[], pool: ModulePool): Promise<PlannedSpec[]> {
  const found = sources.map((source): PlannedSpec[] => [{ id: source.id, source, repeat: 1 }]);
  const queue = sources.entries();
  const work = async () => {
    for (const [i, source] of queue) if (!pool.signal.aborted) found[i] = await discover(source, pool);
  };
  using progress = new Progress(pool.signal);
  // An interrupted run still has a record, of the files as far as they are known.
  await progress.race(Promise.all(Array.from({ length: pool.settings.workers }, work))).catch((error) => {
    if (!pool.signal.aborted) throw error;
  });
  return found.flat();
}

function repeated(jobs: Job[], times: number): Job[] {
  const again = (repeat: number) =>
    jobs.map((job) => job.map((spec) => ({ ...spec, id: `${spec.id} (repeat ${repeat})`, repeat })));
  return [...jobs, ...Array.from({ length: times - 1 }, (_, i) => again(i + 2)).flat()];
}

async function durationsIn(path: string | undefined): Promise<Map<string, number>> {
  if (!path) return new Map();
  const { record } = await (await import("../../evidence/read_run.ts")).readRun(path);
  return new Map(
    record.specs.filter(({ status }) => status !== "skipped").map(({ id, durationMs }) => [id, durationMs]),
  );
}

/** @param ids If given, only these run. @throws {UsageError} */
export async function planRun(sources: SpecSource[], pool: ModulePool, ids?: ReadonlySet<string>): Promise<Plan> {
  const { settings, signal } = pool;
  const { repeatEach = 1, shard, shardBy } = settings;
  if (shardBy && !shard) throw new UsageError("Cannot use --shard-by without --shard", { next: "Add --shard i/n" });
  const all = await discoverAll(sources, pool);
  const specs = signal.aborted ? all : await select(all, settings);
  const jobs = repeated(groupBy(specs, ({ source, test }) => `${source.id} ${test?.chain}`), repeatEach)
    .map((job) => job.filter(({ id, failure }) => failure || (ids?.has(id) ?? true))).filter((job) => job.length);
  if (!jobs.length) throw new UsageError("No specs found: the files no longer declare any of these");
  if (!shard) return { jobs, declared: all };
  const taken = takeShard(jobs, shard, await durationsIn(shardBy));
  const inCommon = { settings: settingsForShards(settings), code: await suiteCode(specs, pool) };
  return { jobs: taken.jobs, declared: all, shard: { ...taken.record, ...inCommon } };
}
