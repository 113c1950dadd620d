/** JSON.parse takes any depth, but whatever walks its result does not. */
import { LIMITS } from "./limits.ts";

/** A value's stored form takes up to three levels for each of its own, and lies inside a record. */
export const STORED_DEPTH = 3 * LIMITS.valueDepth + 16;
const INDENTED_DEPTH = 32;

/** It looks no deeper than `levels`, so it is safe on any value. */
export function isNestedOver(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  const parts = Array.isArray(value) ? value : Object.values(value);
  for (let i = 0; i < parts.length; i++) if (levels === 0 || isNestedOver(parts[i], levels - 1)) return true;
  return false;
}

/**
 * JSON for people to read. A deep value stays on one line, since indentation grows with the square of the depth.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(indentedJson([1], 1), "[\n 1\n]");
 * const deep = "[".repeat(100) + "]".repeat(100);
 * assert.equal(indentedJson(JSON.parse(deep)), deep);
 * ```
 */
export function indentedJson(value: unknown, spaces = 2): string {
  return JSON.stringify(value, null, isNestedOver(value, INDENTED_DEPTH) ? 0 : spaces);
}
