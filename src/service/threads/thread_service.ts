/** All threads, with their turns and the cards of their runs. */
import { join } from "node:path";
import { identify } from "../../base/digest.ts";
import type { Emitter } from "../../base/emitter.ts";
import { describeBytes, MiB } from "../../base/limits.ts";
import { quote } from "../../base/text.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";
import type { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import { HttpError } from "../http/answers.ts";
import { isSameCredential } from "../http/credentials.ts";
import type { Change, Threads, ThreadSummary, ThreadView } from "../http/service.ts";
import { CUT_OFF, type StoredRun } from "../runs/stored_run.ts";
import { type Retention, Shelf, surplusOf } from "../state/shelf.ts";
import { type AnnouncedCall, LiveTurn } from "./live_turn.ts";
import { cardOf, type StoredThread, storedThreadSchema, type StoredTurn, viewOf } from "./stored_thread.ts";

const MAX_LIVE_TURNS = 64;
const MAX_THREAD_BYTES = 16 * MiB;
export const STOPPED = "The service stopped before this turn had ended";

export interface ThreadParts {
  stateFolder: string;
  retention: Retention;
  redactor: Redactor;
  changes: Emitter<{ change: Change }>;
  startEarlyReads(): EarlyReads;
}

class Thread {
  turn: LiveTurn | undefined;
  /** How to look at each of its runs that is under way. */
  readonly running = new Map<string, () => StoredRun>();
  /** Not the id, since some disks do not tell upper from lower case. */
  readonly file: string;
  bytes = 0;

  constructor(readonly stored: StoredThread) {
    this.file = identify(new TextEncoder().encode(stored.id)).digest.slice(-32);
  }

  readonly now = (): StoredThread => {
    const { stored, turn, running } = this;
    const runs = stored.runs.map((card) => running.has(card.id) ? cardOf(running.get(card.id)!()) : card);
    return { ...stored, turns: turn ? stored.turns.with(turn.index, turn.now()) : stored.turns, runs };
  };
}

export class ThreadService implements Threads {
  readonly #shelf: Shelf<StoredThread>;
  readonly #threads = new Map<string, Thread>();

  private constructor(readonly parts: ThreadParts) {
    this.#shelf = new Shelf(join(parts.stateFolder, "threads"), storedThreadSchema);
  }

  /** @param readRun Tells what became of a run that was under way when its thread was last written. */
  static async open(parts: ThreadParts, readRun: (id: string) => Promise<StoredRun | undefined>) {
    const service = new ThreadService(parts);
    for (const name of await service.#shelf.names()) {
      const stored = await service.#shelf.read(name);
      if (!stored) continue;
      const thread = new Thread(stored);
      service.#threads.set(stored.id, thread);
      thread.bytes = service.#shelf.sizeOf(name);
      const turns = stored.turns.filter(({ status }) => status === "live");
      const cards = stored.runs.filter(({ status }) => status === "running");
      for (const turn of turns) Object.assign(turn, { status: "broken", error: STOPPED });
      for (const card of cards) Object.assign(card, cardOf(await readRun(card.id) ?? { ...card, ...CUT_OFF }));
      if (turns.length || cards.length) await service.#shelf.save(thread.file, thread.now);
    }
    await service.#prune();
    return service;
  }

  #latestFirst(): Thread[] {
    return [...this.#threads.values()].sort((a, b) => a.stored.updatedAt.localeCompare(b.stored.updatedAt)).reverse();
  }

  async #prune(): Promise<void> {
    const idle = this.#latestFirst().filter(({ turn, running }) => !turn && !running.size);
    await Promise.all(
      surplusOf(idle, this.parts.retention).map(({ stored: { id }, file }) => {
        this.#threads.delete(id);
        this.parts.changes.emit("change", { kind: "thread", id });
        return this.#shelf.remove(file);
      }),
    );
  }

  #ensure(id: string): Thread {
    const thread = this.#threads.get(id) ?? new Thread({ id, updatedAt: "", turns: [], runs: [] });
    this.#threads.set(id, thread);
    return thread;
  }

  /** Says that something in it has changed. */
  touch(id: string): void {
    const thread = this.#threads.get(id);
    if (!thread) return;
    thread.stored.updatedAt = new Date().toISOString();
    this.#shelf.saveSoon(thread.file, thread.now);
    this.parts.changes.emit("change", { kind: "thread", id });
  }

  async #save(thread: Thread): Promise<void> {
    this.touch(thread.stored.id);
    await this.#shelf.save(thread.file, thread.now);
    thread.bytes = this.#shelf.sizeOf(thread.file);
    await this.#prune();
  }

  get(id: string): Promise<ThreadView> {
    const thread = this.#threads.get(id);
    if (thread) return Promise.resolve(viewOf(thread.now()));
    return Promise.reject(new HttpError(404, `There is no thread ${quote(id)}`, "A thread begins with its first turn"));
  }

  list(): Promise<ThreadSummary[]> {
    return Promise.resolve(
      this.#latestFirst().map(({ stored: { id, turns, updatedAt }, turn }) => (
        { id, turns: turns.length, live: !!turn?.isLive, updatedAt }
      )),
    );
  }

  liveTurnOf(id: string): LiveTurn | undefined {
    const turn = this.#threads.get(id)?.turn;
    return turn?.isLive ? turn : undefined;
  }

  /** The thread whose live turn has this capability. */
  threadFor(capability: string): string | undefined {
    return [...this.#threads.values()].find(({ turn }) => turn?.isLive && isSameCredential(turn.capability, capability))
      ?.stored.id;
  }

  /** @throws {HttpError} 409 */
  checkRoom(id: string): void {
    if ((this.#threads.get(id)?.bytes ?? 0) <= MAX_THREAD_BYTES) return;
    const message = `Cannot add to the thread ${quote(id)}: it is over the limit of ${describeBytes(MAX_THREAD_BYTES)}`;
    throw new HttpError(409, message, "Go on in a new thread");
  }

  /** @throws {HttpError} 409 or 429 */
  async beginTurn(id: string): Promise<LiveTurn> {
    this.checkRoom(id);
    if (this.liveTurnOf(id)) {
      throw new HttpError(409, `Cannot begin a turn: the thread ${quote(id)} has a live one`, "End that one first");
    }
    if ([...this.#threads.values()].filter(({ turn }) => turn).length >= MAX_LIVE_TURNS) {
      throw new HttpError(429, `Cannot begin a turn: ${MAX_LIVE_TURNS} are live`, "Try again when one has ended");
    }
    const thread = this.#ensure(id);
    const { turns } = thread.stored;
    const turn = thread.turn = new LiveTurn(turns.length, this.parts.redactor, this.parts.startEarlyReads);
    turns.push(turn.now());
    await this.#save(thread);
    return turn;
  }

  /** @param error Why it broke off, if it did. */
  async endTurn(id: string, turn: LiveTurn, error?: string): Promise<StoredTurn> {
    const thread = this.#threads.get(id)!;
    const discarding = turn.end(error);
    // The next turn may begin while early reads are still being put away.
    thread.stored.turns[turn.index] = turn.now();
    await discarding;
    const ended = thread.stored.turns[turn.index] = turn.now();
    if (thread.turn === turn) thread.turn = undefined;
    await this.#save(thread);
    return ended;
  }

  async findCall(id: string, callId: string): Promise<AnnouncedCall | undefined> {
    return await this.liveTurnOf(id)?.findCall(callId);
  }

  async addRun(id: string, now: () => StoredRun): Promise<void> {
    const thread = this.#ensure(id);
    const card = cardOf(now());
    thread.stored.runs.push(card);
    thread.running.set(card.id, now);
    await this.#save(thread);
  }

  /** The card stays when the run itself is removed. */
  async settleRun(id: string, run: StoredRun): Promise<void> {
    const thread = this.#threads.get(id)!;
    thread.stored.runs = thread.stored.runs.map((card) => card.id === run.id ? cardOf(run) : card);
    thread.running.delete(run.id);
    await this.#save(thread);
  }
}
