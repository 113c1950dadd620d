/** Takes the page's state around each action and failed assertion. */
import type { Point } from "../../../page/protocol.ts";
import { changesSomething } from "../../../protocol/traits.ts";
import { blankState } from "../../../tab/page_state.ts";
import type { Tab } from "../../../tab/tab.ts";
import type { Taking, Tracer } from "../tracer.ts";
import type { Placed } from "./place.ts";
import type { Recorded, Stage } from "./stage.ts";

/** Most assertions have passed by then, and need no state. */
const ASSERTION_GRACE_MS = 100;

type Traced = Recorded & Placed & { tracer: Tracer; tab: Tab; step: number };
type Run = () => Promise<unknown>;

/** If the action had to scroll first, its point is not where the target was before. */
function withPoint(state: Awaited<Taking>, point: Point | undefined, isBefore: boolean): Awaited<Taking> {
  if (!point || "leftOut" in state) return state;
  const box = isBefore ? state.document.target?.box : undefined;
  const isOff = box &&
    (point.x < box.x || point.y < box.y || point.x > box.x + box.width || point.y > box.y + box.height);
  return isOff ? state : { ...state, point };
}

async function aroundAction({ tracer, tab, target, step }: Traced, run: Run, isBlank: boolean): Promise<unknown> {
  const taking = isBlank ? Promise.resolve(blankState(tab)) : tracer.takeBefore(tab, target);
  tracer.turns.add(taking);
  const before = await taking;
  const { pressedAt } = tab.mouse;
  try {
    return await run();
  } finally {
    const point = tab.mouse.pressedAt === pressedAt ? undefined : tab.mouse.pressedAt;
    // The script need not wait for it: a wait that it begins next must not miss what happens meanwhile.
    tracer.takeAfter(
      tab,
      target,
      (after) =>
        tracer.noteStep(step, after.then((state) => [withPoint(before, point, true), withPoint(state, point, false)])),
    );
  }
}

async function aroundAssertion({ tracer, tab, target, step }: Traced, run: Run): Promise<unknown> {
  let before: Taking | undefined;
  const timer = setTimeout(() => before = tracer.take(tab, target), ASSERTION_GRACE_MS);
  try {
    return await run();
  } catch (error) {
    const after = tracer.take(tab, target);
    tracer.noteStep(step, Promise.all([before ?? after, after]));
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export const takeStates: Stage<Recorded & Placed> = async (call, next) => {
  const { tracer, member, step, enclosing, browser, progress } = call;
  // A page that is being looked at may be waiting for a route's answer.
  if (!tracer || call.route) return await next({});
  const run = async () => {
    // The spec may have ended while the call waited.
    progress.signal.throwIfAborted();
    try {
      return await next({});
    } finally {
      if (call.tab && member.effect !== "reads") tracer.film?.notice(call.tab);
    }
  };
  const isTraced = tracer.plan.states && step !== undefined && !enclosing;
  const isFirstAction = member.effect === "acts" && tracer.noteAction();
  if (isTraced && call.tab && member.effect === "acts") {
    const isBlank = isFirstAction && call.tab === browser.firstTab && call.tab.mainFrame.url === "about:blank" &&
      !tracer.turns.pending && !tracer.looks.pending;
    return await aroundAction({ ...call, tracer, step, tab: call.tab }, run, isBlank);
  }
  tracer.takeDue();
  const { turns, looks } = tracer;
  if (changesSomething(member) && looks.pending) turns.add(looks.pending);
  if (turns.pending) await turns.pending;
  if (!isTraced || member.effect !== "asserts") return await run();
  return await aroundAssertion({ ...call, tracer, step, tab: call.tab ?? browser.lastUsed ?? browser.firstTab }, run);
};
