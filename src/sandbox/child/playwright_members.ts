/** The members of a module's `page` and `context` that do more than forward a call. */
import type { PageEventName, Receiver } from "../messages.ts";
import { track } from "./call_tracking.ts";
import type { Listeners } from "./listeners.ts";
import type { Members, Method, ScriptObjects } from "./objects.ts";
import { captureSite, failAt } from "./stack.ts";

type Predicate = (value: unknown) => unknown;
type WaitOptions = Predicate | { predicate?: Predicate; timeout?: number };

const PLAYWRIGHT = { playwright: true } as const;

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
    { name: "page.waitForEvent", site },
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

export function pageMembers(objects: ScriptObjects, receiver: Receiver & { tab: number }): Members {
  const { tab } = receiver;
  const state = () => objects.states.get(tab)!;
  let isClosed = false;
  return {
    ...timeoutSetters(objects, receiver),
    context: () => objects.context(),
    request: objects.apiRequests(0),
    viewportSize: () => ({ width: state().viewport.width, height: state().viewport.height }),
    isClosed: () => isClosed || state().isClosed,
    close: (...args: unknown[]) => objects.call(receiver, "close", args, () => void (isClosed = true)),
    frame(which: string | { name?: string; url?: RegExp | ((url: URL) => boolean) }) {
      const { name, url } = typeof which === "string" ? { name: which, url: undefined } : which;
      if (typeof url === "string") {
        throw new TypeError("Cannot find a frame by a URL glob\nNext: Use a RegExp or a function");
      }
      const isAt = (href: string) =>
        typeof url === "function" ? url(new URL(href || "about:blank")) : href.search(url!) >= 0;
      const found = state().frames.find((frame) => name === undefined ? isAt(frame.url) : frame.name === name);
      return found ? objects.adopt({ kind: "frame", tab, frameId: found.id, ...PLAYWRIGHT }) : null;
    },
    waitForEvent: (...args: [PageEventName, WaitOptions?]) =>
      args[0] === "dialog"
        ? waitForDialog(objects.listenersOf(tab, PLAYWRIGHT), args[1])
        : objects.call(receiver, "waitForEvent", args),
  };
}

export function contextMembers(objects: ScriptObjects, receiver: Receiver): Members {
  const pages = () =>
    [...objects.states.keys()].map((tab) =>
      objects.adopt({ kind: "page", tab, ...PLAYWRIGHT }) as Record<string, Method>
    )
      .filter((page) => !page.isClosed!());
  const forPopups = (member: string) => (event: string, listener: unknown) => {
    if (event !== "page") {
      throw new TypeError(`Cannot listen for "${event}" on a context\nNext: Use page.${member}("${event}", …)`);
    }
    pages()[0]![member]!("popup", listener);
    return objects.context();
  };
  return {
    ...timeoutSetters(objects, receiver),
    request: objects.apiRequests(0),
    pages,
    async close() {
      for (const page of pages().reverse()) await page.close!();
    },
    on: forPopups("on"),
    once: forPopups("once"),
    off: forPopups("off"),
  };
}
