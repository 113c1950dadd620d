import type { CDPSession, Protocol } from "puppeteer-core";
import type { Progress } from "../../base/progress.ts";
import { findBrowser } from "../../install/find_browser.ts";
import type { Backend, ContextDriver, ContextOptions, ProxySettings } from "../../tab/driver.ts";
import type { ConnectOptions } from "./connect.ts";
import { DeadTabError, HeadlessContext } from "./context.ts";
import { type Chromium, launchChromium, type LaunchOptions } from "./launch.ts";
import { Sinkhole } from "./sinkhole.ts";

interface Running {
  chromium: Chromium;
  contexts: Map<string, HeadlessContext>;
}

function through({ server, bypass = "" }: ProxySettings): Protocol.Target.CreateBrowserContextRequest {
  const hosts = bypass.split(",").map((host) => host.trim().replace(/^\./, "*.")).filter(Boolean);
  return { proxyServer: server, proxyBypassList: ["<-loopback>", ...hosts].join(";") };
}

/** One Chromium for all specs, with a fresh context for each. If it dies, the next spec gets another. */
export class HeadlessBackend implements Backend {
  readonly name = "headless";
  readonly canIntercept = true;
  /** How often it has written to a browser that it launched. Commands that go out together count once. */
  roundTrips = 0;
  #sinkhole: Sinkhole | undefined;
  #running: Promise<Running> | undefined;
  readonly #leftovers: PromiseLike<unknown>[] = [];

  constructor(readonly options: LaunchOptions | ConnectOptions) {}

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

  async open(progress: Progress, options: ContextOptions): Promise<ContextDriver> {
    const proxy = options.reachableHosts
      ? (this.#sinkhole ??= new Sinkhole()).proxyExcept(options.reachableHosts)
      : options.proxy && through(options.proxy);
    for (let tries = 1;; tries++) {
      const { chromium, contexts } = await progress.race(this.#start());
      try {
        return await HeadlessContext.open(progress, chromium, contexts, options, proxy);
      } catch (error) {
        // A browser or tab that died under us is no fault of the spec that is about to start.
        const hasDied = chromium.connection.isClosed || error instanceof DeadTabError;
        if (!hasDied || tries === 3) throw error;
      }
    }
  }

  #start(): Promise<Running> {
    return this.#running ??= this.#launch();
  }

  async #launch(): Promise<Running> {
    const chromium = "url" in this.options
      ? await (await import("./connect.ts")).connectChromium(this.options)
      : await launchChromium(this.options, () => this.roundTrips++);
    const { connection } = chromium;
    const contexts = new Map<string, HeadlessContext>();
    connection.onClose(() => {
      this.#running = undefined;
      for (const context of contexts.values()) context.onBrowserGone();
      this.#leftovers.push(chromium[Symbol.asyncDispose]());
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
    return { chromium, contexts };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const running = await this.#running?.catch(() => undefined);
    await Promise.all([running?.chromium[Symbol.asyncDispose](), ...this.#leftovers]);
    this.#sinkhole?.[Symbol.dispose]();
    this.#sinkhole = undefined;
  }
}
