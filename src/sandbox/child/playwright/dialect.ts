/** The members of Playwright's objects that do more than forward a call. */
import { type Receiver, type ReceiverOf, rootOf } from "../../../protocol/objects.ts";
import { track } from "../call_tracking.ts";
import type { Listeners } from "../listeners.ts";
import type { Members, Method, ObjectDialect, ScriptObjects } from "../objects.ts";
import { captureSite, failAt } from "../stack.ts";
import { postDataOf } from "../traffic.ts";
import { INSTEAD } from "./instead.ts";

type Predicate = (value: unknown) => unknown;
type WaitOptions = Predicate | { predicate?: Predicate; timeout?: number };

const dialect = "playwright";

export function pageObject(objects: ScriptObjects, tab: number): Members {
  return objects.tab({ kind: "page", tab, dialect });
}

export function contextObject(objects: ScriptObjects, context: number): Members {
  return objects.single({ kind: "context", context, dialect });
}

/** @param jar Without one, it has the context's cookies. */
export function requestReceiver(context: number, jar?: number): Receiver {
  return { kind: "request", context, jar, dialect };
}

/** Playwright's are synchronous. Calls begin in order, and a failure floats and so fails the test. */
function timeoutSetters(objects: ScriptObjects, receiver: Receiver): Members {
  const setter = (member: string) => (...args: unknown[]) =>
    void (async () => await objects.call(receiver, member, args))();
  return {
    setDefaultTimeout: setter("setDefaultTimeout"),
    setDefaultNavigationTimeout: setter("setDefaultNavigationTimeout"),
  };
}

/** The dialog stays open until the test answers it. */
function waitForDialog(listeners: Listeners, given: WaitOptions = {}): Promise<unknown> {
  const { predicate, timeout } = typeof given === "function" ? { predicate: given, timeout: 0 } : given;
  const site = captureSite();
  return track(
    { name: "page.waitForEvent", site, effect: "waits" },
    new Promise((resolve, reject) => {
      const listener = async (dialog: unknown) => {
        if (predicate && !await predicate(dialog)) return;
        clearTimeout(timer);
        listeners.remove("dialog", listener);
        resolve(dialog);
      };
      const giveUp = () => {
        listeners.remove("dialog", listener);
        reject(
          failAt(site, "TimeoutError", `Cannot wait for the event "dialog": none came (timed out after ${timeout} ms)`),
        );
      };
      const timer = timeout ? setTimeout(giveUp, timeout) : undefined;
      listeners.add("dialog", listener, false);
    }),
  );
}

function pageMembers(objects: ScriptObjects, receiver: ReceiverOf<"page">): Members {
  const { tab } = receiver;
  const state = () => objects.states.get(tab)!;
  const page = () => pageObject(objects, tab);
  return {
    ...timeoutSetters(objects, receiver),
    addListener: (...args: unknown[]) => (page().on as Method)(...args),
    removeAllListeners: (event?: string) => (objects.listenersOf(receiver).removeAll(event), page()),
    context: () => contextObject(objects, state().context),
    request: objects.single(requestReceiver(state().context)),
    viewportSize: () => ({ width: state().viewport.width, height: state().viewport.height }),
    frame(which: string | { name?: string; url?: RegExp | ((url: URL) => boolean) }) {
      const { name, url } = typeof which === "string" ? { name: which, url: undefined } : which;
      if (typeof url === "string") {
        throw new TypeError("Cannot find a frame by a URL glob\nNext: Use a RegExp or a function");
      }
      const isAt = (href: string) =>
        typeof url === "function" ? url(new URL(href || "about:blank")) : href.search(url!) >= 0;
      const found = state().frames.find((frame) => name === undefined ? isAt(frame.url) : frame.name === name);
      return found ? objects.frame({ kind: "frame", tab, frameId: found.id, dialect }) : null;
    },
    waitForEvent: (...args: [string, WaitOptions?]) =>
      args[0] === "dialog"
        ? waitForDialog(objects.listenersOf(receiver), args[1])
        : objects.call(receiver, "waitForEvent", args),
  };
}

function contextMembers(objects: ScriptObjects, receiver: ReceiverOf<"context">): Members {
  const pages = () =>
    [...objects.states.values()].filter(({ context, isClosed }) => context === receiver.context && !isClosed)
      .map(({ tab }) => pageObject(objects, tab) as Record<string, Method>);
  const forPopups = (member: string) => (event: string, listener: unknown) => {
    if (event !== "page") {
      throw new TypeError(`Cannot listen for "${event}" on a context\nNext: Use page.${member}("${event}", …)`);
    }
    pages()[0]![member]!("popup", listener);
    return contextObject(objects, receiver.context);
  };
  return {
    ...timeoutSetters(objects, receiver),
    request: objects.single(requestReceiver(receiver.context)),
    pages,
    async close() {
      for (const page of pages().reverse()) await page.close!();
    },
    on: forPopups("on"),
    once: forPopups("once"),
    off: forPopups("off"),
  };
}

function inPage(objects: ScriptObjects, receiver: Receiver): Members {
  return { page: () => pageObject(objects, (rootOf(receiver) as ReceiverOf<"page" | "frame" | "handle">).tab) };
}

export const PLAYWRIGHT: ObjectDialect = {
  members: {
    context: contextMembers,
    page: pageMembers,
    frame: inPage,
    locator: inPage,
    response: () => ({ dispose: () => Promise.resolve() }),
  },
  requestMembers: (objects, facts) => ({
    postData: () => postDataOf(facts) ?? null,
    failure: () => facts.failure === undefined ? null : { errorText: facts.failure },
    response: () =>
      facts.id === undefined
        ? Promise.reject(new Error("Cannot call request.response() in a route\nNext: Use route.fetch()"))
        : objects.call({ kind: "response", id: facts.id, dialect }, "internal.answer", []),
  }),
  dialogs: { staysOpen: true, isForecast: true },
  instead: INSTEAD,
};
