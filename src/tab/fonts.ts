/** Waits for the web fonts of all a tab's documents, so that a picture shows its text as it will stay. */
import { UnsupportedError } from "../base/errors.ts";
import { attemptWithin, type Progress } from "../base/progress.ts";
import { quote } from "../base/text.ts";
import { DocumentGoneError, FrameGoneError } from "./driver.ts";
import type { Tab } from "./tab.ts";

/** A frame in a process of its own may be stuck while the page is well. */
const FRAME_PATIENCE_MS = 2000;

/** @returns The families that are loading, or why the frame cannot tell. */
async function askFrame(tab: Tab, progress: Progress, frameId: string, patienceMs: number): Promise<string[] | string> {
  const ask = (limited: Progress) =>
    tab.elements.inFrame(limited, frameId, "loadingFonts").catch((error) => {
      if (error instanceof UnsupportedError) return error.message;
      if (error instanceof DocumentGoneError || error instanceof FrameGoneError) return [];
      throw error;
    });
  const answer = await attemptWithin(patienceMs, ask, progress.signal);
  progress.signal.throwIfAborted();
  return answer ?? "It did not answer";
}

/**
 * @param patienceMs When to go on without them, and leave a note. Without it, the call's limit ends the wait.
 * @returns Whether any font was loading.
 */
export function waitForFonts(tab: Tab, progress: Progress, patienceMs = Infinity): Promise<boolean> {
  const end = performance.now() + patienceMs;
  const mute = new Set<string>();
  const note = (text: string) => tab.driver.events.emit("note", text);
  const inFrame = async (frameId: string) => {
    const answer = await askFrame(tab, progress, frameId, Math.min(patienceMs, FRAME_PATIENCE_MS));
    if (typeof answer !== "string") return answer;
    mute.add(frameId);
    note(`A picture did not wait for the fonts of a frame. ${answer}`);
    return [];
  };

  return progress.poll(async (count) => {
    const inMain = await tab.elements.inFrame(progress, tab.mainFrame.id, "loadingFonts");
    const frames = tab.driver.frames().slice(1).filter(({ id }) => !mute.has(id));
    const inFrames = await Promise.all(frames.map(({ id }) => inFrame(id)));
    const families = [...new Set([inMain, ...inFrames].flat())].map((family) => quote(family));
    if (!families.length) return count > 0;

    const reason = families.length > 1
      ? `the fonts ${families.join(", ")} are still loading`
      : `the font ${families[0]} is still loading`;
    progress.obstacle = { reason, next: "Check the font's server, allow more time, or abort its request with a route" };
    if (performance.now() < end) return undefined;
    note(`A picture was taken although ${reason}`);
    return true;
  });
}
