import { assetText } from "../../../base/assets.ts";
import { messageOf, TabspecError, UnsupportedError } from "../../../base/errors.ts";
import { attemptWithin, Progress } from "../../../base/progress.ts";
import { HOOK_GLOBAL, type Line, type Mail, MAIN_FRAME } from "../../../page/cmux/wire.ts";
import { answerByPolicy, completeAnswer, type DialogPolicy } from "../../../page/dialog_policy.ts";
import type { InputEvent } from "../../../page/input_events.ts";
import { EVALUATE_GLOBAL } from "../../../page/protocol.ts";
import type { NativeCall, TabEvent } from "../../../page/repl/wire.ts";
import { type CmuxWay, describeLimit, type Feature, neverBy, unsupported } from "../../../tab/capabilities.ts";
import { type ContextOptions, DocumentGoneError, FrameGoneError, type PageScript } from "../../../tab/driver.ts";
import type { Interceptor } from "../../../tab/interception.ts";
import { PAGE_CRASHED } from "../crash_watch.ts";
import type { DialogHandler } from "../dialog_relay.ts";
import { downloadName } from "../download_name.ts";
import { CmuxDriver, type SurfaceSource } from "../driver.ts";
import { laterScript } from "../scripts.ts";
import { hasCode } from "../surface.ts";
import { Downloads } from "./downloads.ts";
import { ForeignFrames, frameTools } from "./foreign_frames.ts";
import { isImitated, toStretches } from "./input.ts";
import { ReplSession } from "./session.ts";
import { TabClient } from "./tab_client.ts";

const BLANK = "about:blank";
const ANSWER_PATIENCE_MS = 30_000;
const REMEMBERED_STATUSES = 1000;

/** What a context's first tab and its popups share. */
interface Family {
  session: ReplSession;
  source: SurfaceSource;
  popups: ReplDriver[];
  dialogPolicy: DialogPolicy;
  /** What has been set for the whole context. */
  contextSetup: ((popup: ReplDriver, progress: Progress) => Promise<void>)[];
}

interface PopupOrigin {
  id: string;
  url: string;
  opener: ReplDriver;
}

type EventOf<Type> = Extract<TabEvent, { type: Type }>;

function isRefusal(error: unknown, ...features: Feature[]): boolean {
  return error instanceof UnsupportedError && features.some((feature) => error.message === describeLimit(feature));
}

/**
 * One tab, driven by cmux's REPL. The REPL has no init scripts, sees no bodies and tells of no navigation, so the
 * surface is opened and gets our hook as by the methods, and the hook's log is read in the same way.
 */
export class ReplDriver extends CmuxDriver {
  override readonly way: CmuxWay = "repl";
  readonly #family: Family;
  readonly #client: TabClient;
  readonly #foreign: ForeignFrames;
  readonly #downloads = new Downloads();
  /** By URL, what the page itself cannot tell on WebKit. */
  readonly #statuses = new Map<string, number>();
  readonly #origin: PopupOrigin | undefined;
  /** Set while a popup shows the blank page from which it is on its way. */
  #awaitsFirstPage = false;
  #isIntercepting = false;
  #hasNotedLateHooks = false;
  #openDialogs = 0;
  readonly #life = new Progress();
  #ready: Promise<unknown> | undefined;
  #dialogHandler: DialogHandler | undefined;

  constructor(source: SurfaceSource, options: ContextOptions, origin?: PopupOrigin) {
    // The user's own surface keeps its file choosers.
    const takesChoosers = options.surface === undefined;
    const family = origin ? origin.opener.#family : {
      session: new ReplSession(source.client, takesChoosers),
      source,
      popups: [],
      dialogPolicy: {},
      contextSetup: [],
    };
    const client = new TabClient(family.session, origin?.id);
    super({
      ...source,
      traits: { ...source.traits, hasTrustedKeys: false, hasRealDialogs: false, methods: new Set() },
      open: async (url) => (origin ? source.adopt(origin.id) : await source.open(url)).through(client),
    }, options);
    [this.#family, this.#client, this.#origin] = [family, client, origin];
    for (const feature of this.lacks) if (feature !== "isolation") this.lacks.delete(feature);
    for (const feature of neverBy("repl")) this.lacks.add(feature);
    if (!family.session.takesChoosers) this.lacks.add("fileChoosers");
    if (options.onPageReplaced) client.onSilence = () => this.#openDialogs || client.offerReplacement(this.#life);

    this.#foreign = new ForeignFrames(client, { refresh: (progress) => super.refresh(progress) });
    this.#foreign.events.on("frames", (frames) => super.onFrames(frames));
    this.#foreign.events.on("line", (line) => this.onLine(line, true));
  }

  override async open(progress: Progress): Promise<void> {
    await super.open(progress);
    await this.#addScriptEverywhere(progress, `void ${assetText("repl_start.js")}(${HOOK_GLOBAL}, ${this.isBorrowed})`);
    if (!this.#origin) return await this.#client.attach(progress, this.targetId);
    for (const setUp of this.#family.contextSetup) await setUp(this, progress);
  }

  async #addScriptEverywhere(progress: Progress, script: string): Promise<void> {
    await this.channel.addStartScripts(progress, [script]);
    if (!this.#origin && !this.isBorrowed) return;
    // The method's own run of it may be denied, or stopped by a CSP. A later document gets it anyway.
    await this.channel.inline(progress, script).catch((error) =>
      error instanceof DocumentGoneError || Promise.reject(error)
    );
  }

  protected override onChannel(): void {
    this.#family.session.events.on("event", ({ tab, event }) => tab === this.targetId && this.#onEvent(event));
    if (!this.#origin) return;
    const { opener, url } = this.#origin;
    this.navigator.isProfileEmpty = false;
    this.traffic.shareServerWith(opener.traffic);
    opener.events.emit("popup", this);
    this.#noteLateHooks("A popup was opened");
    this.#awaitsFirstPage = url.startsWith("http");
    if (this.#awaitsFirstPage) this.navigator.onLine({ type: "leaving", frame: MAIN_FRAME, url, isSure: true });
  }

  protected override onFrames(frames: Mail["frames"]): void {
    this.#foreign.onFrames(frames);
    if (this.#isIntercepting && !this.#foreign.isEmpty) this.#noteLateHooks("The page has a cross-origin frame");
  }

  #noteLateHooks(cause: string): void {
    if (!this.#hasNotedLateHooks) this.events.emit("note", `${cause}. ${describeLimit("lateHooks")}`);
    this.#hasNotedLateHooks = true;
  }

  protected override onLine(line: Line, isCurrent: boolean): void {
    // A blank document in place of this one is cmux's error page, even if no event has said so.
    if (line.type === "leaving" && line.frame === MAIN_FRAME && line.url.startsWith("http")) {
      this.#client.failedUrl = line.url;
    }
    if (line.type === "commit" && line.frame === MAIN_FRAME && isCurrent) {
      this.#client.onNewDocument();
      if (line.url !== BLANK) this.#client.failedUrl = undefined;
      if (line.url !== BLANK || this.#client.failedUrl) this.#awaitsFirstPage = false;
      if (this.#awaitsFirstPage) return;
    }
    if (line.type === "commit" || line.type === "resource") {
      line.status ||= this.#statuses.get(line.url.split("#")[0]!) ?? 0;
    }
    if (line.type === "chooser" && isCurrent) this.#onChooser(line);
    super.onLine(line, isCurrent);
  }

  #onEvent(event: TabEvent): unknown {
    switch (event.type) {
      case "crash":
        return this.close(PAGE_CRASHED, true);
      case "close":
        return this.close("the tab was closed", false);
      case "response":
        if (this.#statuses.size > REMEMBERED_STATUSES) this.#statuses.delete(this.#statuses.keys().next().value!);
        return this.#statuses.set(event.url.split("#")[0]!, event.status);
      case "documentFailed":
        return this.#client.failedUrl = event.url;
      case "dialog":
        return this.#onDialog(event);
      case "popup":
        return this.#onPopup(event);
      case "download":
        return this.#onDownload(event);
      case "downloaded":
        return this.#downloads.finish(event);
      case "chooserDismissed":
        return this.events.emit("note", "A file chooser was dismissed, since its input is out of reach");
    }
  }

  async #onDialog({ id, dialog }: EventOf<"dialog">): Promise<void> {
    const answering = Promise.resolve(this.#dialogHandler?.(dialog)).catch(() => undefined)
      .then((chosen) => chosen ? completeAnswer(dialog, chosen) : answerByPolicy(dialog, this.#family.dialogPolicy));
    this.events.emit("dialog", { dialog, answer: answering });
    this.#openDialogs++;
    const answer = await answering;
    this.#openDialogs--;
    await attemptWithin(
      ANSWER_PATIENCE_MS,
      (progress) => this.#client.order(progress, { do: "answerDialog", dialog: id, answer }),
    );
    if (dialog.type === "beforeunload" && !answer.accepted) await this.#stayOnPage();
  }

  /** Ends the wait for a document that will not come. The page may not have told us yet that it was leaving. */
  async #stayOnPage(): Promise<void> {
    await attemptWithin(ANSWER_PATIENCE_MS, (progress) => super.refresh(progress));
    // One of our own ends by cmux's answer to it.
    if (!this.#client.navigations) this.navigator.drop(MAIN_FRAME);
  }

  #onPopup({ popup: id, url }: EventOf<"popup">): void {
    const options = { ...this.options, surface: undefined, onPageReplaced: undefined, viewport: this.viewport() };
    const popup = new ReplDriver(this.#family.source, options, { id, url, opener: this });
    this.#family.popups.push(popup);
    popup.#ready = popup.open(popup.#life).catch((error) => popup.close(messageOf(error), false));
  }

  #onDownload({ id, url, filename }: EventOf<"download">): void {
    // A link that opens a window only to download is, to the script, a download of the tab that it is in.
    const owner = this.frames()[0]!.url === BLANK && this.#origin?.opener || this;
    const name = downloadName({ url, attribute: filename, disposition: "", mediaType: "" });
    owner.events.emit("download", { url, filename: name, body: this.#downloads.begin(id) });
    this.#stayOnPage();
  }

  #onChooser({ frame: frameId, input, isMultiple }: Extract<Line, { type: "chooser" }>): void {
    const hold = (key: string) => {
      const expression = `(${EVALUATE_GLOBAL}.hold(${
        JSON.stringify(key)
      }, ${HOOK_GLOBAL}.choosers.inputs[${input}]), "")`;
      return this.evaluate(this.#life, { frameId, world: "page", expression });
    };
    this.events.emit("fileChooser", { input: { frameId, preview: "input", isNode: true, hold }, isMultiple });
  }

  override async refresh(progress: Progress): Promise<void> {
    await super.refresh(progress);
    if (!this.#foreign.isEmpty) await this.#foreign.survey(progress);
  }

  override async navigate(progress: Progress, to: URL | "back" | "forward" | "reload"): Promise<void> {
    if (this.#ready) await progress.race(this.#ready);
    this.#client.failedUrl = undefined;
    if (typeof to === "string" || to.protocol !== "data:") return await super.navigate(progress, to);
    const call: NativeCall = ["tab.navigate", { url: to.href.replace(/\s/g, encodeURIComponent) }];
    await this.navigator.load(progress, to.href, () => this.#client.navigate(progress, call));
  }

  override async evaluate(progress: Progress, script: PageScript): Promise<string> {
    if (this.#ready) await progress.race(this.#ready);
    const byNativeId = () => this.#foreign.evaluate(progress, script);
    if (this.#foreign.has(script.frameId)) return await byNativeId();
    return await super.evaluate(progress, script).catch((error) =>
      isRefusal(error, "crossOriginFrames", "evalUnderCsp") && script.frameId !== MAIN_FRAME
        ? byNativeId()
        : Promise.reject(error)
    );
  }

  override async contentFrame(progress: Progress, script: PageScript): Promise<string | undefined> {
    if (!this.#foreign.has(script.frameId)) {
      try {
        return await super.contentFrame(progress, script);
      } catch (error) {
        if (!isRefusal(error, "crossOriginFrames")) throw error;
      }
    }
    const place = await this.evaluate(progress, {
      ...script,
      expression: `${frameTools()}.placeOf(${script.expression})`,
    });
    if (place === "-1") throw unsupported("crossOriginFrames");
    if (this.#foreign.has(script.frameId)) await super.refresh(progress);
    return place ? this.#foreign.childAt(script.frameId, Number(place)) : undefined;
  }

  override async input(
    progress: Progress,
    events: readonly InputEvent[],
    then: PageScript,
  ): Promise<string | undefined> {
    const imitates = events.some(isImitated) && !await this.#isFocusForeign(progress);
    const { doc } = this.channel;
    let sending: Promise<unknown> | undefined;
    for (const stretch of toStretches(events, imitates)) {
      await sending;
      if ("calls" in stretch) sending = this.#send(progress, stretch.calls, doc);
      else if ("pauseMs" in stretch) await progress.sleep(stretch.pauseMs);
      else {
        // Once some input has gone out, the action must not start over.
        await this.tools.input(progress, [stretch.synthetic], '""')
          .catch((error) => sending && error instanceof DocumentGoneError || Promise.reject(error));
      }
    }
    // It goes out with the last of the input, and waits for that in the session.
    const firesEvents = events.some(({ type }) => type === "mouseUp" || type === "keyUp");
    const looking = this.evaluate(progress, { ...then, firesEvents }).catch((error) =>
      error instanceof DocumentGoneError || error instanceof FrameGoneError ? undefined : Promise.reject(error)
    );
    return (await Promise.all([looking, sending]))[0];
  }

  /** Input that has made the page close, or leave `doc`, has been delivered. */
  async #send(progress: Progress, calls: NativeCall[], doc: string): Promise<void> {
    try {
      await this.#client.order(progress, { do: "input", calls });
    } catch (error) {
      if (hasCode(error, "closed")) return;
      if (hasCode(error, "stale")) await this.refresh(progress);
      if (!hasCode(error, "stale") || this.channel.doc === doc) throw error;
    }
  }

  /** Synthetic keys cannot reach a cross-origin frame. */
  async #isFocusForeign(progress: Progress): Promise<boolean> {
    if (this.#foreign.isEmpty) return false;
    return !!await this.channel.runInAgent(progress, `${frameTools()}.hasFocusOutOfReach() ? "yes" : ""`);
  }

  override setDialogPolicy(_: Progress, policy: DialogPolicy): Promise<void> {
    this.#family.dialogPolicy = policy;
    return Promise.resolve();
  }

  override handleDialogs(handler: DialogHandler | undefined): void {
    this.#dialogHandler = handler;
  }

  /** Does `work` in each popup that is open, and in each later one. */
  async #setInPopups(progress: Progress, work: Family["contextSetup"][number]): Promise<void> {
    if (this.#origin) return;
    this.#family.contextSetup.push(work);
    for (const popup of this.#family.popups) if (!popup.#life.signal.aborted) await work(popup, progress);
  }

  override async intercept(
    progress: Progress,
    decide: Interceptor,
    refuse: (error: TabspecError) => void,
  ): Promise<void> {
    this.#isIntercepting = true;
    await super.intercept(progress, decide, refuse);
    await this.#setInPopups(progress, (popup, on) => popup.intercept(on, decide, refuse));
  }

  override async addContextScript(progress: Progress, source: string): Promise<void> {
    await super.addContextScript(progress, source);
    const { script } = laterScript(source);
    await this.#setInPopups(progress, (popup, on) => popup.channel.addStartScripts(on, [script]));
  }

  override abandonTransfers(): Promise<void> {
    this.#downloads.abandon("the spec ended first");
    return super.abandonTransfers();
  }

  protected override close(reason: string, crashed: boolean): void {
    this.#life.abort(new TabspecError(reason));
    this.#foreign[Symbol.dispose]();
    this.channel?.[Symbol.dispose]();
    super.close(reason, crashed);
  }

  override async release(): Promise<void> {
    this.close("the tab was closed", false);
    this.#downloads.abandon("the tab was closed");
    if (!this.#origin) {
      const { session, popups } = this.#family;
      for (const popup of popups) popup.close("the tab was closed", false);
      await session[Symbol.asyncDispose]();
      await Promise.all(popups.map((popup) => popup.release()));
    }
    await this.#client[Symbol.asyncDispose]();
    await super.release();
  }

  override [Symbol.asyncDispose](): Promise<void> {
    return this.#origin ? this.release() : super[Symbol.asyncDispose]();
  }
}
