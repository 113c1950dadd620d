import assert from "node:assert/strict";
import { failedRecord, flakyRecord, runRecord, specRecord } from "../evidence/testing.ts";
import { describeCounts, failureOf, headlineOf, skipReason, unpainted } from "./outcome.ts";

Deno.test("each spec counts once, and only passed and failed are shown at zero", () => {
  const specs = [flakyRecord("a", "x", "y"), specRecord("b", { status: "timedOut" }), specRecord("c")];
  assert.equal(describeCounts(runRecord(specs), unpainted), "1 passed, 0 failed, 1 timed out, 1 flaky");
  const marked = (style, text) => `<${style}>${text}`;
  assert.equal(describeCounts(runRecord([failedRecord("a", "x")]), marked), "0 passed, <red>1 failed");
});

Deno.test("a flaky spec's failure is its last, and one that was expected is none", () => {
  assert.equal(failureOf(flakyRecord("a", "first", "second")).error.message, "second");
  assert.equal(failureOf(failedRecord("a", "expected", { status: "passed" })), undefined);
  assert.equal(failureOf(specRecord("a", { status: "interrupted" })), undefined);
});

Deno.test("a headline is the first line that says something, or else the status", () => {
  assert.equal(headlineOf(failedRecord("a", "\n  No total\nTried:")), "No total");
  assert.equal(headlineOf(failedRecord("a", " ", { status: "timedOut" })), "timed out");
});

Deno.test("a skip's reason is the author's latest", () => {
  const reasonOf = (status, ...annotations) => skipReason(specRecord("a", { status, annotations }));
  const [skip, issue] = [{ type: "skip", description: "no stock" }, { type: "issue", description: "12" }];
  assert.equal(reasonOf("skipped", skip, issue), "no stock");
  assert.equal(reasonOf("skipped", skip, { type: "fixme" }), "fixme");
  assert.equal(reasonOf("skipped", { type: "skip" }), undefined);
  assert.equal(reasonOf("failed", skip), undefined);
});
