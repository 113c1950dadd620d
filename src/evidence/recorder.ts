import { join } from "node:path";
import { type Content, identify } from "../base/digest.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { clip, decodeText } from "../base/text.ts";
import type { Json } from "../base/value_codec.ts";
import type { Picture } from "../tab/capture.ts";
import type { Driver, Exchange } from "../tab/driver.ts";
import type { TakenState } from "../tab/page_state.ts";
import { digestSpec } from "./digests.ts";
import { excerptsOf } from "./excerpts.ts";
import { ExchangeLog } from "./exchange_log.ts";
import { type Found, toFileRecord } from "./file_evidence.ts";
import type { BodyRecord, ComparisonRecord, FileRecord, FileUse, ResponseRecord, SpecRecord } from "./record.ts";
import { fileOf, type StateRef } from "./record.ts";
import { hideInSource } from "./redaction/literals.ts";
import { redactRecord } from "./redaction/redact_record.ts";
import { Redactor } from "./redaction/redactor.ts";
import { RequestTiming } from "./request_timing.ts";
import type { RunFolder } from "./run_folder.ts";
import { SocketLog } from "./socket_log.ts";
import type { Outcome } from "./speculation/early_reads.ts";
import { StateLog } from "./states/state_log.ts";
import { type BegunStep, type OpenStep, StepLog } from "./step_log.ts";

export type { OpenStep };

type MaybeState = TakenState | { leftOut: string };

const UNFINISHED: BodyRecord = { missing: "incomplete", reason: "the spec ended first" };

const MAX_NOTES = 50;

function originOf(url: string): string {
  return `${URL.parse(url)?.origin}/`;
}

/** Builds one spec's record as the spec runs. */
export class Recorder {
  readonly record: SpecRecord;
  /** The titles of the `test.step` calls under way. */
  within: string[] = [];
  /** Hears each text that is displayed, before it is redacted. */
  onText: ((text: string) => void) | undefined;
  /** Gives the text of a file that the spec imports. */
  sourceOf: ((file: string) => string | undefined) | undefined;
  readonly #steps = new StepLog();
  readonly #timing = new RequestTiming(this.#steps);
  readonly #arriving = new Set<Promise<unknown>>();
  readonly #files = new Set<string>();
  #displayChars = 0;
  #areDisplaysFull = false;
  #inlineChars = 0;
  readonly #exchanges: ExchangeLog;
  readonly #sockets: SocketLog;
  /** The texts that went into password fields, by step. */
  readonly #typed = new Map<number, string>();
  #states = new StateLog();
  #source: Uint8Array | undefined;
  #screenshotCount = 0;
  /** What the digests will be over, until then. */
  readonly #blobs = new Map<string, Uint8Array>();

  constructor(
    id: string,
    readonly folder: RunFolder,
    context: SpecRecord["context"],
    readonly redactor: Redactor = new Redactor(),
  ) {
    this.#exchanges = new ExchangeLog(redactor, (bytes) => this.#put(bytes));
    const now = () => ({ ...this.#anchor, ms: this.#steps.elapsedMs, requests: this.record.responses.length });
    this.#sockets = new SocketLog(redactor, now, (what) => this.#noteCut(what));
    this.record = {
      id,
      status: "interrupted",
      cached: false,
      durationMs: 0,
      value: { $type: "undefined", value: null },
      displays: [],
      steps: this.#steps.steps,
      responses: [],
      screenshots: [],
      console: [],
      pageErrors: [],
      dialogs: [],
      downloads: [],
      reads: [],
      files: [],
      writes: [],
      unrecorded: [],
      context,
      digests: { inputs: "", steps: "", network: "" },
      notes: [],
    };
  }

  get isClosed(): boolean {
    return this.#steps.isClosed;
  }

  get elapsedMs(): number {
    return this.#steps.elapsedMs;
  }

  get #anchor(): { step?: number } {
    return this.#steps.anchor;
  }

  note(text: string): void {
    const { notes } = this.record;
    if (notes.length < MAX_NOTES && !notes.includes(text)) notes.push(clip(text, LIMITS.lineChars));
  }

  #noteCut(what: string): void {
    this.record.unrepeatable ??= "its record was cut";
    this.note(`Output was cut: ${what}`);
  }

  /** Adds to a list of the record, up to its limit. */
  #add<T>(list: T[], what: string, item: T, limit: number = LIMITS.lines): boolean {
    if (this.isClosed) return false;
    if (list.length < limit) return list.push(item) > 0;
    this.#noteCut(`only the first ${limit} ${what} are kept`);
    return false;
  }

  #put(bytes: Uint8Array): Content {
    const content = this.folder.put(bytes);
    this.#blobs.set(content.digest, bytes);
    return content;
  }

  noteSource(bytes: Uint8Array): void {
    this.#source = bytes;
    this.noteFileRecord("spec", { path: fileOf(this.record), ...identify(bytes) });
  }

  /** Notes that `text`, an argument of this step, goes into a password field. */
  noteTyped(step: number, text: string): void {
    // A secret has a placeholder of its own.
    if (this.redactor.byDefault && !this.redactor.isSecret(text)) this.#typed.set(step, text);
  }

  noteWrite(path: string, bytes: Uint8Array): void {
    this.#add(this.record.writes, "saved files", { path, ...this.#put(bytes) });
  }

  /** A large value goes to a blob, so that run.json stays quick to read. */
  #inline(value: Json): Json {
    const json = typeof value === "object" || typeof value === "string" ? JSON.stringify(value) : "";
    const room = this.#inlineChars < LIMITS.allInlineChars ? LIMITS.inlineResultChars : LIMITS.smallValueChars;
    if (json.length <= room) {
      this.#inlineChars += json.length;
      return value;
    }
    return { $type: "blob", value: { ...this.#put(new TextEncoder().encode(json)) } };
  }

  beginStep(begun: BegunStep): OpenStep {
    return this.#steps.begin({ ...begun, within: this.within.length ? this.within : undefined });
  }

  displayText(text: string): void {
    if (text.length > LIMITS.displayTextChars) {
      this.#noteCut(`a display holds at most ${LIMITS.displayTextChars} characters`);
    }
    const kept = clip(text, LIMITS.displayTextChars);
    if (!this.isClosed) this.onText?.(kept);
    this.#areDisplaysFull ||= !this.#hasRoomFor(kept) ||
      !this.#add(this.record.displays, "displays", { type: "text", text: kept });
  }

  displayImage(data: string, mimeType: string): void {
    if (this.#hasRoomFor(data)) this.#add(this.record.displays, "displays", { type: "image", data, mimeType });
  }

  #hasRoomFor(content: string): boolean {
    if ((this.#displayChars += content.length) <= LIMITS.displayChars) return true;
    this.#noteCut(`displays hold at most ${describeBytes(LIMITS.displayChars)} in all`);
    return false;
  }

  noteFile(use: FileUse | "read", path: string, found: Found, outcome?: Outcome): void {
    this.noteFileRecord(use, toFileRecord(path, found), outcome);
  }

  noteFileRecord(use: FileUse | "read", file: FileRecord, outcome: Outcome = { speculation: "none" }): void {
    const key = `${use} ${file.digest} ${file.path}`;
    if (this.isClosed || this.#files.has(key)) return;
    this.#files.add(key);
    if (use === "read") this.record.reads.push({ ...file, ...outcome });
    else this.record.files.push({ ...file, use });
  }

  nextScreenshotName(label = `${++this.#screenshotCount}`): string {
    const stem = this.record.id.replace(/\.spec\.\w+/, "").replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "");
    return `${[...stem].slice(-60).join("")}-${label}.png`;
  }

  /** @returns The picture's path in the run folder. */
  async noteScreenshot(
    { png, width, height }: Picture,
    name: string,
    details: { step?: number; saved?: string; onFailure?: true },
  ): Promise<string> {
    const content = this.#put(png);
    const file = await this.folder.namePicture(content.digest, name);
    this.#add(this.record.screenshots, "screenshots", { ...details, ...content, width, height, file });
    return join(this.folder.path, file);
  }

  noteSnapshots(index: number, before: MaybeState, after: MaybeState): void {
    const step = this.record.steps[index];
    if (step && !this.isClosed) step.snapshots = { before: this.#states.add(before), after: this.#states.add(after) };
  }

  dropSnapshots(): void {
    for (const step of this.record.steps) {
      delete step.snapshots;
      delete step.log;
    }
    this.#states = new StateLog();
  }

  noteFailureState(state: MaybeState): StateRef {
    return this.#states.add(state, true);
  }

  noteFilmFrame(picture: Uint8Array, facts: { atMs: number; width: number; height: number }): void {
    const content = this.folder.put(picture);
    const film = this.record.film ??= [];
    if (film.at(-1)?.digest !== content.digest) film.push({ ...content, ...facts });
  }

  noteComparison(
    facts: Omit<ComparisonRecord, "expected" | "actual" | "diff">,
    { expected, actual, diff }: { expected?: Picture; actual: Picture; diff?: Picture },
  ): void {
    const keep = ({ png, width, height }: Picture) => ({ ...this.#put(png), width, height });
    const pictures = { expected: expected && keep(expected), actual: keep(actual), diff: diff && keep(diff) };
    this.#add(this.record.comparisons ??= [], "comparisons", { ...facts, ...pictures });
  }

  /** Notes that the spec reached `url` in a way that its responses do not show. */
  noteUnrecorded(url: string): void {
    const { unrecorded } = this.record;
    const isNew = /^(http|ws)s?:/.test(url) && !unrecorded.includes(originOf(url));
    if (isNew) this.#add(unrecorded, "other origins", originOf(url));
  }

  /** Records all that happens in a tab and its popups. */
  watch(driver: Pick<Driver, "events" | "lacks" | "frames">): void {
    const { events } = driver;
    const { record } = this;
    const entries = new WeakMap<Exchange, ResponseRecord>();
    const noteTiming = this.#timing.watch({ events, frames: () => driver.frames() });
    events.on("request", (exchange) => {
      const { method, url, type, requestHeaders, byBrowser } = exchange;
      const unanswered = { status: 0, statusText: "", headers: {} };
      const anchor = exchange.beganAt ? this.#steps.anchorAt(exchange.beganAt) : this.#anchor;
      const entry: ResponseRecord = { ...anchor, method, url, type, ...unanswered, requestHeaders, body: UNFINISHED };
      if (byBrowser) entry.byBrowser = true;
      if (!this.#add(record.responses, "responses", entry, LIMITS.responses)) return;
      entries.set(exchange, entry);
      noteTiming(exchange, entry);
      this.#exchanges.noteRequest(entry);
      this.#await(exchange.body, (body) => {
        if (exchange.answeredBy) entry.answeredBy = exchange.answeredBy;
        this.#exchanges.noteResponseBody(entry, body);
      });
      if (exchange.requestBody) {
        this.#await(exchange.requestBody, (body) => this.#exchanges.noteRequestBody(entry, body));
      }
    });
    const noteResponse = (exchange: Exchange) => {
      const { fromServiceWorker, ...response } = exchange.response!;
      if (exchange.setCookie) response.headers = { ...response.headers, "set-cookie": exchange.setCookie };
      if (!this.isClosed) {
        const sent = exchange.sentHeaders &&
          { requestHeaders: { ...exchange.requestHeaders, ...exchange.sentHeaders } };
        Object.assign(entries.get(exchange) ?? {}, response, sent, fromServiceWorker && { fromServiceWorker });
        if (exchange.notModified && entries.has(exchange)) {
          this.#exchanges.noteNotModified(entries.get(exchange)!, exchange.notModified);
        }
      }
    };
    events.on("response", noteResponse);
    events.on("amended", noteResponse);
    events.on("streamEvent", (exchange) => {
      const entry = entries.get(exchange);
      if (entry && !this.isClosed && (entry.events ??= []).length < LIMITS.lines) {
        entry.events.push(this.#sockets.stamp());
      }
    });
    events.on("socket", (socket) => this.#sockets.follow(socket));
    events.on("console", ({ level, text }) => {
      this.#add(record.console, "console lines", { ...this.#anchor, level, text: clip(text, LIMITS.lineChars) });
    });
    events.on("pageError", ({ message, stack }) => {
      const error = { message: clip(message, LIMITS.lineChars), stack: stack && clip(stack, LIMITS.lineChars) };
      this.#add(record.pageErrors, "page errors", { ...this.#anchor, ...error });
    });
    events.on("dialog", ({ dialog: { type, message }, answer }) => {
      const entry = { ...this.#anchor, type, message: clip(message, LIMITS.lineChars), accepted: false };
      if (this.#add(record.dialogs, "dialogs", entry)) this.#await(answer, (given) => Object.assign(entry, given));
    });
    events.on("download", ({ url, filename, body }) => {
      // The news may come after the end of the step that asked. One that began as a navigation has a request to go by.
      const request = record.responses.findLast(({ type }) => type === "document");
      const step = request?.url === url && !driver.frames().some((frame) => frame.url === url)
        ? request.step
        : this.#steps.lastAction;
      const anchor = step === undefined ? this.#anchor : { step };
      const entry = { ...anchor, url: clip(url, LIMITS.lineChars), filename, body: UNFINISHED };
      if (this.#add(record.downloads, "downloads", entry)) {
        this.#await(body, (arrived) => entry.body = this.#exchanges.storeReceived(arrived));
      }
    });
    const noteOrigin = (url: string) => record.baseUrl?.startsWith(originOf(url)) || this.noteUnrecorded(url);
    events.on("connection", ({ url, isIdle }) => isIdle || noteOrigin(url));
    if (driver.lacks.has("documentResponses")) {
      events.on("navigationStarted", ({ url }) => noteOrigin(url));
      events.on("framesChanged", () => driver.frames().forEach(({ url }) => noteOrigin(url)));
    }
    events.on("note", (text) => this.note(text));
    events.on("popup", (popup) => this.watch(popup));
  }

  #await<T>(arrival: Promise<T>, keep: (value: T) => unknown): void {
    const kept = arrival.then((value) => {
      this.#arriving.delete(kept);
      if (!this.isClosed) keep(value);
    });
    this.#arriving.add(kept);
  }

  /** Resolves when every body that is on its way has arrived or been given up. */
  async bodiesArrived(): Promise<void> {
    await Promise.all(this.#arriving);
  }

  /** Steps and the source wait until now, since a password is known only once it has been typed. */
  #redactAndStore(): void {
    const { record, redactor } = this;
    this.#exchanges.close(record.responses);
    const sockets = this.#sockets.close((bytes) => this.#put(bytes));
    if (sockets) record.sockets = sockets;
    redactRecord(record, redactor, this.#typed);
    const states = this.#states.close(redactor, (bytes) => this.folder.put(bytes));
    if (states) record.states = states;
    this.#states = new StateLog();
    for (const step of record.steps) {
      Object.assign(step, { args: step.args.map((arg) => this.#inline(arg)), result: this.#inline(step.result) });
    }
    const redacted = (bytes: Uint8Array, file: string) =>
      redactor.source(hideInSource(bytes, record, this.#typed, file));
    const excerpts = states && excerptsOf(record, (file) => {
      const text = this.sourceOf?.(file);
      return text && decodeText(redacted(new TextEncoder().encode(text), file));
    });
    if (excerpts) record.excerpts = excerpts;
    if (!this.#source) return;
    const source = redacted(this.#source, fileOf(record));
    record.source = { ...this.#put(source), ...source !== this.#source && { redacted: true } };
  }

  async close(outcome: Pick<SpecRecord, "status" | "error"> & { value?: Json }): Promise<SpecRecord> {
    this.#steps.isClosed = true;
    this.record.files.sort((a, b) => a.use === b.use ? (a.path < b.path ? -1 : 1) : a.use < b.use ? -1 : 1);
    Object.assign(this.record, outcome, { durationMs: Math.round(this.#steps.elapsedMs) });
    this.#timing.close(this.record.responses);
    this.#redactAndStore();
    this.record.digests = await digestSpec(this.record, (digest) => Promise.resolve(this.#blobs.get(digest)!));
    this.#blobs.clear();
    return this.record;
  }
}
