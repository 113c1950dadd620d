/** A session's hold on one tab: which of the tab's events reach the session, and what it undoes when it lets go. */
import { basename, join } from "node:path";
import { Changes } from "../../base/emitter.ts";
import type { App } from "../app.ts";
import type { BrowserTab, TabEvent } from "../browser_tab.ts";
import type { Exchange, Size, View, ViewEvent } from "../engine.ts";
import { closeSurface, type Opening } from "../surfaces.ts";
import { within } from "../timing.ts";
import type { Surface } from "../workspace.ts";
import { agentSource, findChooserInput } from "./evaluation.ts";

/** A page that is blocked confirms nothing. */
const SET_UP_MS = 1000;
/** Chromium may confirm a click before it tells of the chooser that the click opened. */
const CHOOSER_DELAY_MS = 250;
const CREDENTIAL_HEADERS = /^((proxy-)?authorization|(set-)?cookie)$/;
const ignore = () => {};

/** Events that only one session may get, once one has. */
const claimed = new WeakSet<TabEvent>();
const viewsWithAgent = new WeakSet<View>();

/** The session that holds the tab. */
export interface Holder {
  readonly app: App;
  /** Goes with the session. */
  readonly folder: string;
  /** Each one's path, unless it fails. */
  readonly downloads: Map<string, PromiseWithResolvers<string | undefined>>;
  activeId: string | undefined;
  userAgent: string | undefined;
  emit(name: string, payload: object): void;
  open(opening: Opening, opener: Attachment): Promise<unknown>;
}

export class Attachment {
  readonly id: string;
  readonly tab: BrowserTab;
  readonly held = new DisposableStack();
  /** The ids of those that this session may answer. */
  readonly dialogs = new Set<string>();
  readonly choosers = new Set<string>();
  readonly requestsInFlight = new Set<string>();
  /** Notified after each of the tab's events. */
  readonly changes = new Changes();
  /** The events for which a cell has a listener. */
  handled = new Set<string>();
  loadState: "commit" | "domcontentloaded" | "load" = "load";
  pointer = { x: 0, y: 0 };
  isKept = false;
  /** Resolves once the page renders and has focus. */
  view: Promise<View>;
  #actions = 0;
  #lastActionEnd = -Infinity;
  #hasViewport = false;

  /** @param isOwn The session opened it, so all its dialogs, choosers and downloads go to the session. */
  constructor(
    readonly tabs: Holder,
    readonly surface: Surface,
    readonly isOwn: boolean,
    readonly openerId?: string,
  ) {
    this.id = surface.id;
    this.tab = surface.browser!.tab;
    this.held.use(this.tab.drive());
    this.held.defer(this.tab.events.on("event", (event) => {
      this.#onEvent(event);
      this.changes.notify();
    }));
    this.tab.wake();
    this.view = this.#setUp();
    if (openerId) this.#emit("tab.created", { openerTargetId: openerId });
  }

  #setUp(): Promise<View> {
    const ready = this.tab.view.then(async (view) => {
      const { width, height } = this.tab.size;
      const steps = [view.present({ isShown: true, isFocused: true }), view.resize(width, height)];
      if (this.isOwn && this.tabs.userAgent) steps.push(view.setUserAgent(this.tabs.userAgent));
      if (!viewsWithAgent.has(view)) steps.push(view.addStartScript(agentSource(), "agent"), installAgent(view));
      viewsWithAgent.add(view);
      await within(view.dialogs.length ? 1 : SET_UP_MS, Promise.allSettled(steps));
      return view;
    });
    ready.catch(ignore);
    return ready;
  }

  #emit(name: string, payload: object = {}): void {
    this.tabs.emit(name, { targetId: this.id, ...payload });
  }

  /** A dialog or chooser that opens during `work` is this session's, for `limitMs` at most. */
  async act<T>(work: () => Promise<T>, limitMs?: number): Promise<T> {
    using acting = new DisposableStack();
    this.#actions++;
    acting.defer(() => {
      this.#actions--;
      this.#lastActionEnd = performance.now();
    });
    if (limitMs) acting.adopt(setTimeout(() => acting.dispose(), limitMs), clearTimeout);
    return await work();
  }

  resize(size: Size | undefined): Promise<void> {
    this.#hasViewport = !!size;
    return this.tab.resize(size);
  }

  #claim(event: TabEvent, isOurs = true): boolean {
    return isOurs && !claimed.has(event) && !!claimed.add(event);
  }

  #wants(kind: "dialog" | "filechooser" | "download"): boolean {
    if (this.isOwn || this.handled.has(kind)) return true;
    if (kind === "filechooser" && performance.now() - this.#lastActionEnd < CHOOSER_DELAY_MS) return true;
    return kind !== "download" && this.#actions > 0;
  }

  #onEvent(event: TabEvent): void {
    switch (event.type) {
      case "committed":
        this.loadState = "commit";
        this.choosers.clear();
        return this.#emit("tab.navigated", { url: this.tab.url, sameDocument: false });
      case "urlChanged":
        return this.#emit("tab.navigated", { url: this.tab.url, sameDocument: true });
      case "frameNavigated":
        return this.#emit("tab.navigated", event);
      case "loadState":
        return this.#emit("tab.loadState", { state: this.loadState = event.state });
      case "dialog": {
        if (!this.#claim(event, this.#wants("dialog"))) return;
        const { id, type, message, defaultText } = event.dialog;
        this.dialogs.add(id);
        return this.#emit("dialog.opened", { dialogId: id, type, message, defaultValue: defaultText });
      }
      case "dialogClosed":
        return void this.dialogs.delete(event.id);
      case "fileChooser":
        return void this.#onChooser(event).catch(ignore);
      case "downloadStarted":
        if (!this.#claim(event, this.#wants("download"))) return;
        this.tabs.downloads.set(event.id, Promise.withResolvers());
        return this.#emit("download.started", {
          downloadId: event.id,
          url: event.url,
          suggestedFilename: event.filename,
        });
      case "download":
        return this.#onDownloaded(event);
      case "network":
        return this.#onExchange(event.stage, event.exchange);
      case "console":
        return this.#emit("console", { type: event.level, text: event.text });
      case "pageError":
        return this.#emit("pageerror", { message: event.message, stack: event.stack });
      case "popup":
        if (!this.#claim(event)) return;
        return void this.tabs.open({ open: event.open, profile: this.surface.browser!.profile }, this).catch(ignore);
      case "crashed":
        this.requestsInFlight.clear();
        return this.#emit("tab.crashed");
      case "replaced":
        this.view = this.#setUp();
        return this.#emit("tab.replaced");
      case "closeRequested":
        return void closeSurface(this.tabs.app, this.surface).catch(ignore);
      case "closed":
        this.held.dispose();
        return this.#emit("tab.closed");
    }
  }

  async #onChooser(event: Extract<ViewEvent, { type: "fileChooser" }>): Promise<void> {
    const isOurs = this.#claim(event, this.#wants("filechooser"));
    const view = await this.view;
    // The user would be asked, and there is none.
    if (!isOurs) return this.#claim(event) ? view.answerFileChooser(event.id, []) : undefined;
    this.choosers.add(event.id);
    this.#emit("filechooser.opened", {
      chooserId: event.id,
      multiple: event.multiple,
      ...await findChooserInput(view),
    });
  }

  #onDownloaded(event: Extract<ViewEvent, { type: "download" }>): void {
    const download = this.tabs.downloads.get(event.id);
    if (!download) return;
    // It is no longer the user's, so `download.wait` does not see it.
    this.tab.downloads.splice(this.tab.downloads.indexOf(event), 1);
    // Where a cell's `fs` reaches it.
    const path = event.path && join(Deno.makeTempDirSync({ dir: this.tabs.folder }), basename(event.filename));
    if (path) Deno.renameSync(event.path!, path);
    download.resolve(path);
    const outcome = path ? { path } : { error: this.tabs.app.say("The download failed") };
    this.#emit("download.finished", { downloadId: event.id, ...outcome });
  }

  #onExchange(stage: string, exchange: Exchange): void {
    if (stage === "request") this.requestsInFlight.add(exchange.requestId);
    else if (stage !== "response") this.requestsInFlight.delete(exchange.requestId);
    if (this.isOwn || !this.tabs.app.dialect.hasStrictRepl) return this.#emit(stage, exchange);
    if (!this.handled.has("network")) return;
    const headers = Object.entries(exchange.headers).filter(([name]) => !CREDENTIAL_HEADERS.test(name));
    this.#emit(stage, { ...exchange, headers: Object.fromEntries(headers) });
  }

  async release(): Promise<void> {
    this.held.dispose();
    if (this.isOwn && !this.isKept) return closeSurface(this.tabs.app, this.surface);
    const view = await this.tab.view;
    if (this.#hasViewport) this.tab.resize(undefined);
    this.tab.heldModifiers.clear();
    await Promise.all([
      ...[...this.dialogs].map((id) => view.answerDialog(id, false)),
      ...[...this.choosers].map((id) => view.answerFileChooser(id, [])),
      this.isOwn && view.setUserAgent(),
    ]);
  }
}

async function installAgent(view: View): Promise<void> {
  await Promise.all((await view.frames()).map(({ frameId }) => view.call(agentSource(), "agent", frameId)));
}
