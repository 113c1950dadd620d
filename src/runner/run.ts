/** Schedules specs over workers, and tells reporters as it goes. */
import { MiB } from "../base/limits.ts";
import { VERSION } from "../base/version.ts";
import { digestRun } from "../evidence/digests.ts";
import { Gates } from "../evidence/gates.ts";
import { RUN_FORMAT, type RunRecord, type SpecRecord, statusOfRun } from "../evidence/record.ts";
import { Recorder } from "../evidence/recorder.ts";
import { RunFolder } from "../evidence/run_folder.ts";
import { pruneRuns } from "../evidence/runs_store.ts";
import type { SpeculationSettings } from "../evidence/speculation/host.ts";
import { holdBundler } from "../sandbox/bundle/mod.ts";
import type { Backend } from "../tab/driver.ts";
import type { RunEvent } from "./events.ts";
import type { SpecSource } from "./find_specs.ts";
import { redactError, redactorFor } from "./redaction.ts";
import { type RunServices, runSpec } from "./run_spec.ts";
import type { Settings } from "./settings.ts";
import { SpecCache } from "./spec_cache.ts";
import { contextOf } from "./spec_context.ts";
import { Recordings } from "../network/har/recordings.ts";
import { recordSpec } from "./recording.ts";

export interface RunOptions {
  settings: Settings;
  backend: Backend;
  report(event: RunEvent): void;
  /** Interrupts the run. Its record is still written. */
  signal: AbortSignal;
  gates?: Gates;
  /** Read live. What it leaves unset comes from the settings. */
  speculation?: Omit<SpeculationSettings, "approvals">;
}

function liveSpeculation({ settings, speculation }: RunOptions): SpeculationSettings {
  return {
    get enabled() {
      return speculation?.enabled ?? settings.speculate;
    },
    get maxInFlight() {
      return speculation?.maxInFlight ?? settings.maxInFlight;
    },
    approvals: settings.approvals,
  };
}

/** @throws {EnvironmentError} If there is no browser, or the record cannot be written. */
export async function runSpecs(sources: SpecSource[], options: RunOptions): Promise<RunRecord> {
  const redactor = redactorFor(options.settings);
  try {
    return await schedule(sources, options);
  } catch (error) {
    throw redactError(error, redactor);
  }
}

async function schedule(sources: SpecSource[], options: RunOptions): Promise<RunRecord> {
  const { settings, backend, report, signal, gates = new Gates() } = options;
  const [startedAt, start] = [new Date().toISOString(), performance.now()];
  const workers = Math.min(settings.workers, sources.length);
  const recordings = settings.replay ? new Recordings(settings.replay, settings.workspace) : undefined;
  const folder = await RunFolder.create(settings.out);
  const cache = settings.cache ? new SpecCache(settings, backend, folder, gates, recordings?.paths) : undefined;

  await using _bundler = holdBundler();
  const stop = new AbortController();
  const cleanups = new Set<PromiseLike<unknown>>();
  const services: RunServices = {
    settings,
    backend,
    folder,
    gates,
    cache,
    recordings,
    speculation: liveSpeculation(options),
    signal: AbortSignal.any([signal, stop.signal]),
    later(work) {
      const done = (): boolean => cleanups.delete(tracked);
      const tracked = work.then(done, done);
      cleanups.add(tracked);
    },
  };

  report({ type: "runStart", total: sources.length, workers, driver: backend.name });
  const records = new Map<string, SpecRecord>();
  const queue = sources.toReversed();
  const work = async () => {
    for (let source; !services.signal.aborted && (source = queue.pop());) {
      report({ type: "specStart", id: source.id });
      const spec = await runSpec(source, services);
      if (stop.signal.aborted && !spec.steps.length) continue;
      records.set(source.id, spec);
      await recordSpec(spec, settings, folder);
      report({ type: "specEnd", spec });
    }
  };
  await Promise.all(Array.from({ length: workers }, () => work().catch((error) => stop.abort(error))));
  const asked = services.signal.aborted && !records.size ? undefined : cache?.browserVersion ?? backend.version();
  const browser = await asked?.catch((error) => stop.abort(error)) ?? undefined;

  if (stop.signal.aborted && ![...records.values()].some(({ steps }) => steps.length)) {
    // The run never began, so an earlier one in this folder stays.
    await Promise.all([folder.abandon(), ...cleanups]);
    report({ type: "runAbandoned" });
    throw stop.signal.reason;
  }
  const neverRan = (id: string) =>
    new Recorder(id, folder, contextOf(settings), redactorFor(settings)).close({ status: "interrupted" });
  const specs = await Promise.all(sources.map(({ id }) => records.get(id) ?? neverRan(id)));
  const run: RunRecord = {
    format: RUN_FORMAT,
    driver: backend.name,
    status: statusOfRun(specs),
    digest: digestRun(specs),
    startedAt,
    durationMs: Math.round(performance.now() - start),
    versions: { tabspec: VERSION, browser },
    specs,
  };
  await Promise.all([folder.finish(run), cache?.prune(), ...cleanups]);
  report({ type: "runEnd", run, folder: folder.path });
  if (settings.isOutDefault) {
    await pruneRuns(settings.workspace.root, { count: settings.keepRuns, bytes: settings.runsLimit * MiB });
  }
  stop.signal.throwIfAborted();
  return run;
}
