/** Makes one attempt at one of a run's specs, in a context that holds nothing of any other. */
import { EnvironmentError, TabspecError, UsageError } from "../base/errors.ts";
import { Progress } from "../base/progress.ts";
import { decodeText } from "../base/text.ts";
import type { Bundle } from "../bundle/mod.ts";
import type { SpecScope } from "../calls/core/scope.ts";
import type { Tools } from "../calls/core/tools.ts";
import { Tracer } from "../calls/core/tracer.ts";
import { contextOf } from "../config/context.ts";
import { redactorFor } from "../config/redaction.ts";
import type { Settings } from "../config/settings.ts";
import type { Gates } from "../evidence/gates.ts";
import type { SpecRecord } from "../evidence/record.ts";
import { Recorder } from "../evidence/recorder.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import type { EarlyReads } from "../evidence/speculation/early_reads.ts";
import type { SpeculationSettings } from "../evidence/speculation/host.ts";
import type { Recordings } from "../network/har/recordings.ts";
import type { Pace } from "../network/spec_network.ts";
import { planTrace } from "../protocol/tracing.ts";
import { bundleFor, noteFiles } from "../spec/bundle_for.ts";
import type { ScriptOutcome } from "../spec/execution.ts";
import { FreshVenue } from "../spec/fresh_venue.ts";
import { type Lived, liveSpec, scriptOrder, type Spec, startEarlyReads } from "../spec/life.ts";
import type { TestProcess } from "../spec/module_process.ts";
import type { Backend, Coverage, Seat } from "../tab/driver.ts";
import { prepareForImages } from "../tab/images.ts";
import { declaredFacts, type PlannedSpec } from "./plan/job.ts";
import type { SpecCache } from "./spec_cache.ts";
import { testOrder, type Turn } from "./test_order.ts";

export interface SpecServices {
  settings: Settings;
  backend: Backend;
  /** That of the worker, under `--isolation reset`. */
  seat?: Seat;
  folder: RunFolder;
  gates: Gates;
  speculation: SpeculationSettings;
  cache: SpecCache | undefined;
  recordings: Recordings | undefined;
  pace?: Pace;
  tools?: Tools;
  onRefUse?: SpecScope["onRefUse"];
  onStart?(recorder: Recorder): void;
  signal: AbortSignal;
  /** Takes clean-up that the next spec need not wait for. */
  later(work: PromiseLike<unknown>): void;
}

export interface RunServices extends SpecServices {
  modules: {
    take(bundle: Bundle, repeat: number): TestProcess;
    giveBack(process: TestProcess, repeat: number): void;
    end(process: TestProcess): unknown;
  };
}

function startRecord(spec: PlannedSpec, { settings, folder }: SpecServices): Recorder {
  const recorder = new Recorder(spec.id, folder, contextOf(settings), redactorFor(settings));
  Object.assign(recorder.record, declaredFacts(spec));
  return recorder;
}

/** @param reason Why, unless the spec itself says so. */
export function recordUnrun(
  spec: PlannedSpec,
  services: SpecServices,
  status: "skipped" | "interrupted",
  reason?: string,
): Promise<SpecRecord> {
  const recorder = startRecord(spec, services);
  if (spec.loaded) noteFiles(recorder, spec.loaded);
  if (reason) recorder.note(`It did not run: ${reason}`);
  return recorder.close({ status });
}

async function loadBundle(
  { source, loaded, test }: PlannedSpec,
  { settings, signal }: SpecServices,
  recorder: Recorder,
  earlyReads: EarlyReads,
): Promise<Bundle> {
  using reading = new Progress(signal);
  const bytes = loaded?.bytes ?? await reading.race(source.load((soFar) => earlyReads.feed(soFar)));
  // A module's text does not say which test a read belongs to.
  if (!test) earlyReads.feed(decodeText(bytes));
  recorder.noteSource(bytes);
  const bundle = loaded?.bundle ?? await bundleFor(source.id, bytes, settings, signal);
  noteFiles(recorder, { bytes, bundle });
  if (settings.speculate && /\btab\.screenshot\(/.test(bundle.code)) prepareForImages();
  return bundle;
}

/** @returns How the test ends, if the module did not load this time. */
async function joinModule(process: TestProcess, recorder: Recorder): Promise<ScriptOutcome | undefined> {
  const loading = await process.loading;
  for (const text of process.output.splice(0)) recorder.displayText(text);
  for (const file of process.reads) {
    recorder.noteFileRecord("read", file, { speculation: "none", reason: "it was read while the file loaded" });
  }
  recorder.record.unrepeatable ??= process.facts.unrepeatable;
  if (loading.kind === "script") throw new TabspecError("The file declared no tests when it was loaded again");
  return loading.kind === "failed" ? { status: "failed", error: loading.error } : undefined;
}

/** @throws {EnvironmentError} If there is no browser to run it in. Whatever else goes wrong is the spec's failure. */
export async function runSpec(
  spec: PlannedSpec,
  services: SpecServices,
  turn: Turn,
): Promise<Lived & { coverage?: Coverage }> {
  const { settings } = services;
  const recorder = startRecord(spec, services);
  services.onStart?.(recorder);
  const earlyReads = startEarlyReads(services);
  const load: Spec["load"] = async () => {
    const bundle = await loadBundle(spec, services, recorder, earlyReads);
    if (spec.failure) return { status: "failed", error: spec.failure };
    if (!turn.process) return { bundle, order: scriptOrder(bundle, recorder, settings.params) };
    const version = spec.suite && (await services.backend.version()).replace(/^.*\//, "");
    return await joinModule(turn.process, recorder) ?? { bundle, order: testOrder(spec, turn, settings, version) };
  };
  const { trace = "off" } = settings;
  const plan = planTrace(spec.traceModes ?? { states: trace, film: [trace] }, turn.retry);
  const tracer = new Tracer(recorder, plan, { hasNewTab: true });
  const opensEarly = !spec.failure && earlyReads.host.authorizeLaunch().ok;
  const venue = new FreshVenue({
    ...services,
    recorder,
    backend: services.seat?.backend ?? services.backend,
    seat: turn.retry ? undefined : services.seat,
    sandbox: turn.process?.sandbox,
    carried: turn.process?.carried,
    opensEarly,
  });
  try {
    const lived = await liveSpec({ ...services, recorder, earlyReads, load, tracer }, venue);
    if (lived.obstacle instanceof EnvironmentError || lived.obstacle instanceof UsageError) throw lived.obstacle;
    return { ...lived, coverage: venue.coverage };
  } finally {
    if (turn.process) turn.process.carried = venue.carried;
    services.later(venue[Symbol.asyncDispose]());
  }
}
