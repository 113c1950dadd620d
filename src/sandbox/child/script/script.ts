import type { HostMessage } from "../../../protocol/messages.ts";
import { findAbandonedCall, findUnfinishedCall, forgetCalls } from "../call_tracking.ts";
import { send } from "../channel.ts";
import { expectState, resetExpectState } from "../expect/state.ts";
import { findUnfinished } from "../expect/unfinished.ts";
import { sendFailure } from "../failure.ts";
import { findFloatingCall, forgetFloatingCalls } from "../floating_calls.ts";
import { Host } from "../host.ts";
import { disown, isLeftover, runAs } from "../leftovers.ts";
import { ScriptObjects } from "../objects.ts";
import { encodeResult } from "../output.ts";
import { evaluateBundle, type Program, refuseTestRunner } from "../program.ts";
import { findLostFailure } from "../races.ts";
import { commonScope } from "../scope.ts";
import { failAt, siteOfSource } from "../stack.ts";
import { forgetTexts, sendLastTexts } from "../texts.ts";
import { stopTimers, timersDrained } from "../timers.ts";
import { nextTurn } from "../turn.ts";
import { keepVariables } from "../variables.ts";
import { SCRIPT, tabScope } from "./dialect.ts";

type Order = Extract<HostMessage, { type: "run" }>;

/** Steps that were handed back in place of being run. */
function refuseUnrun(result: unknown): void {
  const isGenerator = /Generator\]$/.test(Object.prototype.toString.call(result));
  if (typeof result !== "function" && !isGenerator) return;
  const [what, next] = isGenerator ? ["generator", "Take the * off its function"] : ["function", "Call it with await"];
  throw failAt(
    siteOfSource(result),
    "TypeError",
    `The script's result is a ${what} that nobody ran\nNext: ${next}, or write its steps at the top level`,
  );
}

/** Runs a spec in the script form, or a session's scripts in turn. One passes when its top level has run to the end. */
export class Script implements Program {
  readonly #host: Host;
  readonly #objects: ScriptObjects;
  #scope: Record<string, unknown> = {};
  /** Absent once it has ended. */
  #running: Order | undefined;

  constructor({ vocabulary }: Order) {
    this.#host = new Host(vocabulary, (remote) => this.#objects.adopt(remote));
    this.#objects = new ScriptObjects(this.#host, { script: SCRIPT });
  }

  start(order: Order): void {
    this.#running = order;
    resetExpectState().onSoftError = () => send({ type: "failing" });
    forgetTexts();
    forgetCalls();
    forgetFloatingCalls();
    const run = () => this.#run(order);
    (order.isOneOfMany ? runAs(order, run) : run()).catch((error) => this.#running === order && this.onUncaught(error));
  }

  async #run(order: Order): Promise<void> {
    const scope = this.#scope = { ...commonScope(this.#host, order), ...tabScope(this.#objects, order) };
    Object.assign(globalThis, scope);
    const main = await evaluateBundle(order.code, this.#host, { ...scope, test: refuseTestRunner });
    const result = await main(scope);
    refuseUnrun(result);
    const value = encodeResult(result);
    const subject = order.isOneOfMany ? "script" : "spec";
    if (expectState().comparisons.length) await Promise.all(expectState().comparisons);
    // A rejection on the last line is reported only once the event loop turns.
    for (let timers: Promise<void> | undefined;; await timers) {
      await nextTurn();
      if (this.#running !== order) return;
      const abandoned = findAbandonedCall(subject);
      if (abandoned) throw findFloatingCall(subject, true) ?? abandoned;
      if (!(timers = timersDrained())) break;
    }
    const unfinished = findUnfinishedCall(subject);
    const unchecked = findFloatingCall(subject, !!unfinished) ?? unfinished ?? findLostFailure() ??
      findUnfinished(expectState().unfinished);
    if (unchecked) throw unchecked;
    if (Deno.exitCode) throw new Error(`The script set its exit code to ${Deno.exitCode}`);
    if (expectState().softErrors.length) return this.#fail(expectState().failure());
    sendLastTexts();
    send({ type: "passed" }, { value });
    this.#running = undefined;
  }

  #fail(thrown: unknown, remark?: string): void {
    if (this.#running) sendFailure(thrown, remark);
    this.#abandon();
  }

  /** What it was waiting for may still happen, but then it must not act among the scripts that follow. */
  #abandon(): void {
    if (this.#running) disown(this.#running);
    this.#running = undefined;
  }

  #stop(): void {
    this.#abandon();
    this.#host.dropCalls();
    stopTimers();
    Deno.exitCode = 0;
    keepVariables(Object.keys(this.#scope));
    sendLastTexts();
    send({ type: "stopped" });
  }

  onUncaught(thrown: unknown, remark?: string): void {
    if (!isLeftover()) this.#fail(expectState().failure(thrown), remark);
  }

  onExit(error: Error): void {
    this.onUncaught(error);
  }

  onMessage(message: HostMessage): void {
    if (message.type === "stop") return this.#stop();
    this.#host.onMessage(message);
    this.#objects.onMessage(message);
  }
}
