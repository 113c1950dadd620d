import assert from "node:assert/strict";
import { failedRecord, flakyRecord, runRecord, specRecord } from "../evidence/testing.ts";
import { annotations } from "./github.ts";

const linesOf = (specs, fields?) =>
  annotations(runRecord(specs, fields), "/runs/1", (file) => `web/${file}`).trimEnd().split("\n");

Deno.test("annotations put failures before flakes, each at its nearest known place", () => {
  const specs = [
    flakyRecord("a.ts", "Once"),
    failedRecord("b.ts", "Thrown", { error: { file: "helper.ts", line: 4, column: 2 } }),
    failedRecord("c.ts > pays @fast", "Slow", { file: "c.ts", line: 9, tags: ["@fast", "@smoke"] }),
    specRecord("d.ts"),
  ];
  assert.deepEqual(linesOf(specs, { shard: { index: 1, total: 2 } }), [
    "::error file=web/helper.ts,line=4,col=2,title=b.ts::Thrown%0A%0Aat helper.ts:4:2",
    "::error file=web/c.ts,line=9,title=c.ts > pays @fast @smoke::Slow",
    "::warning file=web/a.ts,title=Flaky%3A a.ts::Once",
    "::notice title=tabspec%2C shard 1/2::1 passed, 2 failed, 1 flaky",
  ]);
});

Deno.test("a title or a message cannot end its annotation or start another", () => {
  assert.deepEqual(linesOf([failedRecord("a,line=1::b\nc", "100%0A\r\n::notice::d\r", { file: "a,b.ts" })]), [
    "::error file=web/a%2Cb.ts,title=a%2Cline=1%3A%3Ab%0Ac::100%250A%0A:\\:notice::d\\x0d",
    "::notice title=tabspec::0 passed, 1 failed",
  ]);
});
