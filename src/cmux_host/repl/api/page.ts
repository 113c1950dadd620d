import type { FrameInfo, Size } from "../../engine.ts";
import type { NativeEvent } from "../wire.ts";
import type { FrameCore, PageCore } from "./core.ts";
import { chooserOf, dialogOf, downloadOf, requestOf, responseOf } from "./events.ts";
import { toBytes } from "./files.ts";
import { Frame, SHORTCUTS } from "./frame.ts";
import { createKeyboard, createMouse } from "./input.ts";
import { Listeners } from "./listeners.ts";
import { NOT_CSS } from "./locator.ts";
import { only, refusing, type Session, sleep } from "./session.ts";

const KEPT = { messages: 1000, errors: 200 };
const NETWORK_EVENTS = ["request", "response", "requestfinished", "requestfailed"];
const LOAD_STATES = ["commit", "domcontentloaded", "load"];

interface Waiting {
  waitUntil?: string;
  timeout?: number;
}
interface Info {
  url: string;
  title: string;
  loadState: string;
  viewport: Size;
}

export class Page extends Listeners implements PageCore {
  readonly keyboard = createKeyboard(this);
  readonly mouse = createMouse(this);
  readonly touchscreen = { tap: (x: number, y: number) => this.mouse.click(x, y) };
  readonly #main: Frame = new Frame(this);
  readonly #frames = new Map<string, Frame>();
  readonly #requests = new Map<string, ReturnType<typeof requestOf>>();
  readonly #messages: object[] = [];
  readonly #errors: Error[] = [];
  /** Each hears of a dialog that nobody listens for. */
  readonly #waiters = new Set<() => void>();
  #dialog: { answer: ReturnType<typeof dialogOf>; isUnheard: boolean } | undefined;
  #chooser: ReturnType<typeof chooserOf> | undefined;
  #topId: string | undefined;
  #viewport: Size | null = null;
  #opener: Page | null = null;
  #handled = "";
  #isClosed = false;

  constructor(readonly _session: Session<Page>, public id: string) {
    super();
  }

  _call<Result = unknown>(name: string, params = {}): Promise<Result> {
    return this._session.call(name, { targetId: this.id, ...params });
  }

  protected _onListenersChanged(): void {
    const events = ["dialog", "filechooser", "download"].filter((event) => this.listenerCount(event));
    if (NETWORK_EVENTS.some((event) => this.listenerCount(event))) events.push("network");
    if (this.#handled === String(events) || this.#isClosed) return;
    this.#handled = String(events);
    this._call("tab.handleEvents", { events }).catch(() => {});
  }

  /** Fails, or gives `instead`, if a dialog opens that nobody listens for. */
  _unlessBlocked<T>(work: () => Promise<T>, instead?: () => T): Promise<T> {
    const blocked = () => {
      const { type, message } = this.#dialog!.answer;
      return new Error(`page is blocked by a ${type()} dialog "${message()}"; answer it through page.dialog()`);
    };
    if (this.#dialog?.isUnheard) return Promise.reject(blocked());
    return new Promise((resolve, reject) => {
      const waiter = () => instead ? resolve(instead()) : reject(blocked());
      this.#waiters.add(waiter);
      work().then(resolve, reject).finally(() => this.#waiters.delete(waiter));
    });
  }

  /** @param isRelease It must go out even if its press has opened a dialog. */
  async _input(name: string, params: object, isRelease = false): Promise<void> {
    if (isRelease && this.#dialog?.isUnheard) this._call(name, params).catch(() => {});
    else await this._unlessBlocked(() => this._call(name, params), () => {});
  }

  _frameFor(id: string | undefined, parent?: FrameCore): Frame {
    if (!id || id === this.#topId) return this.#main;
    const frame = this.#frames.get(id) ?? this.#frames.set(id, new Frame(this, id)).get(id)!;
    frame._known.parent = parent ?? frame._known.parent ?? this.#main;
    return frame;
  }

  async #info(): Promise<Info> {
    const info = await this._call<Info>("tab.info");
    this.#main._known.url = info.url;
    this.#viewport = info.viewport;
    return info;
  }

  /** Renews what the synchronous members answer. */
  async _refresh(): Promise<void> {
    await this.#info();
    if (this.#dialog) return;
    const [top, ...lower] = await this._call<FrameInfo[]>("frames.list").catch(() => []);
    this.#topId = top?.frameId ?? this.#topId;
    for (const id of this.#frames.keys()) if (!lower.some(({ frameId }) => frameId === id)) this.#frames.delete(id);
    for (const { frameId, parentFrameId, url, name } of lower) {
      Object.assign(this._frameFor(frameId, this._frameFor(parentFrameId!))._known, { url, name });
    }
  }

  _onEvent(news: NativeEvent): void {
    switch (news.event) {
      case "tab.created":
        this.#opener = this._session.pages.get(news.openerTargetId) ?? null;
        return void this.#opener?.emit("popup", this);
      case "tab.closed":
        this.#isClosed = true;
        this._session.pages.delete(this.id);
        return void this.emit("close", this);
      case "tab.crashed":
      case "tab.replaced":
        this.#frames.clear();
        this.#topId = this.#dialog = undefined;
        return void (news.event === "tab.crashed" && this.emit("crash", this));
      case "tab.navigated": {
        const frame = this._frameFor(news.frameId);
        frame._known.url = news.url;
        return void this.emit("framenavigated", frame);
      }
      case "tab.loadState":
        return void this.emit(news.state, this);
      case "dialog.opened": {
        const answer = dialogOf(this, news, () => this.#dialog = undefined);
        const isUnheard = !this.listenerCount("dialog");
        this.#dialog = { answer, isUnheard };
        return isUnheard ? this.#waiters.forEach((waiter) => waiter()) : void this.emit("dialog", answer);
      }
      case "filechooser.opened": {
        const chooser = chooserOf(this._frameFor(news.frameId), news, () => this.#chooser = undefined);
        return void (this.emit("filechooser", chooser) || (this.#chooser = chooser));
      }
      case "download.started":
        return void this.emit("download", downloadOf(this, news));
      case "download.finished":
        return;
      case "console": {
        const message = { type: () => news.type === "warn" ? "warning" : news.type, text: () => news.text };
        if (this.#messages.push(message) > KEPT.messages) this.#messages.shift();
        return void this.emit("console", message);
      }
      case "pageerror": {
        const error = Object.assign(new Error(news.message), { stack: news.stack });
        if (this.#errors.push(error) > KEPT.errors) this.#errors.shift();
        return void this.emit("pageerror", error);
      }
      default: {
        const known = this.#requests.get(news.requestId) ?? requestOf(this, news);
        known.outcome.failure = news.failure;
        if (news.event === "request") this.#requests.set(news.requestId, known);
        else if (news.event !== "response") this.#requests.delete(news.requestId);
        this.emit(news.event, news.event === "response" ? responseOf(news, known.request) : known.request);
      }
    }
  }

  url = () => this.#main.url();
  title = async () => (await this.#info()).title;
  mainFrame = () => this.#main;
  frames = () => [this.#main, ...this.#frames.values()];
  opener = () => Promise.resolve(this.#opener);
  isClosed = () => this.#isClosed;
  viewportSize = () => this.#viewport;
  fileChooser = () => this.#chooser ?? null;
  consoleMessages = () => Promise.resolve([...this.#messages]);
  errors = () => Promise.resolve([...this.#errors]);
  waitForTimeout = sleep;
  setDefaultTimeout = (ms: number) => void (this._session.timeouts.action = ms);
  setDefaultNavigationTimeout = (ms: number) => void (this._session.timeouts.navigation = ms);
  keep = async () => void await this._call("tab.keep");
  bringToFront = async () => void await this._call("tab.bringToFront");
  close = async (options = {}) => void await this._call("tabs.close", options);

  dialog() {
    if (!this.#dialog) return null;
    const { type, message, defaultValue, accept, dismiss } = this.#dialog.answer;
    return { type: type(), message: message(), defaultValue: defaultValue(), accept, dismiss };
  }

  frame(wanted: string | { name?: string; url?: string | RegExp }): Frame | null {
    const { name, url } = typeof wanted === "string" ? { name: wanted, url: undefined } : wanted;
    const hasUrl = (frame: Frame) => !url || (typeof url === "string" ? url === frame.url() : url.test(frame.url()));
    return this.frames().find((frame) => (!name || name === frame.name()) && hasUrl(frame)) ?? null;
  }

  context() {
    return {
      pages: () => [...this._session.pages.values()],
      cookies: (urls: string | string[] = []) => this._call("cookies.get", { urls: [urls].flat() }),
      addCookies: async (cookies: object[]) => void await this._call("cookies.set", { cookies }),
      clearCookies: async (filter = {}) => void await this._call("cookies.clear", filter),
    };
  }

  async #navigate(name: string, params: object, options: Waiting = {}) {
    const { waitUntil, timeout = this._session.timeouts.navigation } = only(name, options, "waitUntil", "timeout");
    const result = await this._call<{ status?: number } | null>(name, { ...params, waitUntil, timeoutMs: timeout });
    await this._refresh();
    const status = name === "tab.history" && result ? 200 : result?.status;
    return status ? responseOf({ url: this.url(), status }) : null;
  }

  goto = (url: string, options?: Waiting) => this.#navigate("tab.navigate", { url }, options);
  reload = (options?: Waiting) => this.#navigate("tab.reload", {}, options);
  goBack = (options?: Waiting) => this.#navigate("tab.history", { delta: -1 }, options);
  goForward = (options?: Waiting) => this.#navigate("tab.history", { delta: 1 }, options);

  /** As in the app, `networkidle` is only `load` here. */
  async waitForLoadState(state = "load", { timeout = this._session.timeouts.navigation } = {}): Promise<void> {
    const wanted = LOAD_STATES.indexOf(state === "networkidle" ? "load" : state);
    if (wanted < 0) throw new Error(`page.waitForLoadState: there is no state "${state}"`);
    await this._session.poll("page.waitForLoadState", timeout, async () => {
      return LOAD_STATES.indexOf((await this.#info()).loadState) >= wanted ? {} : `waiting for ${state}`;
    });
  }

  async setContent(html: string): Promise<void> {
    await this.#main._run("page", "(html) => { document.open(); document.write(html); document.close(); }", [html]);
  }

  async setViewportSize({ width, height }: Size): Promise<void> {
    await this._call("tab.setViewport", this.#viewport = { width, height });
  }

  async screenshot(
    options: { path?: string; type?: string; quality?: number; clip?: object; fullPage?: boolean } = {},
  ) {
    const { path, type, ...rest } = only("page.screenshot", options, "path", "type", "quality", "clip", "fullPage");
    const format = type ?? (/\.jpe?g$/i.test(path ?? "") ? "jpeg" : "png");
    return toBytes(await this._call("tab.screenshot", { format, ...rest }), path);
  }

  async pdf({ path, ...paper }: { path?: string } = {}) {
    return toBytes(await this._call("tab.pdf", paper), path);
  }
}

const OF_MAIN_FRAME = [
  ...["evaluate", "evaluateHandle", "locator", "frameLocator", "content", "waitForFunction", "waitForSelector"],
  ...SHORTCUTS,
];

Object.assign(
  Page.prototype,
  { addListener: Page.prototype.on, removeListener: Page.prototype.off },
  refusing("page.", [
    ...NOT_CSS,
    ...["$", "$$", "$eval", "$$eval", "ref", "elementAt", "exportContent", "addScriptTag", "addStyleTag"],
    ...["waitForURL", "waitForNavigation", "waitForRequest", "waitForResponse"],
  ]),
  Object.fromEntries(OF_MAIN_FRAME.map((name) => [name, function (this: Page, ...args: unknown[]) {
    return Reflect.get(this.mainFrame(), name).apply(this.mainFrame(), args);
  }])),
  {
    [Symbol.for("nodejs.util.inspect.custom")](this: Page) {
      return `Page { id: '${this.id}', url: '${this.url()}' }`;
    },
  },
);
