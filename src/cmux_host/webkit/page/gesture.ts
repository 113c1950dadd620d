/**
 * WebKit lets a frame of another origin take the focus only after a user's gesture in it. The app's scripts count as
 * one, and relayed ones do not. So a refused `focus()` is noted, and done again after ../remotes.ts has sent a key.
 */
import { listenForGood } from "../../page/lasting_listener.ts";

export const GESTURE_KEY = "F20";

let refused: (() => void) | undefined;

export const wantsGesture = () => refused !== undefined;

export function watchRefusedFocus(): void {
  // Another origin's window hides its prototype.
  if (Object.getPrototypeOf(top)) return;
  let hasHadGesture = false;
  HTMLElement.prototype.focus = new Proxy(HTMLElement.prototype.focus, {
    apply(focus, element: HTMLElement, options) {
      const attempt = () => Reflect.apply(focus, element, options);
      attempt();
      if (!hasHadGesture && !element.matches(":focus-within")) refused = attempt;
    },
  });
  listenForGood(["keyup"], (event: KeyboardEvent) => {
    if (event.key !== GESTURE_KEY) return;
    event.stopImmediatePropagation();
    hasHadGesture = true;
    refused?.();
    refused = undefined;
  });
}
