import type { TabspecError } from "../base/errors.ts";
import type { Bundle } from "../bundle/mod.ts";
import { Bridge } from "../calls/core/bridge.ts";
import type { SpecScope } from "../calls/core/scope.ts";
import { DIALECTS } from "../calls/dialects.ts";
import type { Stack } from "../protocol/messages.ts";
import type { ScriptProcess } from "../sandbox/process.ts";
import { userPositions } from "./error_record.ts";

/** A sandbox process joined to a browser. It serves one spec, or all the scripts of a kept tab in turn. */
export class ScriptLink {
  readonly bridge: Bridge;
  /** What is running now, if anything is. */
  running: { bundle: Bundle; fail(error: TabspecError, at: Stack): void } | undefined;
  #isCut = false;
  #calls = new AbortController();

  constructor(readonly sandbox: ScriptProcess, scope: SpecScope) {
    this.bridge = new Bridge(scope, {
      dialects: DIALECTS,
      send: (message) => this.#isCut || sandbox.send(message),
      locate: (at) => this.running && userPositions(this.running.bundle, at)[0],
      fail: (error, at) => this.running?.fail(error, at),
      signal: () => this.#calls.signal,
    });
  }

  /** Ends the calls under way, and any that are made before {@link allowCalls}. */
  abortCalls(cause: Error): void {
    this.#calls.abort(cause);
  }

  allowCalls(): void {
    this.#calls = new AbortController();
  }

  /** Has listeners and routes go on working while nothing runs. */
  serveBetweenScripts(): void {
    this.sandbox.events.on("message", (message) => this.running || this.#isCut || this.bridge.take(message));
  }

  /** The process hears no more of this browser, and may go on to another. */
  cut(): void {
    this.#isCut = true;
    this.bridge.close();
  }
}
