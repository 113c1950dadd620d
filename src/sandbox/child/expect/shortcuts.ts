/** Verdicts that are plain without the library, so that most passing specs never load it. Undefined leaves it to that. */

type Shortcut = (received: unknown, expected: unknown) => boolean | undefined;

/** Deeper than this, there may be a cycle. */
const MAX_DEPTH = 20;

/** True only of primitives, arrays and plain objects that are the same by any measure. */
function isPlainlyEqual(a: unknown, b: unknown, depth = 0): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return typeof a !== "function" && Object.is(a, b);
  const prototype = Object.getPrototypeOf(a);
  const isPlain = Array.isArray(a) ? prototype === Array.prototype : prototype === Object.prototype;
  if (!isPlain || prototype !== Object.getPrototypeOf(b) || depth > MAX_DEPTH || "asymmetricMatch" in a) return false;
  const keys = Reflect.ownKeys(a);
  return keys.length === Reflect.ownKeys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && isPlainlyEqual(Reflect.get(a, key), Reflect.get(b, key), depth + 1));
}

const equality: Shortcut = (a, b) => isPlainlyEqual(a, b) || undefined;

function ofOne(holds: (received: unknown) => boolean): Shortcut {
  return (received, expected) => expected === undefined ? holds(received) : undefined;
}

function ofNumbers(holds: (a: number, b: number) => boolean): Shortcut {
  return (a, b) => typeof a === "number" && typeof b === "number" ? holds(a, b) : undefined;
}

export const SHORTCUTS: Record<string, Shortcut> = {
  toBe: Object.is,
  toEqual: equality,
  toStrictEqual: equality,
  toBeTruthy: ofOne((value) => !!value),
  toBeFalsy: ofOne((value) => !value),
  toBeNull: ofOne((value) => value === null),
  toBeDefined: ofOne((value) => value !== undefined),
  toBeUndefined: ofOne((value) => value === undefined),
  toBeGreaterThan: ofNumbers((a, b) => a > b),
  toBeGreaterThanOrEqual: ofNumbers((a, b) => a >= b),
  toBeLessThan: ofNumbers((a, b) => a < b),
  toBeLessThanOrEqual: ofNumbers((a, b) => a <= b),
  toContain(whole, part) {
    if (Array.isArray(whole)) return whole.indexOf(part) >= 0 || undefined;
    return typeof whole === "string" && typeof part === "string" ? whole.includes(part) : undefined;
  },
  toHaveLength: (whole, length) =>
    ((typeof whole === "string" || Array.isArray(whole)) && whole.length === length) || undefined,
  toMatch: (text, pattern) =>
    typeof text === "string" && pattern instanceof RegExp ? new RegExp(pattern).test(text) : undefined,
};
