import { Emitter } from "../base/emitter.ts";
import { TabspecError } from "../base/errors.ts";
import type { ActionClock } from "../tab/arrivals.ts";
import type { ContextDriver } from "../tab/driver.ts";
import { Tab } from "../tab/tab.ts";
import { Routes } from "./routes.ts";

/** Tabs, and all that they share: cookies, routes, init scripts and emulation. */
export class Context implements AsyncDisposable {
  /** A popup is announced here before its opener announces it. */
  readonly events: Emitter<{ popup: Tab }> = new Emitter();
  /** In the order opened, closed ones included. */
  readonly tabs: Tab[] = [];
  readonly routes: Routes = new Routes();
  /** The tab that it was opened with. Any other is a popup. */
  readonly firstTab: Tab;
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
    tab.events.on("popup", (popup) => {
      this.#adopt(popup);
      this.events.emit("popup", popup);
    });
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
    await (this.#disposal ??= this.driver[Symbol.asyncDispose]());
    for (const tab of this.tabs) tab.end(new TabspecError("the tab was closed"));
  }
}
