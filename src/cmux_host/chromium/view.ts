import { Buffer } from "node:buffer";
import type { CDPSession, Protocol } from "puppeteer-core";
import { assetText } from "../../base/assets.ts";
import type { BrowserConnection } from "../../drivers/headless/connection.ts";
import type {
  Dialog,
  FrameInfo,
  KeyInput,
  MouseInput,
  OpenView,
  Rectangle,
  ScriptResult,
  Size,
  View,
  ViewEvent,
  World,
} from "../engine.ts";
import { within } from "../timing.ts";
import { Input } from "./input.ts";
import { Watcher } from "./watcher.ts";
import { worldName, Worlds } from "./worlds.ts";

/** Chromium has no event for a new title. */
const TITLE_CHECK_MS = 250;
const START_WAIT_MS = 1000;
const BLANK = "about:blank";
const CRASHED: ScriptResult = { ok: false, gone: true, message: "The web content process has ended" };
const ignore = () => {};

function flatten({ frame, childFrames = [] }: Protocol.Page.FrameTree, parentOrigin = "null"): FrameInfo[] {
  const { id, parentId = null, url, urlFragment = "", name = "", securityOrigin } = frame;
  const origin = url.startsWith("about:") ? parentOrigin : securityOrigin;
  const own = { frameId: id, parentFrameId: parentId, url: url + urlFragment || BLANK, name, origin };
  return [own, ...childFrames.flatMap((child) => flatten(child, origin))];
}

export class ChromiumView implements View {
  readonly frameIds: Set<string>;
  isHoldingCalls = false;
  dialogs: Dialog[] = [];
  readonly #worlds: Worlds;
  readonly #input: Input;
  readonly #watcher: Watcher;
  readonly #titleTimer = setInterval(() => this.#checkTitle().catch(ignore), TITLE_CHECK_MS);
  #tabLabel = "";
  /** The answer to the next request for the top document. */
  #substitute: { html: string; status: number } | undefined;
  /** What the next blank document is filled with. */
  #filling: string | undefined;
  #showsOwnErrorPage = false;
  #isShown = true;
  #windowId = 0;
  #lastLoad: Promise<Protocol.Page.NavigateResponse | void> | undefined;
  #loadCount = 0;
  #onStarted = ignore;
  /** A crashed page never answers the commands that it has been sent. */
  readonly #onCrash = new Set<() => void>();
  #hasCrashed = false;

  /** @param topFrameId It is also the target's id. */
  constructor(
    readonly connection: BrowserConnection,
    readonly session: CDPSession,
    readonly topFrameId: string,
    readonly onEvent: (event: ViewEvent) => void,
    readonly onDispose: () => void,
  ) {
    Deno.unrefTimer(this.#titleTimer);
    const id = topFrameId;
    this.frameIds = new Set([id]);
    this.#worlds = new Worlds(session, id);
    this.#input = new Input(session);
    this.#watcher = new Watcher(session, id, onEvent);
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
    session.on("Page.domContentEventFired", () => {
      onEvent({ type: "loadState", state: "domcontentloaded" });
      this.#readTitle();
    });
    session.on("Page.loadEventFired", () => onEvent({ type: "loadState", state: "load" }));
    session.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt = "" }) => {
      this.dialogs = [{ id: crypto.randomUUID(), type, message, defaultText: defaultPrompt }];
      onEvent({ type: "dialog", dialog: this.dialogs[0]! });
    });
    session.on("Page.javascriptDialogClosed", ({ result }) => this.#onDialogClosed(result));
    session.on("Fetch.requestPaused", (event) => this.#onRequest(event).catch(ignore));
    session.on("Fetch.authRequired", ({ requestId }) => {
      const authChallengeResponse = { response: "CancelAuth" } as const;
      session.send("Fetch.continueWithAuth", { requestId, authChallengeResponse }).catch(ignore);
    });
    session.on("Inspector.targetCrashed", () => {
      this.#hasCrashed = true;
      this.isHoldingCalls = false;
      this.#onDialogClosed(true);
      this.#onCrash.forEach((giveUp) => giveUp());
      onEvent({ type: "crashed" });
    });
  }

  async setUp({ width, height }: Size): Promise<void> {
    const { session, topFrameId: targetId } = this;
    const source = `${assetText("host_focus.js")}("chromium")`;
    const [window, tree] = await this.#unlessCrashed(Promise.all([
      this.connection.send("Browser.getWindowForTarget", { targetId }),
      session.send("Page.getFrameTree"),
      // It also reports a crash from before we attached.
      session.send("Inspector.enable"),
      session.send("Page.enable"),
      session.send("Runtime.enable"),
      session.send("Fetch.enable", { patterns: [{ resourceType: "Document" }], handleAuthRequests: true }),
      ...[undefined, worldName("isolated")].map((worldName) =>
        session.send("Page.addScriptToEvaluateOnNewDocument", { source, worldName, runImmediately: true })
      ),
      this.present({ isShown: true, isFocused: false }),
      this.watch(false),
      this.resize(width, height),
    ])) ?? [];
    this.#windowId = window?.windowId ?? 0;
    // A popup may have got ahead of us.
    const url = tree && flatten(tree.frameTree)[0]!.url;
    if (url && URL.canParse(url) && url !== BLANK) this.onEvent({ type: "committed", url });
  }

  #unlessCrashed<T>(answer: Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const giveUp = () => resolve(undefined);
      this.#onCrash.add(giveUp);
      answer.then(resolve, reject).finally(() => this.#onCrash.delete(giveUp));
      if (this.#hasCrashed) giveUp();
    });
  }

  /** The page takes commands in order, but none while it is blocked or between documents. So they are not awaited. */
  #tell(commands: Promise<unknown>): Promise<void> {
    commands.catch(ignore);
    return Promise.resolve();
  }

  #onDialogClosed(wasAccepted: boolean): void {
    const [dialog] = this.dialogs;
    this.dialogs = [];
    if (!dialog) return;
    this.onEvent({ type: "dialogClosed", id: dialog.id });
    if (dialog.type !== "beforeunload" || wasAccepted) return;
    this.isHoldingCalls = false;
    if (!this.#lastLoad) this.onEvent({ type: "failed", url: "", message: "The page was not left", cancelled: true });
  }

  async #onNavigated({ url, urlFragment = "", unreachableUrl, loaderId }: Protocol.Page.Frame): Promise<void> {
    this.#showsOwnErrorPage = !!unreachableUrl;
    const html = this.#filling;
    if (html !== undefined && url === BLANK) {
      this.#filling = undefined;
      this.#tell(this.session.send("Page.setDocumentContent", { frameId: this.topFrameId, html }));
    }
    this.isHoldingCalls = false;
    const status = url.startsWith("http") ? this.#watcher.status : undefined;
    if (!unreachableUrl) return this.onEvent({ type: "committed", url: url + urlFragment, status });
    const count = this.#loadCount;
    const load = await this.#lastLoad;
    if (count !== this.#loadCount) return;
    const message = (load?.loaderId === loaderId && load.errorText) || "The page could not be loaded";
    // An error status with no body is an empty page to WebKit, and a failure only to Chromium.
    if (message.includes("ERR_HTTP_RESPONSE_CODE_FAILURE")) {
      return this.loadHtml("<html></html>", unreachableUrl, this.#watcher.status);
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

  async #checkTitle(): Promise<void> {
    const { targetInfo } = await this.connection.send("Target.getTargetInfo", { targetId: this.topFrameId });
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
    this.#hasCrashed = false;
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
    if (baseUrl || !this.#showsOwnErrorPage || this.#hasCrashed) return this.#navigate(baseUrl ?? BLANK);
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

  async call(body: string, world: World, frameId?: string): Promise<ScriptResult> {
    if (this.#hasCrashed) return CRASHED;
    return await this.#unlessCrashed(this.#worlds.call(body, world, frameId)) ?? CRASHED;
  }

  async addStartScript(source: string, world: World = "page"): Promise<void> {
    const script = { source, worldName: worldName(world) };
    await this.#unlessCrashed(this.session.send("Page.addScriptToEvaluateOnNewDocument", script));
  }

  async resize(width: number, height: number): Promise<void> {
    const metrics = { width, height, deviceScaleFactor: 1, mobile: false };
    await this.#unlessCrashed(this.session.send("Emulation.setDeviceMetricsOverride", metrics));
  }

  async snapshot(area?: Rectangle): Promise<Uint8Array> {
    const { data } = await this.session.send("Page.captureScreenshot", {
      format: "png",
      optimizeForSpeed: true,
      ...area && { clip: { ...area, scale: 1 }, captureBeyondViewport: true },
    });
    return Buffer.from(data, "base64");
  }

  async present({ isShown, isFocused }: { isShown: boolean; isFocused: boolean }): Promise<void> {
    // The mark that ../page/focus_entry.ts looks for.
    const features = [{ name: "prefers-reduced-transparency", value: isFocused ? "" : "reduce" }];
    this.#tell(this.session.send("Emulation.setEmulatedMedia", { features }));
    this.#tell(this.session.send("Emulation.setFocusEmulationEnabled", { enabled: isShown }));
    if (isShown === this.#isShown) return;
    this.#isShown = isShown;
    const bounds = { windowState: isShown ? "normal" : "minimized" } as const;
    await this.connection.send("Browser.setWindowBounds", { windowId: this.#windowId, bounds });
  }

  async answerDialog(id: string, accept: boolean, text?: string): Promise<void> {
    const dialog = this.dialogs.find((dialog) => dialog.id === id);
    if (!dialog) return;
    const answer = { accept, promptText: text ?? dialog.defaultText };
    await this.session.send("Page.handleJavaScriptDialog", answer).catch(ignore);
  }

  key(input: KeyInput): Promise<void> {
    return this.#unlessCrashed(this.#input.key(input));
  }

  mouse(input: MouseInput): Promise<void> {
    return this.#unlessCrashed(this.#input.mouse(input));
  }

  async insertText(text: string): Promise<void> {
    await this.#unlessCrashed(this.session.send("Input.insertText", { text }));
  }

  watch(isWatched: boolean): Promise<void> {
    return this.#tell(this.#watcher.turn(isWatched));
  }

  /** @returns Whether it was taken. */
  offerPopup(open: OpenView): boolean {
    if (this.#watcher.isOn) this.onEvent({ type: "popup", url: this.#watcher.popupUrl, open });
    return this.#watcher.isOn;
  }

  async frames(): Promise<FrameInfo[]> {
    const tree = await this.#unlessCrashed(this.session.send("Page.getFrameTree"));
    return tree ? flatten(tree.frameTree) : [];
  }

  answerFileChooser(id: string, paths: string[]): Promise<void> {
    return this.#watcher.answerChooser(id, paths);
  }

  async pdf({ width, height, ...rest }: Size & { landscape: boolean; printBackground: boolean }): Promise<Uint8Array> {
    const { data } = await this.session.send("Page.printToPDF", { paperWidth: width, paperHeight: height, ...rest });
    return Buffer.from(data, "base64");
  }

  setUserAgent(userAgent = ""): Promise<void> {
    return this.#tell(this.session.send("Emulation.setUserAgentOverride", { userAgent }));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#titleTimer);
    this.onDispose();
    // A script in a loop would keep its process busy until Chromium lost patience.
    this.session.send("Runtime.terminateExecution").catch(ignore);
    await this.connection.send("Target.closeTarget", { targetId: this.topFrameId }).catch(ignore);
  }
}
