/** Turns the events of `tabspec test` into calls of reporters. It runs on Node. */
import { Buffer } from "node:buffer";
import process from "node:process";
import { inspect } from "node:util";
import { UnsupportedError } from "../../base/errors.ts";
import type {
  PlannedTest,
  ReportedStep,
  RunStatus,
  SuiteEvent,
  TestBegin,
  TestEnd,
} from "../../protocol/suite_events.ts";
import { chooseReporters, type Chosen, type Load } from "./choose.ts";
import { located } from "./error_text.ts";
import { type FullConfig, suiteOf, type TestCase, type TestResult, TestStep } from "./model.ts";
import type { FullResult, Hooks } from "./reporter.ts";
import { harmless, type Host, Screen } from "./screen.ts";

export type { FullConfig, FullProject } from "./model.ts";

export interface ReportingOptions {
  configDir: string;
  isListing: boolean;
  /** Loads a reporter that is not built in, by the name that the config gives. */
  load: Load;
  /** Stands in for `process`. */
  host?: Host;
}

const RUN_STATUSES: unknown[] = ["passed", "failed", "timedout", "interrupted"] satisfies RunStatus[];

/** Playwright never awaits a test's hooks, so one may be waiting for `onEnd`. */
const UNFINISHED_HOOKS_MS = 5000;

/** The plan is fixed before reporters see it, so `preprocess` may look but not change. */
const FIXED_RUN = Object.fromEntries(
  ["exclude", "fail", "fixme", "mode", "skip", "skipSharding"].map((name) => [name, () => {
    throw new UnsupportedError(`testRun.${name}() is not supported: choose tests in the config or on the command line`);
  }]),
);

export class Reporting {
  readonly #tests = new Map<string, TestCase>();
  readonly #running = new Set<TestCase>();
  readonly #unfinishedHooks = new Set<Promise<unknown>>();
  /** What has thrown, so that a broken hook is reported once and not for each test. */
  readonly #broken = new Set<string>();
  /** A stream that is cut off has not passed. */
  readonly #result: FullResult = { status: "interrupted", startTime: new Date(), duration: -1 };
  #hasBegun = false;
  #taken = Promise.resolve();
  #closed?: Promise<RunStatus>;

  private constructor(private config: FullConfig, private chosen: Chosen[], private screen: Screen) {}

  /** @throws {UsageError} If a reporter cannot be loaded, or has an option that is not honoured. */
  static async open(config: FullConfig, options: ReportingOptions): Promise<Reporting> {
    const { configDir, isListing, host = process } = options;
    const screen = new Screen(host);
    const around = { config, configDir, isListing, env: host.env, screen };
    const reporting = new Reporting(config, await chooseReporters(around, (name) => options.load(name)), screen);
    for (const one of reporting.chosen) if (!one.heldBack) reporting.#call(one, "onConfigure", [config]);
    return reporting;
  }

  /** Never throws. Reporters hear of events in order, soon after. */
  take(event: SuiteEvent): void {
    this.#taken = this.#taken.then(() => this.#handle(event))
      .catch((error) => this.#complain(`tabspec could not report the event "${event.type}"`, error));
  }

  /** Awaits `onEnd`, `onExit` and the output, and gives the run's final status. */
  close(): Promise<RunStatus> {
    return this.#closed ??= this.#close();
  }

  async #close(): Promise<RunStatus> {
    await this.#taken;
    const result = this.#result;
    if (result.duration < 0) result.duration = Date.now() - result.startTime.getTime();
    if (!this.#hasBegun) await this.#begin([]);
    for (const { id, expectedStatus, timeout, annotations } of this.#running) {
      const nothing = { durationMs: 0, errors: [], attachments: [], steps: [] };
      this.#endTest({ type: "testEnd", id, status: "interrupted", expectedStatus, timeout, annotations, ...nothing });
    }
    await new Promise<void>((done) => {
      const timer = setTimeout(done, UNFINISHED_HOOKS_MS);
      Promise.all(this.#unfinishedHooks).then(() => done(clearTimeout(timer)));
    });
    const status = () => this.#broken.size && result.status === "passed" ? "failed" : result.status;
    for (const one of this.chosen) {
      const reply = await this.#call(one, "onEnd", [{ ...result, status: status() }]);
      const wanted = (reply as { status?: RunStatus } | undefined)?.status;
      if (wanted && RUN_STATUSES.includes(wanted)) result.status = wanted;
      else if (wanted) this.#complain(`The reporter "${one.name}" gave an unknown status from onEnd()`, wanted);
    }
    for (const one of this.chosen) await this.#call(one, "onExit", []);
    await this.screen.flush();
    return status();
  }

  #handle(event: SuiteEvent): void | Promise<void> {
    switch (event.type) {
      case "begin":
        this.#result.startTime = new Date(event.startedAt);
        return this.#begin(event.tests);
      case "testBegin":
        return this.#beginTest(event);
      case "output": {
        const test = event.id === undefined ? undefined : this.#test(event.id);
        const result = test?.results.at(-1);
        result?.[event.stream].push(event.text);
        return this.#tell(event.stream === "stdout" ? "onStdOut" : "onStdErr", event.text, test, result);
      }
      case "testEnd":
        return this.#endTest(event);
      case "error":
        return this.#tell("onError", located(event.error));
      case "end":
        Object.assign(this.#result, { status: event.status, duration: event.durationMs, runFolder: event.runFolder });
    }
  }

  async #begin(tests: PlannedTest[]): Promise<void> {
    const { config } = this;
    const suite = suiteOf(config, tests);
    for (const test of suite.allTests()) this.#tests.set(test.id, test);
    this.#hasBegun = true;
    for (const one of tests.length ? this.chosen : []) {
      await this.#call(one, "preprocess", [{ config, suite, testRun: FIXED_RUN }]);
    }
    for (const one of this.chosen) {
      this.#call(one, "onBegin", one.heldBack ? [config, suite] : [suite]);
      for (const [hook, args] of one.heldBack ?? []) this.#call(one, hook, args);
      one.heldBack = undefined;
    }
  }

  #beginTest({ id, retry, workerIndex, parallelIndex, startedAt }: TestBegin): void {
    const test = this.#test(id);
    const result: TestResult = {
      ...{ retry, workerIndex, parallelIndex, startTime: new Date(startedAt), duration: -1, status: "skipped" },
      ...{ errors: [], annotations: [], attachments: [], stdout: [], stderr: [], steps: [] },
    };
    test.results.push(result);
    this.#running.add(test);
    this.#tell("onTestBegin", test, result);
  }

  #endTest(event: TestEnd): void {
    const test = this.#test(event.id);
    if (!this.#running.delete(test)) throw new Error(`The test "${test.title}" ended without a beginning`);
    const result = test.results.at(-1)!;
    const attachments = event.attachments.map(({ base64, ...rest }) =>
      base64 === undefined ? rest : { ...rest, body: Buffer.from(base64, "base64") }
    );
    result.attachments.push(...attachments);

    const replay = (reported: ReportedStep, parent?: TestStep) => {
      const step = new TestStep(reported, parent);
      (parent ?? result).steps.push(step);
      this.#tell("onStepBegin", test, result, step);
      for (const inner of reported.steps) replay(inner, step);
      step.duration = reported.durationMs;
      step.error = reported.error && located(reported.error);
      step.annotations = reported.annotations ?? [];
      step.attachments = reported.attachments?.flatMap((index) => attachments[index] ?? []) ?? [];
      this.#tell("onStepEnd", test, result, step);
    };
    for (const step of event.steps) replay(step);

    const { status, durationMs: duration, annotations, cached, expectedStatus, timeout } = event;
    const errors = event.errors.map(located);
    Object.assign(result, { status, duration, errors, error: errors[0], annotations, cached });
    // A test that never ran keeps its planned annotations.
    Object.assign(test, { expectedStatus, timeout }, annotations.length ? { annotations: [...annotations] } : {});
    this.#tell("onTestEnd", test, result);
  }

  #test(id: string): TestCase {
    const test = this.#tests.get(id);
    if (!test) throw new Error(`No planned test has the id "${id}"`);
    return test;
  }

  #tell<Name extends keyof Hooks>(hook: Name, ...args: Hooks[Name]): void {
    for (const one of this.chosen) {
      if (one.heldBack) one.heldBack.push([hook, args]);
      else this.#call(one, hook, args);
    }
  }

  /** Calls the hook at once. Neither throws nor rejects. */
  #call({ name, reporter }: Chosen, hook: keyof Hooks, args: unknown[]): unknown {
    const complain = (error: unknown) => this.#complain(`The reporter "${name}" threw in ${hook}()`, error);
    try {
      const method = reporter[hook];
      const reply: unknown = method && Reflect.apply(method, reporter, args);
      if (!(reply instanceof Promise)) return reply;
      const settled = reply.catch(complain).finally(() => this.#unfinishedHooks.delete(settled));
      this.#unfinishedHooks.add(settled);
      return settled;
    } catch (error) {
      complain(error);
    }
  }

  #complain(what: string, error: unknown): void {
    if (this.#broken.has(what)) return;
    this.#broken.add(what);
    this.screen.write(harmless(`${what}, so the run fails:\n${inspect(error)}\n`), "stderr");
  }
}
