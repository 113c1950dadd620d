/** A tab's requests and what came of them, for a script that asks afterwards. */
import type { ActionClock } from "./arrivals.ts";
import type { Driver, Exchange } from "./driver.ts";
import { type Breakdown, isPagesOwn, watchBreakdowns } from "./request_endings.ts";

const KEPT = 10_000;

export interface LoggedRequest {
  /** When it began, by the tab's clock. */
  seq: number;
  /** The same, in milliseconds since the epoch. */
  at: number;
  exchange: Exchange;
  breakdown?: Breakdown;
  /** When it broke or got an error status, by the tab's clock. */
  failedSeq?: number;
}

export class RequestLog {
  readonly #entries = new Map<Exchange, LoggedRequest>();
  /** How many old ones have made room. */
  dropped = 0;

  constructor(driver: Driver, clock: ActionClock) {
    driver.events.on("request", (exchange) => {
      if (!isPagesOwn(exchange)) return;
      this.#entries.set(exchange, { seq: clock.tick(), at: exchange.beganAt ?? Date.now(), exchange });
      if (this.#entries.size > KEPT && this.#entries.delete(this.#entries.keys().next().value!)) this.dropped++;
    });
    driver.events.on("response", (exchange) => {
      const entry = this.#entries.get(exchange);
      if (entry && exchange.response!.status >= 400) entry.failedSeq = clock.tick();
    });
    watchBreakdowns({ events: driver.events, frames: () => driver.frames() }, (exchange, breakdown) => {
      const entry = this.#entries.get(exchange);
      if (!entry || entry.failedSeq || (breakdown.isCalledOff && exchange.response)) return;
      Object.assign(entry, { breakdown, failedSeq: breakdown.isCalledOff ? undefined : clock.tick() });
    });
  }

  get all(): LoggedRequest[] {
    return [...this.#entries.values()];
  }
}
