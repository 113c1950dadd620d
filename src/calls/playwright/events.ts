/** A page's events, and waits for them. A wait sees only what happens after it is set up. */
import * as z from "zod";
import { clip } from "../../base/text.ts";
import { PAGE_EVENT_NAMES, type PageEventName } from "../../sandbox/messages.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Exchange } from "../../tab/driver.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Call, call, type CallContext } from "../definition.ts";
import { handConsoleLine, toPageError } from "../event_calls.ts";
import { matcher, onlyTime, options, scriptFunction } from "../parameters.ts";
import type { Remotes } from "../remotes.ts";
import { toRegExp } from "./url_glob.ts";

/** How long a popup may stay blank before we take it that it is meant to. */
const POPUP_PATIENCE_MS = 500;
const MAX_LOGGED = 8;

export interface Occurrence {
  /** Makes what the script gets. */
  hand(): unknown;
  url?: string;
  popup?: Tab;
}

type Source = (tab: Tab, remotes: Remotes, emit: (occurrence: Occurrence) => void) => () => void;

function isPages({ type, byBrowser }: Exchange): boolean {
  return type !== "preflight" && !byBrowser;
}

function endings(wantsFailures: boolean): Source {
  return (tab, remotes, emit) =>
    tab.traffic.events.on("ended", ({ exchange, body }) => {
      const failure = "missing" in body && body.missing === "failed" ? body.reason : undefined;
      if ((failure !== undefined) === wantsFailures) emit({ hand: () => remotes.handRequest(exchange, failure) });
    });
}

function loading(wanted: "domcontentloaded" | "load"): Source {
  return (tab, remotes, emit) =>
    tab.driver.events.on("loadState", ({ frameId, state }) => {
      if (state === wanted && frameId === tab.mainFrame.id) emit({ hand: () => remotes.handTab(tab, "page") });
    });
}

export const SOURCES: Record<Exclude<PageEventName, "dialog">, Source> = {
  request: ({ driver }, remotes, emit) =>
    driver.events.on(
      "request",
      (sent) => isPages(sent) && emit({ url: sent.url, hand: () => remotes.handRequest(sent) }),
    ),
  response: ({ driver }, remotes, emit) =>
    driver.events.on(
      "response",
      (got) => isPages(got) && emit({ url: got.url, hand: () => remotes.handResponse(got) }),
    ),
  requestfinished: endings(false),
  requestfailed: endings(true),
  console: ({ driver }, _, emit) =>
    driver.events.on(
      "console",
      ({ level, text }) => emit({ hand: () => handConsoleLine({ level: level === "warn" ? "warning" : level, text }) }),
    ),
  pageerror: ({ driver }, _, emit) =>
    driver.events.on("pageError", ({ message }) => emit({ hand: () => toPageError(message) })),
  download: ({ driver }, remotes, emit) =>
    driver.events.on("download", (file) => emit({ hand: () => remotes.handDownload(file) })),
  popup(tab, remotes, emit) {
    if (tab.driver.lacks.has("popups")) throw unsupported("popups");
    return tab.events.on("popup", (popup) => emit({ popup, hand: () => remotes.handTab(popup, "page") }));
  },
  domcontentloaded: loading("domcontentloaded"),
  load: loading("load"),
  framenavigated: (tab, remotes, emit) =>
    tab.driver.events.on("navigated", ({ frameId }) => emit({ hand: () => remotes.handFrame(tab, frameId) })),
  close: (tab, remotes, emit) =>
    tab.driver.events.on("closed", () => emit({ hand: () => remotes.handTab(tab, "page") })),
};

export async function waitFor(
  context: CallContext,
  event: keyof typeof SOURCES,
  wanted: z.output<typeof matcher> | undefined,
  tabs: Tab[] = [context.tab],
): Promise<unknown> {
  const { progress, remotes } = context;
  progress.obstacle = {
    reason: wanted === undefined ? "none came" : "none matched",
    next: "Set the wait up before the action that causes it" +
      (typeof wanted === "string" ? '. A string must match the whole URL, as "**/api/cart*" does' : ""),
  };
  const pattern = wanted === undefined || wanted instanceof ScriptFunction ? undefined : toRegExp(context, wanted);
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
      SOURCES[event](tab, remotes, (next) => turn = turn.then(() => consider(next)).catch(found.reject)),
    );
  }
  const { value, popup } = await progress.race(found.promise);
  await popup?.navigation.waitForFirstPage(progress, POPUP_PATIENCE_MS);
  return value;
}

export function waitingForEvent<const Name extends string>(
  names: readonly Name[],
  wait: (context: CallContext, event: Name, predicate?: ScriptFunction) => unknown,
): Call {
  const parameters = {
    event: z.enum(names, {
      error: ({ input }) =>
        input === "filechooser"
          ? "tabspec has no file chooser: call setInputFiles() on the input, even if it is hidden"
          : undefined,
    }),
    options: options({ predicate: scriptFunction.optional() }),
  };
  return {
    ...call(
      "wait",
      "wait for the event",
      parameters,
      (context, { event, options }) => wait(context, event as Name, options.predicate),
    ),
    rearrange: (
      [event, second, ...rest],
    ) => [event, second instanceof ScriptFunction ? { predicate: second } : second, ...rest],
  };
}

function waitingForTraffic(event: "request" | "response"): Call {
  return call(
    "wait",
    `wait for the ${event}`,
    { url: matcher, options: onlyTime },
    (context, { url }) => waitFor(context, event, url),
  );
}

export const EVENT_WAITS: Record<string, Call> = {
  waitForRequest: waitingForTraffic("request"),
  waitForResponse: waitingForTraffic("response"),
  // The script's side waits for a dialog itself, since it must go on to answer it.
  waitForEvent: waitingForEvent(PAGE_EVENT_NAMES.filter((name) => name !== "dialog"), waitFor),
};
