/** The order of a benchmark: each backend alone for its memory, then all of them in turns for the times. */
import { EnvironmentError, explain, messageOf, TabspecError, UsageError } from "../base/errors.ts";
import { Progress } from "../base/progress.ts";
import { VERSION } from "../base/version.ts";
import type { Contender } from "./contenders.ts";
import { Lane, type Operation } from "./lane.ts";
import { peakMemoryMiB, treeMemoryMiB } from "./memory.ts";
import { timeReferenceWork } from "./pace.ts";
import { type BackendRecord, BENCH_FORMAT, type BenchResult, type Sample, summarize, thisHardware } from "./result.ts";

export const DEFAULT_SAMPLES = { quick: 10, slow: 3 };

export interface SessionOptions {
  operations: Operation[];
  samples?: number;
  /** The most that one sample may take. */
  limitMs?: number;
  signal: AbortSignal;
  onProgress(text: string): void;
}

/** One operation on one backend. */
interface Cell {
  operation: Operation;
  lane: Lane;
  backend: string;
  samples: Sample[];
  turns: number;
  /** Once set, none of its samples count. */
  failure?: string;
}

export class Session implements AsyncDisposable {
  readonly leftOut: BenchResult["leftOut"] = [];
  readonly backends: BackendRecord[] = [];
  readonly #cells: Cell[] = [];
  readonly #lanes = new AsyncDisposableStack();
  readonly #startedAt = new Date().toISOString();

  constructor(readonly options: SessionOptions) {}

  /**
   * Does every operation once with no other backend running, which gives its memory and warms the disk cache.
   *
   * @throws {EnvironmentError} If it `isRequired` and does not start. Otherwise it is left out.
   */
  async admit(contender: Contender, isRequired: boolean): Promise<void> {
    const { operations, signal, onProgress } = this.options;
    signal.throwIfAborted();
    const lane = this.#lanes.use(new Lane(contender));
    const before = treeMemoryMiB(Deno.pid);
    let identity;
    try {
      identity = await (await lane.running()).identify();
    } catch (error) {
      if (isRequired || !(error instanceof EnvironmentError)) throw error;
      this.leftOut.push({ name: contender.name, reason: error.message });
      return;
    }
    onProgress(`Warming up ${identity.id}`);
    const cells = operations.map((operation): Cell => ({
      operation,
      lane,
      backend: identity.id,
      samples: [],
      turns: 0,
    }));
    this.#cells.push(...cells);
    const round = (async () => {
      for (const cell of cells) await this.#warmUp(cell, true);
    })();
    const peak = contender.isOurs ? await peakMemoryMiB(Deno.pid, round) : await round;
    this.backends.push({ ...identity, peakMemoryMiB: peak ? Math.max(0, Math.round(peak - before)) : null });
    await lane[Symbol.asyncDispose]();
  }

  /** Adds a series of samples to every operation on every backend, or to those that are `wanted`. */
  async measure(wanted: (operation: string, backend: string) => boolean = () => true): Promise<void> {
    for (const operation of this.options.operations) {
      const cells = this.#cells.filter((cell) => cell.operation === operation && wanted(operation.name, cell.backend));
      if (!cells.length) continue;
      this.options.onProgress(`Timing ${operation.name}`);
      for (const cell of cells) await this.#warmUp(cell, false);
      const count = this.options.samples ?? DEFAULT_SAMPLES[operation.isSlow ? "slow" : "quick"];
      for (let round = 0; round < count; round++) {
        const referenceMs = timeReferenceWork();
        for (const cell of cells) {
          await this.#attempt(
            cell,
            async (progress) =>
              cell.samples.push({ ...await operation.sample(cell.lane, progress, ++cell.turns), referenceMs }),
          );
        }
        // Each backend has its turn at going first.
        cells.push(cells.shift()!);
      }
    }
  }

  #warmUp(cell: Cell, isFirst: boolean): Promise<void> {
    const { operation, lane } = cell;
    return this.#attempt(cell, async (progress) => {
      await operation.prepare?.(lane, progress);
      if (isFirst || !operation.isWarmedOnce) await operation.sample(lane, progress, ++cell.turns);
    });
  }

  async #attempt(cell: Cell, work: (progress: Progress) => Promise<unknown>): Promise<void> {
    const { signal, limitMs } = this.options;
    signal.throwIfAborted();
    if (cell.failure !== undefined) return;
    using progress = new Progress(signal, limitMs);
    try {
      await work(progress);
    } catch (error) {
      if (signal.aborted || error instanceof UsageError || error instanceof EnvironmentError) throw error;
      cell.failure = error instanceof TabspecError ? explain(error) : messageOf(error);
    }
  }

  result(): BenchResult {
    const cells = this.options.operations.flatMap((each) => this.#cells.filter(({ operation }) => operation === each));
    return {
      format: BENCH_FORMAT,
      tabspec: VERSION,
      startedAt: this.#startedAt,
      hardware: thisHardware(),
      backends: this.backends,
      leftOut: this.leftOut,
      timings: cells.filter(({ failure }) => failure === undefined).map(({ operation, backend, samples }) => ({
        operation: operation.name,
        backend,
        roundTripsVary: !!operation.roundTripsVary,
        ...summarize(samples),
      })),
      failures: cells.flatMap(({ operation, backend, failure }) =>
        failure === undefined ? [] : [{ operation: operation.name, backend, message: failure }]
      ),
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#lanes.disposeAsync();
  }
}
