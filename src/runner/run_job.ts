/** Takes one job through the cache, its specs and their retries. */
import type { SpecRecord } from "../evidence/record.ts";
import type { Coverage } from "../tab/driver.ts";
import type { JobReuse } from "./job_reuse.ts";
import { codeForCache } from "./plan/code_for_cache.ts";
import { groupBy, isSkipped, type Job, type PlannedSpec } from "./plan/job.ts";
import type { TestProcess } from "../spec/module_process.ts";
import type { RunServices } from "./run_spec.ts";
import type { Turn } from "./test_order.ts";

let specRunner: Promise<typeof import("./run_spec.ts")> | undefined;

/** That is half of our code, and a run that the cache answers does without it. */
export function loadSpecRunner(): NonNullable<typeof specRunner> {
  return specRunner ??= import("./run_spec.ts");
}

export interface JobListener {
  onStart(id: string): void;
  /** @returns What hears of that attempt's record. */
  onAttempt?(spec: PlannedSpec, turn: Turn): (record: SpecRecord) => void;
  onEnd(spec: SpecRecord): Promise<void>;
  /** Whether no more specs may begin. */
  isStopped(): boolean;
}

function hasFailed({ status }: SpecRecord): boolean {
  return status === "failed" || status === "timedOut";
}

function withAttempts(all: SpecRecord[]): SpecRecord {
  const [last, attempts] = [all.at(-1)!, all.slice(0, -1)];
  const isFlaky = last.status === "passed" && attempts.some(hasFailed);
  // A test that skips itself on a retry has still failed.
  const failure = last.status === "skipped" ? attempts.findLast(hasFailed) : undefined;
  if (failure) return withAttempts(all.slice(0, all.indexOf(failure) + 1));
  return { ...last, ...attempts.length && { attempts }, ...isFlaky && { flaky: true } };
}

class JobRun {
  /** The module's process, while its state is that which the tests so far have left. */
  #process: TestProcess | undefined;
  /** Why each of these specs cannot run. */
  readonly #blocked = new Map<PlannedSpec, string>();
  /** Of each spec's latest attempt. */
  readonly #coverage = new Map<PlannedSpec, Coverage | undefined>();
  #reuse: JobReuse | undefined;
  readonly #runnable: PlannedSpec[];
  readonly #finallyFailed = new Set<PlannedSpec>();

  constructor(
    readonly job: Job,
    readonly services: RunServices,
    readonly listener: JobListener,
    readonly worker: number,
  ) {
    this.#runnable = job.filter((spec) => !isSkipped(spec));
  }

  async run(): Promise<void> {
    const { job, services: { cache, modules, folder }, listener } = this;
    const first = job[0]!;
    const code = cache && await codeForCache(first, this.services);
    const reuse = this.#reuse = code && await cache!.lookUp(job, code);
    try {
      for (const unit of groupBy(job, ({ test }) => test?.unit)) {
        if (listener.isStopped()) break;
        const ids = unit.filter((spec) => !isSkipped(spec)).map(({ id }) => id);
        const hits = await reuse?.take(ids, folder);
        if (hits) unit.forEach(({ id }) => listener.onStart(id));
        const records = hits ?? await this.#runUnit(unit);
        for (const spec of unit) {
          const record = records.get(spec.id);
          if (record && !hits && reuse) await reuse.finish(record, folder, this.#coverage.get(spec));
          else if (record && !hits && cache) record.cacheNote = "Not reused: its file did not load";
          const reason = this.#blocked.get(spec);
          if (record || reason || isSkipped(spec)) {
            await listener.onEnd(
              record ?? await (await loadSpecRunner()).recordUnrun(spec, this.services, "skipped", reason),
            );
          }
        }
      }
    } finally {
      // What this job read could stay in the module, and reach another job without being among its evidence.
      if (this.#process && cache) modules.end(this.#process);
      else if (this.#process) modules.giveBack(this.#process, first.repeat);
    }
  }

  /** A serial group is retried as a whole, and any other test alone. */
  async #runUnit(unit: PlannedSpec[]): Promise<Map<string, SpecRecord>> {
    const specs = unit.filter((spec) => !isSkipped(spec) && !this.#blocked.has(spec));
    const retries = specs[0]?.failure ? 0 : specs[0]?.test?.retries ?? this.services.settings.retries ?? 0;
    const attempts = new Map<string, SpecRecord[]>();
    for (let retry = 0, isOver = !specs.length; !isOver; retry++) {
      const stopped = await this.#runOnce(specs, retry, attempts);
      isOver = !stopped || retry >= retries || specs.some((spec) => this.#finallyFailed.has(spec)) ||
        this.listener.isStopped();
      if (isOver) stopped?.forEach((reason, spec) => this.#blocked.set(spec, reason));
    }
    return new Map([...attempts].map(([id, records]) => [id, withAttempts(records)]));
  }

  /** @returns If a spec failed, the specs that this keeps from running. */
  async #runOnce(
    specs: PlannedSpec[],
    retry: number,
    attempts: Map<string, SpecRecord[]>,
  ): Promise<Map<PlannedSpec, string> | undefined> {
    const { services, listener, worker } = this;
    const { runSpec } = await loadSpecRunner();
    for (const [i, spec] of specs.entries()) {
      if (services.signal.aborted) return undefined;
      if (!attempts.has(spec.id)) listener.onStart(spec.id);
      const process = spec.test &&
        (this.#process ??= services.modules.take(spec.loaded!.bundle, retry ? -1 : spec.repeat));
      const next = this.#runnable.slice(this.#runnable.indexOf(spec) + 1).find((later) =>
        !this.#blocked.has(later) && (!this.#reuse || this.#reuse.whyRuns(later.id))
      );
      const turn = { process, retry, next, worker };
      const onRecord = listener.onAttempt?.(spec, turn);
      const { record, coverage, cannotRun = [], cannotRetry } = await runSpec(spec, services, turn);
      onRecord?.(record);
      this.#coverage.set(spec, coverage);
      attempts.set(spec.id, [...attempts.get(spec.id) ?? [], record]);
      if (process && (hasFailed(record) || process.sandbox.death)) {
        services.modules.end(process);
        this.#process = undefined;
      }
      if (!hasFailed(record)) continue;
      if (cannotRetry) this.#finallyFailed.add(spec);
      const broken = this.#runnable.filter(({ test }) => cannotRun.includes(test?.titles.join(" > ") ?? ""));
      return new Map([
        ...broken.map((each): [PlannedSpec, string] => [each, "a beforeAll hook failed"]),
        ...specs.slice(i + 1).map((
          each,
        ): [PlannedSpec, string] => [each, "an earlier test of its serial group failed"]),
      ]);
    }
  }
}

/** @param worker Which of the run's workers this is, from 0. */
export function runJob(job: Job, services: RunServices, listener: JobListener, worker: number): Promise<void> {
  return new JobRun(job, services, listener, worker).run();
}
