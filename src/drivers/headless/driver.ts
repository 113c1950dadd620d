import type { CDPSession, Protocol } from "puppeteer-core";
import { Emitter } from "../../base/emitter.ts";
import { messageOf, UnsupportedError } from "../../base/errors.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import {
  answerByPolicy,
  completeAnswer,
  type Dialog,
  type DialogAnswer,
  type DialogPolicy,
} from "../../page/dialog_policy.ts";
import type { InputEvent } from "../../page/input_events.ts";
import { type Box, EVALUATE_GLOBAL } from "../../page/protocol.ts";
import { covers } from "../../tab/capture.ts";
import {
  DocumentGoneError,
  type Download,
  type Driver,
  type DriverEvents,
  type Emulation,
  FrameGoneError,
  type FrameInfo,
  type PageScript,
  type Viewport,
} from "../../tab/driver.ts";
import type { Answer, Interceptor } from "../../tab/interception.ts";
import { answerChallenges, type KnownCredentials } from "./challenges.ts";
import { watchConsole } from "./console.ts";
import type { ContextState } from "./context_state.ts";
import { prepareDocuments } from "./documents.ts";
import { FrameTracker } from "./frames.ts";
import { dispatchInput } from "./input.ts";
import { release, toHeldRequest } from "./interception.ts";
import { goInHistory } from "./navigate.ts";
import { NetworkWatcher } from "./network.ts";
import { SessionSetup } from "./session_setup.ts";
import { HeadlessTabControl } from "./tab_control.ts";
import { Worlds } from "./worlds.ts";

const WORKERS: Protocol.Target.SetAutoAttachRequest = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };
const ignore = () => {};

/** One Chromium page, over a bare protocol session. */
export class HeadlessDriver implements Driver {
  readonly events: Emitter<DriverEvents> = new Emitter();
  readonly lacks: ReadonlySet<never> = new Set();
  readonly keepsCompiledCode = true;
  readonly endpoint: string;
  readonly ready: Promise<unknown>;
  readonly control: HeadlessTabControl;
  /** If set, it decides this tab's requests in place of the context's. */
  interceptor: Interceptor | undefined;
  readonly #frames: FrameTracker;
  readonly #worlds: Worlds;
  readonly #network: NetworkWatcher;
  readonly #setup: SessionSetup;
  #viewport: Viewport;
  #dialogHandler: ((dialog: Dialog) => Promise<DialogAnswer | undefined>) | undefined;
  /** Its own, and those of its workers. */
  readonly #sessions = new Set<CDPSession>();
  isClosed = false;

  /** @param session Of a page that waits for us before it runs. */
  constructor(
    readonly context: ContextState,
    readonly session: CDPSession,
    readonly targetId: string,
    readonly opener?: HeadlessDriver,
    /** Init scripts run in the blank page that it starts with, too. */
    preparesBlank = !!opener,
  ) {
    this.endpoint = `headless://${targetId}`;
    this.#viewport = opener?.viewport() ?? context.options.viewport;
    this.#setup = new SessionSetup(context.setup);
    this.#frames = new FrameTracker(session, targetId, this.events);
    this.#worlds = new Worlds(session, this.#frames);
    this.#network = new NetworkWatcher(this.events, targetId, () => !!this.context.interceptor);
    const admit = (progress: Progress, url: URL) => this.#admit(progress, url);
    const attach = () => {
      context.footprint?.block("it had a protocol session of its own");
      return context.chromium.connection.attach(targetId);
    };
    this.control = new HeadlessTabControl(
      this.events,
      this.#frames,
      this.#worlds,
      this.#setup,
      admit,
      attach,
      !!opener,
    );
    this.control.watch(session);

    session.on("Page.javascriptDialogOpening", (event) => this.#onDialog(event));
    session.on("Inspector.targetCrashed", () => this.onClosed("the page has crashed", true));
    // A dying browser ends its sessions first. Waiting a moment lets it give the real cause.
    context.chromium.connection.onEnd(session, () => queueMicrotask(() => this.onClosed("the tab was closed", false)));

    this.ready = Promise.all([
      ...prepareDocuments(session, context, preparesBlank),
      ...this.#setup.prepare(session, preparesBlank),
      this.#applyViewport(this.#viewport),
      ...this.#record(session),
    ]);
    this.ready.catch(ignore);
  }

  /** Records a page, frame or worker and those that it starts, then lets it run. */
  #record(session: CDPSession, targetId = this.targetId): Promise<unknown>[] {
    watchConsole(session, this.events, (contextId) => this.#worlds.frameOf(session, contextId) ?? targetId);
    answerChallenges(session, () => this.#credentials);
    this.#sessions.add(session);
    const { connection } = this.context.chromium;
    connection.onEnd(session, () => this.#sessions.delete(session));
    session.on("Fetch.requestPaused", (event) => this.#onHeld(session, event));
    session.on("Target.attachedToTarget", async ({ sessionId, targetInfo, waitingForDebugger }) => {
      const worker = connection.session(sessionId)!;
      this.#network.introduce(worker, targetInfo);
      if (targetInfo.type === "iframe") this.context.coverage?.watchPage(worker, targetInfo.targetId, false);
      else this.context.coverage?.watchWorker(worker, targetInfo);
      if (targetInfo.type === "service_worker") {
        await this.#network.keepServiceWorkerBodies(() => connection.attach(this.targetId)).catch(ignore);
      }
      if (targetInfo.type === "iframe") {
        this.#frames.watch(worker);
        this.#worlds.watch(worker);
        this.control.watch(worker);
        Promise.all([...prepareDocuments(worker, this.context, false), ...this.#setup.prepare(worker, false)])
          .catch(ignore);
      }
      if (/^(service_)?worker$/.test(targetInfo.type)) {
        connection.onEnd(worker, this.control.addWorker(worker, targetInfo, waitingForDebugger));
      }
      await this.recordWorker(worker, targetInfo.targetId);
    });
    return [
      session.send("Runtime.enable"),
      ...this.#network.watch(session),
      ...session === this.session ? [] : this.#setup.emulateNetworkIn(session),
      this.#hold(session),
      session.send("Target.setAutoAttach", WORKERS),
      session.send("Runtime.runIfWaitingForDebugger"),
    ];
  }

  async recordWorker(session: CDPSession, targetId: string): Promise<void> {
    await Promise.all(this.#record(session, targetId)).catch(ignore);
  }

  frames(): readonly FrameInfo[] {
    return this.#frames.list();
  }

  get isNavigating(): boolean {
    return !!this.#frames.main.pending;
  }

  /** Replies and events share one ordered channel. */
  async refresh(progress: Progress): Promise<void> {
    await progress.race(
      Promise.all([...this.#frames.sessions].map((each) => each.send("Runtime.getIsolateId").catch(ignore))),
    );
  }

  viewport(): Viewport {
    return this.#viewport;
  }

  async setViewport(progress: Progress, viewport: Viewport): Promise<void> {
    await progress.race(this.#applyViewport(viewport));
    this.#viewport = viewport;
    this.events.emit("viewportChanged", undefined);
  }

  #applyViewport(viewport: Viewport): Promise<unknown> {
    const { isMobile: mobile = false, screen = viewport } = this.#setup.emulation;
    const isLandscape = viewport.width > viewport.height;
    return this.session.send("Emulation.setDeviceMetricsOverride", {
      ...{ ...viewport, mobile, screenWidth: screen.width, screenHeight: screen.height },
      screenOrientation: mobile && !isLandscape
        ? { type: "portraitPrimary", angle: 0 }
        : { type: "landscapePrimary", angle: mobile ? 90 : 0 },
    });
  }

  /** Its own on top of its context's. */
  get emulation(): Emulation {
    return this.#setup.emulation;
  }

  /** Its own, and those of frames in other processes. */
  get frameSessions(): CDPSession[] {
    return [...this.#frames.sessions];
  }

  async emulate(progress: Progress, emulation: Emulation): Promise<void> {
    this.#setup.update(emulation);
    await progress.race(this.applyEmulation());
  }

  applyEmulation(): Promise<unknown> {
    const { isMobile, screen } = this.#setup.emulation;
    const workers = this.#sessions.difference(this.#frames.sessions);
    return Promise.all([
      ...this.frameSessions.flatMap((session) => this.#setup.emulateIn(session)),
      Promise.allSettled([...workers].flatMap((session) => this.#setup.emulateNetworkIn(session))),
      (isMobile || screen) && this.#applyViewport(this.#viewport),
      this.#credentials.server && this.holdRequests(),
    ]);
  }

  async addInitScript(progress: Progress, source: string): Promise<void> {
    await progress.race(this.#setup.addScript(source, this.frameSessions));
  }

  /** Takes back the init scripts and the binding that its spec has added. */
  dropScripts(): Promise<unknown> {
    return this.#setup.dropFrom(this.session);
  }

  async navigate(progress: Progress, to: URL | "back" | "forward" | "reload"): Promise<void> {
    if (typeof to === "string") return goInHistory(progress, this.session, this.#frames, to);
    await this.control.navigateFrame(progress, this.targetId, to);
  }

  async #admit(progress: Progress, { protocol }: URL): Promise<void> {
    if (protocol !== "file:") return;
    if (this.context.chromium.borrowed?.isLocal === false) {
      throw new UnsupportedError("with --connect, file: URLs need a browser on this machine");
    }
    await progress.race(this.context.guardFiles());
  }

  get #credentials(): KnownCredentials {
    return { server: this.#setup.emulation.httpCredentials, proxy: this.context.options.proxy };
  }

  /** Takes up what the context now wants held. */
  holdRequests(): Promise<unknown> {
    return Promise.all([...this.#sessions].map((session) => this.#hold(session)));
  }

  async #hold(session: CDPSession): Promise<void> {
    const { bypassesCache: cacheDisabled } = this.context;
    if (cacheDisabled !== undefined) session.send("Network.setCacheDisabled", { cacheDisabled }).catch(ignore);
    const handleAuthRequests = !!(this.#credentials.server || this.#credentials.proxy?.username);
    const holdsAll = handleAuthRequests || this.interceptor || this.context.interceptor;
    const patterns = [...this.context.guardsFiles ? ["file:*"] : [], ...holdsAll ? ["http*"] : []]
      .map((urlPattern) => ({ urlPattern }));
    if (!patterns.length) return;
    const enabling = session.send("Fetch.enable", { patterns, handleAuthRequests });
    // A dedicated worker has no such domain: its page holds its requests.
    await (session === this.session ? enabling : enabling.catch(ignore));
  }

  async #onHeld(session: CDPSession, event: Protocol.Fetch.RequestPausedEvent): Promise<void> {
    const { requestId, networkId, request: { url } } = event;
    if (url.startsWith("file:")) return this.#onFileRequest(session, event);
    const held = await toHeldRequest(session, event);
    this.#network.onHeld(networkId ?? "", held.body);
    const exchange = () => this.#network.exchangeOf(networkId ?? "", url);
    const source = {
      targetId: this.targetId,
      frameId: event.frameId,
      isRedirect: !!event.redirectedRequestId,
      isServiceWorker: this.#network.isServiceWorker(session),
      exchange,
    };
    const answer: Answer = await (this.interceptor ?? this.context.interceptor)?.({ ...held, source }) ??
      { kind: "continue" };
    this.#network.onAnswer(networkId ?? "", url, answer);
    if (answer.kind === "abort" && answer.breaksAt) await this.context.allowLoopback();
    await release(session, event, answer).catch((error) => {
      // Most often the page has given the request up meanwhile.
      if (/header|status/i.test(messageOf(error))) {
        this.events.emit("note", `Cannot answer ${url}: ${messageOf(error)}`);
      }
      return session.send("Fetch.failRequest", { requestId, errorReason: "Failed" }).catch(ignore);
    });
  }

  #onFileRequest(session: CDPSession, { requestId, request }: Protocol.Fetch.RequestPausedEvent): void {
    try {
      this.context.options.checkFileUrl(new URL(request.url));
      session.send("Fetch.continueRequest", { requestId }).catch(ignore);
    } catch (error) {
      this.events.emit("note", messageOf(error));
      session.send("Fetch.failRequest", { requestId, errorReason: "AccessDenied" }).catch(ignore);
    }
  }

  async evaluate(progress: Progress, script: PageScript): Promise<string> {
    const inWorker = this.control.evaluateInWorker(script.frameId, script.expression);
    return inWorker ? await progress.race(inWorker) : (await this.#worlds.evaluate(progress, script, true)).value;
  }

  revealListeners(frameId: string): void {
    this.#worlds.runAsConsole(frameId, `${EVALUATE_GLOBAL}.answerAboutListeners(getEventListeners)`);
  }

  async contentFrame(progress: Progress, script: PageScript): Promise<string | undefined> {
    const { objectId } = await this.#worlds.evaluate(progress, script, false);
    const described = objectId &&
      await progress.race(this.#frames.sessionOf(script.frameId).send("DOM.describeNode", { objectId }).catch(ignore));
    const frameId = described ? described.node.frameId : undefined;
    return frameId && this.#frames.has(frameId) ? frameId : undefined;
  }

  async input(progress: Progress, events: readonly InputEvent[], then: PageScript): Promise<string | undefined> {
    await dispatchInput(progress, this.session, events);
    try {
      return await this.evaluate(progress, then);
    } catch (error) {
      if (!(error instanceof DocumentGoneError || error instanceof FrameGoneError)) throw error;
    }
  }

  async screenshot(progress: Progress, area?: { clip: Box; view: Box }): Promise<Uint8Array> {
    const { data } = await progress.race(this.session.send("Page.captureScreenshot", {
      optimizeForSpeed: true,
      ...area && { clip: { ...area.clip, scale: 1 }, captureBeyondViewport: !covers(area.view, area.clip) },
    }));
    return fromBase64(data);
  }

  setDialogPolicy(_: Progress, policy: DialogPolicy): Promise<void> {
    this.context.dialogPolicy = policy;
    return Promise.resolve();
  }

  handleDialogs(handler: ((dialog: Dialog) => Promise<DialogAnswer | undefined>) | undefined): void {
    this.#dialogHandler = handler;
  }

  async #onDialog({ type, message, defaultPrompt }: Protocol.Page.JavascriptDialogOpeningEvent): Promise<void> {
    const dialog: Dialog = { type, message, defaultValue: defaultPrompt ?? "" };
    const answer = Promise.resolve(this.#dialogHandler?.(dialog)).catch(() => undefined)
      .then((chosen) => chosen ? completeAnswer(dialog, chosen) : answerByPolicy(dialog, this.context.dialogPolicy));
    this.events.emit("dialog", { dialog, answer });
    const { accepted, promptText } = await answer;
    await this.session.send("Page.handleJavaScriptDialog", { accept: accepted, promptText }).catch(ignore);
    if (type === "beforeunload" && !accepted) this.#frames.drop(this.targetId);
  }

  onDownload(frameId: string, download: Download): void {
    // A link that opens a window only to download is, to the script, a download of the tab that it is in.
    const isEmptyPopup = this.opener && this.#frames.main.url === "about:blank";
    (isEmptyPopup ? this.opener : this).events.emit("download", download);
    this.#frames.drop(frameId);
  }

  async interruptPage(progress: Progress): Promise<void> {
    await progress.race(
      Promise.all([this.session.send("Page.stopLoading"), this.session.send("Runtime.terminateExecution")]),
    );
  }

  abandonTransfers(): Promise<void> {
    this.#network.abandon("the spec ended first");
    this.context.downloads.abandon();
    return Promise.resolve();
  }

  onClosed(reason: string, crashed: boolean): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.events.emit("closed", { reason, crashed });
    this.#network.abandon(reason);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { connection } = this.context.chromium;
    await this.context.coverage?.beforeClose(this.session);
    await attemptWithin(1000, () => connection.send("Target.closeTarget", { targetId: this.targetId }));
    this.onClosed("the tab was closed", false);
  }
}
