/** What a run with `--cache` would do, found without running a spec. */
import { createBackend } from "../drivers/backends.ts";
import { Gates } from "../evidence/gates.ts";
import { Recordings } from "../network/har/recordings.ts";
import type { Settings } from "../config/settings.ts";
import { codeForCache } from "./plan/code_for_cache.ts";
import { isSkipped, type Job } from "./plan/job.ts";
import type { ModulePool } from "./plan/module_pool.ts";
import { SpecCache } from "./spec_cache.ts";
import { WebServers } from "./web_server/mod.ts";

export interface Forecast {
  cached: boolean;
  cacheNote?: string;
}

/** By id, for the specs that are not skipped. It starts the config's servers, since they must be asked. */
export async function forecast(
  jobs: Job[],
  modules: ModulePool,
  settings: Settings,
  signal: AbortSignal,
): Promise<Map<string, Forecast>> {
  await using backend = await createBackend(settings);
  await using servers = new WebServers();
  await servers.ensure(settings, signal);
  const recordings = settings.replay ? new Recordings(settings.replay, settings.workspace) : undefined;
  const cache = await SpecCache.open({ settings, backend, gates: new Gates(), recordings, signal });
  const forecasts = new Map<string, Forecast>();
  await Promise.all(jobs.map(async (job) => {
    const code = await codeForCache(job[0]!, modules);
    const reuse = code && await cache.lookUp(job, code);
    for (const { id } of job.filter((spec) => !isSkipped(spec))) {
      const why = reuse ? reuse.whyRuns(id) : "its file did not load";
      forecasts.set(id, why ? { cached: false, cacheNote: `Not reused: ${why}` } : { cached: true });
    }
  }));
  return forecasts;
}
