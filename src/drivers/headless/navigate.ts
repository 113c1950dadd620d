import type { CDPSession } from "puppeteer-core";
import { TabspecError } from "../../base/errors.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { FrameGoneError } from "../../tab/driver.ts";
import { loadFailure } from "../../tab/load_failure.ts";
import type { FrameTracker } from "./frames.ts";

const ERROR_PAGE_PATIENCE_MS = 1000;

export async function goToUrl(
  progress: Progress,
  frames: FrameTracker,
  frameId: string,
  url: URL,
  referrer?: string,
): Promise<void> {
  const [frame, { changes }] = [frames.get(frameId), frames];
  if (!frame) throw new FrameGoneError();
  const [commits, oldLoader] = [frames.commitCount, frame.loaderId];
  const request = { url: url.href, frameId, referrer, ...referrer && { referrerPolicy: "unsafeUrl" as const } };
  const { loaderId, errorText, isDownload } = await progress.race(frame.session.send("Page.navigate", request));
  if (!frames.has(frameId)) throw new FrameGoneError();
  const hasCommitted = () => loaderId ? frame.loaderId !== oldLoader : frames.commitCount > commits;
  if (isDownload) {
    frames.drop(frameId);
    throw new TabspecError("it is a download, not a page", {
      next: "Click a link to it, then await tab.waitForDownload()",
    });
  }
  if (errorText && !errorText.includes("HTTP_RESPONSE_CODE")) {
    // An error page is on its way, and must not be taken for the next navigation's document.
    if (errorText.includes("ABORTED")) frames.drop(frameId);
    else {await attemptWithin(ERROR_PAGE_PATIENCE_MS, (patience) =>
        patience.until(changes, hasCommitted), progress.signal);}
    throw loadFailure(errorText, url.href);
  }
  await progress.until(changes, () => hasCommitted() || !frames.has(frameId));
  if (!frames.has(frameId)) throw new FrameGoneError();
}

export async function goInHistory(
  progress: Progress,
  session: CDPSession,
  frames: FrameTracker,
  to: "back" | "forward" | "reload",
): Promise<void> {
  const { main, changes, drops } = frames;
  const oldLoader = main.loaderId;
  const before = frames.commitCount;
  if (to === "reload") {
    await progress.race(session.send("Page.reload"));
  } else {
    const { currentIndex, entries } = await progress.race(session.send("Page.getNavigationHistory"));
    const index = currentIndex + (to === "back" ? -1 : 1);
    const entry = entries[index];
    // The blank page that a tab starts on is ours, not the script's.
    if (!entry || (index === 0 && entry.url === "about:blank")) {
      throw new TabspecError(`the history has no ${to === "back" ? "earlier" : "later"} page`);
    }
    await progress.race(session.send("Page.navigateToHistoryEntry", { entryId: entry.id }));
  }
  // A step in history may move only a frame.
  const hasCommitted = () =>
    to === "reload" || main.pending ? main.loaderId !== oldLoader : frames.commitCount > before;
  await progress.until(changes, () => hasCommitted() || frames.drops > drops);
  if (!hasCommitted()) throw loadFailure("net::ERR_ABORTED", main.url);
  if (main.error) throw loadFailure(main.error, main.url);
}
