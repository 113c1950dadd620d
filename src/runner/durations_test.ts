import assert from "node:assert/strict";
import { Durations } from "./durations.ts";

const jobsOf = (...jobs) => jobs.map((ids) => ids.split(" ").map((id) => ({ id })));
const passed = (id, durationMs, more) => ({ id, durationMs, status: "passed", cached: false, ...more });

Deno.test("the jobs that took longest begin first, and the rest keep their order", async () => {
  const root = Deno.makeTempDirSync();
  const orderOf = async (...jobs) =>
    (await Durations.read(root)).longestFirst(jobsOf(...jobs)).map(([{ id }]) => id).join(" ");
  try {
    assert.equal(await orderOf("a", "b", "c d e f"), "c a b");
    await (await Durations.read(root)).update([
      passed("a", 100),
      passed("b", 900),
      passed("c", 5000),
      passed("d", 2000),
    ]);
    assert.equal(await orderOf("a", "b", "d", "c"), "c d a b");
    const timedOut = passed("a", 30_000, { status: "timedOut" });
    await (await Durations.read(root)).update([timedOut, passed("c", 100), passed("d", 1, { cached: true })]);
    assert.equal(await orderOf("a", "b", "c", "d"), "d a b c");
    Deno.writeTextFileSync(`${root}/.tabspec/durations.json`, "{");
    assert.equal(await orderOf("a", "d"), "a d");
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
});
