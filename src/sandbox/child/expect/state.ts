/** All that `expect` remembers of one spec. */
import { failAt } from "../stack.ts";
import type { Unfinished } from "./unfinished.ts";

export class ExpectState {
  readonly softErrors: Error[] = [];
  readonly unfinished: Set<Unfinished> = new Set();
  /** Those of `toMatchSnapshot`, which a spec does not await. */
  readonly comparisons: Promise<unknown>[] = [];
  /** Once it is, nobody would read a soft error, so that is thrown like any other. */
  isOver = false;
  onSoftError: (() => void) | undefined;

  /**
   * What the spec fails with, now that it is over: all its failures, at the place of the first.
   *
   * @param thrown What ended it, if anything did.
   */
  failure(...thrown: unknown[]): unknown {
    const all = [...this.softErrors, ...thrown];
    if (all.length <= 1) return all[0];
    const entries = all.map((error, i) => {
      const text = error instanceof Error ? error.message : `The script threw ${Deno.inspect(error)}`;
      return `${i + 1}) ${text.replace(/\n(?=.)/g, "\n   ")}`;
    });
    return failAt(
      all.find((error) => error instanceof Error) ?? new Error(),
      "Error",
      [`The spec has ${all.length} failures`, ...entries].join("\n\n"),
    );
  }
}

let current = new ExpectState();

export function expectState(): ExpectState {
  return current;
}

/** Starts afresh for the next spec. An assertion that is still under way reports to the state it began in. */
export function resetExpectState(): ExpectState {
  current.isOver = true;
  return current = new ExpectState();
}
