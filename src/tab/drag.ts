import { attemptWithin, type Progress } from "../base/progress.ts";
import type { InputEvent } from "../page/input_events.ts";
import type { Point } from "../page/protocol.ts";
import { aim, aimOptions, deliver, onScreen, type PointerOptions } from "./actions.ts";
import { pause } from "./keyboard.ts";
import type { Tab } from "./tab.ts";
import type { Target } from "./target.ts";

/** Libraries that sort by dragging look at the pointer on a timer, commonly every 50 ms. */
const DRAG_DWELL_MS = 70;
const DRAG_STEPS = 5;
/** Far enough for browsers and libraries to see a drag begin. */
const DRAG_THRESHOLD_PX = 6;

export interface DragOptions {
  force?: boolean;
  sourcePosition?: Point;
  targetPosition?: Point;
  /** Of the way there. With it, the pointer makes no other move. */
  steps?: number;
  trial?: boolean;
  scroll?: "auto" | "none";
}

export async function drag(
  tab: Tab,
  progress: Progress,
  from: Target | Point,
  to: Target | Point,
  { force, sourcePosition, targetPosition, steps, trial, scroll }: DragOptions = {},
): Promise<void> {
  const pointOf = (end: Target | Point, options: PointerOptions = {}) => {
    if (!("steps" in end)) return onScreen(tab, end);
    return tab.elements.retryAt(
      progress,
      end,
      (at, count) => aim(tab, progress, at, aimOptions(tab, at, count, "hover", { ...options, scroll })),
    );
  };
  const send = (events: InputEvent[], on = progress) => {
    tab.selections.noteInput(events);
    return tab.link.input(on, tab.mainFrame.id, events);
  };

  if (tab.overlays.all.length) await tab.overlays.clear(progress);
  await tab.inputTurns.take(progress, async () => {
    // Before anything is picked up, make sure that there is somewhere to put it.
    await pointOf(to, { force, position: targetPosition });
    const start = await pointOf(from, { force, position: sourcePosition });
    if (trial) return;
    try {
      if (steps) await send([...tab.mouse.move(start), tab.mouse.down()]);
      const nudged = { x: start.x + DRAG_THRESHOLD_PX, y: start.y + DRAG_THRESHOLD_PX };
      if (!steps) {
        await send([...tab.mouse.move(start), tab.mouse.down(), ...tab.mouse.move(nudged, 2), ...pause(DRAG_DWELL_MS)]);
      }
      // What is being dragged may cover the destination.
      const end = await pointOf(to, { force: true, position: targetPosition });
      await send(
        steps ? tab.mouse.move(end, steps) : [
          ...tab.mouse.move(end, DRAG_STEPS),
          ...pause(DRAG_DWELL_MS),
          ...tab.mouse.move(end),
          ...pause(DRAG_DWELL_MS),
        ],
      );
    } catch (error) {
      await attemptWithin(500, (release) => send([tab.mouse.up()], release));
      throw error;
    }
    await deliver(tab, progress, tab.mainFrame.id, [tab.mouse.up()]);
  });
}
