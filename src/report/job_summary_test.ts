import assert from "node:assert/strict";
import { failedRecord, flakyRecord, runRecord, specRecord } from "../evidence/testing.ts";
import { jobSummary } from "./job_summary.ts";

const summaryOf = (specs) => jobSummary(runRecord(specs));
const rowsOf = (text) => text.match(/^<tr>.*/gm).map((row) => row.replaceAll("</td><td>", "|").replace(/<.*?>/g, ""));

Deno.test("a job summary leads with what needs attention, and folds the passes away", () => {
  const summary = summaryOf([
    specRecord("a", { cached: true }),
    specRecord("b", { status: "skipped", annotations: [{ type: "skip", description: "no stock" }] }),
    flakyRecord("c", "Once"),
    failedRecord("d", "No total\nTried:", { tags: ["@smoke"] }),
  ]);
  const [open, folded] = summary.split("<details><summary>1 spec passed</summary>");
  assert.equal(open.split("\n")[0], "### tabspec: 1 passed, 1 failed, 1 flaky, 1 skipped");
  assert.deepEqual(rowsOf(open), [
    "✗ failed|d|@smoke|250 ms|No total",
    "~ flaky|c||250 ms|Attempt 1: Once",
    "- skipped|b||250 ms|no stock",
  ]);
  assert.deepEqual(rowsOf(folded), ["✓ passed|a||cached|"]);
  assert(!summary.includes("no room"));
});

Deno.test("a job summary keeps a message on one line of code, where markup means nothing", () => {
  assert.match(
    summaryOf([failedRecord("a", "</pre>&\n\n# Title")]),
    /^<details>.*<pre><code>&#60;\/pre&#62;&#38;&#10;&#10;# Title<\/code><\/pre><\/details>$/m,
  );
});

Deno.test("a job summary stays under GitHub's limit in bytes, and says that it was cut", () => {
  const message = `${"語".repeat(900)}\n`.repeat(10);
  const summary = summaryOf(Array.from({ length: 60 }, (_, i) => failedRecord(`${i}`, message)));
  assert(new TextEncoder().encode(summary).length < 1024 * 1024);
  assert.match(summary, /^### tabspec: 0 passed, 60 failed\n.*There is no room for the rest: see run.json.\n\n$/s);
});
