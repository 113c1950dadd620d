import assert from "node:assert/strict";
import fc from "fast-check";
import { BundleError } from "../../src/bundle/mod.ts";
import { bundleTest, Project } from "../../src/bundle/testing.ts";
import { check } from "./check.ts";

const AsyncFunction = (async () => {}).constructor;

/** Each beside the plain JavaScript that it means. With no semicolons, what is taken out could join its neighbours. */
const STATEMENTS = [
  ["log.push(#)", "log.push(#)"],
  ["await log.push(#)", "await log.push(#)"],
  ['import { sep as v# } from "node:path"\n[v#].map((s) => log.push(s))', 'log.push("/")'],
  ["type T# = 1\n;(log).push(#)", "log.push(#)"],
  ["interface I# {}\n(log).push(#)", "log.push(#)"],
  ["declare const d#: 1\n;`${log.push(#)}`", "log.push(#)"],
  ["export const v#: number = log.push(#)", "log.push(#)"],
  ["export function f#<T>(a?: T) {}\n[log][0]!.push(#)", "log.push(#)"],
  ["export {}\n+log.push(#)", "log.push(#)"],
  ["log.push(((a: number):\nnumber => a)(# as number))", "log.push(#)"],
  ["log.push((() => { return <number>\n# })())", "log.push(#)"],
  ["log.push(`\nimport a from 'b'\nexport default #`)", "log.push(`\nimport a from 'b'\nexport default #`)"],
  ["if (log.length % 3 === 2) return log", "if (log.length % 3 === 2) return log"],
  ["// return #", ""],
  ["enum E# { a = # }\nlog.push(E#.a)", "log.push(#)"],
];
const statements = fc.array(fc.constantFrom(...STATEMENTS), { maxLength: 5 });

function join(chosen, side, between) {
  return ["const log = []", ...chosen.map((pair, i) => pair[side].replaceAll("#", i)), "return log"].join(between);
}

bundleTest("a wrapped script does what the same statements do in an async function", async () => {
  using project = new Project();
  await check(60, statements, fc.constantFrom("\n", "\r\n"), async (chosen, newline) => {
    assert.deepEqual(await project.run(join(chosen, 0, newline)), await AsyncFunction(join(chosen, 1, ";\n"))());
  });
});

bundleTest("a damaged script is refused by name, or gives code that compiles", async () => {
  using project = new Project();
  const token = fc.constantFrom(
    "",
    "}",
    "{",
    "(",
    ")",
    "`",
    "/*",
    "\n",
    "<",
    "!",
    ":",
    " export ",
    " default ",
    " as ",
    "@",
    "\u2028",
    "```",
    "-->",
    "#!",
  );
  await check(150, statements, fc.nat(), fc.nat(4), token, async (chosen, at, length, text) => {
    const whole = join(chosen, 0, "\n");
    const place = at % (whole.length + 1);
    const bundle = await project.bundle(whole.slice(0, place) + text + whole.slice(place + length)).catch((error) => {
      assert(error instanceof BundleError, error);
    });
    if (bundle) AsyncFunction(`"use strict";\n${bundle.code}`);
  });
});
