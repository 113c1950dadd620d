import { assetText } from "../base/assets.ts";
import { Changes, Emitter } from "../base/emitter.ts";
import { needsConsent, noticePage, searchedText } from "./address.ts";
import type { Dialect } from "./dialect.ts";
import type { Modifier, OpenView, Profile, Size, View, ViewEvent } from "./engine.ts";
import type { Say } from "./messages.ts";
import { type Presence, Presentation } from "./presentation.ts";
import type { Timing } from "./timing.ts";

export const BLANK = "about:blank";
const ignore = () => {};

export type TabEvent = ViewEvent | { type: "superseded" | "replaced" | "closed" };

/** A browser surface's web view, with the state that outlives the view when it is replaced. */
export class BrowserTab implements AsyncDisposable {
  readonly events = new Emitter<{ event: TabEvent }>();
  readonly downloads: Extract<ViewEvent, { type: "download" }>[] = [];
  readonly downloadChanges = new Changes();
  /** Selectors, by the number of their ref. */
  readonly refs = new Map<number, string>();
  readonly added = { scripts: 0, styles: 0 };
  readonly heldModifiers = new Set<Modifier>();
  url = BLANK;
  title = "";
  frameSelector: string | null = null;
  isCapturing = false;
  screenshotCount = 0;
  /** Pending while the view is being made or replaced. */
  view: Promise<View>;
  /** Set until the first document has arrived, or with false until its view is lost. */
  firstCommit: PromiseWithResolvers<boolean> | undefined;
  /** The URL of a load that we started and that has not ended. */
  loading: string | undefined;
  /** Its process has died, and its view is kept until it is told to load. */
  isCrashed = false;
  /** `url` is then the one that failed, while the page's own is `about:blank`. */
  showsErrorPage = false;

  readonly #startScripts = [`${assetText("host_console.js")}()`];
  readonly #presentation = new Presentation();
  #generation = 0;
  #isClosed = false;
  /** It has an empty view in place of its page. */
  #isUnloaded = false;
  #isLoadingSearch = false;
  /** Set from a failure until another page has arrived. */
  #failedUrl: string | undefined;
  #discardTimer: ReturnType<typeof setTimeout> | undefined;

  /** @param open Gives the first view. */
  constructor(
    readonly app: { dialect: Dialect; timing: Timing; say: Say },
    readonly profile: Profile,
    open?: OpenView,
  ) {
    // By then the layout has placed it, which decides its size.
    this.view = Promise.resolve().then(() => this.#openView(open));
    this.view.catch(ignore);
  }

  get isShown(): boolean {
    return this.#presentation.presence.isShown;
  }

  get isDriven(): boolean {
    return this.#presentation.drivers > 0;
  }

  get size(): Size {
    return this.#presentation.size;
  }

  async #openView(open: OpenView = (size, onEvent) => this.profile.openView(size, onEvent)): Promise<View> {
    const generation = ++this.#generation;
    const view = await open(this.#presentation.startOver(), (event) => {
      if (generation === this.#generation) this.#onEvent(event);
    });
    await Promise.all([
      this.#presentation.applyTo(view),
      ...this.#startScripts.map((source) => view.addStartScript(source)),
    ]);
    return view;
  }

  #update(): Promise<void> {
    return this.view.then((view) => this.#presentation.applyTo(view), ignore);
  }

  /** Where the layout has it. */
  place(presence: Presence): void {
    const wasShown = this.isShown;
    this.#presentation.presence = presence;
    this.#presentation.wasEverShown ||= presence.isShown;
    if (presence.isShown && !wasShown) this.wake();
    if (presence.isShown !== wasShown || this.#discardTimer === undefined) this.#restartDiscardTimer();
    this.#update();
  }

  /** For a REPL session. While any holds it, the page renders and has focus wherever it is. */
  drive(): Disposable {
    const count = (change: number) => {
      this.#presentation.drivers += change;
      this.#restartDiscardTimer();
      this.#update();
    };
    const held = new DisposableStack();
    count(1);
    held.defer(() => count(-1));
    return held;
  }

  #restartDiscardTimer(): void {
    clearTimeout(this.#discardTimer);
    if (this.isShown || this.isDriven || this.#isClosed) return;
    const discard = () => this.loading ? this.#restartDiscardTimer() : this.#isUnloaded || this.#unload();
    this.#discardTimer = setTimeout(discard, this.app.timing.discard);
    Deno.unrefTimer(this.#discardTimer);
  }

  /** Comes before each use of the page. One that was unloaded is loaded again, and nothing tells the caller. */
  wake(): void {
    if (this.#isUnloaded || this.app.dialect.countsCallsAsUse) this.#restartDiscardTimer();
    if (!this.#isUnloaded) return;
    this.#isUnloaded = false;
    this.open(this.url).catch(ignore);
  }

  #onEvent(event: ViewEvent): void {
    switch (event.type) {
      case "committed":
        this.#onCommitted(event.url);
        break;
      case "urlChanged":
        if (this.#failedUrl && event.url === BLANK) break;
        this.url = event.url;
        if (this.loading === event.url) this.loading = undefined;
        break;
      case "titleChanged":
        this.title = event.title;
        break;
      case "failed":
        if (this.loading === event.url) this.loading = undefined;
        // A page of our own that fails is not tried again.
        if (event.cancelled || this.#isLoadingSearch || event.url === BLANK) break;
        this.url = event.url;
        this.#showNotice(event.url, event.message).catch(ignore);
        break;
      case "download":
        this.downloads.push(event);
        this.downloadChanges.notify();
        break;
      case "dialog":
        // Only the REPL is asked before a page is left.
        if (event.dialog.type !== "beforeunload" || this.isDriven) break;
        this.view.then((view) => view.answerDialog(event.dialog.id, true)).catch(ignore);
        break;
      case "crashed":
        this.#abandonLoad();
        if (this.isDriven || (this.app.dialect.keepsDeadView && this.isShown)) this.isCrashed = true;
        else this.#unload();
    }
    this.events.emit("event", event);
  }

  #onCommitted(url: string): void {
    if (url !== BLANK) this.#failedUrl = undefined;
    this.showsErrorPage = this.#failedUrl !== undefined;
    this.url = this.#failedUrl ?? url;
    this.title = "";
    if (!this.showsErrorPage) this.loading = undefined;
    this.#isLoadingSearch = false;
    this.firstCommit?.resolve(true);
    this.firstCommit = undefined;
    if (!this.app.dialect.forgetsAtNavigation) return;
    this.refs.clear();
    this.frameSelector = null;
  }

  #abandonLoad(): void {
    this.firstCommit?.resolve(false);
    this.firstCommit = this.loading = undefined;
  }

  async #showNotice(url: string, problem = ""): Promise<void> {
    const query = searchedText(url);
    if (query === undefined) {
      this.#failedUrl = url;
      return (await this.view).loadHtml(noticePage(this.app.say("Can't open this page"), url, problem));
    }
    this.#isLoadingSearch = true;
    await (await this.view).loadHtml(noticePage("Web search", "cmux would search the web for:", query), url);
  }

  /** Starts the first load. Until it commits, the tab already reports `url`. */
  async open(url: string): Promise<void> {
    if (url !== BLANK) {
      this.url = url;
      this.firstCommit ??= Promise.withResolvers();
      await this.load(url);
    }
    await this.view;
  }

  async load(url: string, { asksConsent = true } = {}): Promise<void> {
    if (asksConsent && needsConsent(url)) return;
    this.#begin(url);
    await (searchedText(url) === undefined ? (await this.view).load(url) : this.#showNotice(url));
  }

  async reload(): Promise<void> {
    const hasNoPage = this.#failedUrl || this.#isUnloaded || this.firstCommit || searchedText(this.url) !== undefined;
    if (hasNoPage) return this.load(this.url);
    this.#begin(this.url);
    await (await this.view).reload();
  }

  /** @returns Whether there is such an entry. */
  async traverse(direction: "back" | "forward"): Promise<boolean> {
    this.#isLoadingSearch = false;
    return !this.isCrashed && (await this.view).traverse(direction);
  }

  #begin(url: string): void {
    this.events.emit("event", { type: "superseded" });
    this.loading = url;
    if (url === BLANK) this.#failedUrl = undefined;
    if (this.#isUnloaded || this.isCrashed) this.firstCommit ??= Promise.withResolvers();
    this.#isLoadingSearch = this.#isUnloaded = this.isCrashed = false;
    this.#restartDiscardTimer();
  }

  async addStartScript(source: string): Promise<void> {
    const view = await this.view;
    this.#startScripts.push(source);
    await view.addStartScript(source);
  }

  /** With no size, it takes the one that its place gives it. */
  resize(size: Size | undefined): Promise<void> {
    this.#presentation.viewport = size;
    return this.#update();
  }

  /** Swaps in an empty web view. The page's state and history are lost. */
  #unload(): void {
    if (this.#isClosed) return;
    this.#generation++;
    this.#isUnloaded = true;
    this.isCrashed = false;
    this.#abandonLoad();
    this.view = this.view.then((old) => old[Symbol.asyncDispose]()).then(() => this.#openView());
    this.view.catch(ignore);
    this.events.emit("event", { type: "replaced" });
  }

  /** Loads the same URL in a new web view. */
  replaceView(): void {
    this.#unload();
    this.wake();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#discardTimer);
    this.events.emit("event", { type: "closed" });
    const view = await this.view.catch(ignore);
    this.#generation++;
    await view?.[Symbol.asyncDispose]();
  }
}
