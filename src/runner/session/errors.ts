/** How a script in a session fails. The tab is usable after each. */
import { TabspecError } from "../../base/errors.ts";
import { LOST_VARIABLES } from "../../spec/kept_venue.ts";
import type { ScriptResult } from "./result.ts";

/** The script threw, or one of its calls failed. */
export class ScriptError extends TabspecError {
  override name = "ScriptError";

  /** @param result What it had displayed by then, and its record. */
  constructor(message: string, readonly result: ScriptResult, cause?: unknown) {
    const { file, line, column = 1 } = result.record.error ?? {};
    super(message, { cause, position: file && line ? { file, line, column } : undefined });
  }
}

export class ScriptTimeoutError extends ScriptError {
  override name = "TimeoutError";
}

export class ScriptAbortError extends ScriptError {
  override name = "AbortError";
}

/** @returns `result` if its script passed. */
export function passedOrThrow(result: ScriptResult, signal?: AbortSignal): ScriptResult {
  const { status, error } = result.record;
  if (status === "passed") return result;
  if (error) throw new (status === "timedOut" ? ScriptTimeoutError : ScriptError)(error.message, result);
  const message = signal?.aborted ? "The script was aborted" : "The script was aborted, since its tab was closed";
  throw new ScriptAbortError(result.lostVariables ? `${message}\n${LOST_VARIABLES}` : message, result, signal?.reason);
}
