import { Buffer } from "node:buffer";
import type { CDPSession, Protocol } from "puppeteer-core";
import type { ViewEvent } from "../engine.ts";
import { within } from "../timing.ts";
import type { Watcher } from "./watcher.ts";

const START_WAIT_MS = 1000;
const BLANK = "about:blank";
const ignore = () => {};

/** Starts the top frame's loads, and reports their ends as WebKit would. */
export class Loader {
  isHoldingCalls = false;
  /** Until the next load starts. */
  hasCrashed = false;
  /** The answer to the next request for the top document. */
  #substitute: { html: string; status: number } | undefined;
  /** What the next blank document is filled with. */
  #filling: string | undefined;
  #showsOwnErrorPage = false;
  #lastLoad: Promise<Protocol.Page.NavigateResponse | void> | undefined;
  #loadCount = 0;
  #onStarted = ignore;

  constructor(
    readonly session: CDPSession,
    readonly topFrameId: string,
    readonly watcher: Watcher,
    readonly onEvent: (event: ViewEvent) => void,
  ) {
    const id = topFrameId;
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
    session.on("Fetch.requestPaused", (event) => this.#onRequest(event).catch(ignore));
    session.on("Fetch.authRequired", ({ requestId }) => {
      const authChallengeResponse = { response: "CancelAuth" } as const;
      session.send("Fetch.continueWithAuth", { requestId, authChallengeResponse }).catch(ignore);
    });
  }

  /** The page has been kept from leaving. Chromium tells of that only for a load that has a URL. */
  onStayed(): void {
    this.isHoldingCalls = false;
    if (!this.#lastLoad) this.onEvent({ type: "failed", url: "", message: "The page was not left", cancelled: true });
  }

  async #onNavigated({ url, urlFragment = "", unreachableUrl, loaderId }: Protocol.Page.Frame): Promise<void> {
    this.#showsOwnErrorPage = !!unreachableUrl;
    const html = this.#filling;
    if (html !== undefined && url === BLANK) {
      this.#filling = undefined;
      this.session.send("Page.setDocumentContent", { frameId: this.topFrameId, html }).catch(ignore);
    }
    this.isHoldingCalls = false;
    const status = url.startsWith("http") ? this.watcher.status : undefined;
    if (!unreachableUrl) return this.onEvent({ type: "committed", url: url + urlFragment, status });
    const count = this.#loadCount;
    const load = await this.#lastLoad;
    if (count !== this.#loadCount) return;
    const message = (load?.loaderId === loaderId && load.errorText) || "The page could not be loaded";
    // An error status with no body is an empty page to WebKit, and a failure only to Chromium.
    if (message.includes("ERR_HTTP_RESPONSE_CODE_FAILURE")) {
      return this.loadHtml("<html></html>", unreachableUrl, this.watcher.status);
    }
    this.onEvent({ type: "failed", url: unreachableUrl, message, cancelled: false });
  }

  async #onRequest({ requestId, frameId }: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const substitute = this.#substitute;
    if (frameId !== this.topFrameId || !substitute) {
      return void await this.session.send("Fetch.continueRequest", { requestId });
    }
    this.#substitute = undefined;
    await this.session.send("Fetch.fulfillRequest", {
      requestId,
      responseCode: substitute.status,
      responseHeaders: [{ name: "Content-Type", value: "text/html; charset=utf-8" }],
      body: Buffer.from(substitute.html).toString("base64"),
    });
  }

  /** Resolves once the navigation that `command` asks for has started, or the command has ended. */
  async #start(command: Promise<unknown>): Promise<void> {
    this.#loadCount++;
    this.hasCrashed = false;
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
    this.#substitute = this.#filling = undefined;
    return this.#navigate(url);
  }

  loadHtml(html: string, baseUrl?: string, status = 200): Promise<void> {
    [this.#substitute, this.#filling] = baseUrl ? [{ html, status }, undefined] : [undefined, html];
    if (baseUrl || !this.#showsOwnErrorPage || this.hasCrashed) return this.#navigate(baseUrl ?? BLANK);
    // Or going back would lead to the load that failed.
    return this.#start(this.session.send("Runtime.evaluate", { expression: `location.replace("${BLANK}")` }));
  }

  async traverse(direction: "back" | "forward"): Promise<boolean> {
    const { entries, currentIndex } = await this.session.send("Page.getNavigationHistory");
    const index = currentIndex + (direction === "back" ? -1 : 1);
    const entry = entries[index];
    // A web view's history does not hold the blank page that it starts on.
    if (!entry || (index === 0 && entry.url === BLANK)) return false;
    this.#substitute = this.#filling = this.#lastLoad = undefined;
    await this.#start(this.session.send("Page.navigateToHistoryEntry", { entryId: entry.id }));
    return true;
  }

  reload(): Promise<void> {
    this.#lastLoad = undefined;
    return this.#start(this.session.send("Page.reload"));
  }
}
