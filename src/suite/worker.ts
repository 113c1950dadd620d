/** One of a run's places for a worker. Its process goes on from file to file, for as long as it can serve them. */
import { messageOf } from "../base/errors.ts";
import { attemptWithin } from "../base/progress.ts";
import type { Bundle } from "../bundle/mod.ts";
import type { FileRecord } from "../evidence/record.ts";
import type { TestOutcome } from "../protocol/suite.ts";
import type { RunServices } from "../runner/run_spec.ts";
import { scriptErrorRecord } from "../spec/error_record.ts";
import type { Carried } from "../spec/fresh_venue.ts";
import type { Loading, TestProcess } from "../spec/module_process.ts";
import type { Backend, Seat } from "../tab/driver.ts";
import type { OpenedSuite } from "./opened_suite.ts";
import { SuiteCodeError, SuiteProcess } from "./process.ts";

/** The main process has loaded the same files, so only what waits or loops in a worker alone takes this long. */
const LOAD_PATIENCE_MS = 120_000;

export class Worker implements TestProcess, AsyncDisposable {
  readonly sandbox: SuiteProcess;
  readonly reads: FileRecord[] = [];
  readonly facts: { unrepeatable?: string } = {};
  readonly output: string[] = [];
  loading!: Promise<Loading>;
  carried: Carried | undefined;
  /** That of its latest test, if it lived to tell. */
  outcome: TestOutcome | undefined;
  /** The variables that its code has read so far. */
  variables: string[] = [];
  /** What reporters know the running test by. */
  testId: string | undefined;
  readonly #opened: Promise<unknown>;

  constructor(readonly suite: OpenedSuite, readonly index: number, parallelIndex?: number) {
    const numbers = parallelIndex !== undefined &&
      { TEST_WORKER_INDEX: `${index}`, TEST_PARALLEL_INDEX: `${parallelIndex}` };
    const process = this.sandbox = new SuiteProcess("worker", { ...suite.env, ...numbers });
    process.told.on("outcome", (outcome) => this.outcome = outcome);
    process.told.on("stdio", ({ stream, text }) => suite.report({ type: "output", id: this.testId, stream, text }));
    process.events.on(
      "message",
      (message) => message.type === "evidence" && (this.variables = message.evidence.variables),
    );
    this.#opened = process.ask("open", suite.opening);
    this.#opened.catch(() => {});
  }

  /** @param file Without one, it is ready for a task, which may be a teardown after Ctrl+C. */
  load(bundle: Bundle, file?: string): this {
    const { signal, settings: { workspace } } = this.suite.options;
    const failed = (error: unknown): Loading => {
      const failure = error instanceof SuiteCodeError
        ? error.failure
        : { name: "Error", message: messageOf(error), at: [] };
      return { kind: "failed", error: scriptErrorRecord(failure, bundle, workspace) };
    };
    const loading = this.#opened.then(() => file ? this.sandbox.ask("load", file) : undefined)
      .then((): Loading => ({ kind: "module", tests: [], usesTest: true }), failed);
    this.loading = attemptWithin(LOAD_PATIENCE_MS, () => loading, file ? signal : undefined)
      .then((loaded) => loaded ?? failed(new Error("The file did not finish loading in its worker")));
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.sandbox[Symbol.asyncDispose](), this.carried?.owned.disposeAsync()]);
  }
}

/** What a job's runner takes for its pool of processes. */
export class WorkerSlot implements AsyncDisposable {
  worker: Worker | undefined;
  /** It must not be given another job. */
  isSpent = false;
  #seating: { backend: Backend; seat: Seat | undefined } | undefined;

  constructor(
    readonly suite: OpenedSuite,
    readonly parallelIndex: number,
    readonly nextIndex: () => number,
    readonly later: RunServices["later"],
  ) {}

  /** Starts its process, so that this is ready by the time that a job is. */
  prepare(): Worker {
    return this.worker ??= new Worker(this.suite, this.nextIndex(), this.parallelIndex);
  }

  seatIn(backend: Backend): Seat | undefined {
    if (this.#seating?.backend !== backend) this.leaveSeat();
    return (this.#seating ??= { backend, seat: backend.newSeat?.() }).seat;
  }

  /** Closes the tab that it has kept, and with it the connections to its process's servers. */
  leaveSeat(): void {
    if (this.#seating?.seat) this.later(this.#seating.seat[Symbol.asyncDispose]());
    this.#seating = undefined;
  }

  processesFor(file: string): RunServices["modules"] {
    return {
      take: (bundle) => {
        if (this.worker?.sandbox.death) this.drop();
        return this.prepare().load(bundle, file);
      },
      giveBack() {},
      end: () => {
        const { outcome, sandbox } = this.worker!;
        if (outcome?.hasLastingFixtures && !sandbox.death) this.isSpent = true;
        else this.drop();
      },
    };
  }

  drop(): void {
    if (this.worker) this.later(this.worker[Symbol.asyncDispose]());
    [this.worker, this.isSpent] = [undefined, false];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.worker?.[Symbol.asyncDispose]();
  }
}
