/** Runs one bundled script against one tab, until it ends or must be ended. */
import { TabspecError, TimeoutError } from "../base/errors.ts";
import { attemptWithin } from "../base/progress.ts";
import type { Json } from "../base/value_codec.ts";
import { Bridge } from "../calls/bridge.ts";
import type { SpecContext } from "../calls/definition.ts";
import { SpecOutOfTime } from "../calls/failure.ts";
import { VOCABULARY } from "../calls/vocabulary.ts";
import type { SpecErrorRecord, SpecStatus } from "../evidence/record.ts";
import type { Bundle } from "../sandbox/bundle/mod.ts";
import type { ScriptFailure } from "../sandbox/messages.ts";
import type { SandboxProcess } from "../sandbox/process.ts";
import type { Tab } from "../tab/tab.ts";
import { scriptErrorRecord, toFailure, userPositions } from "./error_record.ts";
import { settle } from "./spec_tab.ts";

/** How long calls that were cut off get to explain themselves. */
const WIND_DOWN_MS = 1700;

export interface ScriptOutcome {
  status: SpecStatus;
  value?: Json;
  error?: SpecErrorRecord;
}

export interface ScriptRun {
  bundle: Bundle;
  sandbox: SandboxProcess;
  tab: Tab;
  context: SpecContext;
  params: Record<string, unknown>;
  timeoutMs: number;
  /** Interrupts the script. */
  signal: AbortSignal;
  /** Aborted with whatever fails the spec from outside the script, such as a request that was not recorded. */
  fault: AbortSignal;
}

type Ending =
  | { status: "passed"; value: Json }
  | { status: "failed"; failure: ScriptFailure }
  | { status: "crashed" | "timedOut" | "interrupted"; cause: Error };

function stuckScript(timeoutMs: number, hasCalled: boolean): TimeoutError {
  return new TimeoutError(
    `The spec timed out after ${timeoutMs} ms, ${hasCalled ? "some time after this call" : "before its first call"}`,
    {
      next: "Look for a loop without an end or a promise that never settles. If the spec is just long, raise --timeout",
    },
  );
}

export async function runScript(
  { bundle, sandbox, tab, context, params, timeoutMs, signal, fault }: ScriptRun,
): Promise<ScriptOutcome> {
  const { promise: ended, resolve: end } = Promise.withResolvers<Ending>();
  const calls = new AbortController();
  const bridge: Bridge = new Bridge(context, {
    send: (message) => sandbox.send(message),
    locate: (at) => userPositions(bundle, at)[0],
    fail: (error, at) => end({ status: "failed", failure: toFailure(error, at) }),
    signal: calls.signal,
  });
  bridge.adopt(tab);

  using cleanup = new DisposableStack();
  const { recorder, remotes, workspace } = context;
  // The script's process stays meanwhile, since its routes may have requests to answer.
  const pass = async (value: Json) => {
    clearTimeout(timer);
    await settle(remotes.tabs, signal);
    end({ status: "passed", value });
  };
  const onFault = () => end({ status: "failed", failure: toFailure(fault.reason, bridge.lastAt) });
  fault.addEventListener("abort", onFault);
  if (fault.aborted) onFault();
  cleanup.defer(sandbox.events.on("message", (message) => {
    if (message.type === "passed") pass(message.value);
    else if (message.type === "failed") end({ status: "failed", failure: message.error });
    else if (message.type === "text") recorder.displayText(message.text);
    else if (message.type === "image") recorder.displayImage(message.data, message.mimeType);
    else bridge.onMessage(message);
  }));
  cleanup.defer(sandbox.events.on("output", (text) => recorder.displayText(text)));
  const onDeath = (error: TabspecError) => end({ status: "failed", failure: toFailure(error, bridge.lastAt) });
  cleanup.defer(sandbox.events.on("died", onDeath));
  if (sandbox.death) onDeath(sandbox.death);
  // A script that caught this and passed would have tested nothing.
  cleanup.defer(
    tab.driver.events.on("closed", ({ crashed }) => crashed && end({ status: "crashed", cause: tab.closed.reason })),
  );
  const interrupt = () => end({ status: "interrupted", cause: new TabspecError("the run was interrupted") });
  signal.addEventListener("abort", interrupt);
  cleanup.defer(() => signal.removeEventListener("abort", interrupt));
  if (signal.aborted) interrupt();
  const timer = cleanup.adopt(
    setTimeout(() => end({ status: "timedOut", cause: new SpecOutOfTime(timeoutMs) }), timeoutMs),
    clearTimeout,
  );

  const { endpoint } = tab.driver;
  sandbox.send({
    type: "run",
    code: bundle.code,
    params,
    secrets: [...recorder.redactor.secrets],
    state: remotes.stateOf(tab),
    endpoint,
    vocabulary: VOCABULARY,
  });
  const ending = await ended;

  sandbox.kill();
  const cutOff = [...bridge.running.values()];
  calls.abort("cause" in ending ? ending.cause : new TabspecError("the spec ended first"));
  bridge.close();
  const errors = cutOff.length
    ? await attemptWithin(WIND_DOWN_MS, () => Promise.all(cutOff.map(({ ended }) => ended)))
    : [];

  if (ending.status === "passed") return ending;
  if (ending.status === "interrupted") return { status: "interrupted" };
  const toRecord = (failure: ScriptFailure) => scriptErrorRecord(failure, bundle, workspace);
  if (ending.status === "failed") return { status: "failed", error: toRecord(ending.failure) };

  const fallback = ending.status === "timedOut"
    ? stuckScript(timeoutMs, bridge.lastAt.length > 0)
    : new TabspecError(`The spec did not finish: ${ending.cause.message}`);
  const failure = toFailure(errors?.at(-1) ?? fallback, cutOff.at(-1)?.at ?? bridge.lastAt);
  return { status: ending.status === "timedOut" ? "timedOut" : "failed", error: toRecord(failure) };
}
