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
