import type { CDPSession, Protocol } from "puppeteer-core";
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
  readonly #contexts = new Map<string, { id: number; uniqueId: string; session: CDPSession }>();

  constructor(session: CDPSession, readonly frames: FrameTracker) {
    this.watch(session);
  }

  watch(session: CDPSession): void {
    session.on("Runtime.executionContextCreated", ({ context: { auxData, name, id, uniqueId } }) => {
      if (auxData?.isDefault) this.#contexts.set(`${auxData.frameId} page`, { id, uniqueId, session });
      else if (name === AGENT_WORLD) this.#contexts.set(`${auxData?.frameId} agent`, { id, uniqueId, session });
    });
    session.on(
      "Runtime.executionContextDestroyed",
      ({ executionContextUniqueId }) => this.#forget(({ uniqueId }) => uniqueId === executionContextUniqueId),
    );
    session.on("Runtime.executionContextsCleared", () => this.#forget((context) => context.session === session));
  }

  /** The frame whose page world has this plain id. */
  frameOf(session: CDPSession, contextId: number): string | undefined {
    const found = this.#contexts.entries().find(([, context]) =>
      context.session === session && context.id === contextId
    );
    return found?.[0].split(" ")[0];
  }

  async evaluate(progress: Progress, script: PageScript, byValue: boolean): Promise<Protocol.Runtime.RemoteObject> {
    const { frameId, world, expression } = script;
    const { result, exceptionDetails } = await progress.poll(async () => {
      if (!this.frames.has(frameId)) throw new FrameGoneError();
      const key = `${frameId} ${world}`;
      const session = this.frames.sessionOf(frameId);
      const current = () => this.#contexts.get(key)?.session === session ? this.#contexts.get(key) : undefined;
      // The frame is between two processes.
      if (session.detached && session !== this.frames.main.session) return undefined;
      try {
        if (!current() && world === "agent") {
          await progress.race(session.send("Page.createIsolatedWorld", { frameId, worldName: AGENT_WORLD }));
        }
        const uniqueContextId = current()?.uniqueId;
        if (!uniqueContextId) return undefined;
        const params = {
          expression,
          uniqueContextId,
          returnByValue: byValue,
          awaitPromise: true,
          userGesture: world === "page",
        };
        return await progress.race(session.send("Runtime.evaluate", params));
      } catch (error) {
        const hasMoved = session.detached && !this.frames.main.session.detached;
        if (hasMoved || CUT_OFF.test(messageOf(error))) throw new DocumentGoneError();
        if (!NEVER_RAN.test(messageOf(error))) throw error;
      }
    });
    if (!exceptionDetails) return result;
    const description = exceptionDetails.exception?.description ?? exceptionDetails.text;
    throw new TabspecError(`the page threw ${description.split("\n")[0]}`);
  }

  /** Runs in the page's world, if there is one, with the debugger's own functions. Later messages queue behind it. */
  runAsConsole(frameId: string, expression: string): void {
    const context = this.#contexts.get(`${frameId} page`);
    const params = { expression, uniqueContextId: context?.uniqueId, includeCommandLineAPI: true, silent: true };
    context?.session.send("Runtime.evaluate", params).catch(() => {});
  }

  #forget(isGone: (context: { uniqueId: string; session: CDPSession }) => boolean): void {
    for (const [key, context] of this.#contexts) if (isGone(context)) this.#contexts.delete(key);
  }
}
