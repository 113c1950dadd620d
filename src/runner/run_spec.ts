/** Takes one spec from its source to its record: a clean tab, the script, and the evidence of how it ended. */
import { EnvironmentError, explain, messageOf, TabspecError, UsageError } from "../base/errors.ts";
import { attemptWithin, OutOfTime, Progress } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import { checkFileUrl } from "../calls/files.ts";
import { Remotes } from "../calls/remotes.ts";
import type { SpecErrorRecord, SpecRecord } from "../evidence/record.ts";
import { Recorder } from "../evidence/recorder.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import { serveSite } from "../network/site_server.ts";
import { type Bundle, BundleError, bundleSpec } from "../sandbox/bundle/mod.ts";
import type { SandboxPool } from "../sandbox/pool.ts";
import { ActionClock } from "../tab/arrivals.ts";
import { describeLimit } from "../tab/capabilities.ts";
import { capture } from "../tab/capture.ts";
import type { Backend, Driver, Viewport } from "../tab/driver.ts";
import { ariaSnapshot } from "../tab/observation.ts";
import { evaluateInitScript } from "../tab/page_link.ts";
import { Tab } from "../tab/tab.ts";
import { errorRecord } from "./error_record.ts";
import type { SpecSource } from "./find_specs.ts";
import { runScript, type ScriptOutcome } from "./run_script.ts";
import type { Settings } from "./settings.ts";

const OPEN_TIMEOUT_MS = 60_000;
/** Fetching a package for the first time is not the spec's time. */
const BUNDLE_TIMEOUT_MS = 120_000;
/** How long requests that are in flight at the end get to finish. */
const DRAIN_MS = 500;
const EVIDENCE_MS = 5000;
const SNAPSHOT_CHARS = 64 * 1024;

export interface RunServices {
  settings: Settings;
  backend: Backend;
  sandboxes: SandboxPool;
  folder: RunFolder;
  signal: AbortSignal;
  /** Takes clean-up that the next spec need not wait for. */
  later(work: PromiseLike<unknown>): void;
}

async function loadBundle(source: SpecSource, { settings, signal }: RunServices, recorder: Recorder): Promise<Bundle> {
  using reading = new Progress(signal);
  const bytes = await reading.race(source.load());
  recorder.noteFile("spec", source.id, bytes);
  using progress = new Progress(signal, BUNDLE_TIMEOUT_MS);
  const options = {
    workspace: settings.workspace,
    importHosts: settings.permissions.import ?? [],
    signal: progress.signal,
  };
  const bundle = await bundleSpec({ name: source.id, bytes }, options);
  for (const file of bundle.files.slice(1)) recorder.noteFileRecord("import", file);
  return bundle;
}

function describeTab(
  { lacks, viewport }: Pick<Driver, "lacks"> & { viewport: Viewport },
  hasSite: boolean,
  recorder: Recorder,
): void {
  const others = !lacks.has("documentResponses") ? "full" : hasSite ? "site" : "urls";
  recorder.record.coverage = {
    fetch: lacks.has("hiddenTraffic") ? "page" : "full",
    documents: others,
    subresources: others,
  };
  recorder.record.viewport = viewport;
  recorder.record.isolated = !lacks.has("isolation");
  if (lacks.has("isolation")) recorder.note(`This spec was not isolated. This ${describeLimit("isolation")}`);
}

async function openTab({ settings, backend, signal }: RunServices, recorder: Recorder): Promise<Tab> {
  using progress = new Progress(signal, OPEN_TIMEOUT_MS);
  const driver = await backend.open(progress, {
    baseUrl: recorder.record.baseUrl,
    servesBaseUrl: !!settings.site,
    viewport: settings.viewport,
    initScripts: [evaluateInitScript()],
    checkFileUrl: (url) => checkFileUrl(settings.workspace, url, recorder),
  }).catch((error) => {
    if (error instanceof OutOfTime) throw new EnvironmentError(`Cannot open a tab: ${error.message}`);
    throw error;
  });
  recorder.watch(driver);
  describeTab({ lacks: driver.lacks, viewport: driver.viewport() }, !!settings.site, recorder);
  return new Tab(driver, new ActionClock());
}

function placeholdersFor(
  { workspace, out }: Settings,
  baseUrl: string | undefined,
  { endpoint, targetId }: Driver,
): Record<string, string> {
  const base = baseUrl ? new URL(baseUrl) : undefined;
  const pairs = [
    [base?.origin, "{base}"],
    [base?.port && base.host, "{host}"],
    [out, "{run}"],
    [workspace.root, "{workspace}"],
    [endpoint, "{endpoint}"],
    [targetId, "{target}"],
  ];
  // A workspace at the root would turn every slash into a placeholder.
  return Object.fromEntries(pairs.filter(([text]) => text && text !== "/"));
}

/** Adds what the page looked like. */
async function addEvidence(tab: Tab, error: SpecErrorRecord, recorder: Recorder, signal: AbortSignal): Promise<void> {
  error.url = tab.mainFrame.url;
  if (tab.closed.aborted) return;
  if (!await tab.isResponsive()) {
    return recorder.note("The page was not responding, so there is no screenshot or snapshot of it");
  }
  await attemptWithin(EVIDENCE_MS, async (progress) => {
    error.ariaSnapshot = clip(await ariaSnapshot(tab, progress, tab.mainFrame.id, {}), SNAPSHOT_CHARS);
    await recorder.noteScreenshot(await capture(tab, progress, "viewport"), recorder.nextScreenshotName("failure"), {
      onFailure: true,
    });
    error.screenshot = recorder.record.screenshots.at(-1)?.digest;
  }, signal);
}

async function drain(tabs: Tab[], recorder: Recorder, patienceMs: number): Promise<void> {
  const open = tabs.filter(({ closed }) => !closed.aborted);
  await attemptWithin(patienceMs, (progress) => Promise.all(open.map((tab) => tab.settle(progress))));
  await attemptWithin(DRAIN_MS + 100, async () => {
    await Promise.all(open.map(({ driver }) => driver.abandonTransfers()));
    await recorder.bodiesArrived();
  });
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
  const { settings, backend, signal } = services;
  const recorder = new Recorder(source.id, services.folder);
  const owned = new AsyncDisposableStack();
  try {
    // Taken first, so that it boots while the tab opens.
    const sandbox = owned.use(services.sandboxes.take());
    const site = settings.site && owned.use(serveSite(settings.site));
    site?.events.on("file", ({ path, bytes }) => recorder.noteFile("served", path, bytes));
    const baseUrl = recorder.record.baseUrl = site?.url ?? settings.baseUrl;
    const opening = openTab(services, recorder);
    opening.catch(() => {});
    owned.defer(() => opening.then((tab) => tab.driver[Symbol.asyncDispose](), () => {}));
    const [bundle, tab] = await Promise.all([loadBundle(source, services, recorder), opening]);

    if (tab.driver.onServed) site?.events.on("exchange", (exchange) => tab.driver.onServed!(exchange));
    recorder.record.context.placeholders = placeholdersFor(settings, baseUrl, tab.driver);
    const remotes = new Remotes();
    const { workspace, screenshotDir, actionTimeout: actionTimeoutMs, params, timeout: timeoutMs } = settings;
    const context = {
      workspace,
      recorder,
      remotes,
      baseUrl,
      screenshotDir,
      actionTimeoutMs,
      browserVersion: await backend.version(),
    };
    const outcome = await runScript({ bundle, sandbox, tab, context, params, timeoutMs, signal });

    await Promise.all([
      outcome.error && addEvidence(tab, outcome.error, recorder, signal),
      drain(remotes.tabs, recorder, signal.aborted ? 0 : DRAIN_MS),
    ]);
    return recorder.close(outcome);
  } catch (error) {
    if (signal.aborted) return recorder.close({ status: "interrupted" });
    if (error instanceof EnvironmentError || error instanceof UsageError) throw error;
    return recorder.close(failedToStart(error));
  } finally {
    services.later(owned.disposeAsync());
  }
}
