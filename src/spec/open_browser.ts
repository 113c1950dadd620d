/** Opens a spec's share of the browser, with its network in place. */
import { EnvironmentError, TabspecError } from "../base/errors.ts";
import { OutOfTime, Progress } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import { Browser } from "../browser/browser.ts";
import type { Context } from "../browser/context.ts";
import { serveFileUrl } from "../calls/core/files.ts";
import type { SpecScope } from "../calls/core/scope.ts";
import type { Settings } from "../config/settings.ts";
import type { MeanwhileWatcher } from "../evidence/meanwhile/watcher.ts";
import { unrepeatedId } from "../evidence/record.ts";
import type { Recorder } from "../evidence/recorder.ts";
import type { Recordings } from "../network/har/recordings.ts";
import type { Ignored } from "../network/har/request_key.ts";
import { type Pace, SpecNetwork } from "../network/spec_network.ts";
import type { Backend, ContextOptions, Driver, ProxySettings, Seat } from "../tab/driver.ts";
import { initScriptsFor } from "./surroundings.ts";

const OPEN_TIMEOUT_MS = 60_000;

export interface BrowserRequest extends Pick<ContextOptions, "surface" | "onPageReplaced"> {
  settings: Settings;
  backend: Backend;
  /** Where the spec's first tab comes from, if not from a fresh context. */
  seat?: Seat;
  /** That of the test before, if it has left something open. */
  browser?: Browser;
  recordings: Recordings | undefined;
  pace?: Pace;
  recorder: Recorder;
  meanwhile: MeanwhileWatcher;
  signal: AbortSignal;
  /** Fails the spec from outside its script. */
  fail(error: TabspecError): void;
  /** Called before anything is done in the tab. */
  onOpen?(opened: OpenBrowser): void;
}

export type OpenBrowser = Pick<SpecScope, "browser" | "network" | "openContext">;

export function ignoredIn({ ignoreParams, ignoreFields }: Settings): Ignored {
  return { params: ignoreParams, fields: ignoreFields };
}

function networkFor(request: BrowserRequest): SpecNetwork {
  const { settings, backend: { canIntercept }, recordings, pace, recorder, fail } = request;
  const recording = recordings?.find(unrepeatedId(recorder.record));
  if (recording?.isShared) recorder.note(`It has no recording of its own, so all of ${recording.name} was used`);
  const plan = { ...settings, recording, ignored: ignoredIn(settings), isRecorded: !!settings.record, canIntercept };
  return new SpecNetwork({ ...plan, pace }, recorder, fail);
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

function newContext(
  { settings, recorder, surface, onPageReplaced, seat }: BrowserRequest,
  { browser, network }: Omit<OpenBrowser, "openContext">,
  progress: Progress,
  { proxy, isFirst }: { proxy?: ProxySettings; isFirst?: boolean },
): Promise<Context> {
  return browser.newContext(
    progress,
    {
      ...network.contextOptions,
      ...isFirst && { surface, onPageReplaced },
      proxy,
      recordsCoverage: settings.affected,
      viewport: settings.viewport,
      initScripts: initScriptsFor(settings),
      checkFileUrl: (url) => serveFileUrl(settings.workspace, url, recorder),
    },
    !isFirst,
    isFirst ? seat : undefined,
  );
}

/** Every context is judged, recorded, replayed and confined alike. Whoever opens the spec's first tab records that. */
async function watchOver(
  request: BrowserRequest,
  { network, browser }: Omit<OpenBrowser, "openContext">,
  progress: Progress,
  context: Context,
) {
  const { settings: { failOnPageError, ignoreHTTPSErrors }, recorder, meanwhile, fail } = request;
  const watch = (driver: Driver, isRecorded = false) => {
    if (!isRecorded) recorder.watch(driver);
    meanwhile.watch(driver);
    if (failOnPageError) watchForPageErrors(driver, failOnPageError === true ? [] : failOnPageError.allow, fail);
  };
  for (const { driver } of context.openTabs) watch(driver, context === browser.own);
  context.events.on("tab", ({ driver, opener }) => opener || watch(driver));
  await network.attach(progress, context);
  if (ignoreHTTPSErrors) {
    await context.driver.emulate(progress, Object.assign(context.emulation, { ignoreHTTPSErrors }));
  }
}

/** @param owned Gets all that is opened, also if it is disposed of before the tab is there. */
export async function openBrowser(request: BrowserRequest, owned: AsyncDisposableStack): Promise<OpenBrowser> {
  const [network, browser] = [
    owned.use(networkFor(request)),
    request.browser ?? owned.use(new Browser(request.backend)),
  ];
  const earlier = browser.contexts.filter(({ isClosed }) => !isClosed).filter((context) => context !== browser.own);
  const openContext: OpenBrowser["openContext"] = async (progress, proxy) => {
    const context = await newContext(request, { network, browser }, progress, { proxy });
    await watchOver(request, opened, progress, context);
    return context;
  };
  const opened = { network, browser, openContext };
  using progress = new Progress(request.signal, OPEN_TIMEOUT_MS);
  try {
    const context = await newContext(request, opened, progress, { isFirst: true });
    if (request.recorder.isClosed) return opened;
    if (request.seat) request.recorder.record.isolation = request.seat.latest;
    request.onOpen?.(opened);
    request.meanwhile.watch(network.scriptSource);
    await watchOver(request, opened, progress, context);
    for (const lasting of earlier) {
      request.recorder.record.unrepeatable ??= "it goes on with what an earlier test opened";
      await watchOver(request, opened, progress, lasting);
      if (lasting.routes.inOrder.length) await network.intercept(progress, lasting);
    }
    return opened;
  } catch (error) {
    throw error instanceof OutOfTime ? new EnvironmentError(`Cannot open a tab: ${error.message}`) : error;
  }
}
