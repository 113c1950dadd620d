/** The life of one spec, from its source to its record: for scripts, tests, library calls and kept tabs alike. */
import { isInCi } from "../base/ci.ts";
import { explain, messageOf, TabspecError } from "../base/errors.ts";
import { type Bundle, BundleError } from "../bundle/mod.ts";
import type { SpecScope } from "../calls/core/scope.ts";
import { SCRIPT_VOCABULARY } from "../calls/dialects.ts";
import type { Settings } from "../config/settings.ts";
import type { Gates } from "../evidence/gates.ts";
import type { SpecRecord } from "../evidence/record.ts";
import type { Recorder } from "../evidence/recorder.ts";
import { EarlyReads } from "../evidence/speculation/early_reads.ts";
import { SpeculationHost, type SpeculationSettings } from "../evidence/speculation/host.ts";
import type { ScriptOrder, TestOrder } from "../protocol/messages.ts";
import { errorRecord } from "./error_record.ts";
import { execute, type ScriptOutcome } from "./execution.ts";
import type { OpenBrowser } from "./open_browser.ts";
import type { ScriptLink } from "./script_link.ts";

export interface Spec extends Pick<SpecScope, "recorder" | "earlyReads" | "gates" | "tools" | "onRefUse" | "tracer"> {
  settings: Settings;
  signal: AbortSignal;
  /** Gets its code ready, and notes its files in the record. An outcome says how it ends without running. */
  load(): Promise<{ bundle: Bundle; order: ScriptOrder | TestOrder } | ScriptOutcome>;
}

/** Where a spec runs: a browser and a process, which may be its own or may outlive it. */
export interface Venue {
  /** Aborted with whatever fails the spec from outside its script. */
  readonly fault: AbortSignal;
  /** Does what it may before the spec's code is there. */
  prepare(): unknown;
  /** Joins the process to the browser. */
  enter(scopeIn: (opened: OpenBrowser) => SpecScope): ScriptLink | Promise<ScriptLink>;
  /** Takes the last evidence, which it may add to the outcome's error. */
  leave(outcome: ScriptOutcome): Promise<void>;
  /** Adds to the finished record what it knows from earlier specs. */
  complete?(record: SpecRecord): void;
}

export interface Lived extends Pick<ScriptOutcome, "cannotRun" | "cannotRetry"> {
  record: SpecRecord;
  /** What kept it from starting, if anything did. */
  obstacle?: unknown;
}

export function startEarlyReads(
  { settings: { workspace }, speculation, gates }: {
    settings: Settings;
    speculation: SpeculationSettings;
    gates: Gates;
  },
): EarlyReads {
  return new EarlyReads(new SpeculationHost({ workspace, settings: speculation, gates }), workspace);
}

export function scriptOrder({ code }: Bundle, { redactor }: Recorder, params: Settings["params"]): ScriptOrder {
  return { type: "run", code, params, secrets: [...redactor.secrets], vocabulary: SCRIPT_VOCABULARY };
}

function failedToStart(thrown: unknown): ScriptOutcome {
  const error = thrown instanceof TabspecError
    ? thrown
    : new TabspecError(`Cannot start the spec: ${messageOf(thrown)}`);
  const source = error instanceof BundleError ? error.source : undefined;
  const failure = { name: error.name, message: explain(error) };
  return { status: "failed", error: errorRecord(failure, error.position ? [error.position] : [], source) };
}

function scopeOf(
  { settings, recorder, earlyReads, gates, tools, onRefUse, tracer }: Spec,
  opened: OpenBrowser,
): SpecScope {
  const { workspace, approvals, screenshotDir, snapshotDir, updateSnapshots, screenshotTolerance = {} } = settings;
  return {
    ...{ ...opened, recorder, earlyReads, gates, tools, onRefUse, tracer, workspace, approvals, screenshotDir },
    baselines: {
      folder: snapshotDir,
      update: !!updateSnapshots,
      tolerance: screenshotTolerance,
      onMissing: settings.suite?.onMissingBaseline ?? (updateSnapshots ? "write" : isInCi() ? "fail" : "writeAndFail"),
      areTeams: !!settings.suite,
    },
    actionTimeoutMs: settings.actionTimeout,
    slowMoMs: settings.suite?.slowMo,
    endsAtCommit: !!settings.suite,
    ignoresCertificates: settings.ignoreHTTPSErrors,
  };
}

async function run(spec: Spec, venue: Venue): Promise<ScriptOutcome> {
  const { signal, settings } = spec;
  const [, loaded] = await Promise.all([venue.prepare(), spec.load()]);
  signal.throwIfAborted();
  if ("status" in loaded) return loaded;
  const link = await venue.enter((opened) => scopeOf(spec, opened));
  return await execute({ ...loaded, link, timeoutMs: settings.timeout, signal, fault: venue.fault });
}

/** Whatever goes wrong is in the record. */
export async function liveSpec(spec: Spec, venue: Venue): Promise<Lived> {
  const { recorder, earlyReads, signal } = spec;
  let obstacle: unknown;
  const ended = await run(spec, venue).catch((error): ScriptOutcome =>
    signal.aborted ? { status: "interrupted" } : failedToStart(obstacle = error)
  );
  await venue.leave(ended);
  const { cannotRun, cannotRetry, keepsOpen: _, evidence: _evidence, ...outcome } = ended;
  recorder.record.reads.push(...await earlyReads.close());
  const record = await recorder.close(outcome);
  venue.complete?.(record);
  return { record, cannotRun, cannotRetry, obstacle };
}
