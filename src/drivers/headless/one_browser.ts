import type { CDPSession, Protocol } from "puppeteer-core";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { findBrowser } from "../../install/find_browser.ts";
import {
  type Backend,
  type ContextDriver,
  type ContextOptions,
  DeadTabError,
  type ProxySettings,
} from "../../tab/driver.ts";
import type { ConnectOptions } from "./connect.ts";
import { HeadlessContext, type Running } from "./context.ts";
import { launchChromium, type LaunchOptions } from "./launch.ts";
import { hasClipboardContent } from "./reset/blank_page.ts";
import { Footprint } from "./reset/footprint.ts";
import type { Contexts } from "./reset/seat.ts";
import { Sinkhole } from "./sinkhole.ts";

const CLIPBOARD_PATIENCE_MS = 2000;

/** Counts the writes to launched browsers. Commands that go out together count once. */
interface Meter {
  writes: number;
}

function through({ server, bypass = "" }: ProxySettings): Protocol.Target.CreateBrowserContextRequest {
  const hosts = bypass.split(",").map((host) => host.trim().replace(/^\./, "*.")).filter(Boolean);
  return { proxyServer: server, proxyBypassList: ["<-loopback>", ...hosts].join(";") };
}

/** One Chromium at a time, with a context for each spec. If it dies, the next spec gets another. */
export class OneBrowser implements Backend, Contexts {
  readonly name = "headless";
  readonly canIntercept = true;
  #sinkhole: Sinkhole | undefined;
  #running: Promise<Running> | undefined;
  /** What `#running` gave, for as long as new contexts come from it. */
  #current: Running | undefined;
  /** All that have started, with the disposal of those that have ended. */
  readonly #started = new Map<Running, PromiseLike<unknown> | undefined>();
  /** If a new browser has what the one before it was left for, the clipboard is the system's, and no browser is rid of it. */
  #sharesClipboard = false;
  #hasLeftForClipboard = false;
  readonly #hadEmptyClipboard = new WeakSet<Running>();

  constructor(readonly options: LaunchOptions | ConnectOptions, readonly meter: Meter = { writes: 0 }) {}

  get hasContexts(): boolean {
    return !!this.#current?.contexts.size;
  }

  async fingerprint(): Promise<string> {
    // Another browser may be at the same address by now, so it has to be asked.
    if ("url" in this.options) return await this.version();
    const { path } = await findBrowser(this.options);
    const { dev, ino, size, ctime } = await Deno.stat(path);
    return [path, this.options.headed, this.options.sandbox, dev, ino, size, ctime?.getTime()].join();
  }

  async version(): Promise<string> {
    return (await this.#start()).chromium.version;
  }

  open(progress: Progress, options: ContextOptions): Promise<ContextDriver> {
    return this.#open(progress, options, false);
  }

  openToKeep(progress: Progress, options: ContextOptions): Promise<HeadlessContext> {
    return this.#open(progress, options, true);
  }

  isCurrent({ running }: HeadlessContext): boolean {
    return running === this.#current;
  }

  async #open(progress: Progress, options: ContextOptions, mayBeReset: boolean): Promise<HeadlessContext> {
    const proxy = options.reachableHosts
      ? (this.#sinkhole ??= new Sinkhole()).proxyExcept(options.reachableHosts)
      : options.proxy && through(options.proxy);
    for (let tries = 1;; tries++) {
      const running = await progress.race(this.#start());
      try {
        const footprint = mayBeReset ? new Footprint() : undefined;
        return await HeadlessContext.open(progress, running, options, { proxy, footprint });
      } catch (error) {
        // A browser or tab that died under us is no fault of the spec that is about to start.
        const hasDied = running.chromium.connection.isClosed || error instanceof DeadTabError;
        if (!hasDied || tries === 3) throw error;
      }
    }
  }

  async leavesBrowser(progress: Progress, { running, firstTab }: HeadlessContext): Promise<boolean> {
    if (this.#sharesClipboard) return false;
    const look = () => hasClipboardContent(firstTab.session);
    if (!await attemptWithin(CLIPBOARD_PATIENCE_MS, look, progress.signal)) {
      this.#hadEmptyClipboard.add(running);
      return false;
    }
    if (running !== this.#current) return true;
    this.#sharesClipboard = this.#hasLeftForClipboard && !this.#hadEmptyClipboard.has(running);
    this.#hasLeftForClipboard = true;
    if (!this.#sharesClipboard) this.#retire(running);
    return !this.#sharesClipboard;
  }

  #retire(running: Running): void {
    if (this.#current === running) this.#running = this.#current = undefined;
  }

  #end(running: Running): PromiseLike<unknown> {
    this.#retire(running);
    const ending = this.#started.get(running) ?? running.chromium[Symbol.asyncDispose]();
    this.#started.set(running, ending);
    return ending;
  }

  #start(): Promise<Running> {
    return this.#running ??= this.#launch();
  }

  async #launch(): Promise<Running> {
    const chromium = "url" in this.options
      ? await (await import("./connect.ts")).connectChromium(this.options)
      : await launchChromium(this.options, () => this.meter.writes++);
    const { connection } = chromium;
    const contexts = new Map<string, HeadlessContext>();
    const running: Running = this.#current = {
      chromium,
      contexts,
      onContextClosed: () => running === this.#current || contexts.size || this.#end(running),
    };
    this.#started.set(running, undefined);
    connection.onClose(() => {
      this.#end(running);
      for (const context of contexts.values()) context.onBrowserGone();
    });
    const on = <Event>(name: string, listener: (event: Event) => void) =>
      connection.on(name as never, listener as never);
    on(
      "Target.attachedToTarget",
      ({ sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent) => {
        const session: CDPSession = connection.session(sessionId)!;
        const context = contexts.get(targetInfo.browserContextId ?? "");
        if (context) return context.adopt(session, targetInfo);
        // The protocol cannot attach to one context's pages alone, so anyone else's are let go at once.
        if (waitingForDebugger) session.send("Runtime.runIfWaitingForDebugger").catch(() => {});
        connection.send("Target.detachFromTarget", { sessionId }).catch(() => {});
      },
    );
    on("Browser.downloadWillBegin", (event: Protocol.Browser.DownloadWillBeginEvent) => {
      for (const context of contexts.values()) context.onDownload(event);
    });
    on("Browser.downloadProgress", (event: Protocol.Browser.DownloadProgressEvent) => {
      for (const context of contexts.values()) context.downloads.onProgress(event);
    });
    // Pausing each new page lets us record a popup from its first request.
    connection.send("Target.setAutoAttach", {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: "page" }, { type: "shared_worker" }],
    }).catch(() => {});
    return running;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#running?.catch(() => undefined);
    await Promise.all([...this.#started.keys()].map((running) => this.#end(running)));
    this.#sinkhole?.[Symbol.dispose]();
    this.#sinkhole = undefined;
  }
}
