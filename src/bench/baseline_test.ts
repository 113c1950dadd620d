import assert from "node:assert/strict";
import { compare } from "./baseline.ts";
import { type BenchResult, summarize } from "./result.ts";

function resultOf(
  times: number[],
  { roundTrips = 2, roundTripsVary = false, id = "shell", cores = 2, referenceMs = 10 } = {},
): BenchResult {
  const samples = times.map((ms) => ({ ms, roundTrips, referenceMs }));
  return {
    format: 1,
    tabspec: "0",
    startedAt: "",
    hardware: { os: "linux", arch: "x86_64", cpu: "Some CPU", cores, memoryGiB: 8 },
    backends: [{ id, kind: "browser", label: "", version: "1", peakMemoryMiB: 1 }],
    leftOut: [],
    timings: [{ operation: "click", backend: id, roundTripsVary, ...summarize(samples) }],
    failures: [],
  };
}

const USUAL = [9, 10, 12, 10, 31, 11, 9, 13, 10, 8];
const found = (before: BenchResult, now: BenchResult) => compare(before, now).regressions.map(({ measure }) => measure);

Deno.test("twice the time is a regression, and noise is not", () => {
  const times = (factor: number) => resultOf(USUAL.map((ms) => ms * factor));
  assert.deepEqual(found(times(1), times(2)), ["time"]);
  assert.deepEqual(found(times(1), times(1.4)), []);
  assert.deepEqual(found(times(1), times(0.2)), []);
  assert.deepEqual(found(times(0.01), times(0.02)), [], "below the floor");
  assert.deepEqual(found(times(1), resultOf([25, 24, 26, 9, 25])), [], "a busy spell");
  assert.deepEqual(found(resultOf([5, 10, 30]), resultOf([9, 20, 40])), [], "within the spread");
});

Deno.test("one more round trip is a regression, unless the count depends on timing", () => {
  const trips = (roundTrips: number, roundTripsVary = false) => resultOf(USUAL, { roundTrips, roundTripsVary });
  assert.deepEqual(found(trips(2), trips(3)), ["roundTrips"]);
  assert.deepEqual(found(trips(2, true), trips(3, true)), []);
  assert.deepEqual(found(trips(2, true), trips(4, true)), ["roundTrips"]);
});

Deno.test("other hardware and other backends are said so", () => {
  const { compared, warnings } = compare(resultOf(USUAL, { id: "cmux", cores: 8 }), resultOf(USUAL));
  assert.equal(compared, 0);
  assert.match(
    warnings.join("\n"),
    /other hardware .*8 cores.*\n.*lacks the backend shell.*\n.*also has the backend cmux/,
  );
});

Deno.test("a machine that is slower throughout explains as much, and no more", () => {
  const busy = (factor: number) => resultOf(USUAL.map((ms) => ms * factor), { referenceMs: 25 });
  const { regressions, warnings } = compare(resultOf(USUAL), busy(2.5));
  assert.deepEqual(regressions, []);
  assert.match(warnings.join(), /the machine itself was 2.5 times as slow/);
  assert.deepEqual(found(resultOf(USUAL), busy(5)), ["time"]);
});
