import assert from "node:assert/strict";
import { busyCoresIn, workersFor } from "./default_workers.ts";

const GiB = 2 ** 30;

Deno.test("the default workers follow the cores, the memory and other programs' load", () => {
  const workers = (cores, memoryGiB, idleCores) => workersFor({ cores, memoryBytes: memoryGiB * GiB, idleCores });
  assert.deepEqual([workers(2, 16, 2), workers(4, 16, 60), workers(32, 64, 32)], [3, 5, 8]);
  assert.deepEqual([workers(4, 1, 4), workers(4, 0.25, 4)], [2, 1]);
  assert.deepEqual([workers(6, 16, 4), workers(6, 16, -20), workers(1, 16, 0)], [5, 4, 2]);
});

Deno.test("load counts only if it has lasted and is still there", () => {
  const loads = ["5.80 3.00 1.00 1/300 99", "0.20 0.10 0.10 9/300 99", "3.40 3.00 1.00 7/300 99"];
  assert.deepEqual(loads.map(busyCoresIn), [0, 0, 3]);
});
