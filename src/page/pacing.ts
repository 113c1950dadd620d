/** Short waits that also work in a hidden page, which has no frames and whose timers may fire once a second. */
import { FRAME_MS } from "./input_events.ts";

/** A window that is off screen may have no frames without being hidden. */
const FRAME_PATIENCE_MS = 60;

const { setTimeout, requestAnimationFrame, MessageChannel, Promise } = globalThis;
const now = performance.now.bind(performance);

/** In a hidden page it keeps the processor busy. */
export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => {
    if (!document.hidden) return void setTimeout(resolve, ms);
    const [end, { port1, port2 }] = [now() + ms, new MessageChannel()];
    port1.onmessage = () => now() < end ? port2.postMessage(0) : (port1.close(), resolve());
    port2.postMessage(0);
  });
}

export function nextFrame(): Promise<unknown> {
  if (document.hidden) return pause(FRAME_MS);
  return new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, FRAME_PATIENCE_MS);
  });
}
