/** Why a result cannot be sent. `rectangle` is a problem only for releases that do not copy one. */
export type Problem = "nonFinite" | "unsupported" | "cycle" | "rectangle";

/** Copies an `eval` result into plain data, of any size. */
export default function copyResult(root: unknown, copiesRectangles: boolean): { value?: unknown; problem?: Problem } {
  const ancestors: unknown[] = [];
  let problem: Problem | undefined;

  function refuse(reason: Problem): null {
    problem ??= reason;
    return null;
  }

  function copy(value: unknown, depth: number): unknown {
    if (problem || value === undefined || value === null) return null;
    if (typeof value === "boolean" || typeof value === "string") return value;
    if (typeof value === "number") return value - value === 0 ? value : refuse("nonFinite");
    if (typeof value !== "object" || value instanceof Node) return refuse("unsupported");
    // Unlike `instanceof`, this knows a frame's objects too.
    const kind = ({}).toString.call(value);
    if (kind === "[object Date]") return `${(value as Date).toISOString().slice(0, 19).replace("T", " ")} +0000`;
    if (kind === "[object DOMRect]" || kind === "[object DOMRectReadOnly]") {
      const { x, y, width, height, top, right, bottom, left } = value as DOMRectReadOnly;
      return copiesRectangles ? copy({ x, y, width, height, top, right, bottom, left }, depth) : refuse("rectangle");
    }
    return copyObject(value as Record<string, unknown>, depth);
  }

  function copyObject(object: Record<string, unknown>, depth: number): unknown {
    for (let i = 0; i < depth; i++) if (ancestors[i] === object) return refuse("cycle");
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
