import type { Size, View } from "./engine.ts";

export const PANE_SIZE = { width: 1100, height: 760 };
const NEVER_SHOWN_SIZE = { width: 800, height: 600 };
const DRIVEN_HIDDEN_SIZE = { width: 1280, height: 800 };

export type Presence = Parameters<View["present"]>[0];

/** Whether a tab's page renders and has focus, and at what size. */
export class Presentation {
  /** Where the layout has it. */
  presence: Presence = { isShown: false, isFocused: false };
  wasEverShown = false;
  /** How many REPL sessions hold it. */
  drivers = 0;
  viewport: Size | undefined;
  /** What the view was last told. */
  #told: Partial<Presence & Size & { isDriven: boolean }> = {};

  get size(): Size {
    if (this.viewport) return this.viewport;
    if (this.drivers && !this.presence.isShown) return DRIVEN_HIDDEN_SIZE;
    return this.wasEverShown ? PANE_SIZE : NEVER_SHOWN_SIZE;
  }

  /** @returns The size to open a new view at. */
  startOver(): Size {
    this.#told = { ...this.size, isShown: true, isFocused: false, isDriven: false };
    return this.size;
  }

  /** Tells the view what has changed. */
  async applyTo(view: View): Promise<void> {
    const isDriven = this.drivers > 0;
    const { width, height } = this.size;
    const { isShown, isFocused } = isDriven ? { isShown: true, isFocused: true } : this.presence;
    const before = this.#told;
    this.#told = { isShown, isFocused, isDriven, width, height };
    // A page that goes away cannot confirm these. If its view went too, the next one is told again.
    await Promise.allSettled([
      (before.isShown !== isShown || before.isFocused !== isFocused) && view.present({ isShown, isFocused }),
      before.isDriven !== isDriven && view.watch(isDriven),
      (before.width !== width || before.height !== height) && view.resize(width, height),
    ]);
  }
}
