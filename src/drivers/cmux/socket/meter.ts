/** Counts what a client sends. Only `tabspec bench` gives a client one. */
export class Meter {
  /** The longest chain of requests in which each was sent after the reply to the one before. */
  roundTrips = 0;
  /** Requests that only wait for the page's events. */
  standing = 0;
  #answered = 0;
  #outstanding = 0;

  /** Whether nothing but standing requests is out. */
  get isIdle(): boolean {
    return this.#outstanding === 0;
  }

  async count<T>(reply: Promise<T>, isStanding: boolean): Promise<T> {
    if (isStanding) {
      this.standing++;
      return await reply;
    }
    const place = this.#answered + 1;
    this.roundTrips = Math.max(this.roundTrips, place);
    this.#outstanding++;
    try {
      return await reply;
    } finally {
      this.#outstanding--;
      this.#answered = Math.max(this.#answered, place);
    }
  }
}
