/** Turns whatever stopped a call into an error from which the spec can be repaired. */
import { messageOf, TabspecError, TimeoutError } from "../../base/errors.ts";
import { attemptWithin, type Obstacle, OutOfTime, type Progress } from "../../base/progress.ts";
import { clip } from "../../base/text.ts";
import type { Tab } from "../../tab/tab.ts";

const DIAGNOSIS_PATIENCE_MS = 4000;
/** A page that has owed an answer for this long is stuck, rather than caught between two polls. */
const STUCK_MS = 400;

/** The spec, rather than one call, has run out of time. */
export class SpecOutOfTime extends OutOfTime {
  constructor(limitMs: number, readonly subject: "spec" | "script") {
    super(limitMs);
  }
}

async function obstacleOf(progress: Progress, tab: Tab | undefined): Promise<Obstacle & { nearest?: string[] }> {
  const { obstacle, unansweredSince } = progress;
  const isUnanswered = unansweredSince !== undefined && (!obstacle || performance.now() - unansweredSince > STUCK_MS);
  if (tab && isUnanswered) {
    const { destination } = tab.navigation;
    if (destination) {
      return obstacle?.reason.includes(clip(destination, 200)) ? obstacle : {
        reason: `the page is still waiting for ${clip(destination, 200)}`,
        next: "Check that the server is responsive",
      };
    }
    const dialog = tab.dialogs.all.find(({ readyAt }) => !readyAt)?.item;
    if (dialog) {
      return { reason: `a ${dialog.type} dialog is still open`, next: "Have its listener call accept() or dismiss()" };
    }
    if (!await tab.isResponsive()) {
      return { reason: "the page is not responding", next: "A script on the page is probably stuck in a loop" };
    }
    if (!obstacle) {
      return { reason: "it has not finished", next: "Allow more time, or check that what it awaits ever happens" };
    }
  }
  if (!obstacle) return { reason: "it has not finished" };
  const found = obstacle.diagnose && await attemptWithin(DIAGNOSIS_PATIENCE_MS, obstacle.diagnose);
  return { reason: found?.reason ?? obstacle.reason, nearest: found?.nearest, next: found?.next ?? obstacle.next };
}

/** @param title What was being done, as in `click "#pay"`. */
export async function explainFailure(
  title: string,
  error: unknown,
  progress: Progress,
  tab?: Tab,
): Promise<TabspecError> {
  if (error instanceof OutOfTime) {
    const { reason, nearest, next } = await obstacleOf(progress, tab);
    const when = error instanceof SpecOutOfTime
      ? `the ${error.subject} timed out after ${error.limitMs} ms`
      : `timed out after ${error.limitMs} ms`;
    return new TimeoutError(`Cannot ${title}: ${reason} (${when})`, { log: progress.lines, nearest, next });
  }
  const known = error instanceof TabspecError ? error : new TabspecError(messageOf(error));
  if (known.message.startsWith("Cannot ") && error instanceof TabspecError) return known;
  const { log, nearest, next, name } = known;
  return Object.assign(
    new TabspecError(`Cannot ${title}: ${known.message}`, { log: [...progress.lines, ...log], nearest, next }),
    { name },
  );
}
