/** Pointer capture, from a press to its release. */
import { CAPTURE_CALLS, type MouseInput } from "../input_events.ts";
import { fireMouse, pointerId } from "./mouse_events.ts";
import type { Hit } from "./routing.ts";
import { viewOf } from "./tree.ts";

/** What the page has asked for, which takes effect before the next pointer event. */
let wanted: Element | undefined;
let holder: Element | undefined;
let listening: AbortController | undefined;

/** Only elements of the pressed one's document can capture. */
export function allowCapture(pressed: Element): void {
  endCapture();
  const { signal } = listening = new AbortController();
  const on = (type: string, act: (element: Element, call: Event) => void) =>
    viewOf(pressed).addEventListener(type, (call) => {
      if ((call as PointerEvent).pointerId === pointerId()) act(call.composedPath()[0] as Element, call);
    }, { capture: true, signal });
  on(CAPTURE_CALLS.setPointerCapture, (element) => wanted = element);
  on(CAPTURE_CALLS.releasePointerCapture, (element) => wanted = element === wanted ? undefined : wanted);
  on(CAPTURE_CALLS.hasPointerCapture, (element, call) => element === wanted && call.preventDefault());
}

export function endCapture(): void {
  listening?.abort();
  wanted = undefined;
}

/** Tells an element that has lost the capture. @returns The element that has it from now on. */
export async function settleCapture(at: Hit, input: MouseInput, button?: number): Promise<Element | undefined> {
  if (!wanted?.isConnected) wanted = undefined;
  const [loser, next] = [holder, wanted];
  if (!loser || loser === next) return next;
  holder = undefined;
  const init = { cancelable: false, button: button ?? -1 };
  await fireMouse("lostpointercapture", at, input, init, loser.isConnected ? loser : loser.ownerDocument);
  return next;
}

/** Tells an element that has gained it, once the pointer has entered that element. */
export async function confirmCapture(at: Hit, input: MouseInput, button?: number): Promise<void> {
  if (holder === at.element) return;
  holder = at.element;
  await fireMouse("gotpointercapture", at, input, { cancelable: false, button: button ?? -1 });
}
