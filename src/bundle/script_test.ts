import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { identify } from "../base/digest.ts";
import { bundleTest, evaluate, placeOf, Project, SPEC, thrownAt } from "./testing.ts";

/** An enum takes a compiler, so a script that has one goes through esbuild. */
const COMPILED = "\nenum Compiled { Yes }";

async function assertBothWays(project: Project, text: string, expected: unknown) {
  assert.deepEqual(await project.run(text), expected, text);
  assert.deepEqual(await project.run(text + COMPILED), expected, text);
}

bundleTest("a script and its imports know where they really are", async () => {
  const asking = "[import.meta.url, import.meta.filename, import.meta.dirname, `${__filename}`, `${__dirname}`]";
  using project = new Project({
    "lib/asks.ts": `export default ${asking};`,
    "lib/own.ts": "export const __dirname = 'its own';",
    "node_modules/old/package.json": `{ "name": "old", "version": "1.0.0" }`,
    "node_modules/old/index.js": "module.exports = __dirname === undefined ? null : __dirname;",
  }, "a 100% odd#folder");
  const placeOf = (name) => {
    const path = join(project.root, name);
    return [pathToFileURL(path).href, path, dirname(path), path, dirname(path)];
  };
  await assertBothWays(project, `return ${asking}`, placeOf(SPEC));
  await assertBothWays(project, "const __dirname = 1, __filename = 2; return __dirname + __filename", 3);
  assert.deepEqual(
    await project.run(`import asks from "../lib/asks.ts"; import { __dirname } from "../lib/own.ts";
      import old from "old"; return [asks, __dirname, old]`),
    [placeOf("lib/asks.ts"), "its own", join(project.root, "node_modules/old")],
  );
});

bundleTest("a script may await, return, import anywhere and export", async () => {
  using project = new Project();
  for (
    const [text, expected] of [
      ["return await Promise.resolve(1) // end", 1],
      ['const a = join("a", "b")\nimport { join } from "node:path"\n[a].length\nreturn a', "a/b"],
      ["#!/usr/bin/env tabspec\nreturn 1", 1],
      ["export const a = 1; export type T = 1; export {}; export { a as b }; export class C {} return a", 1],
      ["const assert = 1, read = 2, scope = 3; return assert + read + scope", 6],
      ["return this", undefined],
      ['import { marker } from "tabspec"; import p from "@playwright/test"; return marker + p.marker', "oursours"],
      ['import * as p from "path"; return [p.sep, p.default.sep, require("path").sep]', ["/", "/", "/"]],
      ['return (await import("node:path")).sep', "/"],
      ["let n = 0; { using r = { [Symbol.dispose]: () => n++ }; } return n", 1],
    ] as const
  ) await assertBothWays(project, text, expected);
});

bundleTest("all of TypeScript works", async () => {
  using project = new Project();
  for (
    const [text, expected] of [
      ['import type { T } from "./none.ts"; import { U } from "./none.ts"; const a: T | U = 1; return a', 1],
      ["declare global { var x: 1 }\ndeclare const y: 1; declare module 'm' {}\nreturn 1 satisfies number", 1],
      ["enum A { x = 2 } const enum B { y = 3 } return A.x * B.y", 6],
      ["class A { constructor(private x: number) {} get y() { return this.x } } return new A(2).y", 2],
      ["class A { private readonly x = 1 } return { ...new A() }", { x: 1 }],
      ["function f(a?) { return a } return f(<number> 1)", 1],
      ["function f(a?) { return a } return f(1)", 1],
      ["function f(a: 1): 1; function f(a) { return a } return f<1>(1)!", 1],
      ["return 1 + 2 as number * 3", 9],
      ["const a = 1 as number\n;[a].length\ninterface I {}\n(a)\nreturn a", 1],
      ["const k = 2; export namespace N.M { export let a = k; export type T = 1 } N.M.a++; return N.M.a", 3],
      ["function f() {} namespace f { export namespace g { export const { a } = { a: 1 } } } return f.g.a", 1],
      ['import path = require("node:path"); import sep = path.sep; return sep', "/"],
      ["const twice = (f) => () => 2 * f(); class A { @twice a() { return 2 } } return new A().a()", 4],
    ] as const
  ) await assertBothWays(project, text, expected);
  assert.equal(await project.run("const a: number = 1; return a", "specs/a.spec.js"), 1);
  assert.equal(await project.run("const a: number = 1; return a", "<stdin>"), 1);
});

bundleTest("a default export is called with the scope, after the top level", async () => {
  using project = new Project({ "specs/main.ts": "export default (scope) => scope.given + 1" });
  for (
    const text of [
      "export default async (scope) => scope.given + n\nconst n = 1",
      "export default async function ({ given }) { return given + n }\n[0].length; const n = 1",
      "export default async function main({ given }) { return given + main.length }",
      "const main = (scope) => scope.given + 1; export default main",
      "export default ((async (scope) => scope.given + 1));",
      "export default (async (scope) => scope.given + 1) satisfies object;",
      "function main(scope) { return scope.given + 1 } export { main as default }",
      'export { default } from "./main.ts"',
    ]
  ) await assertBothWays(project, text, "scope1");
  const error = await project.failure("\nexport default { run() {} }");
  assert.match(error.message, /default export is not a function/);
  assert.equal(placeOf(error), `${SPEC}:2:1`);
  await assert.rejects(project.run("const a = 1; export default a"), /default export is not a function/);
});

bundleTest("a script that would do nothing is an error", async () => {
  using project = new Project();
  for (const text of ["", " \n", "// later\n/* */", ";", "```ts\n```", "#!/bin/x"]) {
    assert.equal((await project.failure(text)).message, `Cannot run ${SPEC}: it has no statements`);
  }
  for (const text of ["type A = 1", "export async function run() {}", 'import a from "a"; const f = () => a']) {
    assert.match((await project.failure(text)).message, /only declares/);
  }
});

bundleTest("fences and encodings keep positions, and the digest is of the raw bytes", async () => {
  using project = new Project();
  for (const tail of ["", COMPILED]) {
    const text = `\r\n\`\`\`ts\r\nconst a: "é😀" = 1; throw new Error()${tail}\r\n\`\`\`\r\n`;
    const utf16 = new Uint8Array(Uint16Array.from(`\ufeff${text}`.split(""), (unit) => unit.charCodeAt(0)).buffer);
    for (const bytes of [new TextEncoder().encode(`\ufeff${text}`), utf16]) {
      const bundle = await project.bundle(bytes);
      assert.equal(await thrownAt(bundle), `${SPEC}:3:27`);
      assert.deepEqual(bundle.files, [{ path: SPEC, ...identify(bytes) }]);
      assert.equal(bundle.sourceOf(SPEC), text.replaceAll("\r\n", "\n"));
      assert.equal(bundle.locate(9999, 1), undefined);
    }
  }
  assert.match((await project.failure("```ts\nawait 1;\n")).message, /Markdown fence/);
});

bundleTest("a syntax error has its place and the text for a code frame", async () => {
  using project = new Project();
  const error = await project.failure("await 1;\nconst a = ;");
  assert.equal(error.message, `Cannot parse ${SPEC}: Unexpected token`);
  assert.deepEqual([placeOf(error), error.source], [`${SPEC}:2:11`, "await 1;\nconst a = ;"]);
  assert.match((await project.failure("if (a) {\n\n")).next ?? "", /ends too early/);
  assert.match((await project.failure("a?.b = 1")).message, /left of an assignment/);
  assert.equal(placeOf(await project.failure("\nreturn /(/")), `${SPEC}:2:8`);
});

bundleTest("functions for the page hold nothing of the bundler's", async () => {
  const page = "const tab = { evaluate: (f) => String(f), $eval: (_, f) => String(f) };";
  using project = new Project({ "specs/page.ts": `${page} export default tab.evaluate(() => import("./y.js"))` });
  for (const tail of ["", COMPILED]) {
    const text = await project.run(`${page} return tab.evaluate(async (n: number) => {
      function inner() {}
      class Box { size: number = n; static kind = "box"; #secret = 1 }
      const { size, ...rest } = { ...new Box(), kind: Box.kind };
      return [inner.name, size, rest, typeof require];
    })${tail}`);
    assert.deepEqual(await (0, eval)(`(${text})`)(2), ["inner", 2, { kind: "box" }, "undefined"]);

    const texts = await project.run(`${page} const named = () => import("./z.js");
      return [tab.evaluate(() => import("/x.js")), tab.$eval("a", (u) => import(\`./\${u}\`)), tab.evaluate(named),
        tab.evaluate(() => require("amd"))]${tail}`);
    const expected = ['() => import("/x.js")', "(u) => import(`./${u}`)", '() => import("./z.js")'];
    assert.deepEqual(texts, [...expected, '() => require("amd")']);
  }
  assert.equal(await project.run('import text from "./page.ts"; return text'), '() => import("./y.js")');
});

bundleTest("a script without files to import is not compiled", async () => {
  using project = new Project();
  const bundle = await project.bundle('import { sep } from "node:path"; const a: string = sep; /* kept */ return a');
  assert(bundle.code.includes("/* kept */"));
  assert.equal(await evaluate(bundle), "/");
  assert.equal(bundle.locate(1, 1), undefined);
});

bundleTest("wrapping keeps lines and columns", async () => {
  using project = new Project({ "specs/b.ts": "export const b = 1" });
  const statement = fc.constantFrom(
    "",
    "\n",
    "\r\n",
    "\t/* é😀\n */",
    "// note\n",
    "await 1;",
    "const v#: `\n` = `\u2028`;",
    "export const v# = import.meta.url;",
    "export type T# = {\n a: 1 };",
    "declare const v#:\n1;",
    'import {\n sep as v# } from "node:path";',
    'import { b as v# } from "./b.ts"; v#;',
    "enum E# {\n a };",
    "namespace N# {\n export const a = 1 };",
  );
  const statements = fc.array(statement, { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(statements, statements, fc.boolean(), async (before, after, fenced) => {
      let count = 0;
      const join = (parts: string[]) => parts.map((part) => part.replaceAll("#", String(count++))).join("");
      const head = `${fenced ? "```ts\n" : ""}${join(before)}throw `;
      const lines = head.split(/\r\n|[\n\u2028]/);
      const bundle = await project.bundle(`${head}new Error();${join(after)}${fenced ? "\n```" : ""}`);
      assert.equal(await thrownAt(bundle), `${SPEC}:${lines.length}:${lines.at(-1)!.length + 1}`);
    }),
    { seed: 7, numRuns: 80 },
  );
});
