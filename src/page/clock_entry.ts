/** `page.clock`: a document's time and timers, under a script's control. */
import { withGlobal } from "@sinonjs/fake-timers";
import type { ClockState } from "./protocol.ts";

const STEP_MS = 10;
const [realNow, realTimeout] = [Date.now, setTimeout.bind(self)];

const clock = withGlobal(self).install({
  now: realNow(),
  loopLimit: 1_000_000,
  shouldClearNativeTimers: true,
  ignoreMissingTimers: true,
  toFake: [
    ...["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance", "Intl"] as const,
    ...["requestAnimationFrame", "cancelAnimationFrame", "requestIdleCallback", "cancelIdleCallback"] as const,
  ],
});
let fixedTime: number | undefined;
let isPaused = true;
/** Time is moved by one thing at a time. */
let moving: Promise<unknown> = Promise.resolve();

const FakeDate = Date;
const now = () => fixedTime ?? FakeDate.now();
self.Date = new Proxy(FakeDate, {
  construct: (target, args) => Reflect.construct(target, args.length ? args : [now()]),
  apply: () => new FakeDate(now()).toString(),
  get: (target, name) => name === "now" ? now : Reflect.get(target, name),
});

function move(how: () => unknown): Promise<unknown> {
  const moved = moving.then(how);
  moving = moved.catch(() => {});
  return moved;
}

function flow(since: number): void {
  const until = realNow();
  const moved = isPaused ? moving : move(() => clock.tickAsync(until - since)).catch(reportError);
  moved.then(() => realTimeout(() => flow(until), STEP_MS));
}
flow(realNow());

export default {
  /** Fires no timers. */
  set({ time, flowsSince, fixed }: ClockState): void {
    clock.setSystemTime(time + (flowsSince === undefined ? 0 : realNow() - flowsSince));
    [isPaused, fixedTime] = [flowsSince === undefined, fixed];
  },
  runFor: (ms: number) => move(() => clock.tickAsync(ms)),
  /** Fires each timer that is due once at most. */
  fastForward: (ms: number) => move(() => clock.jump(ms)),
  pauseAt(time: number) {
    isPaused = true;
    return move(() => clock.jump(Math.max(time - clock.now, 0)));
  },
};
