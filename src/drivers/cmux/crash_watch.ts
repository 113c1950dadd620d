/** cmux tells nobody of a crash. It keeps the dead web view, or loads the page again: a script must not go on in that. */
import * as z from "zod";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { type Commit, type Line, MAIN_FRAME } from "../../page/cmux/wire.ts";
import type { Surface } from "./surface.ts";

export const PAGE_CRASHED = "the page has crashed";
export const PAGE_REPLACED = "cmux has replaced the page, which has crashed or stopped responding";

const ANSWER_PATIENCE_MS = 2000;
const deadView = z.object({ automation_readiness: z.object({ web_content_terminated: z.literal(true) }) });

/** Whether cmux says that it keeps a web view whose process has ended. Older ones never do. */
export async function hasDeadView(surface: Surface): Promise<boolean> {
  const ask = (progress: Progress) => surface.request(progress, "browser.get.title", {}, z.unknown(), true);
  return deadView.safeParse(await attemptWithin(ANSWER_PATIENCE_MS, ask)).success;
}

/** Whether a load of `asked` has landed in a new web view, because its own document crashed before we heard of it. */
export function isStandIn({ url, isFetched, mayBeNewView }: Commit, asked: string, mustBeFetched: boolean): boolean {
  if (!mayBeNewView || !asked.startsWith("http")) return false;
  return url === "about:blank" || (url === asked && mustBeFetched && !isFetched);
}

const originOf = (url: string) => url.startsWith("http") ? URL.parse(url)?.origin : undefined;

export class CrashWatch {
  #shown: { doc: string; url: string; isLoaded?: true; isLeaving?: true; hasLeft?: true } | undefined;

  /**
   * Whether `line` begins a document in place of one that has not ended as documents do.
   *
   * @param doc The document that logged the line.
   * @param isExpected Whether a navigation is known to be under way.
   */
  showsCrash(line: Line, doc: string, currentDoc: string, isExpected: boolean): boolean {
    if ("frame" in line && line.frame !== MAIN_FRAME) return false;
    const shown = this.#shown;
    if (doc === shown?.doc) {
      if (line.type === "state" && line.state === "load") shown.isLoaded = true;
      if (line.type === "leaving" && line.isSure) shown.isLeaving = true;
      if (line.type === "left") shown.hasLeft = true;
      if (line.type === "moved") shown.url = line.url;
      return false;
    }
    if (line.type !== "commit" || doc !== currentDoc) return false;
    this.#shown = { doc, url: line.url };
    if (!shown || shown.hasLeft) return false;
    const [origin, isSameUrl] = [originOf(shown.url), line.url === shown.url];
    // A loaded page always hands its last words to the next of its origin, whatever history cmux has restored.
    if (shown.isLoaded && origin && origin === originOf(line.url)) {
      return !isExpected || (isSameUrl && line.mayBeNewView);
    }
    const isStandIn = isSameUrl || (!!origin && line.url === "about:blank");
    return isStandIn && line.mayBeNewView && !shown.isLeaving && !isExpected;
  }
}
