import type { GatedCall } from "../gates.ts";

const LITERAL = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`\\\\$]*`";
/** Comments and strings come first, so that a read inside one is passed over. A script may end in the middle of either. */
const TOKEN = new RegExp(
  String
    .raw`//.*|/\*[^]*?(?:\*/|$)|${LITERAL}|(?<![\w$.])(read(?:\.json|\.bytes)?)\s*(?:<[^()]{0,200}>)?\(\s*(${LITERAL})\s*,?\s*\)`,
  "g",
);

/**
 * The calls of `read` with a literal path in a script, which need not be whole. A wrong guess costs only a read.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const found = findReads(`await read.json("a.json"); // read("b")\nread(name); read("c`);
 * assert.deepEqual(found, [{ name: "read.json", args: ["a.json"] }]);
 * ```
 */
export function findReads(text: string): GatedCall[] {
  if (!text.includes("read")) return [];
  // The marks of a Markdown fence would pass for a template.
  return [...text.replace(/^\s*`{3,}.*/, "").matchAll(TOKEN)].flatMap(([, name, literal]) =>
    name && literal && !literal.includes("\\") ? [{ name, args: [literal.slice(1, -1)] }] : []
  );
}
