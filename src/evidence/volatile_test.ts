import assert from "node:assert/strict";
import fc from "fast-check";
import { Volatile, volatileRuleSchema } from "./volatile.ts";

const PAGE = { url: "{base}/notes/7?x=1", type: "document" };
const body = (rule, text, place = PAGE, isForm = false) => new Volatile([rule]).body(text, place, isForm);

Deno.test("a rule applies only in its place", () => {
  const results = [{ url: "/notes/*" }, { url: "/**" }, { type: "document" }, { url: "/*" }, { type: "fetch" }]
    .map((place) => body({ ...place, pattern: "\\d" }, "a1"));
  assert.deepEqual(results, ["a{volatile}", "a{volatile}", "a{volatile}", "a1", "a1"]);
  const ofCall = new Volatile([{ call: "tab.text", pattern: "\\d" }]);
  assert.deepEqual([ofCall.text("1", "tab.text"), ofCall.text("1", "tab.url")], ["{volatile}", "1"]);
});

Deno.test("a JSON rule hides a value, but not that it is gone or of another kind", () => {
  assert.equal(
    body({ json: "items.*.id" }, `{"id":1,"items":[{"id":2},{"id":"x"},{"id":null},{"id":""}]}`),
    `{"id":1,"items":[{"id":{volatile}},{"id":"{volatile}"},{"id":null},{"id":""}]}`,
  );
});

Deno.test("a parameter is hidden in a query and a form, and nowhere else", () => {
  assert.equal(new Volatile([{ param: "t" }]).text("{base}/?t=1&at=2"), "{base}/?t={volatile}&at=2");
  assert.deepEqual([true, false].map((isForm) => body({ param: "t" }, "t=1", PAGE, isForm)), ["t={volatile}", "t=1"]);
});

Deno.test("anyOrder leaves out the order of matches, and keeps their content", () => {
  const [a, b, c] = ["<i>1</i>-<i>2</i>", "<i>2</i>-<i>1</i>", "<i>3</i>-<i>1</i>"]
    .map((text) => body({ anyOrder: "<i>.*?</i>" }, text));
  assert.equal(a, b);
  assert.notEqual(a, c);
});

Deno.test("the quick way for an anchored pattern gives what the engine gives", () => {
  const text = fc.string({ unit: fc.constantFrom(..."aab.1"), maxLength: 20 });
  const pattern = fc.tuple(fc.constantFrom("a", "aa", "a\\.", "a."), fc.constantFrom("[ab]+", "1*", "a", "b|1"))
    .map(([anchor, value]) => `(?<=${anchor})${value}`);
  fc.assert(
    fc.property(text, pattern, (text, pattern) => {
      assert.equal(body({ pattern }, text), text.replace(new RegExp(pattern, "g"), (match) => match && "{volatile}"));
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("a rule that would do nothing, or two things, is refused", () => {
  for (const rule of [{}, { url: "/a" }, { json: "a", param: "b" }, { counts: "once" }, { url: "a", json: "b" }, "("]) {
    assert(!volatileRuleSchema.safeParse(rule).success, JSON.stringify(rule));
  }
});
