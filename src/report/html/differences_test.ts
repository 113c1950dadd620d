import assert from "node:assert/strict";
import { temporaryFolder } from "../../../scripts/temporary_folder.js";
import { runRecord, SOME_DIGEST, specRecord } from "../../evidence/testing.ts";
import { compareSides } from "./differences.ts";

async function compareDrivers(...records) {
  using folder = temporaryFolder();
  const runs = ["headless", "cmux"].map((name) => ({ name, folder: folder.root, record: runRecord([]) }));
  return await compareSides({ kind: "parity", runs }, records);
}

const reading = (result, durationMs = 1) =>
  specRecord("a.ts", { steps: [{ index: 0, call: "tab.text", args: ["#total"], result, startMs: 0, durationMs }] });

Deno.test("two sides differ by what their steps gave, not by how long they took", async () => {
  assert.deepEqual(await compareDrivers(reading("€5"), reading("€5", 900)), {
    verdict: "same",
    summary: "The same steps",
    changes: [],
  });
  assert.deepEqual(await compareDrivers(reading("€5"), reading("€6")), {
    verdict: "differs",
    summary: "Differs at step 0",
    step: 0,
    changes: [{ title: "Step 0 is the first that differs", patch: ' tab.text("#total")\n-→ "€5"\n+→ "€6"' }],
  });
});

Deno.test("a side that is absent or damaged is never the same", async () => {
  assert.equal((await compareDrivers(null, reading(1))).summary, "Only in cmux");
  const lost = reading({ $type: "blob", value: { digest: SOME_DIGEST, size: 9 } });
  assert.deepEqual(await compareDrivers(lost, lost), {
    verdict: "unknown",
    summary: "Cannot compare: a blob is missing or damaged",
    changes: [],
  });
});
