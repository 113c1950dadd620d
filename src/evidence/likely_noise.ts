/** Guesses which changes are only tokens, ids and times. A guess decides what `diff` folds, and never a verdict. */

const MASK = "{varies}";

/** Two of these may be equal by chance, so they are masked wherever they stand. */
const MOMENT = new RegExp(
  [
    /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?/,
    /\b\d\d?:\d\d:\d\d\b/,
    // Seconds or milliseconds since 1970, in our times.
    /\b[12]\d{9}(?:\d{3})?(?:\.\d+)?\b/,
    /\b\d{1,6}(?:\.\d+)? ?[mµ]s\b/,
  ].map(({ source }) => source).join("|"),
  "g",
);
/** As from `Math.random()`. */
const FRACTION = /\b0\.\d{12,}/g;
const WORD = /[\w+-]{16,}={0,2}/g;
const HEX_ID = /[\da-f]{16}|[\da-f]{8}(-[\da-f]{4}){3}-/i;

/** Hex, or a text whose digits, capitals and small letters alternate more often than in any name. */
function isRandom(word: string): boolean {
  return HEX_ID.test(word) || (word.match(/[A-Z]?[a-z]{2,}|[a-z]+|[A-Z]+|\d+/g)?.length ?? 0) > word.length / 3.5;
}

/**
 * @param other A version of the same text. A token that it has too is no noise, and stays.
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(maskNoise("/poll?page=2&_=1767225600000"), "/poll?page=2&_={varies}");
 * ```
 */
export function maskNoise(text: string, other = ""): string {
  const shared = new Set(other.match(WORD));
  return text.replace(FRACTION, MASK).replace(WORD, (word) => !shared.has(word) && isRandom(word) ? MASK : word)
    .replace(MOMENT, MASK);
}

export function withoutNoise(a: string, b: string): [string, string] {
  return [maskNoise(a, b), maskNoise(b, a)];
}

export function isNoise(a: string, b: string): boolean {
  const [left, right] = withoutNoise(a, b);
  return left === right;
}
