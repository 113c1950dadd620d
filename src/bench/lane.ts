/** One backend's place in a benchmark: its browser, its tab and its stopwatch. */
import { attemptWithin, type Progress } from "../base/progress.ts";
import { Browser } from "../browser/browser.ts";
import type { Context } from "../browser/context.ts";
import type { Tab } from "../tab/tab.ts";
import { DEFAULT_VIEWPORT } from "../tab/viewport.ts";
import type { Contender, Running } from "./contenders.ts";
import type { Sample } from "./result.ts";

const QUIET_PATIENCE_MS = 1000;

/** Something to time. */
export interface Operation {
  name: string;
  /** It takes long, and so gets fewer samples. */
  isSlow?: boolean;
  /** Warming it up before each series would take too long. */
  isWarmedOnce?: boolean;
  roundTripsVary?: boolean;
  /** Runs before a series of samples. */
  prepare?(lane: Lane, progress: Progress): Promise<void>;
  /** @param turn Differs each time, so that a stale result is a wrong one. @throws If the result is wrong. */
  sample(lane: Lane, progress: Progress, turn: number): Promise<Sample>;
}

export function sampleSince(start: number, counts: Running["meter"], before: Running["meter"]): Sample {
  return {
    ms: Number((performance.now() - start).toFixed(3)),
    roundTrips: counts.roundTrips - before.roundTrips,
    standingRequests: counts.standing === undefined ? undefined : counts.standing - (before.standing ?? 0),
  };
}

export class Lane implements AsyncDisposable {
  #running: Running | undefined;
  #tab: Tab | undefined;

  constructor(readonly contender: Contender) {}

  async running(): Promise<Running> {
    return this.#running ??= await this.contender.start();
  }

  /** A new context with its tab, which the caller closes. */
  async openContext(progress: Progress): Promise<Context> {
    return await new Browser((await this.running()).backend).newContext(progress, {
      baseUrl: undefined,
      servesBaseUrl: false,
      viewport: DEFAULT_VIEWPORT,
      initScripts: [],
      checkFileUrl() {},
    });
  }

  /** The tab that operations share. */
  async tab(progress: Progress): Promise<Tab> {
    if (this.#tab && !this.#tab.closed.aborted) return this.#tab;
    return this.#tab = (await this.openContext(progress)).firstTab;
  }

  async time<T>(work: () => Promise<T>): Promise<[Sample, T]> {
    const { meter } = await this.running();
    // A request left over from before would hide the first one of `work`.
    await attemptWithin(QUIET_PATIENCE_MS, async (progress) => {
      do await progress.sleep(2); while (meter.isIdle === false);
    });
    const before = { roundTrips: meter.roundTrips, standing: meter.standing };
    const start = performance.now();
    const value = await work();
    return [sampleSince(start, meter, before), value];
  }

  /** Stops the backend. The next use starts it again. */
  async [Symbol.asyncDispose](): Promise<void> {
    const running = this.#running;
    this.#running = this.#tab = undefined;
    await running?.[Symbol.asyncDispose]();
  }
}
