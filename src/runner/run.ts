/** Schedules specs over workers, and tells reporters as it goes. */
import { MiB } from "../base/limits.ts";
import { plural } from "../base/text.ts";
import type { Tools } from "../calls/core/tools.ts";
import { STDIN_ID } from "../evidence/file_evidence.ts";
import { Gates } from "../evidence/gates.ts";
import { noteLatestRun } from "../evidence/latest_run.ts";
import type { RunRecord, SpecRecord } from "../evidence/record.ts";
import { RunFolder } from "../evidence/run_folder.ts";
import { pruneRuns } from "../evidence/runs_store.ts";
import type { SpeculationSettings } from "../evidence/speculation/host.ts";
import { Recordings } from "../network/har/recordings.ts";
import { holdBundler } from "../bundle/holding.ts";
import type { Backend } from "../tab/driver.ts";
import { CleanUps } from "./clean_ups.ts";
import { Durations } from "./durations.ts";
import type { RunEvent } from "./events.ts";
import type { SpecSource } from "./find_specs.ts";
import { JobQueue } from "./job_queue.ts";
import { updateLastFailed } from "./last_run.ts";
import type { Job, PlannedSpec } from "./plan/job.ts";
import { planRun } from "./plan/mod.ts";
import { ModulePool } from "./plan/module_pool.ts";
import { redactError, redactorFor } from "../config/redaction.ts";
import { type JobListener, loadSpecRunner, runJob } from "./run_job.ts";
import { runRecordOf } from "./run_record.ts";
import type { RunServices } from "./run_spec.ts";
import type { Settings } from "../config/settings.ts";

export interface RunOptions {
  settings: Settings;
  backend: Backend;
  report(event: RunEvent): void;
  /** Interrupts the run. Its record is still written. */
  signal: AbortSignal;
  /** If given, only the specs with these ids run. */
  ids?: ReadonlySet<string>;
  /** It is not the workspace's latest run, and `--last-failed` does not hear of it. */
  isAside?: boolean;
  pace?: RunServices["pace"];
  gates?: Gates;
  tools?: Tools;
  onRefUse?: RunServices["onRefUse"];
  /** Hears of each attempt at a spec as it begins. */
  onStart?: RunServices["onStart"];
  /** Read live. What it leaves unset comes from the settings. */
  speculation?: Omit<SpeculationSettings, "approvals">;
}

export function liveSpeculation(settings: Settings, speculation: RunOptions["speculation"]): SpeculationSettings {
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

/** Runs the jobs until they are done or must stop. @returns The records so far. */
async function work(
  jobs: Job[],
  workers: number,
  services: RunServices & { modules: ModulePool },
  report: RunOptions["report"],
  stop: AbortController,
) {
  const { settings, folder, modules, signal } = services;
  const records = new Map<string, SpecRecord>();
  let failures = 0;
  const listener: JobListener = {
    isStopped: () => signal.aborted || (!!settings.maxFailures && failures >= settings.maxFailures),
    onStart: (id) => report({ type: "specStart", id }),
    async onEnd(spec) {
      if (stop.signal.aborted && !spec.steps.length) return;
      records.set(spec.id, spec);
      if (spec.error) failures++;
      if (settings.record) await (await import("./recording.ts")).recordSpec(spec, settings, folder);
      report({ type: "specEnd", spec });
    },
  };
  const queue = new JobQueue(jobs);
  // Watching a tab is wasted on a run in which no spec follows another.
  const keepsTabs = jobs.flat().length > workers;
  await Promise.all(Array.from({ length: workers }, async (_, worker) => {
    const seat = keepsTabs ? services.backend.newSeat?.() : undefined;
    await queue.work(listener.isStopped, async (job) => {
      await runJob(job, { ...services, seat }, listener, worker).catch((error) => stop.abort(error));
      modules.keepOnly((bundle, repeat) =>
        queue.waiting.some(([next]) => next!.loaded?.bundle === bundle && next!.repeat === repeat)
      );
    });
    if (seat) services.later(seat[Symbol.asyncDispose]());
  }));
  return records;
}

async function schedule(sources: SpecSource[], options: RunOptions): Promise<RunRecord> {
  const { settings, backend, report, gates = new Gates() } = options;
  const startedAt = new Date();
  const stop = new AbortController();
  const signal = AbortSignal.any([options.signal, stop.signal]);
  const recordings = settings.replay ? new Recordings(settings.replay, settings.workspace) : undefined;
  await using _bundler = holdBundler();
  await using modules = new ModulePool(settings, gates, signal);
  const { jobs, declared, shard } = await planRun(sources, modules, options.ids);
  const planned = jobs.flat().sort((a, b) => a.id < b.id ? -1 : 1);
  const workers = Math.min(settings.workers, jobs.length);
  const cache = settings.cache
    ? await (await import("./spec_cache.ts")).SpecCache.open({ settings, backend, gates, recordings, signal })
    : undefined;
  using folder = await RunFolder.create(settings.out);

  const cleanUps = new CleanUps();
  const speculation = liveSpeculation(settings, options.speculation);
  const services: RunServices & { modules: ModulePool } = {
    settings,
    backend,
    folder,
    gates,
    cache,
    recordings,
    modules,
    pace: options.pace,
    tools: options.tools,
    onRefUse: options.onRefUse,
    onStart: options.onStart,
    speculation,
    signal,
    later: cleanUps.later,
  };

  report({ type: "runStart", total: planned.length, workers, driver: backend.name });
  const durations = await Durations.readIfOfUse(settings.workspace.root, { ...settings, jobs, workers });
  const records = await work(durations?.longestFirst(jobs) ?? jobs, workers, services, report, stop);
  const asked = records.size ? cache?.browserVersion ?? backend.version() : undefined;
  const browser = await asked?.catch((error) => stop.abort(error)) ?? undefined;

  if (stop.signal.aborted && ![...records.values()].some(({ steps }) => steps.length)) {
    // The run never began, so an earlier one in this folder stays.
    await Promise.all([folder.abandon(), cleanUps.finish()]);
    report({ type: "runAbandoned" });
    throw stop.signal.reason;
  }
  const neverRan = async (spec: PlannedSpec) => {
    const { recordUnrun } = await loadSpecRunner();
    return signal.aborted
      ? recordUnrun(spec, services, "interrupted")
      : recordUnrun(spec, services, "skipped", `the run stopped after ${plural(settings.maxFailures!, "failure")}`);
  };
  const specs = await Promise.all(planned.map((spec) => records.get(spec.id) ?? neverRan(spec)));
  for (const spec of specs) if (spec.status === "skipped" && !records.has(spec.id)) report({ type: "specEnd", spec });
  const isAside = options.isAside || !!options.ids;
  const isOfWorkspace = !isAside && sources.some(({ id }) => id !== STDIN_ID);
  const [run] = await Promise.all([
    folder.finish(runRecordOf(specs, { driver: backend.name, startedAt, browser, shard })),
    cache?.prune(),
    isOfWorkspace && updateLastFailed(settings.workspace.root, declared, specs),
    isOfWorkspace && durations?.update(specs),
    cleanUps.finish(),
  ]);
  if (!settings.isOutDefault && !isAside) await noteLatestRun(settings.workspace.root, folder.path);
  report({ type: "runEnd", run, folder: folder.path });
  if (settings.isOutDefault) {
    await pruneRuns(settings.workspace.root, { count: settings.keepRuns, bytes: settings.runsLimit * MiB });
  }
  stop.signal.throwIfAborted();
  return run;
}
