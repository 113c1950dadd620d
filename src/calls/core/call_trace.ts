/** What saving a spec needs to know of a script's calls, and a record does not hold. It stays in memory. */
import type { SourcePosition } from "../../base/errors.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { StepTraits } from "../../protocol/traits.ts";
import type { Exchange } from "../../tab/driver.ts";

export interface TracedCall extends StepTraits {
  /** `click`, for `tab.click(…)`. */
  member: string;
  position: SourcePosition | undefined;
  /** The outermost of the script's own calls that led to it. */
  origin: SourcePosition | undefined;
  /** `inputSent`: it failed, but only after the page had got its input. */
  outcome: "done" | "inputSent" | "failed";
  /** Code that makes the call again. Only for one that changes something, and whose arguments can be written out. */
  code?: string;
  /** The last selector on the way to its element, and how many that matched. */
  found?: { selector: string; matches: number | undefined };
  /** What it entered into a password field, and what that field is called. */
  password?: { value: string; field: string | undefined };
  /** For an action, the tab's latest request before it. Those after that may be its doing. */
  requestBefore?: Exchange;
  /** For an action, where it left its tab. */
  urlAfter?: string;
}

const traces = new WeakMap<Recorder, TracedCall[]>();

/** @returns A list that gets each call which `recorder` hears of from now on. */
export function startTrace(recorder: Recorder): TracedCall[] {
  const calls: TracedCall[] = [];
  traces.set(recorder, calls);
  return calls;
}

export function traceOf(recorder: Recorder): TracedCall[] | undefined {
  return traces.get(recorder);
}
