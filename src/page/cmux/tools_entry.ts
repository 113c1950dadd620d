/** What cmux lacks and the page must do for it: input, and scrolling for a large screenshot. */
import type { InputEvent } from "../input_events.ts";
import { nextFrame } from "../pacing.ts";
import { dispatchInput } from "../synthetic/mod.ts";
import { linger } from "./linger.ts";
import { nativeKeys } from "./native_keys.ts";

let undoCapture: (() => void)[] | undefined;

/** A picture of the whole page shows what floats once, not in every tile. */
function pinFloating(undo: (() => void)[], isFirstTile: boolean): void {
  for (const element of document.querySelectorAll<HTMLElement>("body *")) {
    const { position } = getComputedStyle(element);
    const change = position === "sticky"
      ? { position: "static" }
      : position === "fixed" && !isFirstTile
      ? { opacity: 0 }
      : undefined;
    if (!change) continue;
    // An animation leaves no trace in the DOM, but cannot change position.
    if ("opacity" in change) {
      const animation = element.animate([change, change], { duration: Infinity });
      undo.push(() => animation.cancel());
      continue;
    }
    const style = element.getAttribute("style") === null ? null : element.style.cssText;
    element.style.setProperty("position", "static", "important");
    undo.push(() => style === null ? element.removeAttribute("style") : element.style.cssText = style);
  }
}

export default {
  ...nativeKeys,

  async input(events: InputEvent[], then: () => string | Promise<string>): Promise<string> {
    await dispatchInput(events);
    const verdict = await (async () => await then())().catch(() => "");
    if (events.some(({ type }) => type === "mouseUp" || type === "keyUp")) await linger();
    return verdict;
  },

  /** @returns Where the view ended up, as JSON. */
  async showTile(left: number, top: number): Promise<string> {
    const [isFirstTile, x, y] = [!undoCapture, scrollX, scrollY];
    undoCapture ??= [() => scrollTo({ left: x, top: y, behavior: "instant" })];
    pinFloating(undoCapture, isFirstTile);
    scrollTo({ left, top, behavior: "instant" });
    await nextFrame();
    return JSON.stringify({ x: scrollX, y: scrollY });
  },

  endCapture(): string {
    for (const undo of undoCapture?.reverse() ?? []) undo();
    undoCapture = undefined;
    return "";
  },
};
