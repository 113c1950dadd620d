/** Takes one go at one spec, from its source to its record. */
import { EnvironmentError, explain, messageOf, TabspecError, UsageError } from "../base/errors.ts";
import { Progress } from "../base/progress.ts";
import { decodeText } from "../base/text.ts";
import type { SpecContext } from "../calls/definition.ts";
import { Remotes } from "../calls/remotes.ts";
import type { Tools } from "../calls/tool_calls.ts";
import type { Gates } from "../evidence/gates.ts";
import { type SpecRecord, unrepeatedId } from "../evidence/record.ts";
import { Recorder } from "../evidence/recorder.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import { EarlyReads } from "../evidence/speculation/early_reads.ts";
import { SpeculationHost, type SpeculationSettings } from "../evidence/speculation/host.ts";
import type { Recordings } from "../network/har/recordings.ts";
import { SpecNetwork } from "../network/spec_network.ts";
import { type Bundle, BundleError } from "../sandbox/bundle/mod.ts";
import type { Backend, Driver } from "../tab/driver.ts";
import { prepareForImages } from "../tab/images.ts";
import { bundleFor } from "./bundle_for.ts";
import { errorRecord } from "./error_record.ts";
import { scriptOrder, testOrder, type Turn } from "./orders.ts";
import { declaredFacts, type LoadedFile, type PlannedSpec } from "./plan/job.ts";
import type { ModulePool } from "./plan/module_pool.ts";
import { type ModuleProcess, startSandbox } from "./plan/module_process.ts";
import { ignoredIn } from "./recording.ts";
import { redactorFor } from "../config/redaction.ts";
import { runScript, type ScriptOutcome } from "./run_script.ts";
import { ScriptLink } from "./script_link.ts";
import type { Settings } from "../config/settings.ts";
import type { SpecCache } from "./spec_cache.ts";
import { contextOf } from "../config/context.ts";
import { addEvidence, describeTab, drain, openTab, settle } from "./spec_tab.ts";

export interface RunServices {
  settings: Settings;
  backend: Backend;
  folder: RunFolder;
  gates: Gates;
  speculation: SpeculationSettings;
  cache: SpecCache | undefined;
  recordings: Recordings | undefined;
  modules: ModulePool;
  tools?: Tools;
  onRefUse?: SpecContext["onRefUse"];
  onStart?(recorder: Recorder): void;
  signal: AbortSignal;
  /** Takes clean-up that the next spec need not wait for. */
  later(work: PromiseLike<unknown>): void;
}

function startRecord(spec: PlannedSpec, { settings, folder }: RunServices): Recorder {
  const recorder = new Recorder(spec.id, folder, contextOf(settings), redactorFor(settings));
  Object.assign(recorder.record, declaredFacts(spec));
  return recorder;
}

function noteFiles(recorder: Recorder, { bytes, bundle }: LoadedFile): void {
  recorder.noteSource(bytes);
  for (const file of bundle.files.slice(1)) recorder.noteFileRecord("import", file);
}

/** @param reason Why, unless the spec itself says so. */
export function recordUnrun(
  spec: PlannedSpec,
  services: RunServices,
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
  { settings, signal }: RunServices,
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
async function joinModule(process: ModuleProcess, recorder: Recorder): Promise<ScriptOutcome | undefined> {
  const loading = await process.loading;
  for (const text of process.output.splice(0)) recorder.displayText(text);
  for (const file of process.reads) {
    recorder.noteFileRecord("read", file, { speculation: "none", reason: "it was read while the file loaded" });
  }
  recorder.record.unrepeatable ??= process.facts.unrepeatable;
  if (loading.kind === "script") throw new TabspecError("The file declared no tests when it was loaded again");
  return loading.kind === "failed" ? { status: "failed", error: loading.error } : undefined;
}

export function failedToStart(thrown: unknown): ScriptOutcome {
  const error = thrown instanceof TabspecError
    ? thrown
    : new TabspecError(`Cannot start the spec: ${messageOf(thrown)}`);
  const [positions, source] = [
    error.position ? [error.position] : [],
    error instanceof BundleError ? error.source : undefined,
  ];
  return { status: "failed", error: errorRecord({ name: error.name, message: explain(error) }, positions, source) };
}

export function networkFor(
  recorder: Recorder,
  { settings, backend, recordings }: Pick<RunServices, "settings" | "backend" | "recordings">,
  fail: (error: TabspecError) => void,
): SpecNetwork {
  const recording = recordings?.find(unrepeatedId(recorder.record));
  if (recording?.isShared) recorder.note(`It has no recording of its own, so all of ${recording.name} was used`);
  const plan = {
    ...settings,
    recording,
    ignored: ignoredIn(settings),
    isRecorded: !!settings.record,
    canIntercept: backend.canIntercept,
  };
  return new SpecNetwork(plan, recorder, fail);
}

export async function contextFor(
  { settings, backend, gates, tools, onRefUse }: Pick<
    RunServices,
    "settings" | "backend" | "gates" | "tools" | "onRefUse"
  >,
  parts: Pick<SpecContext, "recorder" | "earlyReads" | "network" | "form">,
): Promise<SpecContext> {
  const { workspace, approvals, screenshotDir, snapshotDir, updateSnapshots, screenshotTolerance, actionTimeout } =
    settings;
  return {
    ...parts,
    workspace,
    remotes: new Remotes(),
    tools,
    onRefUse,
    gates,
    approvals,
    screenshotDir,
    baselines: {
      folder: snapshotDir,
      driver: backend.name,
      update: !!updateSnapshots,
      tolerance: screenshotTolerance ?? {},
    },
    actionTimeoutMs: actionTimeout,
    browserVersion: await backend.version(),
  };
}

/** @throws {EnvironmentError} If there is no browser to run it in. Whatever else goes wrong is the spec's failure. */
export async function runSpec(
  spec: PlannedSpec,
  services: RunServices,
  turn: Turn,
): Promise<{ record: SpecRecord } & Pick<ScriptOutcome, "cannotRun" | "cannotRetry">> {
  const { settings, gates, signal } = services;
  const recorder = startRecord(spec, services);
  services.onStart?.(recorder);
  const speculation = new SpeculationHost({ workspace: settings.workspace, settings: services.speculation, gates });
  const earlyReads = new EarlyReads(speculation, settings.workspace);
  const close = async ({ cannotRun, cannotRetry, ...outcome }: ScriptOutcome) => {
    recorder.record.reads.push(...await earlyReads.close());
    return { record: await recorder.close(outcome), cannotRun, cannotRetry };
  };

  const owned = new AsyncDisposableStack();
  const fault = new AbortController();
  /** The script's process boots while the tab opens. */
  const launch = () => {
    const network = owned.use(networkFor(recorder, services, (error) => fault.abort(error)));
    const sandbox = turn.process?.sandbox ?? owned.use(startSandbox(settings));
    const onOpen = (driver: Driver) => {
      describeTab(settings, network, driver);
      for (const source of [driver, network.scriptSource]) recorder.watch(source);
    };
    return openTab({ ...services, onOpen }, network, owned).then((tab) => ({ sandbox, tab, network }));
  };
  try {
    const early = !spec.failure && speculation.authorizeLaunch().ok ? launch() : undefined;
    const [bundle] = await Promise.all([loadBundle(spec, services, recorder, earlyReads), early]);
    if (spec.failure) return await close({ status: "failed", error: spec.failure });
    const broken = turn.process && await joinModule(turn.process, recorder);
    signal.throwIfAborted();
    if (broken) return await close(broken);

    const { sandbox, tab, network } = await (early ?? launch());
    const context = await contextFor(services, {
      recorder,
      earlyReads,
      network,
      form: spec.test ? "module" : "script",
    });
    const order = spec.test ? testOrder(spec, turn, settings) : scriptOrder(bundle, recorder, settings);
    const outcome = await runScript({
      bundle,
      link: new ScriptLink(sandbox, context, tab),
      order,
      timeoutMs: settings.timeout,
      signal,
      fault: fault.signal,
    });
    const { tabs } = context.remotes;
    await Promise.all([
      outcome.error && addEvidence(tab, outcome.error, recorder, signal),
      Promise.resolve(outcome.status === "passed" || settle(tabs, signal)).then(() => drain(tabs, recorder)),
    ]);
    return await close(outcome);
  } catch (error) {
    if (signal.aborted) return await close({ status: "interrupted" });
    if (error instanceof EnvironmentError || error instanceof UsageError) throw error;
    return await close(failedToStart(error));
  } finally {
    speculation.close();
    services.later(owned.disposeAsync());
  }
}
