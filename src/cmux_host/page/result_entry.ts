const MAX_VALUES = 10_000;
const MAX_DEPTH = 100;

/**
 * Copies an `eval` result into plain data.
 *
 * @param maxChars The limit on strings in later releases. False for the older rules, which are WebKit's.
 */
export default function copyResult(root: unknown, maxChars: number | false): { value?: unknown; problem?: string } {
  const ancestors: unknown[] = [];
  let problem: string | undefined;
  let values = 0;
  let chars = 0;

  function refuse(reason: string): null {
    problem ??= reason;
    return null;
  }

  function copy(value: unknown, depth: number): unknown {
    if (problem) return null;
    if (maxChars && ++values > MAX_VALUES) return refuse(`Error: The result has over ${MAX_VALUES} values`);
    if (value === undefined || value === null) return null;
    if (typeof value === "boolean") return value;
    if (typeof value === "number") return value - value === 0 ? value : maxChars ? null : refuse("nonFinite");
    if (typeof value === "string") {
      chars += value.length;
      return maxChars && chars > maxChars ? refuse(`Error: The result has over ${maxChars} string characters`) : value;
    }
    if (maxChars && typeof value !== "object") return typeof value === "bigint" ? `${value}` : null;
    if (typeof value !== "object" || (!maxChars && value instanceof Node)) {
      return refuse("JavaScript execution returned a result of an unsupported type");
    }
    if (!maxChars && value instanceof Date) return `${value.toISOString().slice(0, 19).replace("T", " ")} +0000`;
    return copyObject(maxChars && value instanceof DOMRectReadOnly ? value.toJSON() : value, depth);
  }

  function copyObject(object: Record<string, unknown>, depth: number): unknown {
    for (let i = 0; i < depth; i++) if (ancestors[i] === object) return refuse("Error: The result has a cycle");
    if (maxChars && depth > MAX_DEPTH) return refuse(`Error: The result is over ${MAX_DEPTH} levels deep`);
    ancestors[depth] = object;
    if (Array.isArray(object)) {
      const items: unknown[] = [];
      for (let i = 0; i < object.length && !problem; i++) items[i] = copy(object[i], depth + 1);
      return items;
    }
    const fields: Record<string, unknown> = { __proto__: null };
    for (const name in object) if (Object.hasOwn(object, name)) fields[name] = copy(object[name], depth + 1);
    return fields;
  }

  // With no prototype, a page's own `toJSON` or `then` has no say.
  const outcome: Record<string, unknown> = { __proto__: null };
  if (root !== undefined) outcome.value = copy(root, 0);
  if (problem) outcome.problem = problem;
  return outcome;
}
