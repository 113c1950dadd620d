/** Makes a misspelt or missing member fail at once, with the call that was meant. */
import { suggest } from "../../base/suggest.ts";

/** What the language and common libraries look for on any object. */
const PROBES = /^(then|toJSON|length|inspect|href|nodeType|tagName|asymmetricMatch|hasAttribute|\$\$typeof|_.*|@@.*)$/;

export function isProbe(key: string): boolean {
  return PROBES.test(key);
}

/** An object with `members`, on which reading any other name throws. @param instead Advice, by missing name. */
export function closedObject<Members extends object>(
  name: string,
  members: Members,
  instead: Record<string, string> = {},
): Members {
  const fallback = new Proxy({}, {
    get(target, key, receiver) {
      if (typeof key === "symbol" || key in target || isProbe(key)) return Reflect.get(target, key, receiver);
      const known = Object.getOwnPropertyNames(members);
      const meant = suggest(key, known);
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
