import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";

const CHECK_TIMEOUT_MS = 15_000;

export interface Visit {
  progress: Progress;
  /** Adds something that was seen, and that may be either way. */
  note(text: string): void;
}

export interface Check<Stage> {
  name: string;
  expected: unknown;
  /** Why this cmux cannot be asked, if it cannot. */
  lacking?(stage: Stage): string | undefined;
  /** @returns What it got. */
  run(stage: Stage & Visit): Promise<unknown>;
}

export interface Outcome {
  verdict: "passed" | "failed" | "lacking";
  name: string;
  /** Why it is lacking, or what else was seen. */
  remark?: string;
  expected?: string;
  got?: string;
}

/** @throws If `signal` is aborted. */
export async function perform<Stage>(check: Check<Stage>, stage: Stage, signal?: AbortSignal): Promise<Outcome> {
  signal?.throwIfAborted();
  const { name, expected } = check;
  const lack = check.lacking?.(stage);
  if (lack) return { verdict: "lacking", name, remark: lack };
  using progress = new Progress(signal, CHECK_TIMEOUT_MS);
  const notes: string[] = [];
  let got: string | undefined;
  try {
    const value = await check.run({ ...stage, progress, note: (text) => notes.push(text) });
    if (!isDeepStrictEqual(value, expected)) got = JSON.stringify(value) ?? "undefined";
  } catch (error) {
    signal?.throwIfAborted();
    got = describeError(error, progress);
  }
  const remark = notes.join(", ") || undefined;
  return got
    ? { verdict: "failed", name, remark, expected: JSON.stringify(expected), got }
    : { verdict: "passed", name, remark };
}

export function describeError(error: unknown, progress?: Progress): string {
  const code = (error as { code?: unknown } | undefined)?.code;
  return `an error${code ? ` (${code})` : ""}: ${
    [messageOf(error), progress?.obstacle?.reason].filter(Boolean).join("; ")
  }`;
}
