import { Buffer } from "node:buffer";
import type { CDPSession, Protocol } from "puppeteer-core";
import type { BrowserConnection } from "../../drivers/headless/connection.ts";
import type { ScriptResult, View, ViewEvent } from "../engine.ts";
import { within } from "../timing.ts";
import { Worlds } from "./worlds.ts";

/** Chromium has no event for a new title. */
const TITLE_CHECK_MS = 250;
const START_WAIT_MS = 1000;
const ignore = () => {};

export class ChromiumView implements View {
  readonly frameIds: Set<string>;
  isHoldingCalls = false;
  readonly #worlds: Worlds;
  readonly #titleTimer = setInterval(() => this.#checkTitle().catch(ignore), TITLE_CHECK_MS);
  #tabLabel = "";
  /** The answer to the next request for the top document. */
  #substitute: string | undefined;
  #lastLoad: Promise<Protocol.Page.NavigateResponse | void> | undefined;
  #loadCount = 0;
  #onStarted = ignore;
  /** A crashed page never answers the commands that it has been sent. */
  readonly #crash = Promise.withResolvers<void>();

  /** @param id The target's id, which is also its top frame's. */
  private constructor(
    readonly connection: BrowserConnection,
    readonly session: CDPSession,
    readonly id: string,
    readonly onEvent: (event: ViewEvent) => void,
    readonly onDispose: () => void,
  ) {
    Deno.unrefTimer(this.#titleTimer);
    this.frameIds = new Set([id]);
    this.#worlds = new Worlds(session, id);
    session.on("Page.frameAttached", ({ frameId }) => this.frameIds.add(frameId));
    session.on("Page.frameDetached", ({ frameId }) => this.frameIds.delete(frameId));
    session.on("Page.frameStartedNavigating", ({ frameId, navigationType }) => {
      if (frameId !== id) return;
      this.isHoldingCalls ||= !/sameDocument/i.test(navigationType);
      this.#onStarted();
    });
    session.on("Page.frameStoppedLoading", ({ frameId }) => this.isHoldingCalls &&= frameId !== id);
    session.on("Page.frameNavigated", ({ frame }) => frame.id === id && this.#onNavigated(frame).catch(ignore));
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      if (frameId === id) onEvent({ type: "urlChanged", url });
    });
    session.on("Page.domContentEventFired", () => this.#readTitle());
    session.on("Page.javascriptDialogOpening", ({ type }) => {
      // WKWebView never asks before leaving a page.
      if (type === "beforeunload") session.send("Page.handleJavaScriptDialog", { accept: true }).catch(ignore);
    });
    session.on("Fetch.requestPaused", (event) => this.#onRequest(event).catch(ignore));
    session.on("Inspector.targetCrashed", () => {
      this.#crash.resolve();
      onEvent({ type: "crashed" });
    });
  }

  static async attach(
    connection: BrowserConnection,
    id: string,
    onEvent: (event: ViewEvent) => void,
    onDispose: () => void,
  ): Promise<ChromiumView> {
    const session = await connection.attach(id);
    const view = new ChromiumView(connection, session, id, onEvent, onDispose);
    await view.#unlessCrashed(Promise.all([
      // It also reports a crash from before we attached.
      session.send("Inspector.enable"),
      session.send("Page.enable"),
      session.send("Runtime.enable"),
      session.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
    ]));
    return view;
  }

  async #unlessCrashed(answer: Promise<unknown>): Promise<void> {
    await Promise.race([answer, this.#crash.promise]);
  }

  async #onNavigated({ url, urlFragment = "", unreachableUrl, loaderId }: Protocol.Page.Frame): Promise<void> {
    this.isHoldingCalls = false;
    if (!unreachableUrl) return this.onEvent({ type: "committed", url: url + urlFragment });
    const count = this.#loadCount;
    const load = await this.#lastLoad;
    if (count !== this.#loadCount) return;
    const message = (load?.loaderId === loaderId && load.errorText) || "The page could not be loaded";
    // An error status with no body is an empty page to WebKit, and a failure only to Chromium.
    if (message.includes("ERR_HTTP_RESPONSE_CODE_FAILURE")) return this.loadHtml("", unreachableUrl);
    this.onEvent({ type: "failed", url: unreachableUrl, message, cancelled: false });
  }

  async #onRequest({ requestId, frameId }: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const html = this.#substitute;
    if (frameId !== this.id || html === undefined) {
      return void await this.session.send("Fetch.continueRequest", { requestId });
    }
    this.#substitute = undefined;
    await this.session.send("Fetch.fulfillRequest", {
      requestId,
      responseCode: 200,
      responseHeaders: [{ name: "Content-Type", value: "text/html; charset=utf-8" }],
      body: Buffer.from(html).toString("base64"),
    });
    if (this.#substitute === undefined) await this.session.send("Fetch.disable");
  }

  async #checkTitle(): Promise<void> {
    const { targetInfo } = await this.connection.send("Target.getTargetInfo", { targetId: this.id });
    if (targetInfo.title !== this.#tabLabel) this.#readTitle();
    this.#tabLabel = targetInfo.title;
  }

  /** The target's own title falls back to the URL. */
  #readTitle(): void {
    this.session.send("Runtime.evaluate", { expression: "document.title" })
      .then(({ result }) => this.onEvent({ type: "titleChanged", title: String(result.value ?? "") }), ignore);
  }

  /** Resolves once the navigation that `command` asks for has started, or the command has ended. */
  async #start(command: Promise<unknown>): Promise<void> {
    this.#loadCount++;
    const started = new Promise<void>((resolve) => this.#onStarted = resolve);
    await within(START_WAIT_MS, Promise.race([started, command.catch(ignore)]));
  }

  #navigate(url: string): Promise<void> {
    const fail = (message: string, cancelled: boolean) => this.onEvent({ type: "failed", url, message, cancelled });
    this.#lastLoad = this.session.send("Page.navigate", { url }).then((response) => {
      // Any other failure commits an error page, and is reported then.
      if (response.errorText === "net::ERR_ABORTED" && !response.isDownload) fail(response.errorText, true);
      return response;
    }, (error: Error) => fail(error.message, false));
    return this.#start(this.#lastLoad);
  }

  load(url: string): Promise<void> {
    this.#substitute = undefined;
    return this.#navigate(url);
  }

  async loadHtml(html: string, baseUrl: string): Promise<void> {
    this.#substitute = html;
    const count = ++this.#loadCount;
    await within(START_WAIT_MS, this.session.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] }));
    if (count === this.#loadCount) await this.#navigate(baseUrl);
  }

  async traverse(direction: "back" | "forward"): Promise<void> {
    const { entries, currentIndex } = await this.session.send("Page.getNavigationHistory");
    const index = currentIndex + (direction === "back" ? -1 : 1);
    const entry = entries[index];
    // A web view's history does not hold the blank page that it starts on.
    if (!entry || (index === 0 && entry.url === "about:blank")) return;
    this.#substitute = undefined;
    await this.#start(this.session.send("Page.navigateToHistoryEntry", { entryId: entry.id }));
  }

  reload(): Promise<void> {
    return this.#start(this.session.send("Page.reload"));
  }

  call(body: string, world: "page" | "isolated"): Promise<ScriptResult> {
    return this.#worlds.call(body, world);
  }

  async addStartScript(source: string): Promise<void> {
    await this.#unlessCrashed(this.session.send("Page.addScriptToEvaluateOnNewDocument", { source }));
  }

  async resize(width: number, height: number): Promise<void> {
    const metrics = { width, height, deviceScaleFactor: 1, mobile: false };
    await this.#unlessCrashed(this.session.send("Emulation.setDeviceMetricsOverride", metrics));
  }

  async snapshot(): Promise<Uint8Array> {
    const { data } = await this.session.send("Page.captureScreenshot", { format: "png", optimizeForSpeed: true });
    return Buffer.from(data, "base64");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#titleTimer);
    this.onDispose();
    // A script in a loop would keep its process busy until Chromium lost patience.
    this.session.send("Runtime.terminateExecution").catch(ignore);
    await this.connection.send("Target.closeTarget", { targetId: this.id }).catch(ignore);
  }
}
