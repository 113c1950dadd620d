import { assert, test } from "playwright-test/taps";
import { compileSelector, leadingRef, splitSelector } from "./selector_syntax.ts";

test("a selector splits at >> but not inside quotes, brackets or prose", () => {
  assert.deepEqual(splitSelector("form >> text=Save"), ["form", "text=Save"]);
  assert.deepEqual(splitSelector("my-card >>> button"), ["my-card", "button"]);
  assert.deepEqual(splitSelector('a[title=">>"] >> b'), ['a[title=">>"]', "b"]);
  assert.deepEqual(splitSelector("text/Next >>"), ["text/Next >>"]);
  assert.deepEqual(splitSelector("text/It's (new >> button"), ["text/It's (new", "button"]);
});

test("every spelling of a ref gives its number, and nothing else does", () => {
  const spellings = ["e5", "@e5", "aria-ref=e5", "aria-ref/e5", "ariaref/e5", "e5 >> b"];
  assert.deepEqual(spellings.map(leadingRef), spellings.map(() => 5));
  assert.deepEqual(["em", "#e5", "e5x", "text/e5"].map(leadingRef), [undefined, undefined, undefined, undefined]);
});

test("prefixes and pseudo-elements mean the same", () => {
  assert.equal(compileSelector("p-text/Sign in"), compileSelector("text/Sign in"));
  assert.equal(compileSelector('::-p-text("Sign in")'), compileSelector("text/Sign in"));
  assert.equal(compileSelector("form ::-p-aria(Email)"), compileSelector("form >> aria/Email"));
});

test(":contains() becomes :has-text(), except in a string", () => {
  assert.equal(compileSelector("li:contains(milk)"), 'li:has-text("milk")');
  assert.equal(compileSelector('[title=":contains(x)"]'), '[title=":contains(x)"]');
});

test("an empty part is refused", () => {
  for (const selector of ["", "text/", "a >> "]) assert.throws(() => compileSelector(selector), /empty|nothing/);
});
