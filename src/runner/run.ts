/** Schedules specs over workers, and tells reporters as it goes. */
import { VERSION } from "../base/version.ts";
import { RUN_FORMAT, type RunRecord, type SpecRecord } from "../evidence/record.ts";
import { Recorder } from "../evidence/recorder.ts";
import { RunFolder } from "../evidence/run_folder.ts";
import { stopBundler } from "../sandbox/bundle/mod.ts";
import { SandboxPool } from "../sandbox/pool.ts";
import type { Backend } from "../tab/driver.ts";
import type { RunEvent } from "./events.ts";
import type { SpecSource } from "./find_specs.ts";
import { type RunServices, runSpec } from "./run_spec.ts";
import type { Settings } from "./settings.ts";

export interface RunOptions {
  settings: Settings;
  backend: Backend;
  report(event: RunEvent): void;
  /** Interrupts the run. Its record is still written. */
  signal: AbortSignal;
}

function statusOf(specs: SpecRecord[]): RunRecord["status"] {
  if (specs.some(({ status }) => status === "interrupted")) return "interrupted";
  return specs.every(({ status }) => status === "passed" || status === "skipped") ? "passed" : "failed";
}

/** @throws {EnvironmentError} If there is no browser, or the record cannot be written. */
export async function runSpecs(
  sources: SpecSource[],
  { settings, backend, report, signal }: RunOptions,
): Promise<RunRecord> {
  const [startedAt, start] = [new Date().toISOString(), performance.now()];
  const { workspace, permissions, memoryLimit } = settings;
  const workers = Math.min(settings.workers, sources.length);

  await using sandboxes = new SandboxPool({ workspaceRoot: workspace.root, permissions, memoryLimitMiB: memoryLimit });
  sandboxes.warm(workers);
  const browser = await backend.version();
  const folder = await RunFolder.create(settings.out);

  const stop = new AbortController();
  const cleanups = new Set<PromiseLike<unknown>>();
  const services: RunServices = {
    settings,
    backend,
    sandboxes,
    folder,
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
      records.set(source.id, spec);
      report({ type: "specEnd", spec });
    }
  };
  await Promise.all(Array.from({ length: workers }, () => work().catch((error) => stop.abort(error))));

  const specs = sources.map(({ id }) => records.get(id) ?? new Recorder(id, folder).close({ status: "interrupted" }));
  const run: RunRecord = {
    format: RUN_FORMAT,
    driver: backend.name,
    status: statusOf(specs),
    startedAt,
    durationMs: Math.round(performance.now() - start),
    versions: { tabspec: VERSION, browser },
    specs,
  };
  await Promise.all([folder.finish(run), stopBundler(), ...cleanups]);
  report({ type: "runEnd", run, folder: folder.path });
  stop.signal.throwIfAborted();
  return run;
}
