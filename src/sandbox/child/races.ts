/** Watches `Promise.race` and `Promise.any`. They leave work running, and a race hides how its losers end. */
import { Emitter } from "../../base/emitter.ts";

const NativePromise = Promise;
const nativeThen = Promise.prototype.then;

export const races: Emitter<{ begun: undefined }> = new Emitter();

const verdicts = new WeakSet<Error>();
/** The failures of losers, and whether the script has listened to each in some other way. */
let lost: { error: Error; isHeard(): boolean }[] = [];

/** Marks the failure of an action or an assertion, as opposed to that of a wait or of a timer that only sets a limit. */
export function asVerdict<T>(error: T): T {
  if (error instanceof Error) verdicts.add(error);
  return error;
}

function watchLosers(contestants: unknown[]): void {
  const failures = lost;
  let settled = 0;
  for (const contestant of contestants) {
    if (!(contestant instanceof NativePromise)) {
      NativePromise.resolve().then(() => settled++);
      continue;
    }
    const { constructor } = contestant;
    // The race itself has yet to listen to a subclass.
    let listeners = constructor === NativePromise ? 0 : -1;
    nativeThen.call(contestant, () => settled++, (error) => {
      const isVerdict = error instanceof Error && (verdicts.has(error) || error.name === "AssertionError");
      if (settled++ && isVerdict) failures.push({ error, isHeard: () => listeners > 0 });
    });
    // `await` and `then` both read this, which is the only sign that someone listens to a plain promise.
    Reflect.defineProperty(contestant, "constructor", { configurable: true, get: () => (listeners++, constructor) });
  }
}

for (const name of ["race", "any"] as const) {
  const original = Promise[name] as (this: unknown, values: Iterable<unknown>) => Promise<unknown>;
  Object.assign(Promise, {
    [name](this: unknown, values: Iterable<unknown>) {
      if (!values?.[Symbol.iterator]) return original.call(this, values);
      const contestants = [...values];
      const result = original.call(this, contestants);
      races.emit("begun", undefined);
      // Whoever calls `any` has said that failures are welcome.
      if (name === "race") watchLosers(contestants);
      return result;
    },
  });
}

export function forgetRaces(): void {
  lost = [];
}

/** The first failure of an action or an assertion that nobody saw, because its race was over by then. */
export function findLostFailure(): Error | undefined {
  const error = lost.find(({ isHeard }) => !isHeard())?.error;
  if (error) error.message += "\n(It failed after it had lost a Promise.race, so the script never saw that.)";
  return error;
}
