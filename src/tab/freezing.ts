/** Readies a tab's documents for one picture, and puts them back. */
import { UnsupportedError } from "../base/errors.ts";
import { attemptWithin, type Progress } from "../base/progress.ts";
import type { Box } from "../page/protocol.ts";
import type { Freezing } from "../page/freezing.ts";
import { DocumentGoneError, FrameGoneError } from "./driver.ts";
import { type Located, Retry } from "./elements.ts";
import type { Tab } from "./tab.ts";
import type { Target } from "./target.ts";

const RESTORE_PATIENCE_MS = 2000;

/** Where `target` is looked for. Undefined while a frame on the way is missing. */
export async function locateIfThere(tab: Tab, progress: Progress, target: Target): Promise<Located | undefined> {
  try {
    return await tab.elements.locate(progress, target);
  } catch (error) {
    if (!(error instanceof Retry)) throw error;
  }
}

export class FrozenPage implements AsyncDisposable {
  readonly #changedFrames = new Set<string>();

  constructor(readonly tab: Tab, readonly progress: Progress) {}

  async freeze(freezing: Freezing): Promise<void> {
    const { tab, progress } = this;
    const inFrame = async (frameId: string, isPatient: boolean) => {
      this.#changedFrames.add(frameId);
      const { hasChanged, isFocusInFrame } = isPatient
        ? await tab.elements.inFrame(progress, frameId, "freeze", freezing)
        : await tab.elements.once(progress, frameId, "freeze", freezing);
      if (!hasChanged) this.#changedFrames.delete(frameId);
      return isFocusInFrame;
    };
    const isFocusInFrame = await inFrame(tab.mainFrame.id, true);
    if (!isFocusInFrame && !freezing.animations && !freezing.style) return;
    for (const { id } of tab.driver.frames().slice(1)) {
      await inFrame(id, false).catch((error) => {
        if (error instanceof UnsupportedError) {
          tab.driver.events.emit("note", `A frame was not held still for a picture. ${error.message}`);
        } else if (!(error instanceof DocumentGoneError || error instanceof FrameGoneError)) throw error;
      });
    }
  }

  async rewind(): Promise<void> {
    const { id } = this.tab.mainFrame;
    this.#changedFrames.add(id);
    await this.tab.elements.inFrame(this.progress, id, "rewind");
  }

  /** Hides all that `target` matches, which may be nothing. @returns Their boxes, in the viewport of their frame. */
  conceal(target: Target): Promise<{ frameId: string; box: Box }[]> {
    const { tab, progress } = this;
    return tab.elements.retry(progress, async () => {
      const at = await locateIfThere(tab, progress, target);
      if (!at) return [];
      const { frameId, query } = at;
      this.#changedFrames.add(frameId);
      return (await tab.elements.once(progress, frameId, "conceal", query)).map((box) => ({ frameId, box }));
    });
  }

  /** With time of its own, since the call's may be over. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const frameId of this.#changedFrames) {
      await attemptWithin(RESTORE_PATIENCE_MS, (later) => this.tab.elements.once(later, frameId, "unfreeze"));
    }
  }
}
