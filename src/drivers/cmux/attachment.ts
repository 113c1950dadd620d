/** Our stay on a surface of the user's: getting our hooks in, and standing them down again. */
import { UsageError } from "../../base/errors.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { HOOK_GLOBAL } from "../../page/cmux/wire.ts";
import type { PageChannel } from "./channel.ts";
import { hookBuild, hookScripts, HUB, leaseScript } from "./scripts.ts";
import { anyResult } from "./surface.ts";

const LEAVE_PATIENCE_MS = 5000;

export class Attachment {
  readonly holder: string = crypto.randomUUID();
  hasSetViewport = false;
  #hasBegun = false;

  async begin(progress: Progress, channel: PageChannel, initScripts: readonly string[]): Promise<void> {
    const { surface } = channel;
    const holds = (condition: string) => surface.holds(progress, condition);
    const refuse = (reason: string, next: string) =>
      new UsageError(`Cannot attach to the surface ${surface.id}: ${reason}`, { next });
    const isFresh = await holds(`typeof ${HOOK_GLOBAL} === "undefined"`);
    if (!isFresh && await holds(`${HUB}.lease.isInUse`)) {
      throw refuse(
        "another tab of tabspec is using it",
        "Close that tab. If its program has just died, try again in 10 s",
      );
    }
    if (!isFresh && !await holds(`${HUB}.lease.build === "${hookBuild()}"`)) {
      throw refuse("it has scripts from another version or run of tabspec", "Open the page in a new surface");
    }

    this.#hasBegun = true;
    const scripts = [...initScripts, ...hookScripts({ isBorrowed: true })];
    // Init scripts pile up, so those of an earlier stay serve again.
    if (!isFresh && await holds(`${HOOK_GLOBAL}.isWatching`)) channel.startScripts.push(...scripts);
    else await channel.addStartScripts(progress, scripts);
    await channel.addStartScripts(progress, [leaseScript("lend", this.holder)]);
  }

  /** If the page does not answer, its lease runs out by itself. */
  async end(channel: PageChannel): Promise<void> {
    if (!this.#hasBegun) return;
    const script = leaseScript("giveBack", this.holder);
    await attemptWithin(LEAVE_PATIENCE_MS, (progress) =>
      Promise.allSettled([
        // Under a strict CSP, a new init script does not reach the document that is there.
        channel.addStartScripts(progress, [script]).then(() => channel.inline(progress, script)),
        this.hasSetViewport && channel.surface.request(progress, "browser.viewport.set", { reset: true }, anyResult),
      ]));
  }
}
