import assert from "node:assert/strict";
import type { SpecRecord } from "../record.ts";
import { redactRecord } from "./redact_record.ts";
import { Redactor } from "./redactor.ts";

const SECRET = "s3cret-token";

Deno.test("tags, annotations, step titles and earlier attempts are redacted", () => {
  const attempt = (): SpecRecord => ({
    id: "a",
    status: "passed",
    cached: false,
    durationMs: 0,
    tags: [`@${SECRET}`],
    annotations: [{ type: SECRET, description: `for ${SECRET}` }],
    value: null,
    steps: [{ index: 0, call: "tab.title", args: [], result: null, within: [SECRET], startMs: 0, durationMs: 0 }],
    ...{ displays: [], responses: [], screenshots: [], console: [], pageErrors: [], dialogs: [], downloads: [] },
    ...{ reads: [], files: [], writes: [], unrecorded: [], notes: [] },
    context: { placeholders: {}, params: {}, settings: {} },
    digests: { inputs: "", steps: "", network: "" },
  });
  const record = { ...attempt(), attempts: [attempt()] };
  const expected = JSON.stringify(record).replaceAll(SECRET, "__redacted.KEY__");
  redactRecord(record, new Redactor(new Map([["KEY", SECRET]])), new Map());
  assert.equal(JSON.stringify(record), expected);
});
