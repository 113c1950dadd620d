import type { CDPSession, Protocol } from "puppeteer-core";
import { Changes } from "../../base/emitter.ts";
import { messageOf } from "../../base/errors.ts";
import type { ScriptResult, World } from "../engine.ts";
import { within } from "../timing.ts";

const NEVER_RAN = /uniqueContextId not found|Cannot find (default execution )?context/i;
const CUT_OFF = /No frame for given id|context was destroyed|navigated or closed|Target closed|Session closed/i;
const CONTEXT_WAIT_MS = 20;
/** By then the caller has given up, and the script must not surprise it in a later document. */
const MAX_DELAY_MS = 10_000;

export const worldName = (world: World) => world === "page" ? undefined : `cmux-host-${world}`;

function describe({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  const message = exception?.description?.split("\n    at ")[0] ?? (exception ? String(exception.value) : text);
  // cmux's fallback goes by WebKit's words.
  return /^EvalError.*Trusted Type/.test(message) ? `EvalError: Refused to evaluate a string: ${message}` : message;
}

/** Runs scripts in the worlds of a view's frames. */
export class Worlds {
  /** By frame and world. They are unique ids, since plain ones repeat from one renderer process to the next. */
  readonly #contexts = new Map<string, string>();
  readonly #changes = new Changes();

  constructor(readonly session: CDPSession, readonly topFrameId: string) {
    session.on("Runtime.executionContextCreated", ({ context: { auxData, name, uniqueId } }) => {
      const key = `${auxData?.frameId} ${auxData?.isDefault ? undefined : name}`;
      if (auxData?.isDefault || !this.#contexts.has(key)) this.#contexts.set(key, uniqueId);
      this.#changes.notify();
    });
    session.on("Runtime.executionContextDestroyed", (event) => this.#forget(event.executionContextUniqueId));
    session.on("Runtime.executionContextsCleared", () => this.#contexts.clear());
  }

  async call(body: string, world: World, frameId = this.topFrameId): Promise<ScriptResult> {
    try {
      for (const start = performance.now(); performance.now() - start < MAX_DELAY_MS;) {
        const result = await this.#attempt(body, world, frameId);
        if (result) return result;
      }
      return { ok: false, message: "The document went away before the script could run", gone: true };
    } catch (error) {
      return { ok: false, message: messageOf(error), gone: CUT_OFF.test(messageOf(error)) };
    }
  }

  /** @returns Undefined if the script did not run, for want of a context. */
  async #attempt(body: string, world: World, frameId: string): Promise<ScriptResult | undefined> {
    const { session } = this;
    const key = `${frameId} ${worldName(world)}`;
    // For the page world of a lower frame, this finds out whether the frame is still there.
    if ((world !== "page" || frameId !== this.topFrameId) && !this.#contexts.has(key)) {
      await session.send("Page.createIsolatedWorld", { frameId, worldName: worldName(world) ?? worldName("agent") });
    }
    const uniqueContextId = this.#contexts.get(key);
    if (!uniqueContextId) {
      // A document that may run no scripts gets its context only when one is asked for.
      await session.send("Runtime.evaluate", { expression: "0" }).catch((error) => {
        if (session.detached) throw error;
      });
      if (!this.#contexts.has(key)) await within(CONTEXT_WAIT_MS, this.#changes.next());
      return undefined;
    }
    try {
      const { result, exceptionDetails } = await session.send("Runtime.evaluate", {
        expression: `(async function () {${body}\n})()`,
        uniqueContextId,
        awaitPromise: true,
        returnByValue: true,
        userGesture: true,
        allowUnsafeEvalBlockedByCSP: false,
      });
      if (exceptionDetails) return { ok: false, message: describe(exceptionDetails) };
      return { ok: true, json: result.unserializableValue ? "null" : JSON.stringify(result.value) };
    } catch (error) {
      // WebKit stays silent about a promise that can no longer settle.
      if (/Promise was collected/.test(messageOf(error))) return new Promise(() => {});
      if (!NEVER_RAN.test(messageOf(error))) throw error;
      this.#forget(uniqueContextId);
    }
  }

  #forget(uniqueId: string): void {
    for (const [key, id] of this.#contexts) if (id === uniqueId) this.#contexts.delete(key);
  }
}
