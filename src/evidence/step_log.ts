/** A spec's steps and their times, and which of them caused what happens. */
import { type SourcePosition, TabspecError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { lastIndexUpTo } from "../base/sorted.ts";
import type { Json } from "../base/value_codec.ts";
import type { StepTraits } from "../protocol/traits.ts";
import type { StepRecord } from "./record.ts";

/** Pages see time in whole milliseconds. */
const CLOCK_SLACK_MS = 1;

export type BegunStep = Pick<StepRecord, "call" | "on" | "within" | "inBranch"> & StepTraits & {
  args: Json[];
  position?: SourcePosition;
};

export interface OpenStep {
  index: number;
  end(outcome: { result?: Json; error?: string; matches?: number; log?: string[] }): void;
}

export class StepLog {
  readonly steps: StepRecord[] = [];
  isClosed = false;
  /** The index of the action that began last. */
  lastAction: number | undefined;
  readonly #start = performance.now();
  /** The steps under way, oldest first. */
  readonly #open = new Set<number>();
  readonly #ended: { index: number; endMs: number }[] = [];
  readonly #actions = new Set<number>();

  get elapsedMs(): number {
    return Math.round((performance.now() - this.#start) * 10) / 10;
  }

  /** The step to which whatever begins now belongs. An action comes before a wait that runs beside it. */
  get anchor(): { step?: number } {
    return this.#anchorAmong([...this.#open]);
  }

  /** The same, for something that began at `time` since the epoch. */
  anchorAt(time: number): { step?: number } {
    const at = this.elapsedMs - (Date.now() - time) + CLOCK_SLACK_MS;
    const endedSince = this.#ended.slice(lastIndexUpTo(this.#ended, at - 2 * CLOCK_SLACK_MS, ({ endMs }) => endMs) + 1);
    const running = [...this.#open, ...endedSince.map(({ index }) => index)]
      .filter((index) => (this.steps[index]?.startMs ?? Infinity) <= at);
    return this.#anchorAmong(running.sort((a, b) => a - b));
  }

  #anchorAmong(running: number[]): { step?: number } {
    const step = running.findLast((index) => this.#actions.has(index)) ?? running.at(-1);
    return step === undefined ? {} : { step };
  }

  begin({ call, on, within, inBranch, args, position, effect, about }: BegunStep): OpenStep {
    const index = this.steps.length;
    if (index >= LIMITS.steps) {
      throw new TabspecError(`Cannot call ${call}: the spec is over its limit of ${LIMITS.steps} steps`);
    }
    const startMs = this.elapsedMs;
    const step: StepRecord = { index, call, effect, about, on, within, args, result: null, startMs, durationMs: 0 };
    if (inBranch) step.inBranch = true;
    // A closed record has been redacted, and must take nothing more.
    if (!this.isClosed) this.steps.push(Object.assign(step, { file: position?.file, line: position?.line }));
    this.#open.add(index);
    if (effect === "acts") this.#actions.add(this.lastAction = index);
    return {
      index,
      end: ({ result = null, error, matches, log }) => {
        this.#open.delete(index);
        this.#ended.push({ index, endMs: this.elapsedMs });
        const durationMs = Math.round((this.elapsedMs - startMs) * 10) / 10;
        if (!this.isClosed) Object.assign(step, { result, error, matches, durationMs }, log?.length && { log });
      },
    };
  }
}
