import { HttpError } from "../http/answers.ts";

interface Waiting {
  lane: object | undefined;
  begin(): void;
}

/** Lets runs begin in order, `workers` at a time. Those of one lane take turns, and hold up no others meanwhile. */
export class RunQueue {
  readonly #waiting = new Set<Waiting>();
  readonly #working = new Set<Waiting>();

  constructor(readonly workers: number, readonly maxWaiting: number) {}

  #canBegin(lane: object | undefined): boolean {
    return this.#working.size < this.workers && !(lane && [...this.#working].some((each) => each.lane === lane));
  }

  /** Takes a place until it is disposed of. @throws {HttpError} 429 */
  enter(lane?: object): Disposable & { turn: Promise<void>; mustWait: boolean } {
    if (!this.#canBegin(lane) && this.#waiting.size >= this.maxWaiting) {
      const next = "Try again when a run has ended, or cancel one";
      throw new HttpError(429, `Cannot take the run: the queue is full at ${this.maxWaiting}`, next, {
        "retry-after": "1",
      });
    }
    const { promise, resolve } = Promise.withResolvers<void>();
    const place = { lane, begin: resolve };
    this.#waiting.add(place);
    this.#advance();
    return {
      turn: promise,
      mustWait: this.#waiting.has(place),
      [Symbol.dispose]: () => {
        this.#waiting.delete(place);
        this.#working.delete(place);
        this.#advance();
      },
    };
  }

  #advance(): void {
    for (const place of this.#waiting) {
      if (!this.#canBegin(place.lane)) continue;
      this.#waiting.delete(place);
      this.#working.add(place);
      place.begin();
    }
  }
}
