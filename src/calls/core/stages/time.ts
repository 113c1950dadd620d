import { setTimeout } from "node:timers/promises";
import { hasAllTime } from "../call.ts";
import type { Checked } from "./arguments.ts";
import type { Placed } from "./place.ts";
import type { Recorded, Stage } from "./stage.ts";

/** Sets the call's time limit, and its place in the order of what happens. */
export const keepTime: Stage<Recorded & Checked & Placed> = async (call, next) => {
  const { member, receiver, dialect, browser, context, tab, progress, actionTimeoutMs } = call;
  progress.endsAtCommit = !!call.endsAtCommit;
  if (tab?.navigation.isParsingOwed && member.effect !== "waits") await tab.navigation.allowOwedParsing(progress);
  const { timeout, timeoutMs } = (call.timeOptions ?? {}) as { timeout?: number; timeoutMs?: number };
  const asked = timeout ?? timeoutMs ?? (receiver.kind === "locator" ? receiver.timeout : undefined) ??
    dialect.presetTimeout?.(member, call);
  progress.limit((asked ?? (hasAllTime(member) ? 0 : actionTimeoutMs)) || undefined, asked === undefined);

  const isAction = member.effect === "acts";
  // Something that is on its way to the browser, such as the answer for a dialog, must get there first. But a wait
  // must not miss what happens meanwhile.
  if (context?.pending && (isAction || !hasAllTime(member))) await progress.race(context.pending);
  if (isAction) browser.clock.beginAction();
  const work = next({});
  tab?.navigation.announceUnheard();
  const result = await progress.race(work);
  if (isAction && call.slowMoMs) await setTimeout(call.slowMoMs);
  return result;
};
