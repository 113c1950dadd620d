/** How page operations answer. "Not yet" and "never" are values, so that only the tab decides about retrying. */

export type Outcome<T> =
  & {
    /** How many elements the selector matched, and the one that was taken. */
    matches?: number;
    found?: string;
  }
  & (
    | { kind: "done"; value: T }
    | { kind: "notYet"; reason: string; next?: string }
    | { kind: "refused"; reason: string; next?: string; nearest?: string[] }
  );

/** The page may still get there: try again. */
export class NotYet extends Error {
  constructor(reason: string, readonly next?: string) {
    super(reason);
  }
}

/** Waiting will not help. */
export class Refusal extends Error {
  constructor(reason: string, readonly next?: string, readonly nearest?: string[]) {
    super(reason);
  }
}
