import type { Changes } from "./emitter.ts";

/** Why a {@link Progress} stopped, when it was the clock. */
export class OutOfTime extends Error {
  constructor(readonly limitMs: number) {
    super(`no answer after ${limitMs} ms`);
  }
}

/** What stands between a call and its end. It becomes the error if time runs out. */
export interface Obstacle {
  reason: string;
  next?: string;
  /** A closer look, worth its cost only once the call has failed. */
  diagnose?: (progress: Progress) => Promise<{ reason?: string; nearest?: string[]; next?: string }>;
}

const POLL_DELAYS_MS = [2, 5, 10, 15, 25, 25, 50];
const GRACE_MS = 800;
const MAX_LOG_LINES = 20;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Counts repeated lines in place of keeping each. */
class FoldedLog {
  readonly #times = new Map<string, number>();

  add(line: string): void {
    const times = this.#times.get(line) ?? 0;
    if (times || this.#times.size < MAX_LOG_LINES) this.#times.set(line, times + 1);
  }

  has(line: string): boolean {
    return this.#times.has(line);
  }

  get lines(): string[] {
    return [...this.#times].map(([line, times]) => times > 1 ? `${line} (${times} times)` : line);
  }
}

/** One call's deadline, abort signal and log. */
export class Progress implements Disposable {
  obstacle: Obstacle | undefined;
  /** How many elements the call's selector matched. */
  matches: number | undefined;
  /** Awaited before a selector that begins with a ref is followed, `from` one frame to the ref's `home`. */
  beforeRef: ((use: { ref: number; written: string; home: string; from: string }) => Promise<void>) | undefined;
  /** When the page was asked something that it has not answered yet. */
  unansweredSince: number | undefined;
  isInputSent = false;
  /** The call ends with its input, whatever navigation that starts. */
  ignoresNavigation = false;
  /** The call leaves it to the next to wait for a new document to be parsed. */
  endsAtCommit = false;

  readonly #controller = new AbortController();
  readonly #disposed = new AbortController();
  readonly #log = new FoldedLog();
  readonly #history = new FoldedLog();
  readonly #parent: AbortSignal | undefined;
  readonly #onParentAbort = () => this.#controller.abort(this.#parent?.reason);
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isDefaultLimit = false;
  #checksUnderWay = 0;
  #overdue: OutOfTime | undefined;

  /** @param timeoutMs Without it, only `parent` sets a limit. */
  constructor(parent?: AbortSignal, timeoutMs?: number) {
    this.#parent = parent;
    if (parent?.aborted) this.#onParentAbort();
    parent?.addEventListener("abort", this.#onParentAbort);
    this.limit(timeoutMs);
  }

  /** Starts its clock. @param isDefault The script did not ask for this limit. */
  limit(timeoutMs: number | undefined, isDefault = false): void {
    this.#isDefaultLimit = isDefault;
    if (timeoutMs === undefined || timeoutMs > MAX_TIMER_MS) return;
    this.#timer = setTimeout(() => {
      const outOfTime = new OutOfTime(timeoutMs);
      if (!this.#checksUnderWay) return this.abort(outOfTime);
      this.#overdue = outOfTime;
      this.#timer = setTimeout(() => this.abort(outOfTime), GRACE_MS);
    }, timeoutMs);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Leaves the call all of its parent's time, unless the script set its limit. */
  liftDefaultLimit(): void {
    if (this.#isDefaultLimit) clearTimeout(this.#timer);
  }

  abort(reason: unknown): void {
    this.#controller.abort(reason);
  }

  log(line: string): void {
    this.#log.add(line);
    this.#history.add(line);
  }

  /** The log, with repeated lines folded. */
  get lines(): string[] {
    return this.#log.lines;
  }

  /** The log, and each obstacle that made the call wait. An error names only the last of those. */
  get history(): string[] {
    return this.#history.lines;
  }

  #noteWait(): void {
    const reason = this.obstacle?.reason;
    if (reason && !this.#log.has(reason)) this.#history.add(`waited: ${reason}`);
  }

  /** Settles as `work` does, or rejects as soon as this call is aborted. */
  race<T>(work: Promise<T>): Promise<T> {
    const { signal } = this;
    return new Promise((resolve, reject) => {
      const abort = () => reject(signal.reason);
      if (signal.aborted) abort();
      signal.addEventListener("abort", abort);
      work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
    });
  }

  /** Lets a look at the page run a little past the deadline, so that a busy machine does not hide what it saw. */
  async finishing<T>(check: Promise<T>): Promise<T> {
    this.#checksUnderWay++;
    try {
      return await check;
    } finally {
      this.#checksUnderWay--;
    }
  }

  /** A progress that is aborted only `ms` after this one. */
  outliving(ms: number): Progress {
    const longer = new Progress();
    const follow = () => longer.#timer = setTimeout(() => longer.abort(this.signal.reason), ms);
    this.signal.throwIfAborted();
    this.signal.addEventListener("abort", follow, { signal: longer.#disposed.signal });
    return longer;
  }

  /** Waits `ms`, or until `sooner` settles. */
  async sleep(ms: number, sooner?: Promise<unknown>): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      await this.race(
        new Promise((resolve) => {
          timer = setTimeout(resolve, Math.min(ms, MAX_TIMER_MS));
          sooner?.then(resolve, resolve);
        }),
      );
    } finally {
      clearTimeout(timer);
    }
  }

  /** The one polling loop: repeats `attempt` until it gives something other than undefined. */
  async poll<T>(attempt: (count: number) => Promise<T | undefined>, intervalMs?: number): Promise<T> {
    for (let count = 0;; count++) {
      this.signal.throwIfAborted();
      const result = await attempt(count);
      if (result !== undefined) return result;
      this.#noteWait();
      if (this.#overdue) this.abort(this.#overdue);
      await this.sleep(intervalMs ?? POLL_DELAYS_MS[Math.min(count, POLL_DELAYS_MS.length - 1)]!);
    }
  }

  /** Waits until `holds`, looking again at each change. */
  async until(changes: Changes, holds: () => boolean): Promise<void> {
    if (holds()) return;
    this.#noteWait();
    do await this.race(changes.next()); while (!holds());
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
    this.#disposed.abort(null);
    this.#parent?.removeEventListener("abort", this.#onParentAbort);
  }
}

/** Does work that is welcome but not needed: gives undefined if it fails or takes over `timeoutMs`. */
export async function attemptWithin<T>(
  timeoutMs: number,
  work: (progress: Progress) => Promise<T>,
  parent?: AbortSignal,
): Promise<T | undefined> {
  using progress = new Progress(parent, timeoutMs);
  try {
    return await progress.race(work(progress));
  } catch {
    return undefined;
  }
}
