/**
 * The index of the last item whose key is at most `limit`, or -1. The keys must not fall.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.deepEqual([0, 1, 3, 4, 9].map((limit) => lastIndexUpTo([1, 3, 3, 5], limit, Number)), [-1, 0, 2, 2, 3]);
 * ```
 */
export function lastIndexUpTo<T>(items: readonly T[], limit: number, keyOf: (item: T) => number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keyOf(items[middle]!) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
