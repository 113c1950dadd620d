/** The events of a page and of a context, and the objects that they come with. */
import { attemptWithin } from "../../base/progress.ts";
import type { Context } from "../../browser/context.ts";
import { unsupported } from "../../tab/capabilities.ts";
import { controlOf, type Socket } from "../../tab/control.ts";
import type { DriverEvents, Exchange } from "../../tab/driver.ts";
import type { Tab } from "../../tab/tab.ts";
import type { EventSource } from "../core/dialect.ts";
import { type Handed, handOwn, type Remotes } from "../core/remotes.ts";
import { SOURCES, toPageError } from "../core/shared/events.ts";
import { handPageElement, handPageValue } from "./page_code.ts";

const CHOOSER_PATIENCE_MS = 5000;

/** How many listen for each tab's file choosers. */
const chooserListeners = new WeakMap<Tab, number>();
let socketCount = 0;
const numbers = new WeakMap<object, number>();
let eventCount = 0;

/** By this, all who listen for one event get the same object. */
function numberOf(event: object): number {
  if (!numbers.has(event)) numbers.set(event, eventCount++);
  return numbers.get(event)!;
}

function isContexts({ type, byBrowser }: Exchange): boolean {
  return type !== "preflight" && !byBrowser;
}

export function isPages(exchange: Exchange): boolean {
  return isContexts(exchange) && !exchange.details?.byServiceWorker;
}

export function handMessage(remotes: Remotes, tab: Tab, line: DriverEvents["console"] & { url?: string }): Handed {
  const { level, text, source } = line;
  const { frameId, args, url = line.url ?? "", lineNumber = 0, columnNumber = 0, at = Date.now() } = source ?? {};
  const facts = {
    type: level === "warn" ? "warning" : level,
    text: args?.map(({ preview }) => preview).join(" ") ?? text,
    args: (tab.driver.control && (args ?? []))?.map((arg, i) =>
      handPageValue(remotes, tab, arg, `argument ${i} of a console message`)
    ),
    location: { url, line: lineNumber, column: columnNumber, lineNumber, columnNumber },
    ...{ id: numberOf(line), at, frameId, page: remotes.handTab(tab, "page") },
  };
  return Object.assign(handOwn("message", facts, text), { recordedKind: "console" });
}

export function handError({ message, stack, source }: DriverEvents["pageError"]): Handed {
  const error = toPageError(
    source?.summary ?? (source?.name ? message.replace(`${source.name}: `, "Error: ") : message),
  );
  error.name = source?.name ?? error.name;
  return Object.assign(handOwn("error", { error, stack: stack ?? "" }, { name: error.name, message: error.message }), {
    recordedKind: "Error",
  });
}

function handSocket({ url, events }: Socket): Handed {
  const id = `socket ${socketCount++}`;
  const handed = handOwn("socket", { id, url }, url);
  handed.follow = (tell) => {
    for (const name of ["framesent", "framereceived", "socketerror", "close"] as const) {
      events.on(name, (value) => tell(id, name, value));
    }
  };
  return handed;
}

/** @param counts Which exchanges they tell of. */
function trafficEvents(counts: (exchange: Exchange) => boolean) {
  const endings = (wantsFailures: boolean): EventSource => (tab, remotes, emit) =>
    tab.traffic.events.on("ended", ({ exchange, body }) => {
      const hasFailed = "missing" in body && (body.missing === "failed" || body.reason.startsWith("net::"));
      if (hasFailed === wantsFailures && counts(exchange)) {
        emit({ hand: () => remotes.handRequest(exchange, hasFailed ? body.reason : undefined) });
      }
    });
  return {
    request: ({ driver }, remotes, emit) =>
      driver.events.on(
        "request",
        (sent) => counts(sent) && emit({ url: sent.url, hand: () => remotes.handRequest(sent) }),
      ),
    response: ({ driver }, remotes, emit) =>
      driver.events.on(
        "response",
        (got) => counts(got) && emit({ url: got.url, hand: () => remotes.handResponse(got) }),
      ),
    requestfinished: endings(false),
    requestfailed: endings(true),
  } satisfies Record<string, EventSource>;
}

const CONTEXT_TRAFFIC = trafficEvents(isContexts);

function loading(wanted: "domcontentloaded" | "load"): EventSource {
  return (tab, remotes, emit) =>
    tab.navigation.events.on(
      wanted,
      (frameId) => frameId === tab.mainFrame.id && emit({ hand: () => remotes.handTab(tab, "page") }),
    );
}

/** Tells of the members that a list has gained, or of those that it has lost. */
function changes(
  kind: "frames" | "workers" | "serviceWorkers",
  wanted: "gained" | "lost",
  hand: (tab: Tab, remotes: Remotes, id: string) => Handed,
): EventSource {
  return (tab, remotes, emit) => {
    const workers = () => controlOf(tab.driver).workers().filter(({ isService }) => isService === (kind !== "workers"));
    const list = () => new Set((kind === "frames" ? tab.driver.frames() : workers()).map(({ id }) => id));
    let known = list();
    return tab.driver.events.on(kind === "frames" ? "framesChanged" : "workersChanged", () => {
      const before = known;
      known = list();
      const changed = wanted === "gained" ? known.difference(before) : [...before.difference(known)].reverse();
      for (const id of changed) emit({ hand: () => hand(tab, remotes, id) });
    });
  };
}

const handFrame = (tab: Tab, remotes: Remotes, id: string) => remotes.handFrame(tab, id);

const handWorker = (tab: Tab, remotes: Remotes, id: string) =>
  handOwn("worker", { id, tab: remotes.browser.tabs.indexOf(tab) });

/** Counts one more or one less who wants the tab's file choosers kept from opening. */
export function holdFileChoosers(tab: Tab, change: 1 | -1): void {
  if (tab.driver.lacks.has("fileChoosers")) throw unsupported("fileChoosers");
  chooserListeners.set(tab, (chooserListeners.get(tab) ?? 0) + change);
  // Without control, a driver that has choosers always keeps them from opening.
  tab.driver.control?.holdFileChoosers(chooserListeners.get(tab)! > 0);
}

export async function handChooser(remotes: Remotes, tab: Tab, { input, isMultiple }: DriverEvents["fileChooser"]) {
  const element = await attemptWithin(
    CHOOSER_PATIENCE_MS,
    (progress) => handPageElement(remotes, progress, tab, input, "the file chooser's input"),
  );
  return handOwn("chooser", { id: numberOf(input), element, isMultiple, page: remotes.handTab(tab, "page") });
}

const filechooser: EventSource = (tab, remotes, emit) => {
  holdFileChoosers(tab, 1);
  const stop = tab.driver.events.on("fileChooser", (opened) => emit({ hand: () => handChooser(remotes, tab, opened) }));
  return () => (stop(), holdFileChoosers(tab, -1));
};

export const EVENTS = {
  popup: SOURCES.popup,
  download: SOURCES.download,
  console(tab, remotes, emit) {
    const { events, control } = tab.driver;
    const hear = (line: DriverEvents["console"]) => emit({ hand: () => handMessage(remotes, tab, line) });
    control?.hearBrowserLog();
    const stops = [events.on("console", hear), events.on("browserLog", hear)];
    return () => stops.forEach((stop) => stop());
  },
  pageerror: ({ driver }, _, emit) => driver.events.on("pageError", (error) => emit({ hand: () => handError(error) })),
  ...trafficEvents(isPages),
  domcontentloaded: loading("domcontentloaded"),
  load: loading("load"),
  framenavigated: (tab, remotes, emit) =>
    tab.driver.events.on("navigated", ({ frameId }) => emit({ hand: () => remotes.handFrame(tab, frameId) })),
  frameattached: changes("frames", "gained", handFrame),
  framedetached: changes("frames", "lost", handFrame),
  worker: changes("workers", "gained", handWorker),
  websocket: (
    { driver },
    _,
    emit,
  ) => (controlOf(driver), driver.events.on("socket", (socket) => emit({ hand: () => handSocket(socket) }))),
  filechooser,
  dialogclosed: (tab, remotes, emit) =>
    tab.events.on("dialogClosed", (dialog) => {
      const facts = { ...dialog, tab: remotes.browser.tabs.indexOf(tab) };
      emit({ hand: () => handOwn("closedDialog", facts, dialog.message) });
    }),
  close: (tab, remotes, emit) =>
    tab.driver.events.on("closed", () => emit({ hand: () => remotes.handTab(tab, "page") })),
  crash: (tab, remotes, emit) =>
    tab.driver.events.on("closed", ({ crashed }) => crashed && emit({ hand: () => remotes.handTab(tab, "page") })),
} satisfies Record<string, EventSource>;

function inEveryTab(source: EventSource): EventSource<Context> {
  return (context, remotes, emit) => {
    const stops = new DisposableStack();
    const follow = (tab: Tab) => stops.defer(source(tab, remotes, emit));
    if (!context.isEmpty) context.openTabs.forEach(follow);
    stops.defer(context.events.on("page", follow));
    return () => stops.dispose();
  };
}

export const CONTEXT_EVENTS = {
  page: (context, remotes, emit) =>
    context.events.on("page", (tab) => emit({ popup: tab, hand: () => remotes.handTab(tab, "page") })),
  close: (context, remotes, emit) =>
    context.events.on(
      "closed",
      () => emit({ hand: () => handOwn("context", { id: remotes.browser.contexts.indexOf(context) }) }),
    ),
  weberror: inEveryTab((tab, remotes, emit) =>
    tab.driver.events.on(
      "pageError",
      (thrown) =>
        emit({
          hand: () =>
            handOwn("webError", {
              error: handError(thrown),
              page: remotes.handTab(tab, "page"),
              source: thrown.source,
            }),
        }),
    )
  ),
  pageload: inEveryTab(EVENTS.load),
  pageclose: inEveryTab(EVENTS.close),
  console: inEveryTab(EVENTS.console),
  dialogclosed: inEveryTab(EVENTS.dialogclosed),
  serviceworker: inEveryTab(changes("serviceWorkers", "gained", handWorker)),
  download: inEveryTab(EVENTS.download),
  request: inEveryTab(CONTEXT_TRAFFIC.request),
  response: inEveryTab(CONTEXT_TRAFFIC.response),
  requestfinished: inEveryTab(CONTEXT_TRAFFIC.requestfinished),
  requestfailed: inEveryTab(CONTEXT_TRAFFIC.requestfailed),
  frameattached: inEveryTab(EVENTS.frameattached),
  framedetached: inEveryTab(EVENTS.framedetached),
  framenavigated: inEveryTab(EVENTS.framenavigated),
} satisfies Record<string, EventSource<Context>>;
