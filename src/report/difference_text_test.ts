import assert from "node:assert/strict";
import { describeStepDifference, textDiff } from "./difference_text.ts";
import { unpainted } from "./outcome.ts";

const diff = (before, after) => textDiff(before, after, unpainted).split("\n");
const describe = (index, ...sides) => {
  const whole = sides.map((side) => ({ value: null, status: "passed", ...side }));
  return describeStepDifference({ index, sides: whole }, ["headless", "cmux"], unpainted).split("\n");
};
const read = (result, fields = {}) => ({ step: { call: "tab.text", args: ["#total"], result, ...fields } });

Deno.test("a text diff shows the changed lines with two on each side", () => {
  assert.deepEqual(diff([..."abcdefg"].join("\n"), [..."abcXefg"].join("\n")), [
    "@ line 2",
    " b",
    " c",
    "-d",
    "+X",
    " e",
    " f",
  ]);
});

Deno.test("a text diff cuts a long line around the change, and a long diff at its end", () => {
  const [, before, after] = diff(...["old", "new"].map((word) => "a".repeat(5000) + word + "b".repeat(5000)));
  assert.match(before, /^-…a{50}oldb+…$/);
  assert.match(after, /^\+…a{50}newb+…$/);
  assert.equal(diff("a\n".repeat(30), "b\n".repeat(30)).at(-1), "… and 22 more lines");
});

Deno.test("a step that gave two results is named once, with its place", () => {
  assert.deepEqual(describe(2, read("€5", { file: "a.ts", line: 7 }), read(null, { error: "No match" })), [
    'Step 2 (a.ts:7): tab.text("#total")',
    '  headless: "€5"',
    "  cmux:     failed: No match",
  ]);
});

Deno.test("a step that one side never made is shown with how that side ended", () => {
  assert.deepEqual(describe(0, { status: "timedOut", error: "Too slow" }, read("€5", { on: "frame 1" })), [
    "Step 0",
    "  headless: (no such step) → timedOut: Too slow",
    '  cmux:     tab.text("#total") on frame 1 → "€5"',
  ]);
});

Deno.test("equal steps with different values show the values, and long ones as a diff", () => {
  assert.deepEqual(describe(undefined, { value: 1 }, { value: [1] }), [
    "The steps agree, but the outcome differs",
    "  headless: 1",
    "  cmux:     [1]",
  ]);
  const long = (last) => ({ value: `${"same\n".repeat(60)}${last}` });
  assert.deepEqual(describe(undefined, long("old"), long("new")).slice(-2), ["  -old", "  +new"]);
});

Deno.test("runs that differ only in how they ended say so", () => {
  assert.deepEqual(describe(undefined, { value: 1 }, { status: "failed", error: "No total" }).slice(1), [
    "  headless: 1",
    "  cmux:     failed: No total",
  ]);
});
