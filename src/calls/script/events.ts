/** A script's events, and its waits for them. Awaited at once, a wait also sees what the action before it caused. */
import * as z from "zod";
import type { Arrivals } from "../../tab/arrivals.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Exchange } from "../../tab/driver.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { AnsweredDialog, Tab } from "../../tab/tab.ts";
import { matchesUrl } from "../../tab/url_match.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import type { EventSource } from "../core/dialect.ts";
import { matcher, onlyTime, options } from "../core/parameters.ts";
import type { Handed } from "../core/remotes.ts";
import type { OnTab } from "../core/scope.ts";
import { handConsoleLine, POPUP_PATIENCE_MS, SOURCES, toPageError, waitingForEvent } from "../core/shared/events.ts";
import { EVENTS as ALL_EVENTS, handChooser, holdFileChoosers } from "../playwright/event_sources.ts";
import { EVENT_WAITS } from "../playwright/events.ts";
import { watchOf } from "./early_watch.ts";

/** Playwright's, and so is the wait for one, which sees only what happens after it is set up. */
const LATER_EVENTS = [
  ...["requestfinished", "requestfailed", "domcontentloaded", "load"],
  ...["framenavigated", "frameattached", "framedetached", "close"],
] as (keyof typeof ALL_EVENTS)[];

export const EVENTS: Record<string, EventSource> = {
  ...Object.fromEntries(LATER_EVENTS.map((name) => [name, ALL_EVENTS[name]])),
  request: ALL_EVENTS.request,
  filechooser: ALL_EVENTS.filechooser,
  popup: SOURCES.popup,
  download: SOURCES.download,
  response: ({ driver }, remotes, emit) =>
    driver.events.on("response", (got) => got.type === "preflight" || emit({ hand: () => remotes.handResponse(got) })),
  console: ({ driver }, _, emit) => driver.events.on("console", (line) => emit({ hand: () => handConsoleLine(line) })),
  pageerror: SOURCES.pageerror,
};

const WAIT_IN_TIME = "Wait for it straight after the action that causes it, or set the wait up before";

function describeDialog({ type, message, accepted }: AnsweredDialog) {
  return { type, message, accepted };
}

async function waitForRequest(scope: OnTab, wanted: z.output<typeof matcher>): Promise<Handed> {
  const { tab, progress, awaited, remotes } = scope;
  progress.obstacle = { reason: "none matched", next: WAIT_IN_TIME };
  const matches = async (exchange: Exchange) =>
    wanted instanceof ScriptFunction
      ? !!await wanted.invoke(await remotes.handRequest(exchange))
      : matchesUrl(wanted, exchange.url);
  const key = wanted instanceof ScriptFunction ? wanted.source : String(wanted);
  return remotes.handRequest(await watchOf(tab).requests.wait(progress, { key, awaited, matches }));
}

async function waitForResponse(scope: OnTab, wanted: z.output<typeof matcher>): Promise<Handed> {
  const { tab, progress, awaited, remotes } = scope;
  const matches = async (exchange: Exchange) =>
    wanted instanceof ScriptFunction
      ? !!await wanted.invoke(await remotes.handResponse(exchange))
      : matchesUrl(wanted, exchange.url);
  const key = wanted instanceof ScriptFunction ? wanted.source : String(wanted);
  return remotes.handResponse(await tab.traffic.waitForResponse(progress, { key, awaited, matches }));
}

/** Waits for an arrival, and gives what `hand` makes of it. */
async function next<T>(
  { progress, awaited }: OnTab,
  arrivals: Arrivals<T>,
  hand: (item: T) => unknown,
  predicate?: ScriptFunction,
) {
  progress.obstacle = { reason: "none came", next: WAIT_IN_TIME };
  const matches = predicate && (async (item: T) => !!await predicate.invoke(await hand(item)));
  const item = await arrivals.wait(progress, { key: predicate?.source ?? "", awaited, matches });
  return { item, handed: await hand(item) };
}

const WAITS = {
  dialog: async (scope, predicate) => (await next(scope, scope.tab.dialogs, describeDialog, predicate)).handed,
  async popup(scope, predicate) {
    const { tab, progress, remotes, receiver } = scope;
    if (tab.driver.lacks.has("popups")) throw unsupported("popups");
    const hand = (popup: Tab) => remotes.handTab(popup, receiver.kind === "tab" ? "tab" : "page");
    const { item, handed } = await next(scope, tab.popups, hand, predicate);
    await item.navigation.waitForFirstPage(progress, POPUP_PATIENCE_MS);
    return handed;
  },
  download: async (scope, predicate) =>
    (await next(scope, scope.tab.downloads, (download) => scope.remotes.handDownload(download), predicate)).handed,
  async filechooser(scope, predicate) {
    const { tab, remotes } = scope;
    holdFileChoosers(tab, 1);
    try {
      return (await next(scope, watchOf(tab).choosers, (opened) => handChooser(remotes, tab, opened), predicate))
        .handed;
    } finally {
      holdFileChoosers(tab, -1);
    }
  },
  request: (scope, predicate) => waitForRequest(scope, predicate ?? ""),
  response: (scope, predicate) => waitForResponse(scope, predicate ?? ""),
  console: async (scope, predicate) => (await next(scope, scope.tab.consoleLines, handConsoleLine, predicate)).handed,
  pageerror: async (scope, predicate) =>
    (await next(scope, scope.tab.pageErrors, ({ message }) => toPageError(message), predicate)).handed,
} satisfies Record<string, (scope: OnTab, predicate?: ScriptFunction) => Promise<unknown>>;
type EventName = keyof typeof WAITS;

function waitingFor(event: EventName): Call<OnTab> {
  return onTab({
    effect: "waits",
    verb: `wait for a ${event}`,
    parameters: { options: onlyTime },
    run: (scope) => WAITS[event](scope, undefined),
  });
}

export const EVENT_CALLS: Calls<OnTab> = {
  waitForResponse: onTab({
    effect: "waits",
    verb: "wait for the response",
    parameters: { url: matcher, options: onlyTime },
    run: (scope, { url }) => waitForResponse(scope, url),
  }),
  waitForPopup: waitingFor("popup"),
  waitForDownload: waitingFor("download"),
  waitForDialog: waitingFor("dialog"),
  waitForFileChooser: { ...waitingFor("filechooser"), verb: "wait for a file chooser" },
  waitForRequest: onTab({
    effect: "waits",
    verb: "wait for the request",
    parameters: { url: matcher, options: onlyTime },
    run: (scope, { url }) => waitForRequest(scope, url),
  }),
  waitForEvent: {
    ...waitingForEvent(
      z.enum([...Object.keys(WAITS), ...LATER_EVENTS]),
      (scope: OnTab, event, predicate) =>
        event in WAITS
          ? WAITS[event as EventName](scope, predicate)
          : EVENT_WAITS.waitForEvent!.run(scope, { event, options: { predicate } }),
    ),
    outlivesReceiver: ({ event }) => event === "close",
  },
  downloads: onTab({
    effect: "reads",
    verb: "list downloads",
    async run({ tab, progress, remotes }) {
      await tab.driver.refresh(progress);
      return tab.downloads.all.map(({ item }) => remotes.handDownload(item));
    },
  }),
  setDialogs: onTab({
    effect: "sets",
    verb: "set the dialog policy to",
    parameters: { action: z.enum(["accept", "dismiss"]).nullable() },
    run: ({ tab, progress }, { action }) => tab.driver.setDialogPolicy(progress, { action: action ?? "dismiss" }),
  }),
  dialogs: onTab({
    effect: "reads",
    verb: "list dialogs",
    async run({ tab, progress }) {
      await tab.driver.refresh(progress);
      return tab.dialogs.all.filter(({ readyAt }) => readyAt).map(({ item }) => describeDialog(item));
    },
  }),
  setDialogPolicy: onTab({
    effect: "sets",
    verb: "set the dialog policy to",
    parameters: { action: z.enum(["accept", "dismiss"]), options: options({ promptText: z.string().optional() }) },
    run: ({ tab, progress }, { action, options }) =>
      tab.driver.setDialogPolicy(progress, { action, promptText: options.promptText }),
  }),
};
