/** Knows which of a script's timers have yet to fire. As in Node, a script is not over until they have. */
const pending = new Map<unknown, () => boolean>();
/** Every timer that may yet fire, the excused and intervals too. */
const live = new Set<unknown>();
let onDrained: (() => void) | undefined;

function forget(timer: unknown): void {
  for (const known of pending.keys()) if (known === timer || Number(known) === timer) pending.delete(known);
  live.delete(timer);
  if (!pending.size) onDrained?.();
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
    live.add(timer);
    pending.set(timer, () => timer.hasRef?.() ?? true);
    return timer;
  });
  wrapLazily<Start>("setInterval", (original) => (...args) => {
    const timer = original(...args);
    live.add(timer);
    return timer;
  });
  wrapLazily<(timer: unknown) => void>("clearTimeout", (original) => (timer) => {
    forget(timer);
    original(timer);
  });
}

/** Those that are pending now lost, or will lose, a race: nobody waits for them. */
export function excuseTimers(): void {
  pending.clear();
}

/** Resolves when all have fired. Undefined if there is none to wait for. */
export function timersDrained(): Promise<void> | undefined {
  for (const [timer, isWanted] of pending) if (!isWanted()) pending.delete(timer);
  return pending.size ? new Promise((resolve) => onDrained = resolve) : undefined;
}

export function stopTimers(): void {
  onDrained = undefined;
  for (const timer of live) clearTimeout(timer as number);
}
