import type { TextPattern } from "../../page/protocol.ts";

export interface TextRules {
  ignoreCase?: boolean;
  /** Runs of white space count as one space, and none at the ends. A RegExp still sees the text as it is. */
  foldsSpace?: boolean;
  isSubstring?: boolean;
}

export function foldSpace(text: string): string {
  return text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();
}

/**
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert(matchesText(" Two\n words", "two words", { foldsSpace: true, ignoreCase: true }));
 * assert(!matchesText("A", /a/i, { ignoreCase: false }));
 * ```
 */
export function matchesText(text: string, pattern: TextPattern, rules: TextRules = {}): boolean {
  const { ignoreCase, foldsSpace, isSubstring } = rules;
  if (pattern instanceof RegExp) {
    const flags = ignoreCase === undefined ? pattern.flags : pattern.flags.replace("i", "") + (ignoreCase ? "i" : "");
    return new RegExp(pattern.source, flags).test(text);
  }
  const prepare = (raw: string) => {
    const spaced = foldsSpace ? foldSpace(raw) : raw;
    return ignoreCase ? spaced.toLowerCase() : spaced;
  };
  return isSubstring ? prepare(text).includes(prepare(pattern)) : prepare(text) === prepare(pattern);
}

/** Whether each of `wanted` fits one of `items`, in order. Items may be passed over. */
export function hasInOrder<Item, Wanted>(
  items: readonly Item[],
  wanted: readonly Wanted[],
  fits: (item: Item, wanted: Wanted) => boolean,
): boolean {
  let found = 0;
  for (const item of items) if (found < wanted.length && fits(item, wanted[found]!)) found++;
  return found === wanted.length;
}
