/** Knows which of a script's timers have yet to fire. As in Node, a script is not over until they have. */
import { races } from "./races.ts";

const LOOK_AGAIN_MS = 5;

const pending = new Map<unknown, () => boolean>();
/** Every timer that may yet fire, the excused and intervals too, with when it first does. */
const live = new Map<unknown, number>();
const now = performance.now.bind(performance);
let onDrained: (() => void) | undefined;

function forget(timer: unknown): void {
  const known = typeof timer === "number" ? [...live.keys()].find((each) => Number(each) === timer) : timer;
  pending.delete(known);
  live.delete(known);
  if (!pending.size) onDrained?.();
}

function dueIn(ms: unknown): number {
  return now() + (Number(ms) || 0);
}

/** Deno loads its timers on first use, which is worth leaving until then. */
function wrapLazily<Fn>(name: string, wrap: (original: Fn) => Fn): void {
  const { get, value } = Object.getOwnPropertyDescriptor(globalThis, name)!;
  const settle = (chosen: unknown) =>
    Object.defineProperty(globalThis, name, { value: chosen, writable: true, configurable: true });
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get() {
      const original = get?.call(globalThis) ?? value;
      const wrapped = Object.defineProperties(wrap(original), Object.getOwnPropertyDescriptors(original));
      settle(wrapped);
      return wrapped;
    },
    set: settle,
  });
}

export function trackTimers(): void {
  type Start = (callback: (...args: unknown[]) => void, ...rest: unknown[]) => { hasRef?(): boolean };
  wrapLazily<Start>("setTimeout", (original) => (callback, ...rest) => {
    if (typeof callback !== "function") return original(callback, ...rest);
    const timer = original((...args) => {
      forget(timer);
      callback(...args);
    }, ...rest);
    live.set(timer, dueIn(rest[0]));
    pending.set(timer, () => timer.hasRef?.() ?? true);
    return timer;
  });
  wrapLazily<Start>("setInterval", (original) => (...args) => {
    const timer = original(...args);
    live.set(timer, dueIn(args[1]));
    return timer;
  });
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrapLazily<(timer: unknown) => void>(name, (original) => (timer) => {
      forget(timer);
      original(timer);
    });
  }
}

// Those that are pending now lost, or will lose, a race: nobody waits for them.
races.on("begun", () => pending.clear());

/** Lets the timers fire that are due within `ms`, and those that they set. It costs nothing if there is none. */
export async function timersDueWithin(ms: number): Promise<void> {
  const end = now() + ms;
  while (now() < end && [...live.values()].some((due) => due <= end)) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_AGAIN_MS));
  }
}

/** Resolves when all have fired. Undefined if there is none to wait for. */
export function timersDrained(): Promise<void> | undefined {
  for (const [timer, isWanted] of pending) if (!isWanted()) pending.delete(timer);
  return pending.size ? new Promise((resolve) => onDrained = resolve) : undefined;
}

export function stopTimers(): void {
  onDrained = undefined;
  for (const timer of live.keys()) clearTimeout(timer as number);
}
