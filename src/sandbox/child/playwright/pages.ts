/** The members of pages and contexts that do more than forward a call. */
import type { Owner, Receiver, ReceiverOf } from "../../../protocol/objects.ts";
import { standIn } from "../host.ts";
import type { Members, Method, ScriptObjects } from "../objects.ts";
import { closedObject } from "../unknown_member.ts";
import { dialect, emitterMembers, objectEvents, waitHere, type WaitOptions } from "./emitters.ts";

type UrlTest = string | RegExp | URLPattern | ((url: URL) => boolean);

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

/** What a test knows of its contexts without asking. */
interface Contexts {
  /** Those that it has asked for. */
  given: Set<number>;
  closed: Set<number>;
  ofOnePage: Set<number>;
  /** Those with `viewport: null`. */
  unsized: Set<number>;
  /** What `request.newContext()` has given, until it is disposed of. */
  requests: Set<object>;
  browser?: object;
}

export function contextsOf(objects: ScriptObjects): Contexts {
  return objects.once(
    "contexts",
    () => ({ given: new Set(), closed: new Set(), ofOnePage: new Set(), unsized: new Set(), requests: new Set() }),
  );
}

export function disposable(dispose: () => unknown): object {
  return closedObject("disposable", { dispose, [Symbol.asyncDispose]: dispose });
}

export function workerObject(objects: ScriptObjects, tab: number, id: string): Members {
  return objects.single({ kind: "worker", tab, frameId: id, dialect }, () => {
    const { url } = objects.states.get(tab)!.workers!.find((worker) => worker.id === id) ?? {};
    const members = objectEvents(objects, "worker", id, ["close", "console"], () => worker());
    const worker = () => workerObject(objects, tab, id);
    const forward = (message: unknown) =>
      ((message as Members).worker as Method)() === worker() &&
      objects.listenersOf({ kind: "object", id }, dialect).emit("console", message);
    objects.listenersOf({ kind: "tab", id: tab }, dialect).add("console", forward, false);
    return { ...members, url: () => url };
  });
}

function workersIn(objects: ScriptObjects, tabs: number[], wantsService: boolean): Members[] {
  const all = tabs.map((tab) => objects.states.get(tab)!).filter(({ isClosed }) => !isClosed)
    .flatMap(({ tab, workers = [] }) => workers.map((worker) => ({ ...worker, tab })));
  // Each tab that a service worker serves tells of it.
  return all.filter(({ id, isService }, i) => isService === wantsService && all.findIndex((it) => it.id === id) === i)
    .map(({ tab, id }) => workerObject(objects, tab, id));
}

function sharedMembers(objects: ScriptObjects, receiver: Receiver, owner: Owner, self: () => unknown): Members {
  const listeners = objects.listenersOf(owner, dialect);
  // Playwright's are synchronous. Calls begin in order, and a failure floats and so fails the test.
  const setter = (member: string) => (...args: unknown[]) =>
    void (async () => await objects.call(receiver, member, args))();
  return {
    ...emitterMembers(listeners, self),
    setDefaultTimeout: setter("setDefaultTimeout"),
    setDefaultNavigationTimeout: setter("setDefaultNavigationTimeout"),
    waitForEvent: (...args: [string, WaitOptions?]) =>
      args[0] === "dialog"
        ? waitHere(listeners, `${receiver.kind}.waitForEvent`, ...args)
        : objects.call(receiver, "waitForEvent", args),
    route: (...args: unknown[]) =>
      objects.call(
        receiver,
        "route",
        args,
        () => disposable(() => objects.call(receiver, "unroute", args.slice(0, 2))),
      ),
  };
}

function isAt(url: UrlTest, href: string): boolean {
  if (typeof url === "function") return url(new URL(href || "about:blank"));
  if (url instanceof URLPattern) return url.test(href);
  if (typeof url !== "string") return href.search(url) >= 0;
  const glob = url.split("**").map((part) => part.split("*").map(RegExp.escape).join("[^/]*")).join(".*");
  return new RegExp(`^${glob}$`).test(href);
}

export function pageMembers(objects: ScriptObjects, receiver: ReceiverOf<"page">): Members {
  const { tab } = receiver;
  const state = () => objects.states.get(tab)!;
  const context = () => contextObject(objects, state().context);
  let isSized = false;
  return {
    ...sharedMembers(objects, receiver, { kind: "tab", id: tab }, () => pageObject(objects, tab)),
    context,
    request: objects.single(requestReceiver(state().context)),
    viewportSize() {
      const { viewport: { width, height }, context } = state();
      return contextsOf(objects).unsized.has(context) && !isSized ? null : { width, height };
    },
    setViewportSize: (...args: unknown[]) => (isSized = true, objects.call(receiver, "setViewportSize", args)),
    workers: () => workersIn(objects, [tab], false),
    video: () => null,
    opener() {
      const opener = objects.states.get(state().opener ?? -1);
      return Promise.resolve(opener && !opener.isClosed ? pageObject(objects, opener.tab) : null);
    },
    frame(which: string | { name?: string; url?: UrlTest }) {
      const { name, url } = typeof which === "string" ? { name: which, url: undefined } : which;
      if (name === undefined && url === undefined) {
        throw new TypeError("Cannot find a frame without its name or its URL");
      }
      const wanted = typeof url === "string" && !url.startsWith("*")
        ? URL.canParse(url, state().baseUrl) ? new URL(url, state().baseUrl).href : url
        : url;
      const found = state().frames.find((frame) => name === undefined ? isAt(wanted!, frame.url) : frame.name === name);
      return found ? objects.frame({ kind: "frame", tab, frameId: found.id, dialect }) : null;
    },
    addLocatorHandler: (locator: unknown, handler: Method, ...rest: unknown[]) =>
      objects.call(receiver, "addLocatorHandler", [locator, standIn(handler, () => handler(locator)), ...rest]),
    close(...args: unknown[]) {
      const closing = objects.call(receiver, "close", args);
      const isLast = contextsOf(objects).ofOnePage.has(state().context) && state().opener === undefined;
      return isLast ? (async () => void (await closing, await (context().close as Method)()))() : closing;
    },
  };
}

export function contextMembers(objects: ScriptObjects, receiver: ReceiverOf<"context">): Members {
  const { context: id } = receiver;
  const tabs = () =>
    [...objects.states.values()].filter(({ context, isClosed }) => context === id && !isClosed).map(({ tab }) => tab);
  return {
    ...sharedMembers(objects, receiver, { kind: "context", id }, () => contextObject(objects, id)),
    request: objects.single(requestReceiver(id)),
    pages: () => tabs().map((tab) => pageObject(objects, tab)),
    serviceWorkers: () => workersIn(objects, tabs(), true),
    // Only extensions have them, and only those of a kind that Chromium no longer runs.
    backgroundPages: () => [],
    browser: () => contextsOf(objects).browser,
    isClosed: () => contextsOf(objects).closed.has(id),
    async close(...options: unknown[]) {
      contextsOf(objects).closed.add(id);
      for (const tab of tabs().reverse()) await objects.call({ kind: "page", tab, dialect }, "close", options);
      await objects.call(receiver, "internal.close", []);
    },
  };
}
