/** A turn while it arrives: its capability, its early reads and the runs that wait for their calls. */
import { Changes } from "../../base/emitter.ts";
import { attemptWithin } from "../../base/progress.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";
import type { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import { HttpError } from "../http/answers.ts";
import { newCredential } from "../http/credentials.ts";
import type { Origin } from "../http/service.ts";
import type { CallRow, StoredRow, StoredTurn } from "./stored_thread.ts";
import { Transcript, type TurnEvent } from "./transcript.ts";

const OVERTAKING_MS = 2000;
const MAX_WAITERS = 16;
/** Only the latest calls hold early reads, which bounds their memory. */
const MAX_SPECULATING = 8;
/** Each piece of a script makes us look through all of it. */
const SCANNED_CHARS = 64 * 1024;

export interface AnnouncedCall {
  origin: Origin;
  /** The first run gets them, and must close them. */
  takeEarlyReads(): EarlyReads | undefined;
}

export class LiveTurn {
  readonly capability = newCredential();
  readonly #startedAt = new Date().toISOString();
  readonly #transcript = new Transcript();
  readonly #announcements = new Changes();
  readonly #speculating = new Map<CallRow, EarlyReads>();
  readonly #discarding: Promise<void>[] = [];
  readonly #redacted = new WeakMap<StoredRow, { of: string; text: string }>();
  #ending: Pick<StoredTurn, "status" | "error"> | undefined;
  #waiters = 0;

  constructor(readonly index: number, readonly redactor: Redactor, readonly startEarlyReads: () => EarlyReads) {}

  get isLive(): boolean {
    return !this.#ending;
  }

  /** @throws {HttpError} */
  take(event: TurnEvent): void {
    const call = this.#transcript.take(event);
    if (!call) return;
    if (event.type === "call_start") {
      this.#speculating.set(call, this.startEarlyReads());
      if (this.#speculating.size > MAX_SPECULATING) this.#discard([...this.#speculating.keys()][0]!);
      this.#announcements.notify();
    }
    // A read can be told only once its bracket has closed.
    const isWorthALook = event.delta?.includes(")") && call.text.length - event.delta.length < SCANNED_CHARS;
    if (isWorthALook) this.#speculating.get(call)?.feed(call.text.slice(0, SCANNED_CHARS));
  }

  #takeEarlyReads(call: CallRow): EarlyReads | undefined {
    const earlyReads = this.#speculating.get(call);
    this.#speculating.delete(call);
    return earlyReads;
  }

  #discard(call: CallRow): void {
    const noting = this.#takeEarlyReads(call)!.close().then((reads) => {
      if (!reads.length) return;
      call.reads = reads.map(({ path, reason, ...read }) => ({
        ...read,
        path: this.redactor.text(path),
        reason: read.speculation === "discarded" ? "no run came to use it" : reason && this.redactor.text(reason),
      }));
    });
    this.#discarding.push(noting);
  }

  /** A dispatch may overtake its call's announcement, so it waits a little. @throws {HttpError} 429 */
  async findCall(callId: string): Promise<AnnouncedCall | undefined> {
    const { calls, rows } = this.#transcript;
    const isSettled = () => !this.isLive || calls.has(callId);
    if (!this.isLive) return undefined;
    if (!isSettled()) {
      if (this.#waiters >= MAX_WAITERS) {
        const message = `Cannot take the run: ${MAX_WAITERS} others are waiting for their calls to be announced`;
        throw new HttpError(429, message, "Send call_start first", { "retry-after": "2" });
      }
      this.#waiters++;
      await attemptWithin(OVERTAKING_MS, (progress) => progress.until(this.#announcements, isSettled));
      this.#waiters--;
    }
    const call = calls.get(callId);
    const takeEarlyReads = () => call && this.#takeEarlyReads(call);
    return call && { origin: { turn: this.index, row: rows.indexOf(call) }, takeEarlyReads };
  }

  /** The capability dies at once. @param error Why it broke off, if it did. */
  async end(error?: string): Promise<void> {
    this.#ending ??= { status: error ? "broken" : "ended", error: error && this.redactor.prose(error) };
    this.#announcements.notify();
    for (const call of this.#speculating.keys()) this.#discard(call);
    await Promise.all(this.#discarding);
  }

  /** Whole rows are redacted, since a secret may come in many pieces. */
  now(): StoredTurn {
    const { rows } = this.#transcript;
    const lastProse = rows.findLast(({ type }) => type !== "call");
    const redact = (row: StoredRow): StoredRow => {
      const isCut = row.type === "call" ? !row.ended : row === lastProse && this.#ending?.status !== "ended";
      // The mark of a cut has the redactor hide the start of a secret too.
      const of = isCut ? `${row.text}…` : row.text;
      if (this.#redacted.get(row)?.of !== of) this.#redacted.set(row, { of, text: this.redactor.prose(of) });
      const { text } = this.#redacted.get(row)!;
      const callId = row.type === "call" && { callId: this.redactor.text(row.callId) };
      return { ...row, ...callId, text: isCut ? text.replace(/…$/, "") : text };
    };
    return { status: "live", ...this.#ending, startedAt: this.#startedAt, rows: rows.map(redact) };
  }
}
