import type { Protocol } from "puppeteer-core";
import type { CDPSession } from "puppeteer-core/internal/api/CDPSession.js";
import { messageOf, TabspecError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import { DocumentGoneError, FrameGoneError, type PageScript } from "../../tab/driver.ts";
import type { FrameTracker } from "./frames.ts";

export const AGENT_WORLD = "tabspec";
const NEVER_RAN = /uniqueContextId not found|Cannot find (default execution )?context|No frame (for|with) given id/i;
const CUT_OFF = /context was destroyed|navigated or closed|Promise was collected/i;

/** Evaluates in a frame's page world or agent world, whichever document the frame holds now. */
export class Worlds {
  /** Unique context ids, by frame and world. Plain ids repeat from one renderer process to the next. */
  readonly #contexts = new Map<string, string>();

  constructor(readonly session: CDPSession, readonly frames: FrameTracker) {
    session.on("Runtime.executionContextCreated", ({ context: { auxData, name, uniqueId } }) => {
      if (auxData?.isDefault) this.#contexts.set(`${auxData.frameId} page`, uniqueId);
      else if (name === AGENT_WORLD) this.#contexts.set(`${auxData?.frameId} agent`, uniqueId);
    });
    session.on(
      "Runtime.executionContextDestroyed",
      ({ executionContextUniqueId }) => this.#forget(executionContextUniqueId),
    );
    session.on("Runtime.executionContextsCleared", () => this.#contexts.clear());
  }

  async evaluate(progress: Progress, script: PageScript, byValue: boolean): Promise<Protocol.Runtime.RemoteObject> {
    const { frameId, world, expression } = script;
    const { result, exceptionDetails } = await progress.poll(async () => {
      if (!this.frames.has(frameId)) throw new FrameGoneError();
      const key = `${frameId} ${world}`;
      try {
        if (!this.#contexts.has(key) && world === "agent") {
          await progress.race(this.session.send("Page.createIsolatedWorld", { frameId, worldName: AGENT_WORLD }));
        }
        const uniqueContextId = this.#contexts.get(key);
        if (!uniqueContextId) return undefined;
        const params = {
          expression,
          uniqueContextId,
          returnByValue: byValue,
          awaitPromise: true,
          userGesture: world === "page",
        };
        return await progress.race(this.session.send("Runtime.evaluate", params));
      } catch (error) {
        if (CUT_OFF.test(messageOf(error))) throw new DocumentGoneError();
        if (!NEVER_RAN.test(messageOf(error))) throw error;
      }
    });
    if (!exceptionDetails) return result;
    const description = exceptionDetails.exception?.description ?? exceptionDetails.text;
    throw new TabspecError(`the page threw ${description.split("\n")[0]}`);
  }

  #forget(uniqueId: string): void {
    for (const [key, id] of this.#contexts) if (id === uniqueId) this.#contexts.delete(key);
  }
}
