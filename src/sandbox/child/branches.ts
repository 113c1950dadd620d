/** Watches `Promise.all` and `Promise.allSettled`. Timing decides how the calls of their branches interleave. */
const NativePromise = Promise;

/** The promises of single calls, which have begun already and lead to no other. */
export const singleCalls: WeakSet<object> = new WeakSet();

const forks = new Set<object>();

for (const name of ["all", "allSettled"] as const) {
  const original = Promise[name] as (this: unknown, values: Iterable<unknown>) => Promise<unknown>;
  Object.assign(Promise, {
    [name](this: unknown, values: Iterable<unknown>) {
      if (!Array.isArray(values)) return original.call(this, values);
      const result = original.call(this, values);
      if (values.filter((value) => value instanceof NativePromise && !singleCalls.has(value)).length < 2) return result;
      forks.add(result);
      return result.finally(() => forks.delete(result));
    },
  });
}

/** Whether a call that is made now may be one of several branches'. */
export function isInBranch(): boolean {
  return forks.size > 0;
}

export function forgetBranches(): void {
  forks.clear();
}
