import type { TabspecError } from "../base/errors.ts";
import { Bridge } from "../calls/bridge.ts";
import type { SpecContext } from "../calls/definition.ts";
import type { Bundle } from "../sandbox/bundle/mod.ts";
import type { Stack } from "../sandbox/messages.ts";
import type { SandboxProcess } from "../sandbox/process.ts";
import type { Tab } from "../tab/tab.ts";
import { userPositions } from "./error_record.ts";

/** A sandbox process joined to a tab. It serves one spec, or all the scripts of a session in turn. */
export class ScriptLink {
  readonly bridge: Bridge;
  /** What is running now, if anything is. */
  running: { bundle: Bundle; fail(error: TabspecError, at: Stack): void } | undefined;
  /** Set once the process has gone on to another tab. */
  isCut = false;
  #calls = new AbortController();

  constructor(readonly sandbox: SandboxProcess, readonly context: SpecContext, readonly tab: Tab) {
    this.bridge = new Bridge(context, {
      send: (message) => this.isCut || sandbox.send(message),
      locate: (at) => this.running && userPositions(this.running.bundle, at)[0],
      fail: (error, at) => this.running?.fail(error, at),
      signal: () => this.#calls.signal,
    });
    this.bridge.adopt(tab);
  }

  /** Ends the calls under way, and any that are made before {@link allowCalls}. */
  abortCalls(cause: Error): void {
    this.#calls.abort(cause);
  }

  allowCalls(): void {
    this.#calls = new AbortController();
  }
}
