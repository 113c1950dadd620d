/** A spec's tab: opening it, and the last evidence to take from it. */
import { EnvironmentError, TabspecError } from "../base/errors.ts";
import { attemptWithin, OutOfTime, Progress } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import { serveFileUrl } from "../calls/files.ts";
import type { SpecErrorRecord } from "../evidence/record.ts";
import type { Recorder } from "../evidence/recorder.ts";
import type { SpecNetwork } from "../network/spec_network.ts";
import { ActionClock } from "../tab/arrivals.ts";
import { describeLimit } from "../tab/capabilities.ts";
import { capture } from "../tab/capture.ts";
import type { Backend, Driver, TabOptions } from "../tab/driver.ts";
import { ariaSnapshot } from "../tab/observation.ts";
import { Tab } from "../tab/tab.ts";
import type { Settings } from "../config/settings.ts";
import { initScriptsFor, placeholdersFor } from "./spec_context.ts";

const OPEN_TIMEOUT_MS = 60_000;
/** How long requests that are in flight at the end get to finish. */
const DRAIN_MS = 500;
const EVIDENCE_MS = 5000;
const SNAPSHOT_CHARS = 64 * 1024;

/** Puts what the tab is like, and what it can see, into the record. */
export function describeTab(settings: Settings, { recorder, baseUrl, servedUrl }: SpecNetwork, driver: Driver): void {
  const { lacks } = driver;
  recorder.record.baseUrl = baseUrl;
  recorder.record.context.placeholders = placeholdersFor(settings, baseUrl, driver);
  const others = !lacks.has("documentResponses") ? "full" : servedUrl ? "site" : "urls";
  recorder.record.coverage = {
    fetch: lacks.has("hiddenTraffic") ? "page" : "full",
    documents: others,
    subresources: others,
  };
  recorder.record.viewport = driver.viewport();
  recorder.record.isolated = !lacks.has("isolation");
  if (driver.isBorrowed) recorder.note("This ran in a surface of the user's, with their cookies and storage");
  else if (lacks.has("isolation")) recorder.note(`This spec was not isolated. This ${describeLimit("isolation")}`);
}

function watchForPageErrors(driver: Driver, allowed: readonly string[], fail: (error: TabspecError) => void): void {
  driver.events.on("popup", (popup) => watchForPageErrors(popup, allowed, fail));
  driver.events.on("pageError", ({ message, stack }) => {
    if (allowed.some((pattern) => new RegExp(pattern).test(message))) return;
    const error = new TabspecError(
      `The page threw an uncaught error: ${clip(stack?.includes(message) ? stack : message, 2000)}`,
      {
        next: 'Mend the page, or allow it in tabspec.json: "failOnPageError": { "allow": ["<regexp>"] }',
      },
    );
    fail(Object.assign(error, { name: "PageError" }));
  });
}

interface TabRequest extends Pick<TabOptions, "surface" | "onPageReplaced"> {
  settings: Settings;
  backend: Backend;
  signal: AbortSignal;
  /** Called before anything is done in the tab. */
  onOpen?(driver: Driver): void;
}

/** @param owned Gets the tab, also if it is disposed of before the tab is there. */
export async function openTab(
  { settings, backend, signal, surface, onPageReplaced, onOpen }: TabRequest,
  network: SpecNetwork,
  owned: AsyncDisposableStack,
): Promise<Tab> {
  const { recorder } = network;
  using progress = new Progress(signal, OPEN_TIMEOUT_MS);
  const opening = backend.open(progress, {
    ...network.tabOptions,
    surface,
    onPageReplaced,
    viewport: settings.viewport,
    initScripts: initScriptsFor(settings),
    checkFileUrl: (url) => serveFileUrl(settings.workspace, url, recorder),
  });
  owned.defer(() => opening.then((driver) => driver[Symbol.asyncDispose](), () => {}));

  try {
    const driver = await opening;
    const tab = new Tab(driver, new ActionClock());
    if (recorder.isClosed) return tab;
    onOpen?.(driver);
    const { failOnPageError } = settings;
    if (failOnPageError) {
      watchForPageErrors(driver, failOnPageError === true ? [] : failOnPageError.allow, network.fail);
    }
    await network.attach(progress, driver);
    return tab;
  } catch (error) {
    throw error instanceof OutOfTime ? new EnvironmentError(`Cannot open a tab: ${error.message}`) : error;
  }
}

/** Adds what the page looked like. */
export async function addEvidence(
  tab: Tab,
  error: SpecErrorRecord,
  recorder: Recorder,
  signal: AbortSignal,
): Promise<void> {
  error.url = tab.mainFrame.url;
  if (tab.closed.aborted) return;
  if (!await tab.isResponsive()) {
    return recorder.note("The page was not responding, so there is no screenshot or snapshot of it");
  }
  await attemptWithin(EVIDENCE_MS, async (progress) => {
    error.ariaSnapshot = clip(await ariaSnapshot(tab, progress, tab.mainFrame.id, {}), SNAPSHOT_CHARS);
    const picture = await capture(tab, progress, "viewport", { fontPatienceMs: EVIDENCE_MS / 3 });
    await recorder.noteScreenshot(picture, recorder.nextScreenshotName("failure"), { onFailure: true });
    error.screenshot = recorder.record.screenshots.at(-1)?.digest;
  }, signal);
}

/** Gives requests in flight a short time to finish, so that the end of a spec is no race. */
export async function settle(tabs: Tab[], signal: AbortSignal): Promise<void> {
  const open = tabs.filter(({ closed }) => !closed.aborted);
  await attemptWithin(DRAIN_MS, (progress) => Promise.all(open.map((tab) => tab.settle(progress))), signal);
}

/** Ends the record of traffic, with as much of each body as has come. */
export async function drain(tabs: Tab[], recorder: Recorder): Promise<void> {
  const open = tabs.filter(({ closed }) => !closed.aborted);
  await attemptWithin(DRAIN_MS + 100, async () => {
    await Promise.all(open.map(({ driver }) => driver.abandonTransfers()));
    await recorder.bodiesArrived();
  });
}
