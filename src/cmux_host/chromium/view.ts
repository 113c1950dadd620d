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
import { Loader } from "./loader.ts";
import { Watcher } from "./watcher.ts";
import { worldName, Worlds } from "./worlds.ts";

/** Chromium has no event for a new title. */
const TITLE_CHECK_MS = 250;
const REFUSAL_MS = 1000;
const CRASHED: ScriptResult = { ok: false, gone: true, message: "The web content process has ended" };
const ignore = () => {};

/** Gives up on `answer` if something has happened, or once it does and `listeners` are called. */
function unless<T>(answer: Promise<T>, hasHappened: boolean, listeners: Set<() => void>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => resolve(undefined);
    listeners.add(giveUp);
    answer.then(resolve, reject).finally(() => listeners.delete(giveUp));
    if (hasHappened) giveUp();
  });
}

function flatten({ frame, childFrames = [] }: Protocol.Page.FrameTree, parentOrigin = "null"): FrameInfo[] {
  const { id, parentId = null, url, urlFragment = "", name = "", securityOrigin } = frame;
  const origin = url.startsWith("about:") ? parentOrigin : securityOrigin;
  const own = { frameId: id, parentFrameId: parentId, url: url + urlFragment || "about:blank", name, origin };
  return [own, ...childFrames.flatMap((child) => flatten(child, origin))];
}

export class ChromiumView implements View {
  readonly frameIds: Set<string>;
  dialogs: Dialog[] = [];
  readonly #worlds: Worlds;
  readonly #input: Input;
  readonly #loader: Loader;
  readonly #watcher: Watcher;
  readonly #titleTimer = setInterval(() => this.#checkTitle().catch(ignore), TITLE_CHECK_MS);
  #tabLabel = "";
  #isShown = true;
  #windowId = 0;
  #refusal: Promise<unknown> | undefined;
  /** A crashed page never answers the commands that it has been sent. */
  readonly #onCrash = new Set<() => void>();
  readonly #onDialog = new Set<() => void>();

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
    this.#loader = new Loader(session, id, this.#watcher, onEvent);
    session.on("Page.frameAttached", ({ frameId }) => this.frameIds.add(frameId));
    session.on("Page.frameDetached", ({ frameId }) => this.frameIds.delete(frameId));
    session.on("Page.domContentEventFired", () => {
      onEvent({ type: "loadState", state: "domcontentloaded" });
      this.#readTitle();
    });
    session.on("Page.loadEventFired", () => onEvent({ type: "loadState", state: "load" }));
    session.on("Page.javascriptDialogOpening", ({ type, message, defaultPrompt = "" }) => {
      this.dialogs = [{ id: crypto.randomUUID(), type, message, defaultText: defaultPrompt }];
      this.#onDialog.forEach((giveUp) => giveUp());
      onEvent({ type: "dialog", dialog: this.dialogs[0]! });
    });
    session.on("Page.javascriptDialogClosed", ({ result }) => this.#onDialogClosed(result));
    session.on("Inspector.targetCrashed", () => {
      this.#loader.hasCrashed = true;
      this.#loader.isHoldingCalls = false;
      this.#onDialogClosed(true);
      this.#onCrash.forEach((giveUp) => giveUp());
      onEvent({ type: "crashed" });
    });
  }

  get isHoldingCalls(): boolean {
    return this.#loader.isHoldingCalls;
  }

  /** The page waits to start until this has been sent. */
  async setUp({ width, height }: Size, isPopup: boolean): Promise<void> {
    const { session, topFrameId: targetId } = this;
    const source = `${assetText("host_focus.js")}("chromium")`;
    const window = this.connection.send("Browser.getWindowForTarget", { targetId });
    await this.#unlessBlocked(Promise.all([
      window,
      // It also reports a crash from before we attached.
      session.send("Inspector.enable"),
      session.send("Page.enable"),
      session.send("Runtime.enable"),
      session.send("Fetch.enable", { patterns: [{ resourceType: "Document" }], handleAuthRequests: true }),
      ...[undefined, worldName("isolated")].map((worldName) =>
        session.send("Page.addScriptToEvaluateOnNewDocument", { source, worldName, runImmediately: true })
      ),
      this.present({ isShown: true, isFocused: false }),
      this.watch(isPopup),
      this.resize(width, height),
      session.send("Runtime.runIfWaitingForDebugger"),
    ]));
    this.#windowId = (await window).windowId;
  }

  #unlessCrashed<T>(answer: Promise<T>): Promise<T | undefined> {
    return unless(answer, this.#loader.hasCrashed, this.#onCrash);
  }

  /** For a setting, which the page takes up once its dialog has closed. */
  async #unlessBlocked(answer: Promise<unknown>): Promise<void> {
    await unless(this.#unlessCrashed(answer), this.dialogs.length > 0, this.#onDialog);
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
    if (dialog.type === "beforeunload" && !wasAccepted) this.#loader.onStayed();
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

  /** Until the page has heard that it may stay, Chromium takes that as the answer for the next load too. */
  #afterRefusal<T>(start: () => Promise<T>): Promise<T> {
    return this.#refusal?.then(start) ?? start();
  }

  load(url: string): Promise<void> {
    return this.#afterRefusal(() => this.#loader.load(url));
  }

  loadHtml(html: string, baseUrl?: string): Promise<void> {
    return this.#loader.loadHtml(html, baseUrl);
  }

  traverse(direction: "back" | "forward"): Promise<boolean> {
    return this.#afterRefusal(() => this.#loader.traverse(direction));
  }

  reload(): Promise<void> {
    return this.#afterRefusal(() => this.#loader.reload());
  }

  async call(body: string, world: World, frameId?: string): Promise<ScriptResult> {
    if (this.#loader.hasCrashed) return CRASHED;
    return await this.#unlessCrashed(this.#worlds.call(body, world, frameId)) ?? CRASHED;
  }

  async addStartScript(source: string, world: World = "page"): Promise<void> {
    const script = { source, worldName: worldName(world) };
    await this.#unlessBlocked(this.session.send("Page.addScriptToEvaluateOnNewDocument", script));
  }

  async resize(width: number, height: number): Promise<void> {
    const metrics = { width, height, deviceScaleFactor: 1, mobile: false };
    await this.#unlessBlocked(this.session.send("Emulation.setDeviceMetricsOverride", metrics));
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
    const answered = this.session.send("Page.handleJavaScriptDialog", answer).catch(ignore);
    if (dialog.type === "beforeunload" && !accept) {
      const heard = answered.then(() => this.session.send("Runtime.evaluate", { expression: "0" })).catch(ignore);
      this.#refusal = within(REFUSAL_MS, heard).then(() => this.#refusal = undefined);
    }
    await answered;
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
