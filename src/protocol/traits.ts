/** What a call says of itself, for those who have no use for its code: the script's process, and readers of a record. */
import type { Fidelity } from "../base/value_codec.ts";

/**
 * - `acts`: sends input to a page, navigates, runs code there or makes a request.
 * - `sets`: changes anything else, such as cookies, routes or a file.
 * - `reads`, `waits`: changes nothing. A wait is for something that has yet to happen.
 * - `asserts`: fails unless what it reads is as expected.
 */
export const EFFECTS = ["acts", "sets", "reads", "waits", "asserts"] as const;
export type Effect = typeof EFFECTS[number];

/**
 * What a call is about, where that decides how much of its result counts in a digest, what is redacted from it, or how
 * a report shows it.
 */
export const TOPICS = [
  /** Goes to a given URL. */
  "destination",
  /** Any other navigation. */
  "navigation",
  "picture",
  "observation",
  "snapshot",
  "box",
  "tabState",
  "cookies",
  "version",
  /** Lists what the tab has logged or asked for so far. */
  "history",
  /** Reads or compares the value of a field. */
  "fieldValue",
  /** Gives whatever its arguments ask of the page, which may be a field's value. */
  "pageData",
  /** Tries the script's own function until it passes. */
  "retrying",
] as const;
export type Topic = typeof TOPICS[number];

/** The traits that a step keeps in the record. */
export interface StepTraits {
  effect: Effect;
  about?: Topic;
}

/** The traits that the script's process needs. */
export interface MemberTraits {
  effect: Effect;
  /** It is reached through our own code, and is no member of any object. */
  isInternal?: true;
  /** Scripts expect Node's Buffer of it, and call `toString("base64")` on that. */
  givesBuffer?: true;
  /** How its arguments and its result are carried, if not as plain values. */
  fidelity?: Fidelity;
  /**
   * - `unlessLate`: it takes effect at once, so it need not be awaited as long as it has succeeded by the end.
   * - `never`: the page chooses when it is made, so it may be running at the end. Its failure still fails the spec.
   */
  needsAwait?: "unlessLate" | "never";
}

export function changesSomething({ effect }: { effect?: Effect }): boolean {
  return effect === "acts" || effect === "sets";
}
