/** cmux puts a new web view in place of one that has crashed, and tells nobody. A script must not go on in that. */
import { type Commit, type Line, MAIN_FRAME } from "../../page/cmux/wire.ts";

export const PAGE_REPLACED = "cmux has replaced the page, which has probably crashed";

/** Whether a load of `asked` has landed in a new web view, because its own document crashed before we heard of it. */
export function isStandIn({ url, isFetched, mayBeNewView }: Commit, asked: string, mustBeFetched: boolean): boolean {
  if (!mayBeNewView || !asked.startsWith("http")) return false;
  return url === "about:blank" || (url === asked && mustBeFetched && !isFetched);
}

export class CrashWatch {
  #shown: { doc: string; url: string; isLeaving: boolean } | undefined;

  /**
   * Whether `line` begins a document, blank or at the same URL, in place of one that never said that it was leaving.
   *
   * @param doc The document that logged the line.
   */
  showsCrash(line: Line, doc: string, currentDoc: string): boolean {
    if (!("frame" in line) || line.frame !== MAIN_FRAME) return false;
    const shown = this.#shown;
    if (doc === shown?.doc) {
      if (line.type === "leaving" && line.isSure) shown.isLeaving = true;
      if (line.type === "moved") shown.url = line.url;
      return false;
    }
    if (line.type !== "commit" || doc !== currentDoc) return false;
    this.#shown = { doc, url: line.url, isLeaving: false };
    return line.mayBeNewView && !!shown && !shown.isLeaving && shown.url.startsWith("http") &&
      [shown.url, "about:blank"].includes(line.url);
  }
}
