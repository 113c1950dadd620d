import { distance } from "fastest-levenshtein";

/**
 * The candidate that `word` is most likely a slip for, if any is close.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(suggest("timout", ["workers", "timeout"]), "timeout");
 * assert.equal(suggest("banana", ["workers", "timeout"]), undefined);
 * ```
 */
export function suggest(word: string, candidates: Iterable<string>): string | undefined {
  const fold = (text: string) => text.toLowerCase().replace(/[-_]/g, "");
  const letters = (text: string) => [...fold(text)].sort().join("");
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(fold(word), fold(candidate));
    // Two swapped letters are two edits, but one slip.
    const apart = edits === 2 && letters(word) === letters(candidate) ? 1 : edits;
    if (apart < bestDistance && apart < word.length) [best, bestDistance] = [candidate, apart];
  }
  return best;
}
