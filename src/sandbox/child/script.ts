import type { HostMessage } from "../messages.ts";
import { findAbandonedCall } from "./call_tracking.ts";
import { send } from "./channel.ts";
import { expectState } from "./expect/state.ts";
import { sendFailure } from "./failure.ts";
import { Host } from "./host.ts";
import { ScriptObjects } from "./objects.ts";
import { encodeResult } from "./output.ts";
import { evaluateBundle, type Program, refuseTestRunner } from "./program.ts";
import { commonScope, tabScope } from "./scope.ts";
import { timersDrained } from "./timers.ts";
import { nextTurn } from "./turn.ts";

/** A spec in the script form. It passes when its top level has run to the end. */
export class Script implements Program {
  readonly #host: Host = new Host((remote) => this.#objects.adopt(remote));
  readonly #objects: ScriptObjects;
  #hasEnded = false;

  constructor(order: Extract<HostMessage, { type: "run" }>) {
    this.#objects = new ScriptObjects(this.#host, order.vocabulary);
    this.#objects.onState(order.state);
    this.#run(order).catch((error) => this.onUncaught(error));
  }

  async #run(order: Extract<HostMessage, { type: "run" }>): Promise<void> {
    const scope = { ...commonScope(this.#host, order), ...tabScope(this.#objects, order) };
    Object.assign(globalThis, scope);
    const main = await evaluateBundle(order.code, this.#host, { ...scope, test: refuseTestRunner });
    const value = encodeResult(await main(scope));
    // A rejection on the last line is reported only once the event loop turns.
    for (let timers: Promise<void> | undefined;; await timers) {
      await nextTurn();
      const abandoned = findAbandonedCall();
      if (abandoned) throw abandoned;
      if (!(timers = timersDrained())) break;
    }
    if (Deno.exitCode) throw new Error(`The script set its exit code to ${Deno.exitCode}`);
    if (expectState().softErrors.length) return this.#fail(expectState().failure());
    if (!this.#hasEnded) send({ type: "passed" }, { value });
    this.#hasEnded = true;
  }

  #fail(thrown: unknown, remark?: string): void {
    if (!this.#hasEnded) sendFailure(thrown, remark);
    this.#hasEnded = true;
  }

  onUncaught(thrown: unknown, remark?: string): void {
    this.#fail(expectState().failure(thrown), remark);
  }

  onExit(error: Error): void {
    this.onUncaught(error);
  }

  onMessage(message: HostMessage): void {
    this.#host.onMessage(message);
    this.#objects.onMessage(message);
  }
}
