import * as z from "zod";
import { Emitter } from "../../base/emitter.ts";
import { type TabspecError, UnsupportedError, UsageError } from "../../base/errors.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { type Line, type Mail, MAIN_FRAME } from "../../page/cmux/wire.ts";
import type { DialogPolicy } from "../../page/dialog_policy.ts";
import type { Upload } from "../../page/fields.ts";
import type { InputEvent } from "../../page/input_events.ts";
import type { Box } from "../../page/protocol.ts";
import { type CmuxWay, describeLimit, type Feature, neverBy, unsupported } from "../../tab/capabilities.ts";
import {
  type ContextOptions,
  DocumentGoneError,
  type Driver,
  type DriverEvents,
  type Emulation,
  type Exchange,
  FrameGoneError,
  type FrameInfo,
  type PageScript,
  servedOriginOf,
  type Viewport,
} from "../../tab/driver.ts";
import type { Interceptor } from "../../tab/interception.ts";
import { DEFAULT_VIEWPORT } from "../../tab/viewport.ts";
import { askToLeave } from "./ask_to_leave.ts";
import { Attachment } from "./attachment.ts";
import { awaitPaint, captureArea, captureViewport } from "./capture.ts";
import { PageChannel } from "./channel.ts";
import { type DialogHandler, DialogRelay } from "./dialog_relay.ts";
import { decideHeld } from "./held_requests.ts";
import { NativeKeys } from "./native_keys.ts";
import { Navigator } from "./navigator.ts";
import { PageTools } from "./page_tools.ts";
import { PageTraffic } from "./page_traffic.ts";
import type { Traits } from "./probe.ts";
import { holdScript, hookScripts, laterScript, policyScript } from "./scripts.ts";
import type { CmuxClient } from "./socket/mod.ts";
import { anyResult, hasCode, type Surface } from "./surface.ts";
import { suitsCmux, UPLOAD_METHOD, uploadFromDisk } from "./uploads.ts";

const UNLOAD_PATIENCE_MS = 3000;
const RELEASE_PATIENCE_MS = 60_000;
const HIDDEN_NOTE = "cmux was not showing the page, so its timers ran slowly and it was not rendered. " +
  "Keep cmux's window and this workspace in view";
const viewportReading = z.object({ width: z.number(), height: z.number(), deviceScaleFactor: z.number() });

export interface SurfaceSource {
  /** Whether its surfaces have a profile that nothing else uses. */
  isIsolated: boolean;
  client: CmuxClient;
  traits: Traits;
  open(url?: string): Promise<Surface>;
  /** Makes ours a surface that one of ours has opened. */
  adopt(id: string): Surface;
}

/** One tab in cmux's browser pane. */
export class CmuxDriver implements Driver {
  readonly events: Emitter<DriverEvents> = new Emitter();
  readonly way: CmuxWay = "methods";
  readonly lacks: Set<Feature> = new Set(neverBy("methods"));
  protected readonly navigator: Navigator = new Navigator(() => this.channel, this.events);
  protected readonly traffic: PageTraffic = new PageTraffic(this.events);
  protected readonly tools: PageTools = new PageTools(() => this.channel);
  readonly #keys: NativeKeys = new NativeKeys(() => this.channel, this.tools);
  readonly #dialogs: DialogRelay = new DialogRelay(() => this.channel, this.events);
  /** Set if the surface is the user's. */
  readonly #attachment: Attachment | undefined;
  protected channel!: PageChannel;
  #viewport: Viewport;
  /** The latest surface that we asked for. Its reply may still be on its way when the tab is closed. */
  #opening: Promise<Surface> | undefined;
  /** Whether the script has closed it, which leaves its surface blank. */
  wasClosed = false;
  #isReleased = false;
  #hasEnded = false;
  #wasHidden = false;
  #dismissesDialogs = false;
  #onHeld: ((line: Extract<Line, { type: "held" }>) => void) | undefined;

  constructor(readonly source: SurfaceSource, readonly options: ContextOptions) {
    this.#viewport = options.viewport;
    this.#attachment = options.surface === undefined ? undefined : new Attachment();
    this.traffic.servedOrigin = servedOriginOf(options);
    if (!source.isIsolated) this.lacks.add("isolation");
    if (!source.traits.hasRealDialogs) this.lacks.add("dialogHandlers");
    if (!source.traits.hasHttpOnly) this.lacks.add("httpOnlyCookies");
    this.navigator.isProfileEmpty = source.isIsolated;
  }

  open(progress: Progress): Promise<void> {
    return this.#moveTo(progress, this.isBorrowed ? [] : [...this.options.initScripts, ...hookScripts()]);
  }

  get surface(): Surface {
    return this.channel.surface;
  }

  /** Opens a surface, and leaves the one before it, if any. */
  async #moveTo(progress: Progress, startScripts: readonly string[], url?: string): Promise<void> {
    const [previous, channel] = [
      this.channel as PageChannel | undefined,
      new PageChannel(await (this.#opening = this.source.open(url)), this.source.traits.canIsolateScripts, {
        holder: this.#attachment?.holder,
        onReplaced: this.options.onPageReplaced,
      }),
    ];
    this.channel = channel;
    previous?.[Symbol.dispose]();
    await previous?.surface[Symbol.asyncDispose]();
    if (this.#isReleased) await channel.surface[Symbol.asyncDispose]();

    channel.events.on("frames", (frames) => this.onFrames(frames));
    channel.events.on("line", ({ line, isCurrent }) => this.onLine(line, isCurrent));
    channel.events.on("lost", (reason) => this.close(reason, true));
    this.onChannel();
    await channel.waitForFirstDocument(progress);
    await this.#attachment?.begin(progress, channel, this.options.initScripts);
    // The user's surface keeps its size, unless the config names one.
    const keepsSize = this.isBorrowed && this.#viewport === DEFAULT_VIEWPORT;
    await Promise.all([
      channel.addStartScripts(progress, startScripts),
      keepsSize || this.#applyFirstViewport(progress),
    ]);
    await progress.poll(async () => (await this.refresh(progress), channel.doc || undefined));
    channel.listen();
    if (this.isBorrowed) await this.#runInFrames(progress, channel.startScripts);
    if (keepsSize || this.lacks.has("viewport")) {
      const reading = "JSON.stringify({ width: innerWidth, height: innerHeight, deviceScaleFactor: devicePixelRatio })";
      this.#viewport = viewportReading.parse(JSON.parse((await channel.runInAgent(progress, reading))!));
    }
  }

  /** A new init script does not reach the frames that are there. */
  async #runInFrames(progress: Progress, scripts: readonly string[]): Promise<void> {
    for (const { id } of this.frames().slice(1)) {
      for (const script of scripts) await this.channel.runInPage(progress, `(${script}, "")`, id).catch(() => {});
    }
  }

  async #applyFirstViewport(progress: Progress): Promise<void> {
    try {
      if (!this.lacks.has("viewport")) await this.setViewport(progress, this.#viewport);
    } catch (error) {
      if (!(error instanceof Error) || error.name !== "UnsupportedError") throw error;
      const isDefault = JSON.stringify(this.#viewport) === JSON.stringify(DEFAULT_VIEWPORT);
      if (!isDefault) {
        throw new UsageError(`Cannot use the config's "viewport": ${error.message}`, {
          next: "Leave it out for this driver",
        });
      }
    }
  }

  /** Called for each new channel, before its first request. */
  protected onChannel(): void {}

  protected onFrames(frames: Mail["frames"]): void {
    this.navigator.onFrames(frames.map(({ index: _index, isForeign: _isForeign, ...frame }) => frame));
  }

  protected onLine(line: Line, isCurrent: boolean): void {
    this.traffic.onLine(line);
    if (isCurrent) this.navigator.onLine(line);
    if (line.type === "console") this.events.emit("console", { level: line.level, text: line.text });
    if (line.type === "error") this.events.emit("pageError", { message: line.message, stack: line.stack || undefined });
    if (line.type === "dialog") {
      this.events.emit("dialog", { dialog: line.dialog, answer: Promise.resolve(line.answer) });
    }
    if (line.type === "held") this.#onHeld?.(line);
    if (line.type === "connection") this.events.emit("connection", { url: line.url });
    if (line.type === "hidden" && !this.#wasHidden && this.frames()[0]!.url !== "about:blank") {
      this.#wasHidden = true;
      this.events.emit("note", HIDDEN_NOTE);
    }
    if (line.type === "popup") {
      this.events.emit("note", `A window was not opened for ${line.url}. ${describeLimit("popups")}`);
    }
  }

  get isBorrowed(): boolean {
    return !!this.#attachment;
  }

  #refuseIfBorrowed(reason: string): void {
    if (!this.isBorrowed) return;
    throw new UnsupportedError(`the tab is attached to a surface of the user's, and ${reason}`, {
      next: "Open a new tab for this",
    });
  }

  stopLoading(progress: Progress): Promise<void> {
    return this.navigator.stopLoading(progress);
  }

  get targetId(): string {
    return this.channel.surface.id;
  }

  get endpoint(): string {
    return `cmux://${this.targetId}`;
  }

  frames(): readonly FrameInfo[] {
    return this.navigator.frames;
  }

  async refresh(progress: Progress): Promise<void> {
    await this.channel.collect(progress).catch((error) => error instanceof DocumentGoneError || Promise.reject(error));
    await this.navigator.catchUp(progress);
  }

  onServed(exchange: Exchange): void {
    // The page reports these itself, as it sends them.
    if (exchange.type === "fetch") return this.traffic.onServedCall(exchange);
    this.events.emit("request", exchange);
    if (exchange.response) this.events.emit("response", exchange);
  }

  async intercept(progress: Progress, decide: Interceptor, refuse: (error: TabspecError) => void): Promise<void> {
    this.#onHeld = async ({ id, isBlocking }) => {
      const held = this.traffic.exchangeOf(id);
      if (!held) return;
      if (isBlocking) return refuse(unsupported("interception", `the page made a synchronous request to ${held.url}`));
      const release = await decideHeld(id, held, this.traffic, decide);
      // It fails if the page has gone, and its request with it.
      await attemptWithin(RELEASE_PATIENCE_MS, (later) => this.channel.runInPage(later, release, MAIN_FRAME));
    };
    const script = holdScript(this.traffic.servedOrigin);
    await this.channel.addStartScripts(progress, [script]);
    // Under a strict CSP, a new init script does not reach the document that is there.
    await this.channel.inline(progress, script);
    await this.#runInFrames(progress, [script]);
  }

  viewport(): Viewport {
    return this.#viewport;
  }

  async setViewport(progress: Progress, viewport: Viewport): Promise<void> {
    const { width, height, deviceScaleFactor } = viewport;
    if (deviceScaleFactor !== 1) throw unsupported("scaleFactor");
    await this.channel.surface.request(progress, "browser.viewport.set", { width, height }, anyResult, true).catch(
      (error) => {
        if (!hasCode(error, "not_supported")) throw error;
        this.lacks.add("viewport");
        throw unsupported("viewport");
      },
    );
    this.#viewport = viewport;
    if (this.#attachment) this.#attachment.hasSetViewport = true;
    this.events.emit("viewportChanged", undefined);
  }

  async navigate(progress: Progress, to: URL | "back" | "forward" | "reload"): Promise<void> {
    await this.#dialogs.whenReady(progress);
    const staysInDocument = to instanceof URL && to.href.includes("#") &&
      to.href.split("#")[0] === this.frames()[0]!.url.split("#")[0];
    if (this.#dismissesDialogs && !staysInDocument) await askToLeave(progress, this.channel);
    if (to === "reload") return this.navigator.reload(progress);
    if (typeof to === "string") return this.navigator.traverse(progress, to);
    if (to.protocol === "file:") throw unsupported("fileUrls");
    if (to.protocol !== "data:") return this.navigator.goTo(progress, to);
    // Only a new surface can be given such a URL.
    this.#refuseIfBorrowed("cmux opens a data: URL only in a new surface");
    this.events.emit(
      "note",
      "On cmux a data: URL opens in a new surface: history is lost, and its first scripts run unrecorded",
    );
    return this.navigator.load(progress, to.href, () => this.#moveTo(progress, this.channel.startScripts, to.href));
  }

  protected inFrame({ frameId, expression }: PageScript): string {
    return frameId === MAIN_FRAME ? expression : `courier.windowOf("${frameId}").eval(${JSON.stringify(expression)})`;
  }

  async evaluate(progress: Progress, script: PageScript): Promise<string> {
    const { frameId, world, expression } = script;
    if (!this.frames().some(({ id }) => id === frameId)) throw new FrameGoneError();
    await this.#dialogs.whenReady(progress);
    if (world === "page") return await this.channel.runInPage(progress, expression, frameId);
    const job = script.firesEvents ? `courier.lingerAfter(${this.inFrame(script)})` : this.inFrame(script);
    return (await this.channel.runInAgent(progress, job, frameId))!;
  }

  async contentFrame(progress: Progress, script: PageScript): Promise<string | undefined> {
    const frameId = await this.channel.runInAgent(
      progress,
      `courier.frameIn(${this.inFrame(script)})`,
      script.frameId,
    );
    return this.frames().find(({ id }) => id === frameId)?.id;
  }

  async input(progress: Progress, events: readonly InputEvent[], then: PageScript): Promise<string | undefined> {
    await this.#dialogs.whenReady(progress);
    return await (this.source.traits.hasTrustedKeys ? this.#keys : this.tools).input(
      progress,
      events,
      this.inFrame(then),
    );
  }

  async upload(
    progress: Progress,
    files: readonly Upload[],
    mark: () => Promise<string | undefined>,
  ): Promise<boolean> {
    const { client, traits } = this.source;
    const selector = traits.methods.has(UPLOAD_METHOD) && !client.isRelay && suitsCmux(files) && await mark();
    if (!selector || !await uploadFromDisk(progress, this.surface, selector, files)) return false;
    // The page's handlers may have sent it elsewhere.
    await this.channel.runInAgent(progress, 'courier.lingerAfter("")')
      .catch((error) => error instanceof DocumentGoneError || Promise.reject(error));
    return true;
  }

  async screenshot(progress: Progress, area?: { clip: Box; view: Box }): Promise<Uint8Array> {
    const { surface, doc } = this.channel;
    await awaitPaint(progress, this.channel);
    if (!area) return captureViewport(progress, surface);
    const useTool = async (on: Progress, call: string) =>
      await this.tools.use(on, call, doc) ?? Promise.reject(new DocumentGoneError());
    return captureArea(progress, surface, useTool, area);
  }

  async setDialogPolicy(progress: Progress, policy: DialogPolicy): Promise<void> {
    this.#dismissesDialogs = policy.action === "dismiss";
    await this.channel.addStartScripts(progress, [policyScript(policy)]);
    // Under a strict CSP, a new init script does not reach the document that is there.
    await this.channel.inline(progress, policyScript(policy));
  }

  handleDialogs(handler: DialogHandler | undefined): void {
    if (handler && this.lacks.has("dialogHandlers")) throw unsupported("dialogHandlers");
    this.#dialogs.use(handler);
  }

  emulate(_: Progress, emulation: Emulation): Promise<void> {
    throw unsupported("emulation", `the spec asks for ${Object.keys(emulation).join(", ")}`);
  }

  async addInitScript(progress: Progress, source: string): Promise<void> {
    this.#refuseIfBorrowed("cmux could never take the script out again");
    const { exempt, script } = laterScript(source);
    await this.channel.inline(progress, exempt);
    await this.channel.addStartScripts(progress, [script]);
  }

  /** As `addInitScript`, for the tab's popups too. */
  addContextScript(progress: Progress, source: string): Promise<void> {
    return this.addInitScript(progress, source);
  }

  abandonTransfers(): Promise<void> {
    this.traffic.abandon("the spec ended first");
    return Promise.resolve();
  }

  protected close(reason: string, crashed: boolean): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.navigator.stop();
    this.#dialogs[Symbol.dispose]();
    this.events.emit("closed", { reason, crashed });
    this.traffic.abandon(reason);
  }

  /** Our own site, if the tab has been opened in a profile of the user's. */
  get originToTidy(): string | undefined {
    return this.channel && !this.source.isIsolated && !this.isBorrowed ? this.traffic.servedOrigin : undefined;
  }

  async tidyStorage(progress: Progress): Promise<void> {
    const origin = JSON.stringify(this.originToTidy);
    if (origin) await this.channel.runInAgent(progress, `(location.origin === ${origin} && localStorage.clear(), "")`);
  }

  /** Closes its surface, unless that is the user's. */
  async release(): Promise<void> {
    this.#isReleased = true;
    const channel = this.channel as PageChannel | undefined;
    if (channel) {
      if (!this.wasClosed) this.#hangUp();
      await this.#attachment?.end(channel);
      await channel.surface[Symbol.asyncDispose]();
    }
    await this.#opening?.then((surface) => surface[Symbol.asyncDispose](), () => {});
  }

  #hangUp(): void {
    this.channel[Symbol.dispose]();
    this.close("the tab was closed", false);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.wasClosed || this.#isReleased) return;
    this.#refuseIfBorrowed("that stays open");
    this.wasClosed = true;
    await attemptWithin(UNLOAD_PATIENCE_MS, async (progress) => {
      await this.tidyStorage(progress);
      // In a task of its own, so that the answer is out before the document goes.
      await this.channel.runInAgent(progress, '(setTimeout(() => location.replace("about:blank")), "")');
    });
    this.#hangUp();
  }
}
