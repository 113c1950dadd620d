/** Runs a module's tests one after another, with their hooks and fixtures in Playwright's order. */
import { forgetCalls } from "../call_tracking.ts";
import { send } from "../channel.ts";
import { expectState, resetExpectState } from "../expect/state.ts";
import { sendFailure } from "../failure.ts";
import { failAt } from "../stack.ts";
import { sendLastTexts } from "../texts.ts";
import { timersDueWithin } from "../timers.ts";
import { nextTurn } from "../turn.ts";
import { FixtureRunner, overridePool, type Pool } from "./fixtures.ts";
import { asking, parameterNames } from "./parameter_names.ts";
import { type HookKind, type Suite, suitesOf, type Test, testsOf, titlesOf } from "./suite.ts";
import { type RunningTest, Skip } from "./test_info.ts";

/** About as long as a worker of Playwright's lives on after its last test, and so still hears of an error. */
const AFTERLIFE_MS = 100;

export class TestRunner {
  /** Whether a beforeAll or afterAll hook is running, which has no tab. */
  isInSharedHook = false;
  readonly #fixtures = new FixtureRunner();
  /** The suites whose beforeAll hooks have run, outermost first. */
  readonly #entered: Suite[] = [];
  /** Suites whose beforeAll hook has skipped them, with its reason. */
  readonly #skipped = new Map<Suite, string | undefined>();
  /** By where each was declared. */
  readonly #conditions = new Map<Error, unknown>();
  #interruption: PromiseWithResolvers<never> | undefined;
  #strayErrors: unknown[] = [];
  /** Gives the running test's fixtures of these names. */
  fixtures: (names: string[]) => Promise<unknown> = () => Promise.reject(new Error("No test is running"));

  /** Whether a worker fixture has yet to be torn down. */
  get hasLastingFixtures(): boolean {
    return this.#fixtures.hasLasting;
  }

  /** Ends the part that is running, as an error that nobody caught does. Between tests it waits for the next. */
  interrupt(error: unknown): void {
    if (this.#interruption) this.#interruption.reject(error);
    else this.#strayErrors.push(error);
    this.#interruption = undefined;
  }

  /** @param next The test that this process will run next, if this one passes. @param onGoingOn Hears that it will. */
  async run(running: RunningTest, next: Test | undefined, onGoingOn: () => void): Promise<void> {
    resetExpectState().onSoftError = () => send({ type: "failing" });
    forgetCalls();
    const { test } = running;
    const suites = suitesOf(test);
    const base = running.basePool();
    let pool = base;
    let brokenSuite: Suite | undefined;
    let hasBegun = false;
    this.#fixtures.aside = (limitMs, work) => running.aside(limitMs, work);
    this.fixtures = (names) => {
      const free = names.filter((name) => !this.#fixtures.isBlocked(pool.get(name), pool));
      return this.#fixtures.call(asking(free, (values: object) => values), test.site, pool, running.info);
    };

    await this.#attempt(running, async () => {
      if (this.#takeStrayErrors(running)) return;
      for (const { fixtures, site } of suites.flatMap(({ uses }) => uses)) {
        pool = overridePool(pool, base, fixtures, site, !!running.order.suite);
      }
      await this.#fixtures.setUpAutomatic("worker", pool, running.info);
      for (const suite of suites) {
        for (const modifier of suite.modifiers) {
          running.modify(modifier.kind, [await this.#holds(modifier, running, pool), modifier.description]);
        }
        if (this.#skipped.has(suite)) running.modify("skip", [true, this.#skipped.get(suite)]);
        brokenSuite = suite;
        await this.#enter(suite, running, pool);
        brokenSuite = undefined;
      }
      hasBegun = true;
      await this.#fixtures.setUpAutomatic("test", pool, running.info);
      for (const hook of suites.flatMap((suite) => this.#hooks(suite, "beforeEach", running, pool))) await hook();
      await this.#fixtures.call(test.body, test.site, pool, running.info);
    });
    if (brokenSuite && running.status === "skipped") {
      this.#skipped.set(brokenSuite, running.annotations.at(-1)?.description);
    }

    const afterEach = hasBegun
      ? suites.toReversed().flatMap((suite) => this.#hooks(suite, "afterEach", running, pool))
      : [];
    if (afterEach.length || running.isTimedOut) running.restartClock();
    await this.#attemptEach(running, afterEach);
    await this.#attempt(running, () => running.beforeTearDown());
    await this.#attemptEach(running, this.#fixtures.takeTearDowns("test"));
    await this.#checkLeftovers(running);
    // After a failure the process is not used again.
    const following = isAsExpected(running) ? next : undefined;
    if (await this.#leave(running, pool, following)) await this.#checkLeftovers(running);
    expectState().isOver = true;
    const goesOn = isAsExpected(running) && (!!next || running.workerOutlivesFile);
    if (!goesOn) await this.#endWorker(running);
    this.#takeStrayErrors(running);
    if (goesOn && isAsExpected(running)) onGoingOn();
    report(running, running.errors.length ? brokenSuite : undefined);
  }

  /** A condition that needs nothing of a test's is asked once, so what its group then does cannot change it. */
  async #holds({ condition, site }: Suite["modifiers"][number], { info }: RunningTest, pool: Pool): Promise<unknown> {
    if (this.#conditions.has(site)) return this.#conditions.get(site);
    const holds = await this.#fixtures.call(condition, site, pool, info);
    if (parameterNames(condition).every((name) => pool.get(name)?.scope === "worker")) {
      this.#conditions.set(site, holds);
    }
    return holds;
  }

  #takeStrayErrors(running: RunningTest): boolean {
    return failFromOutside(running, this.#strayErrors.splice(0));
  }

  #checkLeftovers(running: RunningTest): Promise<void> {
    return this.#attempt(running, async () => {
      await Promise.all(expectState().comparisons);
      await nextTurn();
      if (running.status === "passed") await running.checkLeftovers();
    });
  }

  /** As in Playwright, what goes wrong here fails the run, whatever the last test expects and however it is retried. */
  async #endWorker(running: RunningTest): Promise<void> {
    const before = running.errors.length;
    await this.#attemptEach(running, this.#fixtures.takeTearDowns("worker"));
    if (failFromOutside(running, running.errors.splice(before))) send({ type: "cannotRetry" });
    if (isAsExpected(running)) await timersDueWithin(AFTERLIFE_MS).then(nextTurn);
  }

  #hooks(suite: Suite, wanted: HookKind, { info }: RunningTest, pool: Pool): (() => Promise<unknown>)[] {
    return suite.hooks.filter(({ kind }) => kind === wanted).map(({ body, site }) => () =>
      this.#fixtures.call(body, site, pool, info)
    );
  }

  /** Each has its own time, and its own copy of any fixture. */
  #sharedHooks(suite: Suite, kind: HookKind, running: RunningTest, pool: Pool): (() => Promise<void>)[] {
    return this.#hooks(suite, kind, running, pool).map((hook) => async () => {
      running.restartClock(true);
      this.isInSharedHook = true;
      try {
        await hook();
      } finally {
        this.isInSharedHook = false;
        for (const tearDown of this.#fixtures.takeTearDowns("test")) await tearDown();
        running.restartClock();
      }
    });
  }

  async #enter(suite: Suite, running: RunningTest, pool: Pool): Promise<void> {
    if (this.#entered.includes(suite)) return;
    this.#entered.push(suite);
    for (const hook of this.#sharedHooks(suite, "beforeAll", running, pool)) await hook();
  }

  /** @returns Whether there was a suite to leave. */
  async #leave(running: RunningTest, pool: Pool, next: Test | undefined): Promise<boolean> {
    const staying = next ? suitesOf(next) : [];
    const before = this.#entered.length;
    while (this.#entered.length && !staying.includes(this.#entered.at(-1)!)) {
      await this.#attemptEach(running, this.#sharedHooks(this.#entered.pop()!, "afterAll", running, pool));
    }
    return this.#entered.length < before;
  }

  async #attemptEach(running: RunningTest, works: (() => Promise<unknown>)[]): Promise<void> {
    for (const work of works) await this.#attempt(running, work);
  }

  async #attempt(running: RunningTest, work: () => Promise<unknown>): Promise<void> {
    const interruption = this.#interruption = Promise.withResolvers<never>();
    // Not Promise.race, which would excuse the calls under way from being awaited.
    await new Promise((resolve, reject) => {
      interruption.promise.catch(reject);
      work().then(resolve, reject);
    }).catch((error) => error instanceof Skip || running.errors.includes(error) || running.errors.push(error));
    this.#interruption = undefined;
    if (running.errors.length && running.expectedStatus !== "failed") send({ type: "failing" });
  }
}

/** A test that is meant to fail has not shown that it does, if it was we who could not run it. */
function isAsExpected({ status, expectedStatus, errors, hasOutsideError }: RunningTest): boolean {
  const isOurs = (error: unknown) =>
    error instanceof Error &&
    (/^(Fixture|Unsupported|NotAwaited|Unfinished)Error$/.test(error.name) ||
      error.message.includes("is not a function or property of"));
  return status === expectedStatus && !hasOutsideError && !errors.some(isOurs);
}

/** A failure that the test was meant to have is dropped, so that the real one leads. @returns Whether there was any. */
function failFromOutside(running: RunningTest, errors: unknown[]): boolean {
  if (!errors.length) return false;
  if (isAsExpected(running)) running.errors.length = expectState().softErrors.length = 0;
  running.errors.push(...errors);
  return running.hasOutsideError = true;
}

/** @param brokenSuite Its beforeAll hook failed, so its other tests cannot run. */
function report(running: RunningTest, brokenSuite: Suite | undefined): void {
  const { status, errors, annotations, test } = running;
  running.end();
  if (annotations.length) {
    const plain = annotations.map(({ type, description }) => ({
      type: `${type}`,
      ...description !== undefined && { description: `${description}` },
    }));
    send({ type: "annotations", annotations: plain });
  }
  if (isAsExpected(running)) {
    sendLastTexts();
    return status === "skipped"
      ? send({ type: "skipped" })
      : send({ type: "passed" }, { value: '{"$type":"undefined","value":null}' });
  }
  if (brokenSuite) send({ type: "cannotRun", tests: testsOf(brokenSuite).map(titlesOf) });
  const passedWrongly = () =>
    failAt(test.site, "Error", "The test is marked to fail, but it passed\nNext: Remove test.fail");
  sendFailure(status === "passed" ? passedWrongly() : expectState().failure(...errors));
}
