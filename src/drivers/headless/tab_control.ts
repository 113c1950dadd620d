import type { CDPSession, Protocol } from "puppeteer-core";
import type { Emitter } from "../../base/emitter.ts";
import { TabspecError } from "../../base/errors.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import type { WorkerInfo } from "../../protocol/objects.ts";
import type { CoverageMeter, PdfOptions, ProtocolSession, TabControl } from "../../tab/control.ts";
import type { DriverEvents } from "../../tab/driver.ts";
import { coverageMeter } from "./coverage_meter.ts";
import type { FrameTracker } from "./frames.ts";
import { goInHistory, goToUrl } from "./navigate.ts";
import { toPageValue } from "./page_values.ts";
import type { SessionSetup } from "./session_setup.ts";
import type { Worlds } from "./worlds.ts";

const SCRIPT_PATIENCE_MS = 2000;
const ignore = () => {};

export class HeadlessTabControl implements TabControl {
  readonly #workers = new Map<string, WorkerInfo & { session: CDPSession; ready: Promise<unknown> }>();
  readonly coverage: CoverageMeter = coverageMeter(() => this.attach());
  #holdsChoosers = false;
  #hearsLog = false;

  constructor(
    readonly events: Emitter<DriverEvents>,
    readonly frames: FrameTracker,
    readonly worlds: Worlds,
    readonly setup: SessionSetup,
    /** Lets the context prepare for a URL, or refuse it. */
    readonly admit: (progress: Progress, url: URL) => Promise<void>,
    /** Opens another session with the page. */
    readonly attach: () => Promise<CDPSession>,
    readonly hasOpener: boolean,
  ) {}

  get #session(): CDPSession {
    return this.frames.main.session;
  }

  /** Follows a page, or a frame in a process of its own. */
  watch(session: CDPSession): void {
    session.on("Runtime.bindingCalled", ({ payload, executionContextId }) => {
      const frameId = this.worlds.frameOf(session, executionContextId);
      if (frameId) this.events.emit("binding", { frameId, payload });
    });
    session.on("Page.fileChooserOpened", async ({ frameId, mode, backendNodeId }) => {
      const found = await session.send("DOM.resolveNode", { backendNodeId }).catch(ignore);
      const isMultiple = mode === "selectMultiple";
      if (found) this.events.emit("fileChooser", { input: toPageValue(session, frameId, found.object), isMultiple });
    });
    session.on("Log.entryAdded", ({ entry: { source, level, text, url = "" } }) => {
      if (source !== "worker") this.events.emit("browserLog", { level, text, url });
    });
    if (this.#hearsLog) session.send("Log.enable").catch(ignore);
    if (this.#holdsChoosers) session.send("Page.setInterceptFileChooserDialog", { enabled: true }).catch(ignore);
  }

  /** @returns What to call when it has ended. */
  addWorker(
    session: CDPSession,
    { targetId: id, url, type }: Protocol.Target.TargetInfo,
    isStarting: boolean,
  ): () => void {
    // It has no globals until its script is there. Older browsers do not say when that is.
    const loaded = new Promise((resolve) => session.once("Inspector.workerScriptLoaded", resolve));
    const ready = Promise.resolve(isStarting && attemptWithin(SCRIPT_PATIENCE_MS, () => loaded));
    this.#workers.set(id, { id, url, isService: type === "service_worker", session, ready });
    this.events.emit("workersChanged", undefined);
    return () => this.#workers.delete(id) && this.events.emit("workersChanged", undefined);
  }

  workers(): WorkerInfo[] {
    return [...this.#workers.values()].map(({ id, url, isService }) => ({ id, url, isService }));
  }

  /** Undefined if `id` is no worker's. */
  evaluateInWorker(id: string, expression: string): Promise<string> | undefined {
    if (!this.#workers.has(id)) return undefined;
    const { session, ready } = this.#workers.get(id)!;
    return ready.then(() => session.send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true }))
      .then(
        ({ result, exceptionDetails }) => {
          if (exceptionDetails) throw new TabspecError(`the worker threw ${result.description?.split("\n")[0]}`);
          return result.value;
        },
        (error) => Promise.reject(session.detached ? new TabspecError("the worker was closed") : error),
      );
  }

  async navigateFrame(progress: Progress, frameId: string, url: URL, referer?: string): Promise<void> {
    await this.admit(progress, url);
    if (url.href === "about:blank" && frameId === this.frames.main.id && await this.#isOnOwnBlank(progress)) {
      // To the same effect, but it keeps the entry of the history that a reset returns to.
      return await goInHistory(progress, this.#session, this.frames, "reload");
    }
    await goToUrl(progress, this.frames, frameId, url, referer);
  }

  async #isOnOwnBlank(progress: Progress): Promise<boolean> {
    const { url, pending } = this.frames.main;
    if (this.hasOpener || pending || url !== "about:blank") return false;
    return (await progress.race(this.#session.send("Page.getNavigationHistory"))).entries.length === 1;
  }

  hearBrowserLog(): void {
    if (this.#hearsLog) return;
    this.#hearsLog = true;
    // Or it would tell of all that it has logged so far.
    for (const session of this.frames.sessions) {
      Promise.all([session.send("Log.clear"), session.send("Log.enable")]).catch(ignore);
    }
  }

  holdFileChoosers(enabled: boolean): Promise<unknown> {
    this.#holdsChoosers = enabled;
    return Promise.allSettled(
      [...this.frames.sessions].map((session) => session.send("Page.setInterceptFileChooserDialog", { enabled })),
    );
  }

  async uploadFolder(progress: Progress, frameId: string, expression: string, path: string): Promise<unknown> {
    const session = this.frames.sessionOf(frameId);
    const { objectId } = await this.worlds.evaluate(progress, { frameId, world: "agent", expression }, false);
    // The browser reads the folder after it has answered.
    const functionDeclaration = `function () { return new Promise((go) => this.addEventListener("input", go)) }`;
    return await Promise.all([
      session.send("Runtime.callFunctionOn", { objectId, functionDeclaration, awaitPromise: true }),
      session.send("DOM.setFileInputFiles", { objectId, files: [path] }),
    ]);
  }

  removeInitScript(source: string): Promise<unknown> {
    return this.setup.removeScript(source);
  }

  async pdf({ paper, margin, tagged, outline, ...options }: PdfOptions): Promise<Uint8Array> {
    const { data } = await this.#session.send("Page.printToPDF", {
      ...options,
      ...{ paperWidth: paper.width, paperHeight: paper.height },
      ...{ marginTop: margin.top, marginRight: margin.right, marginBottom: margin.bottom, marginLeft: margin.left },
      generateTaggedPDF: !!tagged,
      generateDocumentOutline: !!outline,
    });
    return fromBase64(data);
  }

  async omitBackground(): Promise<AsyncDisposable> {
    const set = (color?: Protocol.DOM.RGBA) =>
      this.#session.send("Emulation.setDefaultBackgroundColorOverride", { color });
    await set({ r: 0, g: 0, b: 0, a: 0 });
    return { [Symbol.asyncDispose]: () => set().catch(ignore) };
  }

  async openSession(): Promise<ProtocolSession> {
    const session = await this.attach();
    return {
      send: (method, params) => session.send(method as never, params as never),
      onEvent: (listener) =>
        session.on(
          "*",
          ((method: unknown, params: unknown) => typeof method === "string" && listener(method, params)) as never,
        ),
      detach: () => session.detach(),
    };
  }

  collectGarbage(): Promise<unknown> {
    return this.#session.send("HeapProfiler.collectGarbage");
  }

  askToClose(): Promise<unknown> {
    return this.#session.send("Page.close");
  }
}
