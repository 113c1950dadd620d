import assert from "node:assert/strict";
import { isAmong, readLastFailed, stillFailed, updateLastFailed } from "./last_run.ts";

const declare = (id) => ({ id, source: { id: id.split(" > ")[0] }, test: id.includes(" > ") ? {} : undefined });
const FAILED = { status: "failed", error: {} };
const [PASSED, UNRUN] = [{ status: "passed" }, { status: "skipped" }];

/** The earlier failures, what the run's files declare, its records, and the failures afterwards. */
const CASES = {
  "a pass clears, and a failure is added": [["a"], ["a", "b"], { a: PASSED, b: FAILED }, ["b"]],
  "a spec that the run skipped stays": [["a"], ["a", "b"], { a: UNRUN, b: UNRUN }, ["a"]],
  "one that skipped itself goes": [["a"], ["a"], { a: { ...UNRUN, annotations: [{ type: "fixme" }] } }, []],
  "one of another file stays": [["a > x"], ["b"], { b: PASSED }, ["a > x"]],
  "one that was not chosen stays": [["a > x"], ["a > x", "a > y"], { "a > y": PASSED }, ["a > x"]],
  "one that is no longer declared goes": [["a > x"], ["a > y"], { "a > y": PASSED }, []],
  "a file that loads again stands for its tests": [["a"], ["a > x", "a > y"], { "a > y": PASSED }, ["a > x"]],
  "a file that was not loaded keeps its failure": [["a > x"], ["a"], { a: { status: "interrupted" } }, ["a"]],
  "an interrupted retry is a failure": [[], ["a"], { a: { status: "interrupted", attempts: [FAILED] } }, ["a"]],
  "every repeat must pass": [["a"], ["a"], { a: PASSED, "a (repeat 2)": { ...UNRUN, repeat: 2 } }, ["a"]],
};

for (const [name, [earlier, declared, records, expected]] of Object.entries(CASES)) {
  Deno.test(`last failed: ${name}`, () => {
    const specs = Object.entries(records).map(([id, record]) => ({ id, ...record }));
    assert.deepEqual(stillFailed(new Set(earlier), declared.map(declare), specs), expected);
  });
}

Deno.test("last failed: a file that no longer bundles is chosen for its tests", () => {
  assert.deepEqual(["a", "ab"].map((id) => isAmong(new Set(["a > x"]), declare(id))), [true, false]);
});

Deno.test("last failed: runs that end at once keep each other's failures, and those of an earlier version", async () => {
  const root = await Deno.makeTempDir();
  try {
    await Deno.mkdir(`${root}/.tabspec`);
    await Deno.writeTextFile(`${root}/.tabspec/last-run.json`, `{"format":1,"failed":["z"]}\n`);
    await Promise.all([..."abcd"].map((id) => updateLastFailed(root, [declare(id)], [{ id, ...FAILED }])));
    assert.deepEqual(await readLastFailed(root), new Set("abcdz"));
  } finally {
    await Deno.remove(root, { recursive: true });
  }
});
