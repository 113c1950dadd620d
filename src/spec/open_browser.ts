/** Opens a spec's share of the browser, with its network in place. */
import { EnvironmentError, TabspecError } from "../base/errors.ts";
import { OutOfTime, Progress } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import { Browser } from "../browser/browser.ts";
import { serveFileUrl } from "../calls/core/files.ts";
import type { Settings } from "../config/settings.ts";
import { unrepeatedId } from "../evidence/record.ts";
import type { Recorder } from "../evidence/recorder.ts";
import type { Recordings } from "../network/har/recordings.ts";
import type { Ignored } from "../network/har/request_key.ts";
import { type Pace, SpecNetwork } from "../network/spec_network.ts";
import type { Backend, ContextOptions, Driver } from "../tab/driver.ts";
import { initScriptsFor } from "./surroundings.ts";

const OPEN_TIMEOUT_MS = 60_000;

export interface BrowserRequest extends Pick<ContextOptions, "surface" | "onPageReplaced"> {
  settings: Settings;
  backend: Backend;
  recordings: Recordings | undefined;
  pace?: Pace;
  recorder: Recorder;
  signal: AbortSignal;
  /** Fails the spec from outside its script. */
  fail(error: TabspecError): void;
  /** Called before anything is done in the tab. */
  onOpen?(opened: OpenBrowser): void;
}

export interface OpenBrowser {
  browser: Browser;
  network: SpecNetwork;
}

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

/** @param owned Gets all that is opened, also if it is disposed of before the tab is there. */
export async function openBrowser(request: BrowserRequest, owned: AsyncDisposableStack): Promise<OpenBrowser> {
  const { settings, recorder, surface, onPageReplaced } = request;
  const opened = { network: owned.use(networkFor(request)), browser: owned.use(new Browser(request.backend)) };
  using progress = new Progress(request.signal, OPEN_TIMEOUT_MS);
  try {
    const context = await opened.browser.newContext(progress, {
      ...opened.network.contextOptions,
      surface,
      onPageReplaced,
      recordsCoverage: settings.affected,
      viewport: settings.viewport,
      initScripts: initScriptsFor(settings),
      checkFileUrl: (url) => serveFileUrl(settings.workspace, url, recorder),
    });
    if (recorder.isClosed) return opened;
    request.onOpen?.(opened);
    const { failOnPageError } = settings;
    if (failOnPageError) {
      watchForPageErrors(context.firstTab.driver, failOnPageError === true ? [] : failOnPageError.allow, request.fail);
    }
    await opened.network.attach(progress, context);
    return opened;
  } catch (error) {
    throw error instanceof OutOfTime ? new EnvironmentError(`Cannot open a tab: ${error.message}`) : error;
  }
}
