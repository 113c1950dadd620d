/** The last evidence to take from a spec's tabs. */
import { attemptWithin } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import type { Browser } from "../browser/browser.ts";
import type { Taking, Tracer } from "../calls/core/tracer.ts";
import type { SpecErrorRecord } from "../evidence/record.ts";
import type { Recorder } from "../evidence/recorder.ts";
import { capture, type Picture } from "../tab/capture.ts";
import { ariaSnapshot } from "../tab/observation.ts";
import type { Tab } from "../tab/tab.ts";

/** How long requests that are in flight at the end get to finish. */
const DRAIN_MS = 500;
const EVIDENCE_MS = 5000;
const SNAPSHOT_CHARS = 64 * 1024;

/** What the page looked like at a failure. */
export interface Evidence {
  url: string;
  isStuck?: true;
  ariaSnapshot?: string;
  picture?: Picture;
  state?: Awaited<Taking>;
}

export async function takeEvidence(tab: Tab, signal: AbortSignal, tracer?: Tracer): Promise<Evidence> {
  const evidence: Evidence = { url: tab.mainFrame.url };
  if (tab.closed.aborted) return { ...evidence, state: tracer && { leftOut: "the tab was closed" } };
  if (!await tab.isResponsive()) {
    return { ...evidence, isStuck: true, state: tracer && { leftOut: "the page was not responding" } };
  }
  const state = tracer?.take(tab);
  await attemptWithin(EVIDENCE_MS, async (progress) => {
    evidence.ariaSnapshot = clip(await ariaSnapshot(tab, progress, tab.mainFrame.id, {}), SNAPSHOT_CHARS);
    evidence.picture = await capture(tab, progress, "viewport", { fontPatienceMs: EVIDENCE_MS / 3 });
  }, signal);
  return { ...evidence, state: await state };
}

export async function addEvidence(
  { url, isStuck, ariaSnapshot, picture, state }: Evidence,
  error: SpecErrorRecord,
  recorder: Recorder,
): Promise<void> {
  Object.assign(error, { url }, ariaSnapshot !== undefined && { ariaSnapshot });
  if (state) error.state = recorder.noteFailureState(state);
  if (isStuck) recorder.note("The page was not responding, so there is no screenshot or snapshot of it");
  if (!picture) return;
  // A full disk is reported when the run is written.
  await recorder.noteScreenshot(picture, recorder.nextScreenshotName("failure"), { onFailure: true })
    .then(() => error.screenshot = recorder.record.screenshots.at(-1)?.digest, () => {});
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
