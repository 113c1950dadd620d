/** How many connections cmux serves, and how often each may read the layout. */
import { RpcError } from "./rpc_error.ts";
import { LATE, within } from "./timing.ts";

const MAX_SERVED = 32;
const MAX_QUEUED = 64;
const RETRY_AFTER_MS = 500;

const READ_BURST = 9;
const MS_PER_READ = 100;
const LIMITED_READS = /^(system\.identify|(window|workspace|pane|surface)\.(list|current))$/;

function overloaded(reason: string): RpcError {
  return new RpcError("overloaded", "cmux is serving too many connections", {
    retryable: true,
    retry_after_ms: RETRY_AFTER_MS,
    reason,
  });
}

/** The places for connections. An idle one keeps its place. */
export class Places {
  #served = 0;
  readonly #queue = new Set<PromiseWithResolvers<void>>();

  constructor(readonly queueMs: number) {}

  /** @throws {RpcError} If the queue is full, or no place comes free in time. */
  async take(): Promise<Disposable> {
    if (this.#served < MAX_SERVED) this.#served++;
    else await this.#wait();
    return { [Symbol.dispose]: () => this.#passOn() };
  }

  async #wait(): Promise<void> {
    if (this.#queue.size >= MAX_QUEUED) throw overloaded("queue_full");
    const turn = Promise.withResolvers<void>();
    this.#queue.add(turn);
    if (await within(this.queueMs, turn.promise) === LATE && this.#queue.delete(turn)) {
      throw overloaded("queue_timeout");
    }
  }

  #passOn(): void {
    const [next] = this.#queue;
    if (!next) return void this.#served--;
    this.#queue.delete(next);
    next.resolve();
  }
}

/** One connection's allowance of reads. */
export class ReadRate {
  #left = READ_BURST;
  #countedAt = performance.now();

  /** @throws {RpcError} */
  charge(method: string): void {
    if (!LIMITED_READS.test(method)) return;
    const now = performance.now();
    this.#left = Math.min(READ_BURST, this.#left + (now - this.#countedAt) / MS_PER_READ);
    this.#countedAt = now;
    if (this.#left >= 1) return void this.#left--;
    const retry_after_ms = Math.ceil((1 - this.#left) * MS_PER_READ);
    throw new RpcError("rate_limited", "This connection is polling too often", { retry_after_ms });
  }
}
