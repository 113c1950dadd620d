/** Knows which calls a script has awaited. A call that it has not could fail unseen, so that fails the spec. */
import { changesSomething, type MemberTraits } from "../../protocol/traits.ts";
import { forgetBranches, singleCalls } from "./branches.ts";
import { asVerdict, forgetRaces, races } from "./races.ts";
import { failAt } from "./stack.ts";

const NativePromise = Promise;
const nativeThen = Promise.prototype.then;
const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (fn: unknown) => string;

export interface TrackedCall extends Partial<Pick<MemberTraits, "effect" | "needsAwait">> {
  name: string;
  site: Error;
  onAwaited?(): void;
  isAwaited?: boolean;
  /** The script has given it a callback, or has raced it, and so knows that it may go on in the background. */
  isOptional?: boolean;
  hasCallback?: boolean;
  isSettled?: boolean;
  ended?: Promise<unknown>;
  error?: unknown;
}

const unaccounted = new Set<TrackedCall>();

/** A script that ends before such a call has not done what it says. */
function mustFinish(call: TrackedCall): boolean {
  return changesSomething(call) || call.effect === "asserts";
}

function review(call: TrackedCall): void {
  if (call.isSettled && (call.isAwaited || call.hasCallback)) unaccounted.delete(call);
}

/** A subclass, since `await` passes over the `then` of a plain promise. */
class CallPromise<T> extends NativePromise<T> {
  call: TrackedCall | undefined;

  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    const derived = super.then(onValue, onError) as CallPromise<A | B>;
    const { call } = this;
    if (!call) return derived;
    derived.call = call;
    // `await`, `return` and Promise.all pass built-in functions that have no name.
    const isEngine = typeof onError === "function" && !onError.name && sourceOf(onError).includes("[native code]");
    if (!isEngine) {
      call.hasCallback = true;
      call.isOptional ||= typeof onError === "function";
    } else if (!call.isAwaited) {
      call.isAwaited = true;
      if (!call.isSettled) call.onAwaited?.();
    }
    review(call);
    return derived;
  }
}

/** Gives the promise that the script gets for `work`. */
export function track<T>(call: TrackedCall, work: Promise<T>): Promise<T> {
  unaccounted.add(call);
  const promise = new CallPromise<T>((resolve, reject) => {
    const settle = (finish: () => void) => {
      call.isSettled = true;
      review(call);
      finish();
    };
    const fail = (error: unknown) => reject(call.error = mustFinish(call) ? asVerdict(error) : error);
    call.ended = nativeThen.call(work, (value) => settle(() => resolve(value)), (error) => settle(() => fail(error)));
  });
  // A wait that is held may fail before the script gets to await it. Its turn comes then, or at the end.
  if (call.effect === "waits") nativeThen.call(promise, undefined, () => {});
  promise.call = call;
  singleCalls.add(promise);
  return promise;
}

// A contestant may be a function around a call, so we cannot tell which calls are in the race.
races.on("begun", () => unaccounted.forEach((call) => call.isOptional = true));

export function forgetCalls(): void {
  unaccounted.clear();
  forgetRaces();
  forgetBranches();
}

/** Waits for the calls that a test has left running. @throws The failure of one that nothing has heard of. */
export async function finishAbandonedCalls(): Promise<void> {
  // A set goes on to what is added meanwhile, and a call may lead to the next.
  for (const call of unaccounted) {
    if (call.isOptional && (call.isAwaited || call.hasCallback)) continue;
    await call.ended;
    if (call.error && !call.isAwaited && !call.hasCallback) throw call.error;
  }
}

/** The error for the first call that the script, now at its end, has left behind. */
export function findAbandonedCall(subject = "spec"): Error | undefined {
  for (const call of unaccounted) {
    if (call.isOptional && (call.isAwaited || call.hasCallback)) continue;
    if (call.isSettled && !call.error && call.needsAwait === "unlessLate") continue;
    const isIgnored = !call.isAwaited && !call.hasCallback;
    const lines = [
      isIgnored
        ? `${call.name}() was never awaited`
        : `${call.name}() was never awaited by the ${subject}, which ended while it ran`,
      ...call.error instanceof Error ? [`It failed: ${call.error.message.split("\n")[0]}`] : [],
      `Next: ${
        isIgnored
          ? "Put await before it"
          : "Await the function that makes the call. In place of forEach(async …), use for…of"
      }`,
    ];
    return failAt(call.site, "NotAwaitedError", lines.join("\n"));
  }
}

/** The error for the first action or assertion that is still running, whatever the script has attached to it. */
export function findUnfinishedCall(subject: string): Error | undefined {
  const call = [...unaccounted].find((each) => mustFinish(each) && !each.isSettled);
  return call && failAt(
    call.site,
    "NotAwaitedError",
    `${call.name}() was still running when the ${subject} ended, so it is not known to have worked\n` +
      "Next: Await it, with a { timeout } and in try…catch if it may fail. Leave only waits to lose a Promise.race",
  );
}
