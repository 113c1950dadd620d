/** Runs one script, or one test of a module, against one tab, until it ends or must be ended. */
import { TabspecError, TimeoutError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { attemptWithin } from "../base/progress.ts";
import type { Json } from "../base/value_codec.ts";
import { finishLoading } from "../browser/finish_loading.ts";
import { SpecOutOfTime } from "../calls/core/failure.ts";
import type { SpecErrorRecord, SpecStatus } from "../evidence/record.ts";
import type { Bundle } from "../bundle/mod.ts";
import type { CodeEvidence, ScriptFailure, ScriptMessage, ScriptOrder, TestOrder } from "../protocol/messages.ts";
import { scriptErrorRecord, toFailure, withUndecided } from "./error_record.ts";
import { type Evidence, settle, takeEvidence } from "./last_evidence.ts";
import type { ScriptLink } from "./script_link.ts";

/** How long calls that were cut off get to explain themselves. */
const WIND_DOWN_MS = 1700;
/** How long the hooks after a test get, once it has timed out. */
const LAST_HOOKS_MS = 1500;
/** A script that does not answer a stop in this time is in a loop. */
const STOP_PATIENCE_MS = 2000;
/** One that has ended by itself is more likely on a busy machine. */
const ENDED_PATIENCE_MS = 10_000;
const MAX_TIMER_MS = 2 ** 31 - 1;
const LOST_TEXTS =
  `Note: Output was cut: the script was stopped before it sent what came after ${LIMITS.lines} displays`;

export interface ScriptOutcome {
  status: SpecStatus;
  value?: Json;
  error?: SpecErrorRecord;
  /** The page at its first failure, if it went on after that. */
  evidence?: Promise<Evidence>;
  /** The titles of tests whose beforeAll hook has failed. */
  cannotRun?: string[];
  /** What failed was no part of the test, so another go at the test would not undo it. */
  cannotRetry?: boolean;
  /** The next test of its process goes on with what it has opened. */
  keepsOpen?: boolean;
}

export interface ScriptRun {
  bundle: Bundle;
  link: ScriptLink;
  order: ScriptOrder | TestOrder;
  timeoutMs: number;
  /** Interrupts the script. */
  signal: AbortSignal;
  /** Aborted with whatever fails the spec from outside the script, such as a request that was not recorded. */
  fault: AbortSignal;
}

type Ending =
  | { status: "passed" | "skipped"; value?: Json }
  | { status: "failed"; failure: ScriptFailure }
  | { status: "crashed" | "timedOut" | "interrupted"; cause: Error };

function stuckScript({ limitMs, subject }: SpecOutOfTime, hasCalled: boolean, isTest: boolean): TimeoutError {
  const limit = subject === "script" ? "timeoutMs" : "--timeout";
  return new TimeoutError(
    `The ${subject} timed out after ${limitMs} ms, ${
      hasCalled ? "some time after this call" : "before its first call"
    }`,
    {
      next: isTest
        ? "Look in the test, its hooks and its fixtures for a loop without an end or a promise that never settles. If it is just long, call test.setTimeout"
        : `Look for a loop without an end or a promise that never settles. If the ${subject} is just long, raise ${limit}`,
    },
  );
}

class Execution {
  readonly #ending = Promise.withResolvers<Ending>();
  /** Resolves when the process says that it is done, or is gone. */
  readonly #done = Promise.withResolvers<void>();
  readonly #stopped = Promise.withResolvers<true>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #cannotRun: string[] | undefined;
  #cannotRetry = false;
  #keepsOpen = false;
  /** As the process last said. */
  #hooksLeftMs: number | null | undefined;
  #isOver = false;
  #evidence: Promise<Evidence> | undefined;
  /** Past the limit, the process keeps the rest until it ends. */
  #textsHeard = 0;

  constructor(readonly run: ScriptRun) {}

  /** What messages call it. */
  get #subject(): "spec" | "script" {
    const { order } = this.run;
    return order.type === "run" && order.isOneOfMany ? "script" : "spec";
  }

  #end(ending: Ending): void {
    this.#ending.resolve(ending);
  }

  #setDeadline(leftMs: number | null, limitMs: number): void {
    clearTimeout(this.#timer);
    const timeOut = () => this.#end({ status: "timedOut", cause: new SpecOutOfTime(limitMs, this.#subject) });
    this.#timer = leftMs === null || this.#isOver ? undefined : setTimeout(timeOut, Math.min(leftMs, MAX_TIMER_MS));
  }

  /** The process stays meanwhile, since its routes may have requests to answer. */
  async #pass(value: Json): Promise<void> {
    clearTimeout(this.#timer);
    const { browser, network } = this.run.link.bridge.spec;
    await settle(browser, this.run.signal);
    // A replay that runs a little slower asks for what the page would have loaded next, so a recording must have that.
    if (network.plan.isRecorded || network.plan.pace === "patient") await finishLoading(browser, this.run.signal);
    this.#end({ status: "passed", value });
  }

  /** Hooks, or the rest of a test after a soft assertion, may change the page. They wait until it has been seen. */
  #seeFailure(): void {
    const { browser, tracer } = this.run.link.bridge.spec;
    if (!tracer || this.#evidence) return;
    tracer.looks.add(this.#evidence = takeEvidence(browser.lastUsed ?? browser.firstTab, this.run.signal, tracer));
  }

  #onMessage(message: ScriptMessage): void {
    const { recorder } = this.run.link.bridge.spec;
    if (["passed", "failed", "skipped"].includes(message.type)) this.#done.resolve();
    switch (message.type) {
      case "passed":
        return void this.#pass(message.value);
      case "failed":
        return this.#end({ status: "failed", failure: message.error });
      case "failing":
        return this.#seeFailure();
      case "lastTexts":
        this.#textsHeard = 0;
        return message.texts.forEach((text) => recorder.displayText(text));
      case "text":
        this.#textsHeard++;
        return recorder.displayText(message.text);
      case "image":
        return recorder.displayImage(message.data, message.mimeType);
      case "stopped":
        return this.#stopped.resolve(true);
    }
    this.run.link.bridge.take(message);
    // A script has no say in its own time or status.
    if (this.run.order.type !== "test") return;
    if (message.type === "skipped") this.#end({ status: "skipped" });
    if (message.type === "evidence") this.#noteEvidence(message.evidence);
    if (message.type === "deadline") this.#hooksLeftMs = message.leftMs;
    if (message.type === "deadline") this.#setDeadline(message.leftMs, message.limitMs);
    if (message.type === "within") recorder.within = message.titles;
    if (message.type === "annotations") recorder.record.annotations = message.annotations;
    if (message.type === "keepsOpen") this.#keepsOpen = true;
    if (message.type === "cannotRetry") this.#cannotRetry = true;
    if (message.type === "cannotRun") this.#cannotRun = message.tests.map((titles) => titles.join(" > "));
  }

  #noteEvidence({ files, unrepeatable }: CodeEvidence): void {
    const { recorder, workspace } = this.run.link.bridge.spec;
    // A sandbox reads nothing but through us.
    if (!workspace.isOpen) return;
    for (const file of files) recorder.noteFileRecord("read", { ...file, path: workspace.nameOf(file.path) });
    recorder.record.unrepeatable ??= unrepeatable;
  }

  #listen(cleanup: DisposableStack): void {
    const { link: { sandbox, bridge }, signal, fault } = this.run;
    const { recorder, browser: { firstTab: tab } } = bridge.spec;
    const failNow = (error: TabspecError) => this.#end({ status: "failed", failure: toFailure(error, bridge.lastAt) });
    const onAbort = (aborted: AbortSignal, listener: () => void) => {
      aborted.addEventListener("abort", listener);
      cleanup.defer(() => aborted.removeEventListener("abort", listener));
      if (aborted.aborted) listener();
    };
    cleanup.defer(sandbox.events.on("message", (message) => this.#onMessage(message)));
    cleanup.defer(sandbox.events.on("output", (text) => recorder.displayText(text)));
    cleanup.defer(sandbox.events.on("died", (error) => (failNow(error), this.#done.resolve())));
    if (sandbox.death) failNow(sandbox.death);
    // A script that caught this and passed would have tested nothing.
    cleanup.defer(
      tab.driver.events.on(
        "closed",
        ({ crashed }) => crashed && this.#end({ status: "crashed", cause: tab.closed.reason }),
      ),
    );
    onAbort(fault, () => failNow(fault.reason));
    const interruption = this.#subject === "script" ? "the script was aborted" : "the run was interrupted";
    onAbort(signal, () => this.#end({ status: "interrupted", cause: new TabspecError(interruption) }));
    cleanup.defer(() => clearTimeout(this.#timer));
  }

  /** Stops the calls under way. @returns The error of the last, if it explains itself in time. */
  async #cutOffCalls(cause: Error): Promise<TabspecError | undefined> {
    const cutOff = [...this.run.link.bridge.running.values()];
    this.run.link.abortCalls(cause);
    return cutOff.length
      ? (await attemptWithin(WIND_DOWN_MS, () => Promise.all(cutOff.map(({ ended }) => ended))))?.at(-1)
      : undefined;
  }

  /** As in Playwright, afterEach hooks and fixtures still get to clean up. */
  async #letHooksRun(): Promise<void> {
    const { link, signal, order } = this.run;
    link.allowCalls();
    this.#hooksLeftMs = undefined;
    this.#seeFailure();
    await this.#evidence;
    const isDone = (ms: number) => attemptWithin(ms, () => this.#done.promise.then(() => true), signal);
    // A team's hooks have all their time. A process that has not begun them by then is in a loop.
    if (!await isDone(LAST_HOOKS_MS) && (order as TestOrder).suite && this.#hooksLeftMs) {
      await isDone(this.#hooksLeftMs);
    }
    link.abortCalls(new TabspecError("the spec ended first"));
  }

  /** Ends the calls, and the process unless it has more to run. @returns What the last call was waiting for. */
  async #windDown(ending: Ending): Promise<TabspecError | undefined> {
    const { link, order } = this.run;
    const { sandbox } = link;
    const isKept = order.type === "run" && order.isOneOfMany;
    const hasHooksLeft = order.type === "test" && ending.status === "timedOut";
    // First, so that the script does not hear of its calls' end and go on from there.
    if (isKept || hasHooksLeft) sandbox.send({ type: isKept ? "stop" : "timedOut" });
    const explaining = this.#cutOffCalls(
      "cause" in ending ? ending.cause : new TabspecError(`the ${this.#subject} ended first`),
    );
    if (hasHooksLeft) await this.#letHooksRun();
    this.#isOver = true;
    if (isKept) {
      const patienceMs = "cause" in ending ? STOP_PATIENCE_MS : ENDED_PATIENCE_MS;
      if (!sandbox.death && !await attemptWithin(patienceMs, () => this.#stopped.promise)) sandbox.kill();
      return await explaining.finally(() => link.allowCalls());
    }
    const goesOn = order.type === "test" && !("failure" in ending) && !("cause" in ending);
    if (goesOn && this.#keepsOpen) return await explaining.finally(() => link.allowCalls());
    link.cut();
    if (!goesOn) sandbox.kill();
    return await explaining;
  }

  async finish(): Promise<ScriptOutcome> {
    const { bundle, link, order, timeoutMs } = this.run;
    const { sandbox, bridge } = link;
    const { spec: { browser, recorder, workspace }, remotes } = bridge;
    using cleanup = new DisposableStack();
    bridge.lastAt = [];
    link.running = { bundle, fail: (error, at) => this.#end({ status: "failed", failure: toFailure(error, at) }) };
    cleanup.defer(() => link.running = undefined);
    this.#listen(cleanup);
    this.#setDeadline(timeoutMs || null, timeoutMs);
    sandbox.send({
      ...order,
      states: [...new Set([browser.firstTab, ...browser.tabs])].map((tab) => remotes.stateOf(tab)),
      endpoint: browser.firstTab.driver.endpoint,
    });
    const ending = await this.#ending.promise;
    const { lastAt } = bridge;
    const at = [...bridge.running.values()].at(-1)?.at ?? lastAt;
    const undecided = remotes.undecidedRequests;
    const explanation = await this.#windDown(ending);
    // The record is full by now, so this is only for those who follow the output.
    if (this.#textsHeard > LIMITS.lines) recorder.displayText(LOST_TEXTS);

    const failed = (status: SpecStatus, failure: ScriptFailure) => (
      {
        status,
        error: withUndecided(scriptErrorRecord(failure, bundle, workspace), undecided),
        evidence: this.#evidence,
        ...this.#cannotRun && { cannotRun: this.#cannotRun },
        ...this.#cannotRetry && { cannotRetry: true },
      }
    );
    if ("failure" in ending) return failed("failed", ending.failure);
    if (!("cause" in ending)) return { ...ending, ...this.#keepsOpen && { keepsOpen: true } };
    if (ending.status === "interrupted") return { status: "interrupted" };
    const fallback = ending.cause instanceof SpecOutOfTime
      ? stuckScript(ending.cause, lastAt.length > 0, order.type === "test")
      : new TabspecError(`The ${this.#subject} did not finish: ${ending.cause.message}`);
    return failed(ending.status === "timedOut" ? "timedOut" : "failed", toFailure(explanation ?? fallback, at));
  }
}

export function execute(run: ScriptRun): Promise<ScriptOutcome> {
  return new Execution(run).finish();
}
