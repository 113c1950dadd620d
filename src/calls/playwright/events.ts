/** A page's events, and waits for them. A wait sees only what happens after it is set up. */
import * as z from "zod";
import { clip } from "../../base/text.ts";
import type { Exchange } from "../../tab/driver.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import type { EventSource, Occurrence } from "../core/dialect.ts";
import { matcher, onlyTime } from "../core/parameters.ts";
import type { OnContext, OnTab } from "../core/scope.ts";
import { handConsoleLine, POPUP_PATIENCE_MS, SOURCES, waitingForEvent } from "../core/shared/events.ts";
import { toRegExp } from "./url_glob.ts";

const MAX_LOGGED = 8;

function isPages({ type, byBrowser }: Exchange): boolean {
  return type !== "preflight" && !byBrowser;
}

function endings(wantsFailures: boolean): EventSource {
  return (tab, remotes, emit) =>
    tab.traffic.events.on("ended", ({ exchange, body }) => {
      const failure = "missing" in body && body.missing === "failed" ? body.reason : undefined;
      if ((failure !== undefined) === wantsFailures) emit({ hand: () => remotes.handRequest(exchange, failure) });
    });
}

function loading(wanted: "domcontentloaded" | "load"): EventSource {
  return (tab, remotes, emit) =>
    tab.driver.events.on("loadState", ({ frameId, state }) => {
      if (state === wanted && frameId === tab.mainFrame.id) emit({ hand: () => remotes.handTab(tab, "page") });
    });
}

export const EVENTS = {
  popup: SOURCES.popup,
  download: SOURCES.download,
  response: ({ driver }, remotes, emit) =>
    driver.events.on(
      "response",
      (got) => isPages(got) && emit({ url: got.url, hand: () => remotes.handResponse(got) }),
    ),
  console: ({ driver }, _, emit) =>
    driver.events.on(
      "console",
      ({ level, text }) => emit({ hand: () => handConsoleLine({ level: level === "warn" ? "warning" : level, text }) }),
    ),
  pageerror: SOURCES.pageerror,
  request: ({ driver }, remotes, emit) =>
    driver.events.on(
      "request",
      (sent) => isPages(sent) && emit({ url: sent.url, hand: () => remotes.handRequest(sent) }),
    ),
  requestfinished: endings(false),
  requestfailed: endings(true),
  domcontentloaded: loading("domcontentloaded"),
  load: loading("load"),
  framenavigated: (tab, remotes, emit) =>
    tab.driver.events.on("navigated", ({ frameId }) => emit({ hand: () => remotes.handFrame(tab, frameId) })),
  close: (tab, remotes, emit) =>
    tab.driver.events.on("closed", () => emit({ hand: () => remotes.handTab(tab, "page") })),
} satisfies Record<string, EventSource>;
type EventName = keyof typeof EVENTS;

async function waitFor(
  scope: OnContext,
  tabs: Tab[],
  event: EventName,
  wanted: z.output<typeof matcher> | undefined,
): Promise<unknown> {
  const { progress, remotes } = scope;
  progress.obstacle = {
    reason: wanted === undefined ? "none came" : "none matched",
    next: "Set the wait up before the action that causes it" +
      (typeof wanted === "string" ? '. A string must match the whole URL, as "**/api/cart*" does' : ""),
  };
  const pattern = wanted === undefined || wanted instanceof ScriptFunction ? undefined : toRegExp(scope, wanted);
  const found = Promise.withResolvers<{ value: unknown; popup?: Tab }>();
  let [isOver, logged, turn] = [false, 0, Promise.resolve()];
  const consider = async ({ hand, url, popup }: Occurrence) => {
    if (isOver) return;
    if (url && logged++ < MAX_LOGGED) progress.log(`saw ${clip(url, 160)}`);
    if (pattern && url!.search(pattern) < 0) return;
    const value = await hand();
    if (wanted instanceof ScriptFunction && !await wanted.invoke(value)) return;
    isOver = true;
    found.resolve({ value, popup });
  };
  using subscriptions = new DisposableStack();
  subscriptions.defer(() => void (isOver = true));
  for (const tab of tabs) {
    subscriptions.defer(
      EVENTS[event](tab, remotes, (next) => turn = turn.then(() => consider(next)).catch(found.reject)),
    );
  }
  const { value, popup } = await progress.race(found.promise);
  await popup?.navigation.waitForFirstPage(progress, POPUP_PATIENCE_MS);
  return value;
}

function oneOf<const Name extends string>(names: readonly Name[]): z.ZodType<Name> {
  return z.enum(names, {
    error: ({ input }) =>
      input === "filechooser"
        ? "tabspec has no file chooser: call setInputFiles() on the input, even if it is hidden"
        : undefined,
  });
}

function waitingForTraffic(event: "request" | "response"): Call<OnTab> {
  return onTab({
    effect: "waits",
    verb: `wait for the ${event}`,
    parameters: { url: matcher, options: onlyTime },
    run: (scope, { url }) => waitFor(scope, [scope.tab], event, url),
  });
}

export const EVENT_WAITS: Calls<OnTab> = {
  waitForRequest: waitingForTraffic("request"),
  waitForResponse: waitingForTraffic("response"),
  // The script's side waits for a dialog itself, since it must go on to answer it.
  waitForEvent: {
    ...waitingForEvent(
      oneOf(Object.keys(EVENTS) as EventName[]),
      (scope: OnTab, event, predicate) => waitFor(scope, [scope.tab], event, predicate),
    ),
    outlivesReceiver: ({ event }) => event === "close",
  },
};

export const waitForPage: Call<OnContext> = waitingForEvent(
  oneOf(["page"]),
  (scope: OnContext, _, predicate) => waitFor(scope, scope.context.tabs, "popup", predicate),
);
