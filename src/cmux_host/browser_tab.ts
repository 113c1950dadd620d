import { assetText } from "../base/assets.ts";
import { Changes, Emitter } from "../base/emitter.ts";
import { needsConsent, noticePage, searchedText } from "./address.ts";
import type { Profile, View, ViewEvent } from "./engine.ts";

export const PANE_SIZE = { width: 1100, height: 760 };
const BLANK = "about:blank";

export type TabEvent = ViewEvent | { type: "superseded" | "closed" };

/** A browser surface's web view, with the state that outlives the view when it is replaced. */
export class BrowserTab implements AsyncDisposable {
  readonly events = new Emitter<{ event: TabEvent }>();
  readonly downloads: Extract<ViewEvent, { type: "download" }>[] = [];
  readonly downloadChanges = new Changes();
  /** Selectors, by the number of their ref. */
  readonly refs = new Map<number, string>();
  readonly added = { scripts: 0, styles: 0 };
  url = BLANK;
  title = "";
  frameSelector: string | null = null;
  isCapturing = false;
  /** Pending while the view is being made or replaced. */
  view: Promise<View>;
  /** Set until the first document has arrived. */
  firstCommit: PromiseWithResolvers<void> | undefined;
  /** The URL of a load that we started and that has not ended. */
  loading: string | undefined;

  readonly #startScripts = [`${assetText("host_console.js")}()`];
  #size = PANE_SIZE;
  #generation = 0;
  #isClosed = false;
  #notice: "none" | "loading" | "shown" = "none";

  constructor(readonly profile: Profile) {
    this.view = this.#openView();
  }

  async #openView(): Promise<View> {
    const generation = ++this.#generation;
    const view = await this.profile.openView(this.#size, (event) => {
      if (generation === this.#generation) this.#onEvent(event);
    });
    await Promise.all(this.#startScripts.map((source) => view.addStartScript(source)));
    return view;
  }

  #onEvent(event: ViewEvent): void {
    switch (event.type) {
      case "committed":
        this.title = "";
        this.url = event.url;
        this.loading = undefined;
        this.#notice = this.#notice === "loading" ? "shown" : "none";
        this.firstCommit?.resolve();
        this.firstCommit = undefined;
        break;
      case "urlChanged":
        this.url = event.url;
        if (this.loading === event.url) this.loading = undefined;
        break;
      case "titleChanged":
        this.title = event.title;
        break;
      case "failed":
        if (this.loading === event.url) this.loading = undefined;
        // A notice that itself fails is not tried again.
        if (event.cancelled || this.#notice === "loading") break;
        this.url = event.url;
        this.#showNotice(event.url, event.message).catch(() => {});
        break;
      case "download":
        this.downloads.push(event);
        this.downloadChanges.notify();
        break;
      case "crashed":
        // Loading the page again could crash it again, without end.
        this.replaceView((url) => this.#showNotice(url, "The page has crashed"));
    }
    this.events.emit("event", event);
  }

  async #showNotice(url: string, problem = ""): Promise<void> {
    this.#notice = "loading";
    const query = searchedText(url);
    const html = query === undefined
      ? noticePage("Can't open this page", url, problem)
      : noticePage("Web search", "cmux would search the web for:", query);
    await (await this.view).loadHtml(html, url);
  }

  /** Starts the first load. Until it commits, the tab already reports `url`. */
  async open(url: string): Promise<void> {
    if (url === BLANK) return;
    this.url = url;
    this.firstCommit = Promise.withResolvers();
    await this.load(url);
  }

  async load(url: string): Promise<void> {
    if (needsConsent(url)) return;
    this.#begin(url);
    await (searchedText(url) === undefined ? (await this.view).load(url) : this.#showNotice(url));
  }

  async reload(): Promise<void> {
    if (this.#notice !== "none" || this.firstCommit) return this.load(this.url);
    this.#begin(this.url);
    await (await this.view).reload();
  }

  async traverse(direction: "back" | "forward"): Promise<void> {
    if (this.#notice === "loading") this.#notice = "none";
    await (await this.view).traverse(direction);
  }

  #begin(url: string): void {
    this.events.emit("event", { type: "superseded" });
    this.loading = url;
    if (this.#notice === "loading") this.#notice = "none";
  }

  async addStartScript(source: string): Promise<void> {
    const view = await this.view;
    this.#startScripts.push(source);
    await view.addStartScript(source);
  }

  async resize(size: typeof PANE_SIZE): Promise<void> {
    this.#size = size;
    // A page that goes away cannot confirm its size. If its view went too, the next one opens at this size.
    await (await this.view).resize(size.width, size.height).catch(() => {});
  }

  /** Swaps in a new web view at the same URL. The page's state and history are lost. */
  replaceView(restore = (url: string) => this.open(url)): void {
    if (this.#isClosed) return;
    this.#generation++;
    this.view = this.view.then((old) => old[Symbol.asyncDispose]()).then(() => this.#openView());
    this.view.catch(() => {});
    restore(this.url).catch(() => {});
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    this.events.emit("event", { type: "closed" });
    const view = await this.view.catch(() => undefined);
    this.#generation++;
    await view?.[Symbol.asyncDispose]();
  }
}
