import { attemptWithin } from "../base/progress.ts";
import type { Browser } from "./browser.ts";

const PATIENCE_MS = 5000;

/** Lets the pages load what they would by themselves, if nothing left them. */
export async function finishLoading({ openTabs }: Browser, signal: AbortSignal): Promise<void> {
  await attemptWithin(
    PATIENCE_MS,
    (progress) => Promise.all(openTabs.map(({ traffic }) => traffic.waitForAssets(progress))),
    signal,
  );
}
