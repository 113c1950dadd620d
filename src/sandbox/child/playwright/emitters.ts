/** The members by which Playwright's objects are listened to. */
import type { Owner } from "../../../protocol/objects.ts";
import { abortedError } from "../abort.ts";
import { track } from "../call_tracking.ts";
import type { Listeners } from "../listeners.ts";
import type { Members, Method, ScriptObjects } from "../objects.ts";
import { captureSite, failAt } from "../stack.ts";

type Predicate = (value: unknown) => unknown;
export type WaitOptions = Predicate | { predicate?: Predicate; timeout?: number; signal?: AbortSignal };

export const dialect = "playwright";

/** A wait that the host has no part in. A dialog, for one, stays open until the test answers it. */
export function waitHere(listeners: Listeners, name: string, event: string, given: WaitOptions = {}): Promise<unknown> {
  const { predicate, timeout, signal } = typeof given === "function" ? { predicate: given } as never : given;
  const site = captureSite();
  const { promise, resolve, reject } = Promise.withResolvers();
  const giveUp = (kind: string, reason: string) =>
    reject(failAt(site, kind, `Cannot wait for the event "${event}": ${reason}`));
  const listener = (value: unknown) =>
    Promise.try(predicate ?? (() => true), value).then((fits) => fits && resolve(value), reject);
  const onClose = () => event !== "close" && giveUp("Error", `its ${name.split(".")[0]} was closed`);
  listeners.add(event, listener, false);
  listeners.add("close", onClose, false);
  const timer = timeout
    ? setTimeout(giveUp, timeout, "TimeoutError", `none came (timed out after ${timeout} ms)`)
    : undefined;
  const abort = () => reject(abortedError(signal!, site, name, "waits"));
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  const ended = promise.finally(() => {
    clearTimeout(timer);
    listeners.remove(event, listener);
    listeners.remove("close", onClose);
  });
  return track({ name, site, effect: "waits" }, ended);
}

export function emitterMembers(listeners: Listeners, self: () => unknown): Members {
  const adding = (once: boolean, isFirst?: boolean) =>
  (
    event: string,
    listener: Method,
  ) => (listeners.add(event, listener, once, isFirst), self());
  const off = (event: string, listener: Method) => (listeners.remove(event, listener), self());
  return {
    ...{ on: adding(false), addListener: adding(false), once: adding(true), prependListener: adding(false, true) },
    ...{ off, removeListener: off },
    removeAllListeners(event?: string, options?: { behavior?: "wait" | "ignoreErrors" | "default" }) {
      listeners.removeAll(event);
      if (!options) return self();
      const running = [...listeners.running].filter((call) => call.event === (event ?? call.event));
      for (const call of running) {
        call.ignoresErrors = options.behavior === "wait" || options.behavior === "ignoreErrors";
      }
      return Promise.all(options.behavior === "wait" ? running.map(({ ended }) => ended) : []).then(() => {});
    },
  };
}

/** For an object that is neither a page nor a context. */
export function objectEvents(
  objects: ScriptObjects,
  name: string,
  id: Owner["id"],
  events: string[],
  self: () => unknown,
): Members {
  const listeners = objects.listenersOf({ kind: "object", id }, dialect, events);
  return {
    ...emitterMembers(listeners, self),
    waitForEvent: (event: string, options?: WaitOptions) => waitHere(listeners, `${name}.waitForEvent`, event, options),
  };
}
