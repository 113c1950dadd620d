/** One tab that runs script after script, keeping its page and their variables. */
import { TabspecError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import type { Tools } from "../../calls/tool_calls.ts";
import { STDIN_ID } from "../../evidence/file_evidence.ts";
import type { SpecRecord } from "../../evidence/record.ts";
import { Recorder } from "../../evidence/recorder.ts";
import { RunFolder } from "../../evidence/run_folder.ts";
import { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import { SpeculationHost } from "../../evidence/speculation/host.ts";
import { Recordings } from "../../network/har/recordings.ts";
import type { SpecNetwork } from "../../network/spec_network.ts";
import { holdBundler } from "../../sandbox/bundle/mod.ts";
import type { Tab } from "../../tab/tab.ts";
import { bundleFor } from "../bundle_for.ts";
import { scriptOrder } from "../orders.ts";
import { startSandbox } from "../plan/module_process.ts";
import { redactError, redactorFor } from "../../config/redaction.ts";
import { runRecordOf } from "../run_record.ts";
import { runScript, type ScriptOutcome } from "../run_script.ts";
import { contextFor, failedToStart, networkFor, type RunServices } from "../run_spec.ts";
import { ScriptLink } from "../script_link.ts";
import { contextOf } from "../../config/context.ts";
import { addEvidence, describeTab, openTab } from "../spec_tab.ts";
import { LOST_VARIABLES, REPLACED_PAGE, STUCK_PAGE } from "./errors.ts";
import { liveRecorder, watchFor } from "./live_recorder.ts";
import { awaitRecovery, unstick } from "./recovery.ts";
import { resultOf, type ScriptResult } from "./result.ts";

/** The run folder keeps the records of this many scripts, the latest. */
const KEPT_RECORDS = 1000;
const LAST_BODIES_MS = 100;

export interface SessionOptions extends Pick<RunServices, "settings" | "backend" | "gates" | "speculation"> {
  /** The UUID of a cmux surface to use, and to leave open. */
  surface?: string;
  /** Gives up on opening. */
  signal?: AbortSignal;
}

export interface ScriptRequest {
  code: string;
  /** By default, the config's `timeout`. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** They add to the config's. */
  params?: Record<string, unknown>;
  tools?: Tools;
  onRefUse?: RunServices["onRefUse"];
  /** Reads that were begun while the script was being written. */
  earlyReads?: EarlyReads;
  /** Hears that the script's turn has come. The record fills as it runs, and is redacted only at its end. */
  onStart?(recorder: Recorder): void;
}

export function startEarlyReads(
  { settings: { workspace }, speculation, gates }: Omit<SessionOptions, "backend">,
): EarlyReads {
  return new EarlyReads(new SpeculationHost({ workspace, settings: speculation, gates }), workspace);
}

export class TabSession implements AsyncDisposable {
  tab!: Tab;
  readonly #owned = new AsyncDisposableStack();
  readonly #closing = new AbortController();
  readonly #records: SpecRecord[] = [];
  readonly #startedAt = new Date();
  /** Has what was read to open the tab, which is an input of every script. */
  readonly #opening: Recorder;
  #recorder: Recorder;
  #fault = new AbortController();
  #network!: SpecNetwork;
  #link: ScriptLink | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #count = 0;
  #isStuck = false;
  /** The browser has reloaded the page, and no record says so yet. */
  #wasReplaced = false;
  #closed: Promise<void> | undefined;

  private constructor(readonly options: SessionOptions, readonly folder: RunFolder) {
    this.#recorder = this.#opening = new Recorder(
      STDIN_ID,
      folder,
      contextOf(options.settings),
      redactorFor(options.settings),
    );
  }

  /** Its scripts' records go to `settings.out` when it is closed. @throws {EnvironmentError} @throws {UsageError} */
  static async open(options: SessionOptions): Promise<TabSession> {
    const { settings, backend, surface, signal = new AbortController().signal } = options;
    const recordings = settings.replay ? new Recordings(settings.replay, settings.workspace) : undefined;
    const session = new TabSession(options, await RunFolder.create(settings.out));
    const owned = session.#owned;
    try {
      owned.use(holdBundler());
      const recorder = liveRecorder(() => session.#recorder);
      session.#network = owned.use(
        networkFor(recorder, { settings, backend, recordings }, (error) => session.#fault.abort(error)),
      );
      const onPageReplaced = () => session.#onPageReplaced();
      session.tab = await openTab({ settings, backend, signal, surface, onPageReplaced }, session.#network, owned);
      // cmux tells only the request that found the page hung, and we may have given up on that one.
      session.tab.driver.events.on("navigated", ({ frameId, sameDocument }) => {
        if (session.#isStuck && !sameDocument && frameId === session.tab.mainFrame.id) session.#wasReplaced = true;
      });
      return session;
    } catch (error) {
      await session.close();
      throw redactError(error, session.#opening.redactor);
    }
  }

  /** A script that went on would be working with a page that has lost its state. */
  #onPageReplaced(): void {
    this.#wasReplaced = true;
    this.#fault.abort(new TabspecError(REPLACED_PAGE, { next: "Look for a loop without an end in the page" }));
  }

  get isClosed(): boolean {
    return this.#closing.signal.aborted || this.tab.closed.aborted;
  }

  /** Scripts take turns. How one ended is in its record. @throws {TabspecError} Only if the tab is closed. */
  run(request: ScriptRequest): Promise<ScriptResult> {
    const signal = AbortSignal.any([this.#closing.signal, ...request.signal ? [request.signal] : []]);
    const earlier = this.#queue;
    const running = (async () => {
      using waiting = new Progress(signal);
      await waiting.race(earlier).catch(() => {});
      if (!signal.aborted) return await this.#take(request, signal);
      await request.earlyReads?.close();
      if (!request.signal?.aborted) throw this.#closedError();
      return this.#resultOf(await this.#startRecord(request).close({ status: "interrupted" }), false);
    })();
    this.#queue = Promise.allSettled([earlier, running]).then(() => {});
    return running;
  }

  #closedError(): TabspecError {
    const cause = this.#closing.signal.aborted ? "the tab has been closed" : this.tab.closed.reason.message;
    return new TabspecError(`Cannot run the script: ${cause}`, { next: "Open another tab" });
  }

  #startRecord({ params, timeoutMs }: ScriptRequest): Recorder {
    const { settings } = this.options;
    const context = contextOf({
      ...settings,
      timeout: timeoutMs ?? settings.timeout,
      params: { ...settings.params, ...JSON.parse(JSON.stringify(params ?? {})) },
    });
    const id = `<script ${String(++this.#count).padStart(4, "0")}>`;
    const recorder = new Recorder(id, this.folder, context, this.#opening.redactor);
    recorder.record.file = STDIN_ID;
    for (const { use, ...file } of this.#opening.record.files) recorder.noteFileRecord(use, file);
    return recorder;
  }

  #resultOf(record: SpecRecord, lostVariables: boolean): ScriptResult {
    return resultOf(record, { run: this.folder.path, workspace: this.options.settings.workspace.root }, lostVariables);
  }

  async #take(request: ScriptRequest, signal: AbortSignal): Promise<ScriptResult> {
    if (this.#isStuck) this.#isStuck = !await awaitRecovery(this.tab, signal);
    if (this.isClosed) {
      await request.earlyReads?.close();
      throw this.#closedError();
    }
    const recorder = this.#recorder = this.#startRecord(request);
    const earlyReads = request.earlyReads ?? startEarlyReads(this.options);
    this.#fault = new AbortController();
    request.onStart?.(recorder);

    using watching = new DisposableStack();
    describeTab(this.options.settings, this.#network, this.tab.driver);
    const open = (this.#link?.context.remotes.tabs ?? [this.tab]).filter(({ closed }) => !closed.aborted);
    for (const source of [...open.map(({ driver }) => driver), this.#network.scriptSource]) {
      watchFor(recorder, source, watching);
    }
    const outcome = await this.#execute(request, earlyReads, signal)
      .catch((error): ScriptOutcome => signal.aborted ? { status: "interrupted" } : failedToStart(error));

    if (this.#link) this.#link.context.tools = undefined;
    const lostVariables = !!this.#link?.sandbox.death;
    if (lostVariables) await this.#dropLink();
    if (lostVariables && outcome.error) outcome.error.message += `\n${LOST_VARIABLES}`;
    this.#isStuck = outcome.status !== "passed" && !this.isClosed && !await unstick(this.tab);
    if (this.#isStuck && outcome.error) outcome.error.message += `\n${STUCK_PAGE}`;
    if (this.#wasReplaced) recorder.note(REPLACED_PAGE);
    this.#wasReplaced = false;
    if (outcome.error) await addEvidence(this.tab, outcome.error, recorder, signal);
    // A request that is still under way stays so: the next script may want it.
    await attemptWithin(LAST_BODIES_MS, () => recorder.bodiesArrived());
    recorder.record.reads.push(...await earlyReads.close());
    const record = await recorder.close(outcome);
    if (this.#records.push(record) > KEPT_RECORDS) this.#records.shift();
    await this.folder.flush();
    return this.#resultOf(record, lostVariables);
  }

  async #execute(
    { code, timeoutMs, tools, onRefUse }: ScriptRequest,
    earlyReads: EarlyReads,
    signal: AbortSignal,
  ): Promise<ScriptOutcome> {
    const { settings } = this.options;
    const recorder = this.#recorder;
    const link = this.#link ??= await this.#startLink(earlyReads);
    const bytes = new TextEncoder().encode(code);
    earlyReads.feed(code);
    recorder.noteSource(bytes);
    const bundle = await bundleFor(STDIN_ID, bytes, settings, signal, { keepsVariables: true });
    for (const file of bundle.files.slice(1)) recorder.noteFileRecord("import", file);
    signal.throwIfAborted();
    Object.assign(link.context, { recorder, earlyReads, tools, onRefUse });
    const order = { ...scriptOrder(bundle, recorder, recorder.record.context), isOneOfMany: true };
    return await runScript({
      bundle,
      link,
      order,
      timeoutMs: timeoutMs ?? settings.timeout,
      signal,
      fault: this.#fault.signal,
    });
  }

  async #startLink(earlyReads: EarlyReads): Promise<ScriptLink> {
    const context = await contextFor(this.options, {
      recorder: this.#recorder,
      earlyReads,
      network: this.#network,
      form: "script",
    });
    const link = new ScriptLink(startSandbox(this.options.settings), context, this.tab);
    // Listeners and routes go on working between scripts.
    link.sandbox.events.on("message", (message) => link.running || link.bridge.take(message));
    return link;
  }

  /** Listeners and routes that were functions have gone with the process. */
  async #dropLink(): Promise<void> {
    const link = this.#link;
    this.#link = undefined;
    if (!link) return;
    link.isCut = true;
    link.abortCalls(new TabspecError("the script was stopped"));
    link.bridge.close();
    for (const { driver } of link.context.remotes.tabs) driver.handleDialogs(undefined);
    const { control } = this.#network;
    control.routes = control.routes.filter(({ handler }) => !handler);
    await link.sandbox[Symbol.asyncDispose]();
  }

  /** Aborts what is running, closes the tab unless it was attached to, and writes the run folder. */
  close(): Promise<void> {
    return this.#closed ??= (async () => {
      this.#closing.abort();
      await this.#queue;
      const browser = this.#link?.context.browserVersion;
      await this.#dropLink();
      await this.#owned.disposeAsync();
      if (!this.#records.length) return await this.folder.abandon();
      await this.folder.finish(
        runRecordOf(this.#records, { driver: this.options.backend.name, startedAt: this.#startedAt, browser }),
      );
    })();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
