/** What `expect` in a script and its calls in the host agree on. */

/** The name of the error for a baseline that was missing and has been written. */
export const BASELINE_WRITTEN = "BaselineWritten";

/** Sent along with a call's receiver. */
export interface CallSetting {
  /** The id of the `expect.poll` or `toPass` whose function made the call. */
  within?: number;
  /** In place of the action timeout. */
  defaultTimeout?: number;
  /** A branch of a `Promise.all` made the call. */
  inBranch?: true;
  selectors?: OwnSelectors;
}

/** What a script has set through Playwright's `selectors`. */
export interface OwnSelectors {
  /** By name, the source of each. */
  engines: Record<string, string>;
  testIdAttribute?: string;
}

/** The call by which a script gets its {@link Supplies}. It is no step, and no gate sees it. */
export const SUPPLIES_CALL = "expect.supplies";

export interface Supplies {
  /** An expression, whose value is the library of value matchers. */
  source: string;
  timeout: number;
}

/** How Playwright's message for a failed assertion starts. @param matcher As in `not.toHaveText`. */
export function assertionHead(subject: string, matcher: string): string {
  return `expect(${subject}).${matcher}(${/toBe/.test(matcher) ? "" : "expected"}) failed`;
}

export type OnMissingBaseline = "write" | "writeAndFail" | "fail";
