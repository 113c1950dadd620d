import { Progress } from "../base/progress.ts";

/** cmux's time limits, in milliseconds. Only tests change them. */
export const TIMING = {
  idle: 30_000,
  write: 5000,
  queue: 15_000,
  discard: 300_000,
  script: 5000,
  longScript: 10_000,
  probe: 1000,
  firstCommit: 3000,
  commit: 15_000,
  screenshot: 15_000,
  cookies: 3000,
};
export type Timing = typeof TIMING;

export const LATE = Symbol("late");

/** Settles as `work` does, or gives {@link LATE} after `ms`. The work goes on. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | typeof LATE> {
  using progress = new Progress(undefined, ms);
  try {
    return await progress.race(work);
  } catch (error) {
    if (progress.signal.aborted) return LATE;
    throw error;
  }
}
