import { indentedJson } from "../base/json_depth.ts";

const MAX_CHARS = 1 << 20;

/** Not yet in TypeScript's library. */
interface SourceAwareJson {
  parse(text: string, revive: (key: string, value: unknown, context: { source?: string }) => unknown): unknown;
  rawJSON(source: string): unknown;
}

/**
 * Spreads JSON that came on one line, and leaves any other text alone. Numbers stay as they were written.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(prettyJson("[9007199254740993]"), "[\n  9007199254740993\n]");
 * ```
 */
export function prettyJson(text: string): string {
  if (text.length > MAX_CHARS || !/^[[{].*$/.test(text.trimEnd())) return text;
  const json = JSON as unknown as SourceAwareJson;
  try {
    const value = json.parse(text, (_, part, { source }) => source === undefined ? part : json.rawJSON(source));
    return indentedJson(value);
  } catch {
    return text;
  }
}
