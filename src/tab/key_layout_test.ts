import assert from "node:assert/strict";
import { LAYOUT } from "./key_layout.ts";

const facts = (name: string) => {
  const { key, code, keyCode, location = 0 } = LAYOUT.get(name)!;
  return [key, code, keyCode, location];
};

Deno.test("every printable ASCII character has a key outside the number pad", () => {
  for (let point = 0x20; point < 0x7f; point++) {
    const character = String.fromCharCode(point);
    const [key, code, , location] = facts(character);
    assert.deepEqual([key, location], [character, 0]);
    const { key: plain, shiftKey } = LAYOUT.get(code as string)!;
    assert([plain, shiftKey].includes(character), character);
  }
});

Deno.test("a name that two keys share means the main or the left one", () => {
  assert.deepEqual(facts("*"), ["*", "Digit8", 56, 0]);
  assert.deepEqual(facts("NumpadMultiply"), ["*", "NumpadMultiply", 106, 3]);
  assert.deepEqual(facts("\n"), ["Enter", "Enter", 13, 0]);
  assert.deepEqual(facts("End"), ["End", "End", 35, 0]);
  assert.deepEqual(facts("Numpad1"), ["End", "Numpad1", 35, 3]);
  assert.deepEqual(facts("Meta"), ["Meta", "MetaLeft", 91, 1]);
  assert.deepEqual(facts("MetaRight"), ["Meta", "MetaRight", 92, 2]);
});
