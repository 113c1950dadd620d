/** The scripts of one kept tab: their turns, their records and their run folder. */
import { TabspecError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { holdBundler } from "../../bundle/holding.ts";
import type { Tools } from "../../calls/core/tools.ts";
import { Tracer } from "../../calls/core/tracer.ts";
import { contextOf } from "../../config/context.ts";
import { redactError, redactorFor } from "../../config/redaction.ts";
import type { Settings } from "../../config/settings.ts";
import { STDIN_ID } from "../../evidence/file_evidence.ts";
import type { SpecRecord } from "../../evidence/record.ts";
import { Recorder } from "../../evidence/recorder.ts";
import { RunFolder } from "../../evidence/run_folder.ts";
import type { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import { EarlierResources } from "../../evidence/states/earlier_resources.ts";
import { Recordings } from "../../network/har/recordings.ts";
import { planTrace } from "../../protocol/tracing.ts";
import { bundleFor, noteFiles } from "../../spec/bundle_for.ts";
import { KeptVenue } from "../../spec/kept_venue.ts";
import { liveSpec, scriptOrder, type Spec, startEarlyReads } from "../../spec/life.ts";
import type { Tab } from "../../tab/tab.ts";
import { runRecordOf } from "../run_record.ts";
import type { RunServices } from "../run_spec.ts";
import { resultOf, type ScriptResult } from "./result.ts";

/** The run folder keeps the records of this many scripts, the latest. */
const KEPT_RECORDS = 1000;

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

export class TabSession implements AsyncDisposable {
  readonly #venue: KeptVenue;
  readonly #bundler = holdBundler();
  readonly #closing = new AbortController();
  readonly #records: SpecRecord[] = [];
  readonly #startedAt = new Date();
  /** Has what was read to open the tab, which is an input of every script. */
  readonly #opening: Recorder;
  readonly #resources = new EarlierResources();
  #browserVersion: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #count = 0;
  #closed: Promise<void> | undefined;

  private constructor(
    readonly options: SessionOptions,
    readonly folder: RunFolder,
    recordings: Recordings | undefined,
  ) {
    const { settings, signal = new AbortController().signal } = options;
    const recorder = this.#opening = new Recorder(STDIN_ID, folder, contextOf(settings), redactorFor(settings));
    this.#venue = new KeptVenue({ ...options, recordings, recorder, signal, closing: this.#closing.signal });
  }

  /** Its scripts' records go to `settings.out` when it is closed. @throws {EnvironmentError} @throws {UsageError} */
  static async open(options: SessionOptions): Promise<TabSession> {
    const { settings, backend } = options;
    const recordings = settings.replay ? new Recordings(settings.replay, settings.workspace) : undefined;
    const session = new TabSession(options, await RunFolder.create(settings.out), recordings);
    try {
      await session.#venue.open();
      session.#browserVersion = await backend.version();
      return session;
    } catch (error) {
      await session.close();
      throw redactError(error, session.#opening.redactor);
    }
  }

  get tab(): Tab {
    return this.#venue.tab;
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
      return this.#resultOf(
        await this.#startRecord(this.#settingsFor(request)).close({ status: "interrupted" }),
        false,
      );
    })();
    this.#queue = Promise.allSettled([earlier, running]).then(() => {});
    return running;
  }

  #closedError(): TabspecError {
    const cause = this.#closing.signal.aborted ? "the tab has been closed" : this.tab.closed.reason.message;
    return new TabspecError(`Cannot run the script: ${cause}`, { next: "Open another tab" });
  }

  #settingsFor({ params, timeoutMs }: ScriptRequest): Settings {
    const { settings } = this.options;
    return {
      ...settings,
      timeout: timeoutMs ?? settings.timeout,
      params: { ...settings.params, ...JSON.parse(JSON.stringify(params ?? {})) },
    };
  }

  #startRecord(settings: Settings): Recorder {
    const id = `<script ${String(++this.#count).padStart(4, "0")}>`;
    const recorder = new Recorder(id, this.folder, contextOf(settings), this.#opening.redactor);
    recorder.record.file = STDIN_ID;
    for (const { use, ...file } of this.#opening.record.files) recorder.noteFileRecord(use, file);
    return recorder;
  }

  #resultOf(record: SpecRecord, lostVariables: boolean): ScriptResult {
    return resultOf(record, { run: this.folder.path, workspace: this.options.settings.workspace.root }, lostVariables);
  }

  async #take(request: ScriptRequest, signal: AbortSignal): Promise<ScriptResult> {
    await this.#venue.recover(signal);
    if (this.isClosed) {
      await request.earlyReads?.close();
      throw this.#closedError();
    }
    const { code, tools, onRefUse, earlyReads = startEarlyReads(this.options) } = request;
    const settings = this.#settingsFor(request);
    const recorder = this.#startRecord(settings);
    const venue = this.#venue.turnFor(recorder, signal);
    request.onStart?.(recorder);
    const load: Spec["load"] = async () => {
      const bytes = new TextEncoder().encode(code);
      earlyReads.feed(code);
      recorder.noteSource(bytes);
      const bundle = await bundleFor(STDIN_ID, bytes, settings, signal, { keepsVariables: true });
      noteFiles(recorder, { bytes, bundle });
      return { bundle, order: { ...scriptOrder(bundle, recorder, settings.params), isOneOfMany: true } };
    };
    const { gates } = this.options;
    const { trace = "off" } = settings;
    const plan = planTrace({ states: trace, film: [trace] }, 0);
    const tracer = plan.states && new Tracer(recorder, plan);
    const spec = { settings, recorder, earlyReads, gates, tools, onRefUse, signal, load, tracer };
    const { record } = await liveSpec(spec, venue);
    if (tracer) this.#resources.handOn(record);
    if (this.#records.push(record) > KEPT_RECORDS) this.#records.shift();
    await this.folder.flush();
    return this.#resultOf(record, this.#venue.hasLostVariables);
  }

  /** Aborts what is running, closes the tab unless it was attached to, and writes the run folder. */
  close(): Promise<void> {
    return this.#closed ??= (async () => {
      this.#closing.abort();
      await this.#queue;
      const browser = this.#browserVersion;
      await this.#venue[Symbol.asyncDispose]();
      await this.#bundler[Symbol.asyncDispose]();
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
