import assert from "node:assert/strict";
import { failedRecord, flakyRecord, runRecord, specRecord } from "../evidence/testing.ts";
import { listReporter, outputOf } from "./list.ts";

function printed(events) {
  let text = "";
  events.forEach(listReporter({ isTerminal: false, write: (more) => text += more }));
  return text.trimEnd().split("\n");
}

Deno.test("the list has a line for each spec, then the failures, then the total", () => {
  const specs = [
    specRecord("a.ts", { cached: true, value: 3 }),
    flakyRecord("b.ts", "Once\nTried:"),
    failedRecord("c.ts", "Too slow", { status: "timedOut", durationMs: 30_040 }),
    specRecord("d.ts", { status: "skipped", annotations: [{ type: "skip", description: "no stock" }] }),
    failedRecord("e.ts", "Known", { status: "passed", annotations: [{ type: "fail" }] }),
  ];
  const lines = printed([
    { type: "runStart", total: 5, workers: 1, driver: "headless" },
    ...specs.map((spec) => ({ type: "specEnd", spec })),
    { type: "runEnd", run: runRecord(specs, { digest: "sha256:1" }), folder: `${Deno.cwd()}/runs/1` },
  ]);
  assert.deepEqual(lines, [
    "Running 5 specs on headless with 1 worker",
    "",
    "  ✓ a.ts (cached)",
    "      → 3",
    "  ~ b.ts (flaky, 250 ms)",
    "      Attempt 1 failed: Once",
    "  ✗ c.ts (timed out, 30.0 s)",
    "  - d.ts (skipped: no stock, 250 ms)",
    "  ✓ e.ts (failed as expected, 250 ms)",
    "",
    "1) b.ts (flaky: passed on attempt 2)",
    "",
    "   Once",
    "   Tried:",
    "",
    "2) c.ts",
    "",
    "   Too slow",
    "",
    "2 passed, 0 failed, 1 timed out, 1 flaky, 1 skipped (1 cached, 1.5 s)",
    "Digest: sha256:1",
    "Run folder: runs/1",
  ]);
});

Deno.test("a title cannot add a line to the list", () => {
  assert.deepEqual(printed([{ type: "specEnd", spec: specRecord("a\n  ✓ b\x1b[0m") }]), [
    "  ✓ a\\n  ✓ b\\x1b[0m (250 ms)",
  ]);
});

Deno.test("a spec's output is its text, its value unless undefined, and our notes", () => {
  const displays = [{ type: "text", text: "Paid" }, { type: "image", data: "AAAA", mimeType: "image/png" }];
  assert.equal(outputOf(specRecord("a", { displays, value: null, notes: ["Cut"] })), "Paid\n→ null\nNote: Cut");
  assert.equal(outputOf(specRecord("a", { value: "" })), '→ ""');
  assert.equal(outputOf(specRecord("a")), "");
});
