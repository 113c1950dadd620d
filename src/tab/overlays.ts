/** What a script has arranged to do whenever something comes in the way. */
import type { Progress } from "../base/progress.ts";
import type { Elements } from "./elements.ts";
import { legsOf, type Target } from "./target.ts";

export interface Overlay {
  /** What it is removed by. */
  label: string;
  target: Target;
  dismiss(): Promise<unknown>;
  timesLeft: number;
  /** It may still be visible afterwards. */
  mayStay: boolean;
}

export class Overlays {
  all: Overlay[] = [];
  /** A handler's own calls must get through. */
  #isHandling = false;

  constructor(readonly elements: Elements) {}

  /** To be awaited before each attempt at an action or an assertion. */
  async clear(progress: Progress): Promise<void> {
    const { matches, obstacle } = progress;
    for (const overlay of this.all) {
      if (this.#isHandling || overlay.timesLeft <= 0 || !await this.#isVisible(progress, overlay.target)) continue;
      overlay.timesLeft--;
      this.#isHandling = true;
      progress.obstacle = { reason: `the handler for ${overlay.label} has not finished` };
      await progress.race(overlay.dismiss().finally(() => this.#isHandling = false));
      if (!overlay.mayStay) {
        progress.obstacle = { reason: `${overlay.label} is still visible after its handler`, next: "Pass noWaitAfter" };
        await progress.poll(async () => await this.#isVisible(progress, overlay.target) ? undefined : true);
      }
    }
    Object.assign(progress, { matches, obstacle });
  }

  async #isVisible(progress: Progress, target: Target): Promise<boolean> {
    const look = async () => {
      const { frameId, query } = await this.elements.locate(progress, target);
      return await this.elements.once(progress, frameId, "isVisible", query);
    };
    // Its frame may not be there.
    return await (legsOf(target).length > 1 ? look().catch(() => false) : look());
  }
}
