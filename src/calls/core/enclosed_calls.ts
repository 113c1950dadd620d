/** The calls that a script makes inside `expect.poll` or `toPass`. How many there are depends on timing. */
import { TabspecError } from "../../base/errors.ts";
import type { CallNotes } from "./scope.ts";

export class EnclosedCalls {
  readonly #controller = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  /** Aborted once the assertion has failed, or the spec has ended. */
  readonly signal: AbortSignal;

  constructor(readonly outer: CallNotes, outerSignal: AbortSignal) {
    this.signal = AbortSignal.any([outerSignal, this.#controller.signal]);
  }

  add(ended: Promise<unknown>): void {
    this.#running.add(ended);
    ended.finally(() => this.#running.delete(ended));
  }

  /** Stops the try that is under way, which would otherwise act on the page behind the script's back. */
  async cutOff(): Promise<void> {
    this.#controller.abort(new TabspecError("the assertion around it has ended"));
    await Promise.all(this.#running);
  }
}
