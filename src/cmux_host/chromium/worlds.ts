import type { Protocol } from "puppeteer-core";
import type { CDPSession } from "puppeteer-core/internal/api/CDPSession.js";
import { Changes } from "../../base/emitter.ts";
import { messageOf } from "../../base/errors.ts";
import type { ScriptResult } from "../engine.ts";
import { within } from "../timing.ts";

const ISOLATED_WORLD = "cmux-host";
const NEVER_RAN = /uniqueContextId not found|Cannot find (default execution )?context/i;
const CUT_OFF = /context was destroyed|navigated or closed|Target closed|Session closed/i;
const CONTEXT_WAIT_MS = 20;
const START_WAIT_MS = 50;

type World = "page" | "isolated";

function describe({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  const message = exception?.description?.split("\n    at ")[0] ?? (exception ? String(exception.value) : text);
  // cmux's fallback goes by WebKit's words.
  return /^EvalError.*Trusted Type/.test(message) ? `EvalError: Refused to evaluate a string: ${message}` : message;
}

/** Runs scripts in the top frame's two worlds, also while a navigation is under way. */
export class Worlds {
  /** Unique context ids, since plain ones repeat from one renderer process to the next. */
  readonly #contexts = new Map<World, string>();
  readonly #changes = new Changes();
  #navigation: "none" | "requested" | "started" = "none";
  #bypass: { session: Promise<CDPSession>; users: number } | undefined;

  constructor(readonly session: CDPSession, readonly frameId: string, readonly attach: () => Promise<CDPSession>) {
    session.on("Runtime.executionContextCreated", ({ context: { auxData, name, uniqueId } }) => {
      if (auxData?.frameId !== frameId) return;
      if (auxData.isDefault) this.#contexts.set("page", uniqueId);
      else if (name === ISOLATED_WORLD && !this.#contexts.has("isolated")) this.#contexts.set("isolated", uniqueId);
      this.#changes.notify();
    });
    session.on("Runtime.executionContextDestroyed", (event) => this.#forget(event.executionContextUniqueId));
    session.on("Runtime.executionContextsCleared", () => this.#contexts.clear());

    const enter = (id: string, state: "none" | "requested" | "started") => id === frameId && this.expect(state);
    session.on("Page.frameRequestedNavigation", (event) => enter(event.frameId, "requested"));
    session.on("Page.frameStartedNavigating", (event) => enter(event.frameId, "started"));
    session.on("Page.frameNavigated", ({ frame }) => enter(frame.id, "none"));
    session.on("Page.frameStoppedLoading", (event) => enter(event.frameId, "none"));
  }

  /** Notes how far a navigation of the top frame has come. */
  expect(state: "none" | "requested" | "started"): void {
    this.#navigation = state;
    if (this.#bypass?.users === 0) this.#bypass.session.then((session) => session.detach()).catch(() => {});
    this.#bypass = undefined;
    this.#changes.notify();
  }

  /**
   * Chromium holds back a session's messages from the start of a navigation to its end, while WebKit goes on running
   * scripts in the old document. A session that is attached after the start gets through.
   */
  async withSession<T>(work: (session: CDPSession) => Promise<T>): Promise<T> {
    if (this.#navigation === "requested") await within(START_WAIT_MS, this.#changes.next());
    if (this.#navigation === "requested") this.#navigation = "none";
    if (this.#navigation === "none") return work(this.session);
    const bypass = this.#bypass ??= { session: this.attach(), users: 0 };
    bypass.users++;
    const session = await bypass.session;
    try {
      return await work(session);
    } finally {
      if (--bypass.users === 0 && bypass !== this.#bypass) session.detach().catch(() => {});
    }
  }

  async call(body: string, world: World): Promise<ScriptResult> {
    try {
      while (true) {
        const result = await this.withSession((session) => this.#attempt(session, body, world));
        if (result) return result;
      }
    } catch (error) {
      return { ok: false, message: messageOf(error), gone: CUT_OFF.test(messageOf(error)) };
    }
  }

  /** @returns Undefined if the script did not run, for want of a context. */
  async #attempt(session: CDPSession, body: string, world: World): Promise<ScriptResult | undefined> {
    if (world === "isolated" && !this.#contexts.has(world)) {
      await session.send("Page.createIsolatedWorld", { frameId: this.frameId, worldName: ISOLATED_WORLD });
    }
    const uniqueContextId = this.#contexts.get(world);
    if (!uniqueContextId) {
      // A document that may run no scripts gets its context only when one is asked for.
      await session.send("Runtime.evaluate", { expression: "0" }).catch((error) => {
        if (session.detached) throw error;
      });
      if (!this.#contexts.has(world)) await within(CONTEXT_WAIT_MS, this.#changes.next());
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
      // On a bypass, Chromium sends a call that has already run to the next renderer too.
      return session === this.session ? undefined : { ok: false, message: messageOf(error), gone: true };
    }
  }

  #forget(uniqueId: string): void {
    for (const [world, id] of this.#contexts) if (id === uniqueId) this.#contexts.delete(world);
  }
}
