/** Runs in our world of a frame that the top document cannot reach, and whose hook therefore reports nothing. */
import { linger } from "../cmux/linger.ts";
import { newId } from "../cmux/mailbox.ts";
import { placeIn } from "../cmux/natives.ts";
import type { FrameReport } from "./wire.ts";

const doc = newId();
let leavings = 0;
addEventListener("beforeunload", () => leavings++);

export default {
  report(): FrameReport {
    const path: number[] = [];
    for (let view: Window = self; view !== top; view = view.parent) path.unshift(placeIn(view));
    return { path, doc, url: location.href, name: self.name, state: document.readyState, leavings };
  },

  /** @returns The place of the frame in `owner`, or nothing while it has none. */
  placeOf: ({ contentWindow }: HTMLIFrameElement): string => contentWindow ? `${placeIn(contentWindow)}` : "",

  hasFocusOutOfReach(): boolean {
    let focused = document.activeElement as HTMLIFrameElement | null;
    while (focused?.contentDocument) focused = focused.contentDocument.activeElement as HTMLIFrameElement | null;
    return !!focused?.contentWindow;
  },

  linger,
};
