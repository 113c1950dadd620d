import assert from "node:assert/strict";
import { ScriptFunction, toPageFunction } from "./page_function.ts";

const run = (code, ...args) => (0, eval)(`(${toPageFunction(code)})`)(...args);
const ofScript = (fn) => new ScriptFunction(String(fn), fn);

Deno.test("text may be an expression, a function or statements", async () => {
  for (
    const [text, expected] of [
      ["1 + 2;\n", 3],
      ["{ a: 1 }", { a: 1 }],
      ["await Promise.resolve(4) // why", 4],
      ["(n) => n * 2", 10],
      ["async function twice(n) { return n * 2 };", 10],
      ["(() => 7)()", 7],
      ["const a = 2; return a * 3", 6],
      ["let a = 2\na++\na // the last", 3],
      ["const a = 1", undefined],
      ["", undefined],
    ]
  ) assert.deepEqual(await run(text, 5), expected, text);
});

Deno.test("text that is not JavaScript is refused, even if brackets around it would mend it", () => {
  for (const text of ["1 +", "1) + (2", "1); (2", "<div>"]) {
    assert.throws(() => toPageFunction(text), /the text is not JavaScript: /, text);
  }
});

Deno.test("a script's arrows, functions and methods all run in the page", async () => {
  const sources = ["n => n + 1", "async (n) => n + 1", "function (n) { return n + 1 }", "add(n) { return n + 1 }"];
  for (const source of [...sources, "async add(n) { return await n + 1 }", "functional(n) { return n + 1 }"]) {
    assert.equal(await run(new ScriptFunction(source, () => {}), 1), 2, source);
  }
});

Deno.test("a function without source is refused", () => {
  for (const fn of [Math.max, (() => 1).bind(null)]) {
    assert.throws(() => toPageFunction(ofScript(fn)), /a built-in or bound function cannot be sent/);
  }
});
