/** The last evidence to take from a spec's tabs. */
import { attemptWithin } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import type { Browser } from "../browser/browser.ts";
import type { SpecErrorRecord } from "../evidence/record.ts";
import type { Recorder } from "../evidence/recorder.ts";
import { capture } from "../tab/capture.ts";
import { ariaSnapshot } from "../tab/observation.ts";
import type { Tab } from "../tab/tab.ts";

/** How long requests that are in flight at the end get to finish. */
const DRAIN_MS = 500;
const EVIDENCE_MS = 5000;
const SNAPSHOT_CHARS = 64 * 1024;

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
export async function settle({ openTabs }: Browser, signal: AbortSignal): Promise<void> {
  await attemptWithin(DRAIN_MS, (progress) => Promise.all(openTabs.map((tab) => tab.settle(progress))), signal);
}

/** Ends the record of traffic, with as much of each body as has come. */
export async function drain({ openTabs }: Pick<Browser, "openTabs">, recorder: Recorder): Promise<void> {
  await attemptWithin(DRAIN_MS + 100, async () => {
    await Promise.all(openTabs.map(({ driver }) => driver.abandonTransfers()));
    await recorder.bodiesArrived();
  });
}
