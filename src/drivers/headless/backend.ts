import type { Seat } from "../../tab/driver.ts";
import { OneBrowser } from "./one_browser.ts";
import { HeadlessSeat } from "./reset/seat.ts";

/**
 * A browser for all fresh contexts, and one for each worker that resets its tab. Chromium cannot empty a context's HTTP
 * cache without emptying the memory cache of all its renderers, which would change what other specs' pages ask for.
 */
export class HeadlessBackend extends OneBrowser {
  /** Each goes on to the next seat, and a worker's fixtures may still use it once their seat has gone. */
  readonly #others: OneBrowser[] = [];
  readonly #taken = new Set<OneBrowser>();

  get roundTrips(): number {
    return this.meter.writes;
  }

  newSeat(): Seat | undefined {
    if ("url" in this.options || !this.options.resetsTabs) return undefined;
    let browser = [...this.hasContexts ? [] : [this], ...this.#others].find((each) => !this.#taken.has(each));
    if (!browser) this.#others.push(browser = new OneBrowser(this.options, this.meter));
    this.#taken.add(browser);
    return new HeadlessSeat(browser, () => this.#taken.delete(browser));
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([super[Symbol.asyncDispose](), ...this.#others.map((each) => each[Symbol.asyncDispose]())]);
  }
}
