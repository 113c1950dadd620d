/** Runs a suite's jobs and tasks, keeps their records, and tells its reporters. */
import { removeQuietly } from "../base/cleanup.ts";
import { plural } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import { Gates } from "../evidence/gates.ts";
import type { SpecRecord } from "../evidence/record.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import { Recordings } from "../network/har/recordings.ts";
import type { BrowserChoice } from "../protocol/suite.ts";
import type { SuiteTask } from "../protocol/suite_turn.ts";
import { CleanUps } from "../runner/clean_ups.ts";
import { Durations } from "../runner/durations.ts";
import { JobQueue } from "../runner/job_queue.ts";
import { isSkipped, type PlannedSpec } from "../runner/plan/job.ts";
import { recordSpec } from "../runner/recording.ts";
import { liveSpeculation } from "../runner/run.ts";
import { type JobListener, runJob } from "../runner/run_job.ts";
import { recordUnrun, runSpec, type SpecServices } from "../runner/run_spec.ts";
import { type Backends, withBrowser } from "./browsers.ts";
import type { OpenedSuite } from "./opened_suite.ts";
import { mayShareWorker, type SuiteJob, type SuiteSpec } from "./plan.ts";
import { phasesOf } from "./projects.ts";
import { sourcesOf } from "./sources.ts";
import { testEndOf, toTestError } from "./test_events.ts";
import type { ReadVariables } from "./variables.ts";
import { Worker, WorkerSlot } from "./worker.ts";

const TASK_NAMES: Record<SuiteTask, string> = {
  globalSetup: "global setup",
  globalTeardown: "global teardown",
  endWorker: "worker teardown",
};

export interface RunParts {
  suite: OpenedSuite;
  backends: Backends;
  folder: RunFolder;
  variables: ReadVariables | undefined;
  /** Stops the tests, but not the teardown. */
  signal: AbortSignal;
}

export class SuiteRun implements AsyncDisposable {
  readonly records: Map<string, SpecRecord> = new Map();
  /** The ids of the specs that a failure elsewhere kept from running. */
  readonly leftOut: Set<string> = new Set();
  readonly #cleanUps = new CleanUps();
  readonly #gates = new Gates();
  readonly #recordings: Recordings | undefined;
  readonly #slots: WorkerSlot[] = [];
  readonly #failedProjects = new Set<number>();
  readonly #services = new Map<string, Promise<SpecServices>>();
  #taskWorker: Worker | undefined;
  #workerCount = 0;
  #failures = 0;

  constructor(readonly parts: RunParts) {
    const { replay, workspace } = parts.suite.options.settings;
    this.#recordings = replay ? new Recordings(replay, workspace) : undefined;
  }

  /** @throws {UsageError} */
  settingsFor(projectIndex: number, browser: BrowserChoice): Settings {
    const { facts, options } = this.parts.suite;
    const { timeout, expectTimeout, retries, repeatEach, baseURL } = facts.projects[projectIndex]!;
    const update = /^(all|changed)$/.test(facts.updateSnapshots);
    const onMissingBaseline = facts.updateSnapshots === "none"
      ? "fail"
      : facts.updateSnapshots === "default"
      ? "writeAndFail"
      : "write";
    return withBrowser({
      ...{ ...options.settings, timeout, actionTimeout: expectTimeout, retries, repeatEach, updateSnapshots: update },
      baseUrl: /^https?:/.test(baseURL ?? "") && URL.canParse(baseURL!) ? baseURL : undefined,
      webServer: facts.webServer.filter(({ url, port }) => url || port) as Settings["webServer"],
      suite: { onMissingBaseline },
    }, browser);
  }

  #servicesFor(project: number, browser: BrowserChoice): Promise<SpecServices> {
    const { suite, backends, folder, variables, signal } = this.parts;
    const make = async () => {
      const settings = this.settingsFor(project, browser);
      const shared = {
        settings,
        backend: await backends.of(settings),
        gates: this.#gates,
        recordings: this.#recordings,
        signal,
      };
      const cache = variables &&
        await (await import("../runner/spec_cache.ts")).SpecCache.open({
          ...shared,
          variablesOf: (id) => variables.valuesFor(id, suite.env),
        });
      return {
        ...shared,
        folder,
        cache,
        speculation: liveSpeculation(settings, undefined),
        later: this.#cleanUps.later,
      };
    };
    const key = JSON.stringify([project, browser]);
    if (!this.#services.has(key)) this.#services.set(key, make());
    return this.#services.get(key)!;
  }

  /** A task's record is kept if it has used the browser or has failed. @returns Whether it passed. */
  async runTask(task: SuiteTask, project: number, browser: BrowserChoice, slot?: WorkerSlot): Promise<boolean> {
    const { suite, folder } = this.parts;
    const { configFile = suite.opening.configDir } = suite.opening;
    const { workspace } = suite.options.settings;
    const shared = await this.#servicesFor(project, browser);
    const bundle = sourcesOf(suite.opening.configFile ? [configFile] : [], workspace);
    const worker = (slot?.worker ?? (this.#taskWorker ??= new Worker(suite, -1))).load(bundle);
    const { shard } = suite.facts;
    const spec: PlannedSpec = {
      id: `${TASK_NAMES[task]}${slot ? ` ${worker.index}` : ""}${shard ? ` (shard ${shard.current})` : ""}`,
      source: { id: workspace.nameOf(configFile), load: () => Promise.resolve(new Uint8Array()) },
      loaded: { bytes: suite.opening.configFile ? await Deno.readFile(configFile) : new Uint8Array(), bundle },
      test: {
        titles: [task],
        tags: [],
        annotations: [],
        at: [],
        isOnly: false,
        locks: [],
        retries: 0,
        chain: 0,
        unit: 0,
        line: undefined,
      },
      repeat: 1,
      suite: { project, file: configFile, testId: task, task },
    };
    const settings = { ...shared.settings, timeout: slot ? shared.settings.timeout : 0 };
    const signal = task === "globalSetup" ? shared.signal : new AbortController().signal;
    worker.outcome = worker.testId = undefined;
    const { record } = await runSpec(spec, { ...shared, settings, signal }, {
      process: worker,
      retry: 0,
      next: undefined,
      worker: slot?.parallelIndex ?? 0,
    });
    if (record.error || record.steps.some(({ effect }) => effect === "acts")) this.records.set(spec.id, record);
    if (record.error) suite.report({ type: "error", error: toTestError(record.error, workspace) });
    await recordSpec(record, settings, folder);
    if (task === "globalSetup") suite.env = (worker as Worker).outcome?.env ?? suite.env;
    return record.status === "passed";
  }

  get #isStopped(): boolean {
    const { signal, suite: { facts: { maxFailures } } } = this.parts;
    return signal.aborted || (!!maxFailures && this.#failures >= maxFailures);
  }

  #reportUnrun(spec: SuiteSpec, record: SpecRecord): void {
    const { report, options } = this.parts.suite;
    report({
      type: "testBegin",
      id: spec.suite.testId,
      retry: 0,
      workerIndex: -1,
      parallelIndex: -1,
      startedAt: Date.now(),
    });
    report(testEndOf(spec, record, undefined, options.settings.workspace));
  }

  #listenerFor(job: SuiteJob, settings: Settings): JobListener {
    const { suite: { report, facts: { preserveOutput } }, folder, variables } = this.parts;
    const attempted = new Set<string>();
    return {
      isStopped: () => this.#isStopped,
      onStart() {},
      onAttempt(planned, { process, retry, worker: parallelIndex }) {
        const [spec, worker] = [planned as SuiteSpec, process as Worker];
        [worker.testId, worker.outcome] = [spec.suite.testId, undefined];
        attempted.add(spec.id);
        report({
          type: "testBegin",
          id: worker.testId,
          retry,
          workerIndex: worker.index,
          parallelIndex,
          startedAt: Date.now(),
        });
        return (record) => {
          const outcome = worker.outcome as Worker["outcome"];
          worker.testId = undefined;
          variables?.names.set(spec.id, worker.variables);
          report(testEndOf(spec, record, outcome, settings.workspace));
          const isKept = preserveOutput === "always" || (preserveOutput === "failures-only" && record.error);
          if (outcome && !isKept) removeQuietly(outcome.outputDir);
        };
      },
      onEnd: async (record) => {
        const spec = job.find(({ id }) => id === record.id)!;
        this.records.set(record.id, record);
        if (!attempted.has(record.id)) this.#reportUnrun(spec, record);
        if (!attempted.has(record.id) && record.status === "skipped" && !isSkipped(spec)) this.leftOut.add(record.id);
        if (record.error) this.#failures++;
        if (record.error) this.#failedProjects.add(spec.suite.project);
        await recordSpec(record, settings, folder);
      },
    };
  }

  async #retire(slot: WorkerSlot, { suite: { project }, listed }: SuiteSpec): Promise<void> {
    const { worker } = slot;
    slot.leaveSeat();
    if (worker?.outcome?.hasLastingFixtures && !worker.sandbox.death) {
      // A fixture's server may wait for the pages that are connected to it.
      await this.#cleanUps.finish();
      await this.runTask("endWorker", project, listed.browser, slot);
    }
    slot.drop();
  }

  #slotsFor(count: number): WorkerSlot[] {
    for (let i = this.#slots.length; i < count; i++) {
      this.#slots.push(new WorkerSlot(this.parts.suite, i, () => this.#workerCount++, this.#cleanUps.later));
    }
    return this.#slots.slice(0, count);
  }

  /** Starts the first worker, which takes about as long as listing the tests. */
  prepareWorker(): void {
    this.#slotsFor(1)[0]!.prepare();
  }

  async #work(slot: WorkerSlot, queue: JobQueue<SuiteJob>): Promise<void> {
    let last: SuiteSpec | undefined;
    await queue.work(() => this.#isStopped, async (job) => {
      const { suite: { project, file }, listed: { browser } } = job[0]!;
      const services = await this.#servicesFor(project, browser);
      if (!job.every(isSkipped)) {
        if (last && (slot.isSpent || !mayShareWorker(last, job[0]!))) await this.#retire(slot, last);
        last = job[0];
      }
      const listener = this.#listenerFor(job, services.settings);
      const ofSlot = { modules: slot.processesFor(file), seat: slot.seatIn(services.backend) };
      await runJob(job, { ...services, ...ofSlot }, listener, slot.parallelIndex);
    });
    if (last) await this.#retire(slot, last);
  }

  async #runPhase(jobs: SuiteJob[], workers: number): Promise<void> {
    const { projects } = this.parts.suite.facts;
    const queue = new JobQueue(jobs, ([first], running) => {
      const { project } = first!.suite;
      return running.filter(([other]) => other!.suite.project === project).length <
        (projects[project]!.workers ?? Infinity);
    });
    const errors: unknown[] = [];
    const giveUp = (error: unknown) => void (errors.push(error), queue.waiting.length = 0);
    await Promise.all(
      this.#slotsFor(Math.min(workers, jobs.length)).map((slot) => this.#work(slot, queue).catch(giveUp)),
    );
    if (errors.length) throw errors[0];
  }

  /** @throws {EnvironmentError} If there is no browser. */
  async runJobs(jobs: SuiteJob[], workers: number): Promise<void> {
    const { suite: { facts: { projects, maxFailures }, options }, signal } = this.parts;
    const durations = await Durations.readIfOfUse(options.settings.workspace.root, { jobs, workers, maxFailures });
    const byProject = Map.groupBy(durations?.longestFirst(jobs) ?? jobs, ([first]) => first!.suite.project);
    const reasons = new Map<number, string>();
    for (const phase of phasesOf([...new Set(jobs.map(([first]) => first!.suite.project))], projects)) {
      for (const index of phase) {
        const broken = projects.find(({ name }, i) =>
          this.#failedProjects.has(i) && projects[index]!.dependencies.includes(name)
        );
        if (broken) reasons.set(index, `the project ${broken.name} failed`);
        if (broken) this.#failedProjects.add(index);
      }
      await this.#runPhase(phase.flatMap((index) => reasons.has(index) ? [] : byProject.get(index)!), workers);
    }
    await durations?.update([...this.records.values()]);
    for (const spec of jobs.flat().filter(({ id }) => !this.records.has(id))) {
      const services = await this.#servicesFor(spec.suite.project, spec.listed.browser);
      const reason = reasons.get(spec.suite.project) ?? `the run stopped after ${plural(maxFailures, "failure")}`;
      const record = await (signal.aborted
        ? recordUnrun(spec, services, "interrupted")
        : recordUnrun(spec, services, "skipped", reason));
      this.records.set(spec.id, record);
      if (!isSkipped(spec)) {
        this.leftOut.add(spec.id);
      }
    }
  }

  /** That of the browser that the run began with, without starting it for that alone. */
  async browserVersion(): Promise<string | undefined> {
    const [first] = await Promise.all(this.#services.values());
    return await (first?.cache?.browserVersion ?? first?.backend.version())?.catch(() => undefined);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const caches = (await Promise.allSettled(this.#services.values())).flatMap((each) =>
      each.status === "fulfilled" && each.value.cache || []
    );
    await Promise.all([
      ...[...this.#slots, this.#taskWorker].map((each) => each?.[Symbol.asyncDispose]()),
      this.#cleanUps.finish(),
    ]);
    for (const cache of caches) await cache.prune();
  }
}
