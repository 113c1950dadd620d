import assert from "node:assert/strict";
import { outlineOf } from "./outline.ts";
import { ScriptChange } from "./script_change.ts";

/** The spec ran only the function that ends in "return 1}". */
function whyFelt(before, after) {
  const ran = [before.indexOf("return 1}") + "return 1}".length];
  return new ScriptChange(outlineOf(before, true), outlineOf(after, true)).whyFelt({ ran, read: [] });
}

Deno.test("only the body of a function that never ran may change", () => {
  const script = (other) => `function used() {return 1}\n${other}`;
  const before = script("function other(a) { return 2 }");
  for (const same of ["function other(a) { throw 3 }", "// Other.\nfunction  other( a ) { return 2; }"]) {
    assert.equal(whyFelt(before, script(same)), undefined, same);
  }
  for (
    const felt of [
      "function other(a, b) { return 2 }",
      "async function other(a) { return 2 }",
      "function another(a) { return 2 }",
      "",
      "function other(a) { return 2 } other()",
    ]
  ) {
    assert.equal(whyFelt(before, script(felt)), "has changed at its top level", felt);
  }
  assert.match(whyFelt(before, before.replace("return 1", "return 4")), /used\(\) at line 1/);
});

Deno.test("a minifier's new letters are no change, but a variable in another's place is", () => {
  const before = "let a=1,b=2;function c(){f(a);return 1}function d(){return b}export{c as x,d as y}";
  assert.equal(
    whyFelt(before, "let b=1,a=2;function d(){f(b);return 1}function c(){return 0}export{d as x,c as y}"),
    undefined,
  );
  assert.match(whyFelt(before, before.replace("f(a)", "f(b)")), /which the spec ran/);
  assert.match(whyFelt(before, before.replace("c as x,d as y", "d as x,c as y")), /top level/);
});

Deno.test("what a browser would refuse has no outline", () => {
  for (const text of ["function f() { ( }", "function f() { /(/ }", "function f() { let a; let a }"]) {
    assert.equal(outlineOf(text, true), undefined, text);
  }
});
