/** The user's own specs as operations, one for each file. */
import { makeScratchFolder } from "../base/cleanup.ts";
import { TabspecError, UsageError } from "../base/errors.ts";
import { DEFAULT_DRIVER, type DriverName } from "../drivers/backends.ts";
import { Gates } from "../evidence/gates.ts";
import type { SpecSource } from "../runner/find_specs.ts";
import { groupBy, isSkipped } from "../runner/plan/job.ts";
import { planRun } from "../runner/plan/mod.ts";
import { ModulePool } from "../runner/plan/module_pool.ts";
import { redactorFor } from "../config/redaction.ts";
import { runSpecs } from "../runner/run.ts";
import type { Settings } from "../config/settings.ts";
import type { WebServers } from "../runner/web_server/mod.ts";
import type { Lane, Operation } from "./lane.ts";
import type { BenchResult, Sample } from "./result.ts";

export interface SpecContext {
  settingsFor(driver: DriverName): Settings;
  servers: WebServers;
  signal: AbortSignal;
}

/** Whatever the config says, every sample runs every spec once, for real, and keeps nothing. */
function forTiming(settings: Settings, out: string): Settings {
  const once = { cache: false, retries: 0, repeatEach: 1, workers: 1, lastFailed: false };
  const whole = { shard: undefined, shardBy: undefined, maxFailures: undefined };
  return { ...settings, ...once, ...whole, record: undefined, updateSnapshots: false, out, isOutDefault: false };
}

export async function specOperations(
  found: SpecSource[],
  { settingsFor, servers, signal }: SpecContext,
): Promise<{ operations: Operation[]; leftOut: BenchResult["leftOut"] }> {
  const out = makeScratchFolder("bench");
  // Each is read once, so that every sample gets the same bytes, from standard input too.
  const sources = found.map((source): SpecSource => {
    let loaded: Promise<Uint8Array> | undefined;
    return { ...source, load: () => loaded ??= source.load() };
  });
  const planning = forTiming(settingsFor(DEFAULT_DRIVER), out);
  await using pool = new ModulePool(planning, new Gates(), signal);
  const files = groupBy((await planRun(sources, pool)).jobs.flat(), ({ source }) => source.id);

  const sample = async (lane: Lane, source: SpecSource, ids: Set<string>): Promise<Sample> => {
    const { backend } = await lane.running();
    const settings = forTiming(settingsFor(lane.contender.driver), out);
    let taken: Sample | undefined;
    const { specs } = await servers.during(settings, signal, async () => {
      const [timed, run] = await lane.time(() => runSpecs([source], { settings, backend, ids, signal, report() {} }));
      taken = timed;
      return run;
    });
    const failed = specs.find(({ status }) => status !== "passed" && status !== "skipped");
    if (!failed && specs.some(({ status }) => status === "passed")) return taken!;
    const cause = failed ? `${failed.id}: ${failed.error?.message ?? failed.status}` : "All of its specs were skipped";
    throw new TabspecError(redactorFor(settings).prose(cause), {
      next: `See it in full with: tabspec run ${source.id} --driver ${settings.driver}`,
    });
  };

  const operations = files.filter((specs) => !specs.every(isSkipped)).map((specs): Operation => ({
    name: specs[0]!.source.id,
    isSlow: true,
    roundTripsVary: true,
    sample: (lane) => sample(lane, specs[0]!.source, new Set(specs.map(({ id }) => id))),
  }));
  if (!operations.length) throw new UsageError("No specs to time: all of them are skipped", { next: "Name others" });
  const leftOut = files.filter((specs) => specs.every(isSkipped))
    .map((specs) => ({ name: specs[0]!.source.id, reason: "all of its specs are skipped" }));
  return { operations, leftOut };
}
