import type { CDPSession, Protocol } from "puppeteer-core";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import type { DialogPolicy } from "../../page/dialog_policy.ts";
import type { ContextControl } from "../../tab/control.ts";
import {
  type ContextDriver,
  type ContextOptions,
  type Cookie,
  type Coverage,
  DeadTabError,
  type Emulation,
  type NewCookie,
} from "../../tab/driver.ts";
import type { Interceptor } from "../../tab/interception.ts";
import type { ContextState } from "./context_state.ts";
import { type CookieAccess, deleteCookies, readCookies, writeCookies } from "./cookies.ts";
import { CoverageRecorder } from "./coverage.ts";
import { Downloads } from "./downloads.ts";
import { HeadlessDriver } from "./driver.ts";
import type { Chromium } from "./launch.ts";
import { toPermissionTypes } from "./permissions.ts";
import { Footprint } from "./reset/footprint.ts";
import { SessionSetup } from "./session_setup.ts";

const CLOSE_PATIENCE_MS = 3000;
const EMPTY_PAGE = { status: 200, headers: { "content-type": "text/html" }, body: new Uint8Array() };

/** A running browser, and its contexts by their ids, which is where its events find them. */
export interface Running {
  chromium: Chromium;
  contexts: Map<string, HeadlessContext>;
  onContextClosed(): void;
}

/** A share of the browser: tabs, their popups, and storage that nothing else sees. */
export class HeadlessContext implements ContextDriver, ContextState {
  readonly lacks: ReadonlySet<never> = new Set();
  readonly downloads: Downloads;
  readonly coverage: CoverageRecorder | undefined;
  readonly setup: SessionSetup = new SessionSetup();
  dialogPolicy: DialogPolicy = {};
  guardsFiles = false;
  bypassesCache: boolean | undefined;
  interceptor: Interceptor | undefined;
  readonly #tabs: HeadlessDriver[] = [];
  /** By origin. Each grant replaces the one before it. */
  readonly #granted = new Map<string | undefined, Set<string>>();
  readonly control: ContextControl<HeadlessDriver> = {
    newTab: () => {
      this.footprint?.block("it opened another page");
      return this.#newTab();
    },
    newEmptyTab: async () => {
      const tab = await this.#newTab();
      tab.interceptor = () => Promise.resolve({ kind: "fulfill", by: "route", reply: EMPTY_PAGE });
      await Promise.all([tab.holdRequests(), tab.session.send("Network.setBypassServiceWorker", { bypass: true })]);
      return tab;
    },
    removeInitScript: (source) => this.setup.removeScript(source),
    grantPermissions: (names, origin) => {
      const all = new Set([...this.#granted.get(origin) ?? [], ...names]);
      const request = { permissions: toPermissionTypes(all), origin, browserContextId: this.id };
      this.#granted.set(origin, all);
      return this.chromium.connection.send("Browser.grantPermissions", request);
    },
    clearPermissions: () => {
      this.#granted.clear();
      return this.chromium.connection.send("Browser.resetPermissions", { browserContextId: this.id });
    },
    bypassCache: async (isOn) => {
      if (isOn === !!this.bypassesCache) return;
      this.bypassesCache = isOn;
      // A tab may close meanwhile.
      await this.#holdRequests().catch(() => {});
    },
    userAgent: async () => (await this.chromium.connection.send("Browser.getVersion")).userAgent,
  };
  /** For the tabs that we have asked for and the browser has not announced yet. */
  readonly #awaited: PromiseWithResolvers<HeadlessDriver>[] = [];

  readonly chromium: Chromium;
  /** Its spec has ended, and its tab waits for another. */
  #isWithdrawn = false;
  #closing: Promise<void> | undefined;

  private constructor(
    readonly running: Running,
    readonly id: string,
    readonly options: ContextOptions,
    readonly footprint: Footprint | undefined,
  ) {
    this.chromium = running.chromium;
    this.downloads = new Downloads(this.chromium, id);
    this.coverage = options.recordsCoverage ? new CoverageRecorder() : undefined;
    running.contexts.set(id, this);
  }

  static async open(
    progress: Progress,
    running: Running,
    options: ContextOptions,
    { proxy, footprint }: { proxy?: Protocol.Target.CreateBrowserContextRequest; footprint?: Footprint },
  ): Promise<HeadlessContext> {
    // A borrowed browser outlives us, and must drop the context however we go.
    const creating = running.chromium.connection.send("Target.createBrowserContext", {
      ...proxy,
      disposeOnDetach: true,
    });
    const context = new HeadlessContext(running, (await progress.race(creating)).browserContextId, options, footprint);
    try {
      await progress.race(Promise.all([context.downloads.enable(), context.#newTab()]));
      return context;
    } catch (error) {
      await context.close();
      throw error;
    }
  }

  /** Ends it for its spec, as disposal would, but leaves the tab open. */
  withdraw(): void {
    this.#isWithdrawn = true;
    for (const tab of this.#tabs) tab.onClosed("the tab was closed", false);
  }

  /** Gives its tab to the next spec, over a new session and with none of this one's state. */
  async handOn(options: ContextOptions): Promise<HeadlessContext> {
    const next = new HeadlessContext(this.running, this.id, options, new Footprint());
    await Promise.all([
      next.downloads.enable(),
      next.#announcedBy(this.chromium.connection.attach(this.firstTab.targetId)),
    ]);
    return next;
  }

  get firstTab(): HeadlessDriver {
    return this.#tabs[0]!;
  }

  get #openTabs(): HeadlessDriver[] {
    return this.#tabs.filter(({ isClosed }) => !isClosed);
  }

  #newTab(): Promise<HeadlessDriver> {
    const { width, height } = this.options.viewport;
    const target = { url: "about:blank", browserContextId: this.id, width, height, newWindow: true };
    return this.#announcedBy(this.chromium.connection.send("Target.createTarget", target));
  }

  async #announcedBy(command: Promise<unknown>): Promise<HeadlessDriver> {
    const announced = Promise.withResolvers<HeadlessDriver>();
    this.#awaited.push(announced);
    return (await Promise.all([announced.promise, command]))[0];
  }

  adopt(session: CDPSession, target: Protocol.Target.TargetInfo): void {
    const { type, targetId, openerId, canAccessOpener } = target;
    if (type === "shared_worker") {
      this.footprint?.block("it had a shared worker");
      this.coverage?.watchWorker(session, target);
      return void this.#tabs[0]?.recordWorker(session, targetId);
    }
    if (this.#tabs.some((tab) => tab.targetId === targetId)) return;
    const asked = openerId ? undefined : this.#awaited.shift();
    const opener = asked ? undefined : this.#tabs.find((tab) => tab.targetId === openerId) ?? this.#tabs[0];
    this.coverage?.watchPage(session, targetId, canAccessOpener);
    const tab = new HeadlessDriver(this, session, targetId, opener, this.#tabs.length > 0);
    this.#tabs.push(tab);
    this.footprint?.watch(tab);
    if (!asked) {
      this.footprint?.block("it opened a popup");
      return opener?.events.emit("popup", tab);
    }
    // A crashed page never answers the commands that it has been sent.
    tab.events.on("closed", ({ reason }) => asked.reject(new DeadTabError(`Cannot open a tab: ${reason}`)));
    tab.ready.then(() => asked.resolve(tab), asked.reject);
  }

  async emulate(progress: Progress, emulation: Emulation): Promise<void> {
    this.setup.update(emulation);
    if (emulation.acceptDownloads === false) await progress.race(this.downloads.refuse());
    await progress.race(Promise.all(this.#openTabs.map((tab) => tab.applyEmulation())));
  }

  async addInitScript(progress: Progress, source: string): Promise<void> {
    await progress.race(this.setup.addScript(source, this.#openTabs.flatMap((tab) => tab.frameSessions)));
  }

  intercept(progress: Progress, interceptor: Interceptor): Promise<void> {
    this.interceptor = interceptor;
    return progress.race(this.#holdRequests());
  }

  guardFiles(): Promise<void> {
    this.guardsFiles = true;
    this.footprint?.block("it left the web");
    return this.#holdRequests();
  }

  async #holdRequests(): Promise<void> {
    await Promise.all(this.#openTabs.map((tab) => tab.holdRequests()));
  }

  /** Only a page can say which cookies a URL gets, so a context whose tabs have all been closed opens a blank one. */
  async #withCookies<T>(progress: Progress, use: (access: CookieAccess) => Promise<T>): Promise<T> {
    const { session } = this.#openTabs[0] ?? await progress.race(this.#newTab());
    return await progress.race(use({ chromium: this.chromium, browserContextId: this.id, session }));
  }

  cookies(progress: Progress, urls: readonly string[] | "all"): Promise<Cookie[]> {
    return this.#withCookies(progress, (access) => readCookies(access, urls));
  }

  setCookies(progress: Progress, cookies: readonly NewCookie[]): Promise<void> {
    return this.#withCookies(progress, (access) => writeCookies(access, cookies));
  }

  deleteCookies(progress: Progress, cookies: readonly Cookie[] | "all"): Promise<void> {
    return this.#withCookies(progress, (access) => deleteCookies(access, cookies));
  }

  /** A replayed page came from no address, so it counts as public. Versions differ in what they call this permission. */
  async allowLoopback(): Promise<void> {
    await Promise.allSettled(
      ["loopback-network", "local-network-access"].map((name) =>
        this.chromium.connection.send("Browser.setPermission", {
          permission: { name },
          setting: "granted",
          browserContextId: this.id,
        })
      ),
    );
  }

  onDownload(event: Protocol.Browser.DownloadWillBeginEvent): void {
    const tab = this.#tabs.find((tab) => tab.frames().some(({ id }) => id === event.frameId));
    tab?.onDownload(event.frameId, this.downloads.begin(event));
  }

  async takeCoverage(): Promise<Coverage | undefined> {
    return await this.coverage?.take();
  }

  onBrowserGone(): void {
    for (const tab of this.#tabs) tab.onClosed("the browser has crashed or was closed", true);
  }

  close(): Promise<void> {
    return this.#closing ??= this.#close();
  }

  async #close(): Promise<void> {
    if (this.coverage) await this.coverage.take();
    this.running.contexts.delete(this.id);
    const closing = this.chromium.connection.send("Target.disposeBrowserContext", { browserContextId: this.id });
    await attemptWithin(CLOSE_PATIENCE_MS, () => closing);
    this.downloads.abandon();
    this.running.onContextClosed();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#isWithdrawn) await this.close();
  }
}
