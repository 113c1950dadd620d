/**
 * The value below which `share` of `values` lie, by linear interpolation.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(quantile([30, 10, 20], 0.75), 25);
 * ```
 */
export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)]!, sorted[Math.ceil(place)]!];
  return below + (above - below) * (place % 1);
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5);
}

/** How far the median of such samples strays between runs. It rests on the median deviation, so outliers do not widen it. */
export function errorOfMedian(values: readonly number[]): number {
  const middle = median(values);
  const deviation = 1.4826 * median(values.map((value) => Math.abs(value - middle)));
  return 1.2533 * deviation / Math.sqrt(values.length);
}
