/**
 * Tells the script's selections from those that a page or the Tab key makes as a field gets the focus. After
 * something that selects, each document is told so before its next input, which costs other scripts nothing.
 */
import type { Progress } from "../base/progress.ts";
import { type InputEvent, MODIFIER_BITS } from "../page/input_events.ts";
import type { SelectionReach } from "../page/selection.ts";
import type { Driver } from "./driver.ts";
import type { Elements } from "./elements.ts";

const { Shift, Control, Meta } = MODIFIER_BITS;
/** The DOM's names for selecting, and those of editors, such as `setSelection`. Not `querySelector`. */
const SELECTING_CODE = /select(?!or|ed)|addRange|setBaseAndExtent|setRangeText/i;

function selects(event: InputEvent): boolean {
  if (event.type === "mouseDown") return event.clickCount > 1 || !!(event.modifiers & Shift);
  if (event.type === "mouseMove") return event.buttons !== 0;
  if (event.type !== "keyDown") return false;
  if (/^a$/i.test(event.key)) return !!(event.modifiers & (Control | Meta));
  return !!(event.modifiers & Shift) && /^(Arrow|Home$|End$|Page)/.test(event.key);
}

export class Selections {
  /** By frame, for the documents that have yet to be told. */
  readonly #untold = new Map<string, SelectionReach>();
  /** The documents that have been told of a selection, and whether a plain click has come since. */
  readonly #told = new Map<string, { hasClicked: boolean }>();

  constructor(readonly driver: Driver, readonly elements: Elements) {
    driver.events.on("navigated", ({ frameId, sameDocument }) => sameDocument || this.#untold.delete(frameId));
  }

  noteInput(events: readonly InputEvent[]): void {
    if (!events.some(selects)) {
      if (events.some(({ type }) => type === "mouseDown")) this.#told.forEach((told) => told.hasClicked = true);
      return;
    }
    for (const { id } of this.driver.frames()) this.#untold.set(id, this.#untold.get(id) ?? "focus");
  }

  noteCode(source: string): void {
    // It may reach into a frame of its own origin.
    if (SELECTING_CODE.test(source)) { for (const { id } of this.driver.frames()) this.#untold.set(id, "document"); }
  }

  /** Call it before input, which may move the focus. */
  async tell(progress: Progress, frameId: string): Promise<void> {
    if (this.#told.get(frameId)?.hasClicked) {
      await this.elements.once(progress, frameId, "releaseInputSelections");
      this.#told.delete(frameId);
    }
    const reach = this.#untold.get(frameId);
    if (!reach) return;
    await this.elements.once(progress, frameId, "claimSelections", reach);
    this.#untold.delete(frameId);
    this.#told.set(frameId, { hasClicked: false });
  }
}
