/** Runs the page's animation frame callbacks while it is hidden, when the engine runs none. */
import { nextFrame } from "../pacing.ts";
import { apply, intercept, listen, listenForGood, quietly } from "./natives.ts";
import { EVENTS } from "./wire.ts";

/** Keeping pace is costly in a hidden page. So it is done only for this long after the driver last did something. */
const ATTENTION_MS = 10_000;

const { setTimeout, cancelAnimationFrame, reportError } = globalThis;
const now = performance.now.bind(performance);

export function runHiddenFrames(): void {
  const waiting = new Map<number, FrameRequestCallback>();
  let attendedAt = now();
  let isDue = false;

  function runFrame(): void {
    isDue = false;
    if (!document.hidden) return;
    const time = now();
    for (const [id, callback] of [...waiting]) {
      if (!waiting.delete(id)) continue;
      apply(cancelAnimationFrame, self, [id]);
      try {
        callback(time);
      } catch (error) {
        reportError(error);
      }
    }
  }

  function schedule(): void {
    if (isDue || !document.hidden || !waiting.size) return;
    isDue = true;
    if (now() - attendedAt < ATTENTION_MS) nextFrame().then(runFrame);
    else setTimeout(runFrame, 100);
  }

  intercept(self, "requestAnimationFrame", (proceed, [callback]) => {
    if (typeof callback !== "function") return proceed();
    const id = proceed([(time: number) => (waiting.delete(id), callback(time))]) as number;
    waiting.set(id, callback as FrameRequestCallback);
    schedule();
    return id;
  });
  intercept(self, "cancelAnimationFrame", (proceed, [id]) => (waiting.delete(id as number), proceed()));
  listenForGood(document, "visibilitychange", schedule);
  quietly(() => listen(top!, EVENTS.job, () => attendedAt = now()));
}
