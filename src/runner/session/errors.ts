/** How a script in a session fails. The tab is usable after each. */
import { TabspecError } from "../../base/errors.ts";
import type { ScriptResult } from "./result.ts";

/** The script threw, or one of its calls failed. */
export class ScriptError extends TabspecError {
  override name = "ScriptError";

  /** @param result What it had displayed by then, and its record. */
  constructor(message: string, readonly result: ScriptResult) {
    super(message);
  }
}

export class ScriptTimeoutError extends ScriptError {
  override name = "TimeoutError";
}

export class ScriptAbortError extends ScriptError {
  override name = "AbortError";
}

/** @returns `result` if its script passed. */
export function passedOrThrow(result: ScriptResult): ScriptResult {
  const { status, error } = result.record;
  if (status === "passed") return result;
  const Kind = status === "timedOut" ? ScriptTimeoutError : status === "interrupted" ? ScriptAbortError : ScriptError;
  throw new Kind(
    [error?.message ?? "The script was aborted", ...!error && result.lostVariables ? [LOST_VARIABLES] : []].join("\n"),
    result,
  );
}

export const LOST_VARIABLES =
  "Its process had to be stopped, so the variables of earlier scripts are gone. The page is as it was";
