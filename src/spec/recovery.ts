/** A page that loops, or waits for a server that never answers, would hold up every later script. */
import { attemptWithin, type Progress } from "../base/progress.ts";
import type { Tab } from "../tab/tab.ts";

const UNSTICK_MS = 2000;
/** cmux reloads a page after about 11 s without an answer. */
const RECOVERY_MS = 20_000;
const RECOVERY_POLL_MS = 100;

/** @returns Whether the page answers now. */
export async function unstick(tab: Tab): Promise<boolean> {
  const { driver } = tab;
  if (driver.stopLoading) await attemptWithin(UNSTICK_MS, (progress) => driver.stopLoading!(progress));
  if (!tab.navigation.destination && await tab.isResponsive()) return true;
  if (!driver.interruptPage) return false;
  await attemptWithin(UNSTICK_MS, (progress) => tab.interruptPage(progress));
  return await tab.isResponsive();
}

/** @returns Whether the page answers now. An error is no answer: it comes from the document that is going away. */
export async function awaitRecovery(tab: Tab, signal: AbortSignal): Promise<boolean> {
  const ask = (progress: Progress) =>
    tab.driver.evaluate(progress, { frameId: tab.mainFrame.id, world: "agent", expression: '""' })
      .then(() => true, () => undefined);
  const untilAnswered = (progress: Progress) => progress.poll(() => ask(progress), RECOVERY_POLL_MS);
  return !!await attemptWithin(RECOVERY_MS, untilAnswered, AbortSignal.any([signal, tab.closed]));
}
