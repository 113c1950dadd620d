import { BUTTON_BITS, type InputEvent, type MouseButton } from "../page/input_events.ts";
import type { Point } from "../page/protocol.ts";
import { type Keyboard, pause } from "./keyboard.ts";

export interface ClickOptions {
  button?: MouseButton;
  count?: number;
  /** Between press and release. */
  delay?: number;
  /** Of the way there. */
  steps?: number;
}

/** A mouse that remembers where it is and which buttons are down, and turns calls into events. */
export class Mouse {
  /** Where a button last went down. It is a new object each time. */
  pressedAt: Point | undefined;
  #at: Point = { x: 0, y: 0 };
  #buttons = 0;

  constructor(readonly keyboard: Keyboard) {}

  get #state() {
    return { ...this.#at, buttons: this.#buttons, modifiers: this.keyboard.modifiers };
  }

  move(to: Point, steps = 1): InputEvent[] {
    const from = this.#at;
    return Array.from({ length: steps }, (_, i) => {
      const left = 1 - (i + 1) / steps;
      this.#at = { x: to.x - (to.x - from.x) * left, y: to.y - (to.y - from.y) * left };
      return { type: "mouseMove", ...this.#state };
    });
  }

  down(button: MouseButton = "left", clickCount = 1): InputEvent {
    this.pressedAt = { ...this.#at };
    this.#buttons |= BUTTON_BITS[button];
    return { type: "mouseDown", button, clickCount, ...this.#state };
  }

  up(button: MouseButton = "left", clickCount = 1): InputEvent {
    this.#buttons &= ~BUTTON_BITS[button];
    return { type: "mouseUp", button, clickCount, ...this.#state };
  }

  click(at: Point, { button, count = 1, delay, steps }: ClickOptions = {}): InputEvent[] {
    const events = this.move(at, steps);
    for (let nth = 1; nth <= count; nth++) events.push(this.down(button, nth), ...pause(delay), this.up(button, nth));
    return events;
  }

  wheel(deltaX: number, deltaY: number): InputEvent {
    return { type: "wheel", deltaX, deltaY, ...this.#state };
  }
}
