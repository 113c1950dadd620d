import type { CDPSession, Protocol } from "puppeteer-core";
import { EnvironmentError } from "../../base/errors.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import type { DialogPolicy } from "../../page/dialog_policy.ts";
import type { TabOptions } from "../../tab/driver.ts";
import type { Interceptor } from "../../tab/interception.ts";
import { Downloads } from "./downloads.ts";
import { HeadlessDriver } from "./driver.ts";
import type { Chromium } from "./launch.ts";
import { Surroundings } from "./surroundings.ts";

const CLOSE_PATIENCE_MS = 3000;

/** A tab's process died before anything had been done in it. */
export class DeadTabError extends EnvironmentError {}

/** One spec's share of the browser: its tab, that tab's popups, and storage that nothing else sees. */
export class BrowserContext {
  readonly downloads: Downloads;
  readonly surroundings: Surroundings = new Surroundings();
  dialogPolicy: DialogPolicy = {};
  /** Set once a `file:` page is opened, since only such a page can ask for files. */
  guardsFiles = false;
  interceptor: Interceptor | undefined;
  readonly tabs: HeadlessDriver[] = [];
  readonly #first = Promise.withResolvers<HeadlessDriver>();

  private constructor(
    readonly chromium: Chromium,
    readonly id: string,
    readonly options: TabOptions,
    readonly onDispose: () => void,
  ) {
    this.downloads = new Downloads(chromium, id);
    this.#first.promise.catch(() => {});
  }

  /** @param registry Where the browser's events find their context. */
  static async open(
    progress: Progress,
    chromium: Chromium,
    registry: Map<string, BrowserContext>,
    options: TabOptions,
    proxy?: Protocol.Target.CreateBrowserContextRequest,
  ): Promise<HeadlessDriver> {
    const { connection } = chromium;
    // A borrowed browser outlives us, and must drop the context however we go.
    const request = { ...proxy, disposeOnDetach: true };
    const { browserContextId } = await progress.race(connection.send("Target.createBrowserContext", request));
    const context = new BrowserContext(chromium, browserContextId, options, () => registry.delete(browserContextId));
    registry.set(browserContextId, context);
    try {
      const { width, height } = options.viewport;
      await progress.race(Promise.all([
        context.downloads.enable(),
        connection.send("Target.createTarget", {
          url: "about:blank",
          browserContextId,
          width,
          height,
          newWindow: true,
        }),
      ]));
      return await progress.race(context.#first.promise);
    } catch (error) {
      await context.dispose();
      throw error;
    }
  }

  adopt(session: CDPSession, { type, targetId, openerId }: Protocol.Target.TargetInfo): void {
    if (type === "shared_worker") return void this.tabs[0]?.recordWorker(session);
    if (this.tabs.some((tab) => tab.targetId === targetId)) return;
    const opener = this.tabs.find((tab) => tab.targetId === openerId) ?? this.tabs[0];
    const tab = new HeadlessDriver(this, session, targetId, opener);
    this.tabs.push(tab);
    if (opener) return opener.events.emit("popup", tab);
    // A crashed page never answers the commands that it has been sent.
    tab.events.on("closed", ({ reason }) => this.#first.reject(new DeadTabError(`Cannot open a tab: ${reason}`)));
    tab.ready.then(() => this.#first.resolve(tab), this.#first.reject);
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
    const tab = this.tabs.find((tab) => tab.frames().some(({ id }) => id === event.frameId));
    tab?.onDownload(event.frameId, this.downloads.begin(event));
  }

  onBrowserGone(): void {
    for (const tab of this.tabs) tab.onClosed("the browser has crashed or was closed", true);
  }

  async dispose(): Promise<void> {
    this.onDispose();
    const closing = this.chromium.connection.send("Target.disposeBrowserContext", { browserContextId: this.id });
    await attemptWithin(CLOSE_PATIENCE_MS, () => closing);
    this.downloads.abandon();
  }
}
