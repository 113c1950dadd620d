/** What `expect` in a script and its calls in the host agree on. */

/** The name of the error for a baseline that was missing and has been written. */
export const BASELINE_WRITTEN = "BaselineWritten";

/** Sent along with a call's receiver. */
export interface CallSetting {
  /** The id of the `expect.poll` or `toPass` whose function made the call. */
  within?: number;
  /** In place of the action timeout. */
  defaultTimeout?: number;
}
