import { Emitter } from "../base/emitter.ts";
import { TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import type { ActionClock } from "../tab/arrivals.ts";
import { controlOf } from "../tab/control.ts";
import type { ContextDriver, Emulation, ProxySettings, Viewport } from "../tab/driver.ts";
import { Tab } from "../tab/tab.ts";
import { Routes } from "./routes.ts";

/** Tabs, and all that they share: cookies, routes, init scripts and emulation. */
export class Context implements AsyncDisposable {
  /** `tab` is for every new one. It is a `page` once the spec may know of it, which is before its opener says so. */
  readonly events: Emitter<{ tab: Tab; page: Tab; closed: undefined }> = new Emitter();
  /** In the order opened, closed ones included. */
  readonly tabs: Tab[] = [];
  readonly routes: Routes = new Routes();
  /** The tab that it was opened with. */
  readonly firstTab: Tab;
  /** Nobody has asked for that tab yet. */
  isEmpty = false;
  /** A selector on a page or a frame must match only one element. */
  hasStrictSelectors = false;
  /** Its locators pass over hidden elements, unless they ask for them. */
  locatesOnlyVisible = false;
  /** All that has been set for the whole context. */
  emulation: Emulation = {};
  proxy: ProxySettings | undefined;
  /** That of the tabs that are opened for it later. */
  viewport: Viewport | undefined;
  testIdAttribute: string | undefined;
  /** Also sent with the requests that are made for it outside any page. */
  extraHeaders: Record<string, string> = {};
  /** Work that was begun outside any call, and that later calls rely on. */
  pending: Promise<void> | undefined;
  #baseUrl: string | undefined;
  #disposal: PromiseLike<void> | undefined;

  constructor(readonly driver: ContextDriver, clock: ActionClock, baseUrl: string | undefined) {
    this.#baseUrl = baseUrl;
    this.#adopt(this.firstTab = new Tab(driver.firstTab, clock));
  }

  #adopt(tab: Tab): void {
    this.tabs.push(tab);
    this.events.emit("tab", tab);
    tab.events.on("popup", (popup) => {
      this.#adopt(popup);
      this.events.emit("page", popup);
    });
  }

  async newTab(progress: Progress): Promise<Tab> {
    const { isEmpty, firstTab, viewport } = this;
    this.isEmpty = false;
    const tab = isEmpty ? firstTab : new Tab(await progress.race(controlOf(this.driver).newTab()), firstTab.clock);
    if (!isEmpty) this.#adopt(tab);
    if (!isEmpty && viewport) await tab.driver.setViewport(progress, viewport);
    this.events.emit("page", tab);
    return tab;
  }

  get isClosed(): boolean {
    return !!this.#disposal;
  }

  get openTabs(): Tab[] {
    return this.tabs.filter(({ closed }) => !closed.aborted);
  }

  get baseUrl(): string | undefined {
    return this.#baseUrl;
  }

  set baseUrl(url: string) {
    this.#baseUrl = url;
    this.driver.onBaseUrl?.(url);
  }

  /** Does `work` after what is pending already. */
  queue(work: () => Promise<void>, onError: (error: unknown) => void): void {
    const done = this.pending = Promise.resolve(this.pending).then(work).catch(onError).finally(() => {
      if (this.pending === done) this.pending = undefined;
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await (this.#disposal ??= this.driver[Symbol.asyncDispose]().then(() => {
      for (const tab of this.tabs) tab.end(new TabspecError("the tab was closed"));
      this.events.emit("closed", undefined);
    }));
  }
}
