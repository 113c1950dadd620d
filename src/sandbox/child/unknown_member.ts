/** Makes a misspelt or missing member fail at once, with the call that was meant. */
import { distance } from "fastest-levenshtein";
import { suggest } from "../../base/suggest.ts";

/** What the language and common libraries look for on any object. */
const PROBES = /^(then|toJSON|length|inspect|href|nodeType|tagName|asymmetricMatch|hasAttribute|\$\$typeof|_.*|@@.*)$/;

export function isProbe(key: string): boolean {
  return PROBES.test(key);
}

/** Words that say little of what a call is for. */
const FILLERS = new Set(["get", "set", "take", "to", "by", "for", "is", "on", "element", "page"]);

function wordsOf(name: string): string[] {
  return name.replace(/([a-z\d])([A-Z])/g, "$1 $2").toLowerCase().split(/[ _]/);
}

/**
 * The member that `name` is a slip for, else the one that shares most of its words.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const known = ["click", "clickAt", "screenshot", "getByText"];
 * const meant = ["clik", "clickButton", "takeScreenshot", "getBanana"].map((name) => nearestMember(name, known));
 * assert.deepEqual(meant, ["click", "click", "screenshot", undefined]);
 * ```
 */
export function nearestMember(name: string, known: string[]): string | undefined {
  const wanted = wordsOf(name);
  const weight = (words: string[]) => words.reduce((sum, word) => sum + (FILLERS.has(word) ? 0.25 : 1), 0);
  const scored = known.flatMap((member) => {
    const own = wordsOf(member);
    const shared = own.filter((word) => wanted.includes(word));
    if (shared.every((word) => FILLERS.has(word))) return [];
    // Of two that share as much, the one with the same verb is nearer.
    return {
      member,
      score: weight(shared) / weight([...new Set([...own, ...wanted])]) + (own[0] === wanted[0] ? 0.01 : 0),
    };
  });
  const slip = suggest(name, known);
  if (slip && distance(name.toLowerCase(), slip.toLowerCase()) <= 2) return slip;
  return scored.sort((a, b) => b.score - a.score)[0]?.member ?? slip;
}

/**
 * An object with `members`, on which reading any other name throws.
 *
 * @param instead Advice, by missing name.
 * @param toJSON What stands for it when a script returns or displays it.
 */
export function closedObject<Members extends object>(
  name: string,
  members: Members,
  instead: Record<string, string> = {},
  toJSON?: () => unknown,
): Members {
  const fallback = new Proxy(toJSON ? { toJSON } : {}, {
    get(target, key, receiver) {
      if (typeof key === "symbol" || key in target || isProbe(key)) return Reflect.get(target, key, receiver);
      const known = Object.getOwnPropertyNames(members);
      const meant = nearestMember(key, known);
      const advice = Object.hasOwn(instead, key)
        ? `Use ${instead[key]}`
        : meant
        ? `Did you mean ${name}.${meant}?`
        : `Use one of ${known.sort().join(", ")}`;
      throw new TypeError(`${name}.${key} is not a function or property of ${name}\nNext: ${advice}`);
    },
  });
  const own = Object.hasOwn(members, "toString") ? members.toString : undefined;
  const describe = () => own ? own.call(members) : `[${name}]`;
  Object.defineProperty(members, Symbol.for("Deno.customInspect"), { value: describe });
  Object.defineProperty(members, Symbol.for("nodejs.util.inspect.custom"), { value: describe });
  Object.defineProperty(members, Symbol.toPrimitive, { value: describe });
  return Object.setPrototypeOf(members, fallback);
}
