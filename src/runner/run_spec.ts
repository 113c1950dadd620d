/** Takes one spec from its source to its record. */
import { EnvironmentError, explain, messageOf, TabspecError, UsageError } from "../base/errors.ts";
import { Progress } from "../base/progress.ts";
import { decodeText } from "../base/text.ts";
import { Remotes } from "../calls/remotes.ts";
import type { Gates } from "../evidence/gates.ts";
import type { SpecRecord } from "../evidence/record.ts";
import { Recorder } from "../evidence/recorder.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import { EarlyReads } from "../evidence/speculation/early_reads.ts";
import { SpeculationHost, type SpeculationSettings } from "../evidence/speculation/host.ts";
import { type Bundle, BundleError, bundleSpec } from "../sandbox/bundle/mod.ts";
import { SandboxProcess } from "../sandbox/process.ts";
import type { Backend } from "../tab/driver.ts";
import { errorRecord } from "./error_record.ts";
import type { SpecSource } from "./find_specs.ts";
import { redactorFor } from "./redaction.ts";
import { runScript, type ScriptOutcome } from "./run_script.ts";
import type { Settings } from "./settings.ts";
import type { SpecCache } from "./spec_cache.ts";
import { contextOf } from "./spec_context.ts";
import { addEvidence, drain, openTab, settle } from "./spec_tab.ts";
import type { Recordings } from "../network/har/recordings.ts";
import { SpecNetwork } from "../network/spec_network.ts";
import { ignoredIn } from "./recording.ts";

/** Fetching a package for the first time is not the spec's time. */
const BUNDLE_TIMEOUT_MS = 120_000;

export interface RunServices {
  settings: Settings;
  backend: Backend;
  folder: RunFolder;
  gates: Gates;
  speculation: SpeculationSettings;
  cache: SpecCache | undefined;
  recordings: Recordings | undefined;
  signal: AbortSignal;
  /** Takes clean-up that the next spec need not wait for. */
  later(work: PromiseLike<unknown>): void;
}

export async function bundleFor(
  id: string,
  bytes: Uint8Array,
  { workspace, permissions }: Settings,
  signal: AbortSignal,
): Promise<Bundle> {
  using progress = new Progress(signal, BUNDLE_TIMEOUT_MS);
  return await bundleSpec({ name: id, bytes }, {
    workspace,
    importHosts: permissions.import ?? [],
    signal: progress.signal,
  });
}

async function loadBundle(
  source: SpecSource,
  { settings, signal }: RunServices,
  recorder: Recorder,
  earlyReads: EarlyReads,
): Promise<Bundle> {
  using reading = new Progress(signal);
  const bytes = await reading.race(source.load((soFar) => earlyReads.feed(soFar)));
  earlyReads.feed(decodeText(bytes));
  recorder.noteSource(bytes);
  const bundle = await bundleFor(source.id, bytes, settings, signal);
  for (const file of bundle.files.slice(1)) recorder.noteFileRecord("import", file);
  return bundle;
}

function failedToStart(thrown: unknown): ScriptOutcome {
  const error = thrown instanceof TabspecError
    ? thrown
    : new TabspecError(`Cannot start the spec: ${messageOf(thrown)}`);
  const [positions, source] = [
    error.position ? [error.position] : [],
    error instanceof BundleError ? error.source : undefined,
  ];
  return { status: "failed", error: errorRecord({ name: error.name, message: explain(error) }, positions, source) };
}

/** @throws {EnvironmentError} If there is no browser to run it in. Whatever else goes wrong is the spec's failure. */
export async function runSpec(source: SpecSource, services: RunServices): Promise<SpecRecord> {
  const { settings, backend, gates, cache, signal } = services;
  const { workspace, permissions, memoryLimit, screenshotDir, actionTimeout, params, timeout } = settings;
  const recorder = new Recorder(source.id, services.folder, contextOf(settings), redactorFor(settings));
  const speculation = new SpeculationHost({ workspace, settings: services.speculation, gates });
  const earlyReads = new EarlyReads(speculation, workspace);
  const close = async (outcome: ScriptOutcome) => {
    recorder.record.reads.push(...await earlyReads.close());
    return await recorder.close(outcome);
  };

  const owned = new AsyncDisposableStack();
  const fault = new AbortController();
  /** The script's process boots while the tab opens. */
  const launch = () => {
    const recording = services.recordings?.find(source.id);
    if (recording?.isShared) recorder.note(`It has no recording of its own, so all of ${recording.name} was used`);
    const plan = {
      ...settings,
      recording,
      ignored: ignoredIn(settings),
      isRecorded: !!settings.record,
      canIntercept: backend.canIntercept,
    };
    const network = owned.use(new SpecNetwork(plan, recorder, (error) => fault.abort(error)));
    const sandbox = owned.use(
      new SandboxProcess({ workspaceRoot: workspace.root, permissions, memoryLimitMiB: memoryLimit }),
    );
    return openTab(services, network, owned).then((tab) => ({ sandbox, tab, network }));
  };
  try {
    // With a cache, there may be no need for a browser at all.
    const early = !cache && speculation.authorizeLaunch().ok ? launch() : undefined;
    const [bundle] = await Promise.all([loadBundle(source, services, recorder, earlyReads), early]);
    const lookup = await cache?.lookUp(recorder.record, bundle);
    if (lookup && "hit" in lookup) return lookup.hit;

    const { sandbox, tab, network } = await (early ?? launch());
    const remotes = new Remotes();
    const context = {
      workspace,
      recorder,
      remotes,
      gates,
      earlyReads,
      approvals: settings.approvals,
      network,
      screenshotDir,
      baselines: {
        folder: settings.snapshotDir,
        driver: backend.name,
        update: !!settings.updateSnapshots,
        tolerance: settings.screenshotTolerance ?? {},
      },
      actionTimeoutMs: actionTimeout,
      browserVersion: await backend.version(),
    };
    const outcome = await runScript({
      bundle,
      sandbox,
      tab,
      context,
      params,
      timeoutMs: timeout,
      signal,
      fault: fault.signal,
    });
    await Promise.all([
      outcome.error && addEvidence(tab, outcome.error, recorder, signal),
      Promise.resolve(outcome.status === "passed" || settle(remotes.tabs, signal)).then(() =>
        drain(remotes.tabs, recorder)
      ),
    ]);
    const spec = await close(outcome);
    await lookup?.finish(spec);
    return spec;
  } catch (error) {
    if (signal.aborted) return await close({ status: "interrupted" });
    if (error instanceof EnvironmentError || error instanceof UsageError) throw error;
    return await close(failedToStart(error));
  } finally {
    speculation.close();
    services.later(owned.disposeAsync());
  }
}
