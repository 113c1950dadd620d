/** Runs in our world of a frame that the top document cannot reach, and whose hook therefore reports nothing. */
import { linger } from "../cmux/linger.ts";
import { newId } from "../cmux/mailbox.ts";
import { placeIn } from "../cmux/natives.ts";
import { FOCUS_MOVED } from "../focusing.ts";
import { type FrameReport, WAKING_KEY } from "./wire.ts";

const doc = newId();
let leavings = 0;
let wasRefusedFocus = false;
let isWaking = false;

addEventListener("beforeunload", () => leavings++);
addEventListener(FOCUS_MOVED, () => wasRefusedFocus = !document.hasFocus());
for (const type of ["keydown", "keyup"] as const) {
  addEventListener(type, (event) => {
    if (!isWaking || event.key !== WAKING_KEY) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    isWaking = type === "keydown";
  }, true);
}

export default {
  report(): FrameReport {
    const path: number[] = [];
    for (let view: Window = self; view !== top; view = view.parent) path.unshift(placeIn(view));
    return { path, doc, url: location.href, name: self.name, state: document.readyState, leavings };
  },

  /** @returns The place of the frame in `owner`, or nothing while it has none. */
  placeOf: ({ contentWindow }: HTMLIFrameElement): string => contentWindow ? `${placeIn(contentWindow)}` : "",

  /** Whether our latest try to take the focus came to nothing. */
  wasRefusedFocus(): boolean {
    const was = wasRefusedFocus;
    wasRefusedFocus = false;
    return was;
  },

  /** Keeps the next press of the waking key from the page. */
  expectWaking(): string {
    isWaking = true;
    return "";
  },

  hasFocusOutOfReach(): boolean {
    let focused = document.activeElement as HTMLIFrameElement | null;
    while (focused?.contentDocument) focused = focused.contentDocument.activeElement as HTMLIFrameElement | null;
    return !!focused?.contentWindow;
  },

  focusFrame(index: number): string {
    const owners = document.querySelectorAll<HTMLIFrameElement>("iframe, frame");
    [...owners].find(({ contentWindow }) => contentWindow === self[index])?.focus({ preventScroll: true });
    return "";
  },

  linger,
};
