import { Changes } from "../../../base/emitter.ts";
import { EnvironmentError, TabspecError } from "../../../base/errors.ts";
import { Progress } from "../../../base/progress.ts";
import type { Access } from "./access.ts";
import { type Connection, dial } from "./connection.ts";
import { ADVICE, CmuxError, LostReplyError, NotSentError } from "./errors.ts";
import { encodeRequest, type Request } from "./wire.ts";

export interface Limits {
  /** For connecting and logging in. */
  connectMs: number;
  /** Well under the 30 s after which cmux closes a connection, so that no request races that close. */
  idleMs: number;
  /** How long one request may wait for a cmux that says it is busy. */
  busyMs: number;
  maxReplyBytes: number;
  /** cmux serves 32 at a time, and the user's other clients need some. */
  connections: number;
}

export const LIMITS: Limits = {
  connectMs: 4000,
  idleMs: 20_000,
  busyMs: 30_000,
  maxReplyBytes: 256 * 1024 * 1024,
  connections: 16,
};

/** Each connection holds one of cmux's threads. */
const MAX_IDLE = 4;
/** The share of our connections that may be spent on waiting for events. */
const STANDING_SHARE = 0.75;
/** A new connection that is not served by then is probably in cmux's queue. */
const QUEUED_MS = 250;

export function silence(address: string, ms: number, log?: string[]): EnvironmentError {
  return new EnvironmentError(`Cannot connect to cmux at ${address}: no answer after ${ms} ms`, {
    log,
    next: `${ADVICE.restart}. ${ADVICE.connections}`,
  });
}

/** cmux serves a connection's requests in order, so each request under way gets a connection of its own. */
export class Pool implements Disposable {
  readonly #access: Access;
  readonly #limits: Limits;
  readonly #busy = new Set<Connection>();
  readonly #idle: { connection: Connection; since: number }[] = [];
  readonly #changes = new Changes();
  #dialling = 0;
  #standing = 0;
  #isAddingSpare = false;
  /** Whether cmux served the latest connection that we added. */
  #hasRoom = false;
  #isClosed = false;

  constructor(access: Access, limits: Limits) {
    this.#access = access;
    this.#limits = limits;
  }

  get #inUse(): number {
    return this.#busy.size + this.#dialling;
  }

  /** While it is not known that cmux has room, asking makes us find out. */
  get mayStand(): boolean {
    if (!this.#hasRoom && this.#inUse < this.#limits.connections) this.#addSpare();
    return this.#hasRoom && this.#standing < this.#limits.connections * STANDING_SHARE;
  }

  /** Sends `request` at most once. */
  async send(progress: Progress, request: Request, isStanding: boolean): Promise<unknown> {
    if (isStanding) this.#standing++;
    try {
      return await this.#call(progress, await this.#acquire(progress, request), request);
    } finally {
      if (isStanding) this.#standing--;
    }
  }

  async #acquire(progress: Progress, request: Request): Promise<Connection> {
    while (true) {
      progress.signal.throwIfAborted();
      this.#checkOpen(request);
      const idle = this.#takeIdle();
      if (idle) return idle;
      if (this.#inUse < this.#limits.connections) {
        if (!this.#inUse || this.#access.isRelay) return await this.#open(progress, request);
        this.#addSpare();
      }
      await progress.race(this.#changes.next());
    }
  }

  /**
   * A full cmux leaves a new connection unanswered, while ours that it serves come free. So the new one is tried with
   * a ping, and a request takes whichever is ready first.
   */
  async #addSpare(): Promise<void> {
    if (this.#isAddingSpare) return;
    this.#isAddingSpare = true;
    using progress = new Progress(undefined, this.#limits.connectMs);
    const queued = setTimeout(() => this.#hasRoom = false, QUEUED_MS);
    try {
      const ping = encodeRequest("system.ping", {});
      await this.#call(progress, await this.#open(progress, ping), ping);
      this.#hasRoom = true;
    } catch {
      // If cmux has gone, so will our other connections, and the request that then dials for itself says why.
      if (!this.#isClosed) await progress.sleep(QUEUED_MS).catch(() => {});
    }
    clearTimeout(queued);
    this.#isAddingSpare = false;
    this.#changes.notify();
  }

  async #call(progress: Progress, connection: Connection, request: Request): Promise<unknown> {
    let isAnswered = false;
    try {
      const result = await this.#access.call(progress, connection, request);
      isAnswered = true;
      return result;
    } catch (error) {
      // After these two, cmux is closing the connection or has lost track of our lines.
      isAnswered = error instanceof CmuxError && error.code !== "overloaded" && error.code !== "parse_error";
      if (error instanceof LostReplyError) this.#checkOpen(request);
      throw error;
    } finally {
      this.#release(connection, isAnswered);
    }
  }

  #checkOpen({ method }: Request): void {
    if (this.#isClosed) throw new TabspecError(`Cannot finish ${method}: the cmux client is closed`);
  }

  #takeIdle(): Connection | undefined {
    for (let entry; (entry = this.#idle.pop());) {
      const { connection, since } = entry;
      if (connection.isClean && Date.now() - since < this.#limits.idleMs) {
        this.#busy.add(connection);
        return connection;
      }
      connection[Symbol.dispose]();
    }
  }

  async #open(parent: Progress, request: Request): Promise<Connection> {
    const { address } = this.#access;
    using progress = new Progress(parent.signal, this.#limits.connectMs);
    let connection: Connection | undefined;
    try {
      this.#dialling++;
      try {
        this.#busy.add(connection = await dial(progress, address, this.#limits.maxReplyBytes));
      } finally {
        this.#dialling--;
      }
      this.#checkOpen(request);
      await this.#access.enter(progress, connection, request);
      return connection;
    } catch (error) {
      if (connection) this.#release(connection, false);
      this.#changes.notify();
      parent.signal.throwIfAborted();
      if (progress.signal.aborted) throw silence(address, this.#limits.connectMs);
      // It was the login's reply that went missing: the request itself has not left.
      if (error instanceof LostReplyError) throw new NotSentError(error.message, { next: ADVICE.restart });
      throw error;
    }
  }

  /** A connection that still owes a reply is closed, so that no other request can receive it. */
  #release(connection: Connection, isAnswered: boolean): void {
    this.#busy.delete(connection);
    this.#changes.notify();
    if (!isAnswered || this.#access.isRelay || !connection.isClean) return connection[Symbol.dispose]();
    this.#idle.push({ connection, since: Date.now() });
    if (this.#idle.length > MAX_IDLE) this.#idle.shift()?.connection[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    this.#isClosed = true;
    this.#changes.notify();
    for (const { connection } of this.#idle.splice(0)) connection[Symbol.dispose]();
    for (const connection of this.#busy) connection[Symbol.dispose]();
  }
}
