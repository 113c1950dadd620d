/** What the page that shows states supplies. The report and the live page have different means and policies. */
import type { Namer } from "./picker.ts";

export interface ViewerHost {
  /** @returns Its bytes in base64. */
  loadBlob(digest: string): Promise<string>;
  loadNamer(): Promise<Namer>;
  /** An empty page of our origin with a policy of its own. Without it, a state's frame inherits ours. */
  frameUrl?: string;
  /** `emptyPage`, in a form that a state's frame lets us write. */
  emptyPage(compatMode: string): string;
  /** Into a document that is never shown, and so runs and loads nothing. @param parser That of a state's frame. */
  parseSvg(text: string, parser: DOMParser): Document;
}
