/** Input as a device would produce it. Every driver gets the same list for the same call. */
import type { Point } from "./protocol.ts";

export const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 } as const;
export const BUTTON_BITS = { left: 1, right: 2, middle: 4 } as const;

/** The events by which a page's calls reach a synthetic mouse, which cancels one to answer true. */
export const CAPTURE_CALLS = {
  setPointerCapture: "tabspec:capture",
  releasePointerCapture: "tabspec:release",
  hasPointerCapture: "tabspec:captures",
} as const;

export type MouseButton = keyof typeof BUTTON_BITS;

interface PointerState extends Point {
  /** The buttons that are down after this event, as in `MouseEvent.buttons`. */
  buttons: number;
  modifiers: number;
}

export interface KeyInput {
  type: "keyDown" | "keyUp";
  key: string;
  code: string;
  keyCode: number;
  location: number;
  /** What the key types. Empty for keys that type nothing. */
  text: string;
  modifiers: number;
  repeat: boolean;
}

export type MouseInput =
  | PointerState & { type: "mouseMove" }
  | PointerState & { type: "mouseDown" | "mouseUp"; button: MouseButton; clickCount: number }
  | PointerState & { type: "wheel"; deltaX: number; deltaY: number };

export type InputEvent = MouseInput | KeyInput | Point & { type: "tap"; modifiers: number } | {
  type: "insertText";
  text: string;
} | { type: "pause"; ms: number };

export const FRAME_MS = 16;
/** Drag libraries look at the pointer on a timer, SortableJS every 50 ms, and not again at the drop. */
const DRAG_REST_MS = 60;

/**
 * How a real mouse paces one of `events`. It moves once a frame, and drag libraries count on that, to start up on a timer
 * and to lay out anew. It also comes to rest before it lets go.
 */
export function paceOf(events: readonly InputEvent[], i: number): { awaitsFrame?: boolean; restMs?: number } {
  const event = events[i]!;
  if (event.type !== "mouseMove") return {};
  const [followsMove, leadsOn] = [events[i - 1], events[i + 1]].map((other) => other?.type === "mouseMove");
  const restMs = !event.buttons || leadsOn ? undefined : followsMove ? DRAG_REST_MS : 0;
  return { awaitsFrame: !!event.buttons || followsMove, restMs };
}
