/** The keyboard, the mouse, and the options of actions. */
import type { Point, TimeOptions, Typed } from "./values.d.ts";

export type MouseButton = "left" | "right" | "middle";
export type Modifier = "Alt" | "Control" | "Meta" | "Shift" | "ControlOrMeta";

export interface AimOptions extends TimeOptions {
  /** Skips the checks for enabled, still and covered. */
  force?: boolean;
  /** From the element's top left corner. */
  position?: Point;
}

export interface HoverOptions extends AimOptions {
  modifiers?: readonly Modifier[];
}

export interface DoubleClickOptions extends HoverOptions {
  button?: MouseButton;
  /** Milliseconds between down and up. */
  delay?: number;
}

export interface ClickOptions extends DoubleClickOptions {
  count?: number;
  /** The same as `count`. */
  clickCount?: number;
}

export interface KeyOptions extends TimeOptions {
  /** Milliseconds for each key. */
  delay?: number;
}

/** An option of a `<select>`. Text is tried as a value, then as a label. */
export type Choice = Typed | { value?: string; label?: string; index?: number };

export interface Keyboard {
  /** Takes a key or a chord: `Enter`, `a`, `Shift+Tab`, `ControlOrMeta+a`. */
  press(key: string, options?: KeyOptions): Promise<void>;
  type(text: Typed, options?: KeyOptions): Promise<void>;
  down(key: string): Promise<void>;
  up(key: string): Promise<void>;
  /** Enters text without key events. */
  insertText(text: Typed): Promise<void>;
  /** The same as `insertText`. */
  sendCharacter(text: Typed): Promise<void>;
}

export interface ButtonOptions extends TimeOptions {
  button?: MouseButton;
  clickCount?: number;
}

/** Its coordinates are CSS pixels in the viewport. */
export interface Mouse {
  move(x: number, y: number, options?: TimeOptions & { steps?: number }): Promise<void>;
  down(options?: ButtonOptions): Promise<void>;
  up(options?: ButtonOptions): Promise<void>;
  click(x: number, y: number, options?: ButtonOptions & { count?: number; delay?: number }): Promise<void>;
  dblclick(x: number, y: number, options?: TimeOptions & { button?: MouseButton; delay?: number }): Promise<void>;
  wheel(deltaX: number, deltaY: number): Promise<void>;
  wheel(delta: { deltaX?: number; deltaY?: number }): Promise<void>;
}
