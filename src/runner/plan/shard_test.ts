import assert from "node:assert/strict";
import { takeShard } from "./shard.ts";

/** Each word is a job, and each letter a spec. A capital one is skipped. */
function shardsOf(words, total, durations = {}) {
  const jobs = words.split(" ").map((word) =>
    [...word].map((id) => ({ id, test: { annotations: /[A-Z]/.test(id) ? [{ type: "skip" }] : [] } }))
  );
  const known = new Map(Object.entries(durations));
  return Array.from({ length: total }, (_, i) => takeShard(jobs, `${i + 1}/${total}`, known));
}

const spell = ({ jobs }) => jobs.map((job) => job.map(({ id }) => id).join("")).join(" ");

/** The jobs, their durations, and the shards. */
const CASES = {
  "without durations, jobs are dealt in turn": ["a b c d e", {}, ["a c e", "b d"]],
  "a job stays whole, and weighs what its specs do": ["a bcd e f", {}, ["bcd", "a e f"]],
  "a long spec gets a shard to itself, and order is kept": ["a b c d", { a: 1, b: 2, c: 9, d: 3 }, ["c", "a b d"]],
  "a new spec counts as the median": ["a b c n", { a: 1, b: 50, c: 90 }, ["a c", "b n"]],
  "a skipped spec weighs nothing": ["ABC d e", { A: 99, d: 1, e: 1 }, ["ABC d", "e"]],
  "specs that took no time are still spread": ["a b", { a: 0, b: 0 }, ["a", "b"]],
  "a shard may be empty": ["a", {}, ["a", "", ""]],
};

for (const [name, [words, durations, expected]] of Object.entries(CASES)) {
  Deno.test(`shards: ${name}`, () => {
    assert.deepEqual(shardsOf(words, expected.length, durations).map(spell), expected);
  });
}

Deno.test("shards: the parts of one division share a digest, which another division lacks", () => {
  const [first, second] = shardsOf("a b c", 2).map(({ record }) => record);
  assert.deepEqual(second, { index: 2, total: 2, suite: first.suite });
  for (const [other] of [shardsOf("a b c", 2, { a: 1, b: 1, c: 9 }), shardsOf("a b d", 2)]) {
    assert.notEqual(other.record.suite, first.suite);
  }
});
