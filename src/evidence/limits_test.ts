import assert from "node:assert/strict";
import { identify } from "../base/digest.ts";
import { Emitter } from "../base/emitter.ts";
import { LIMITS } from "../base/limits.ts";
import { ExchangeLog } from "./exchange_log.ts";
import { Recorder } from "./recorder.ts";
import { StepLog } from "./step_log.ts";

const STEP = { call: "tab.title", args: [], isAction: false };

Deno.test("the step after the last is refused", () => {
  const log = new StepLog();
  for (let i = 0; i < LIMITS.steps; i++) log.begin(STEP).end({});
  assert.throws(() => log.begin(STEP), /over its limit of 50000 steps/);
});

Deno.test("bodies past a spec's total are marked, not stored", () => {
  const log = new ExchangeLog({ body: (bytes) => bytes }, ({ length }) => ({ size: length }));
  const bytes = new Uint8Array(LIMITS.bodyBytes);
  for (let total = 0; total < LIMITS.allBodyBytes; total += bytes.length) {
    assert.deepEqual(log.storeReceived({ bytes }), { size: bytes.length });
  }
  assert.equal(log.storeReceived({ bytes }).missing, "tooLarge");
});

const newRecorder = () => new Recorder("a", { put: identify }, { placeholders: {}, params: {}, settings: {} });

Deno.test("many large results go to blobs, so that run.json can still be written", async () => {
  const recorder = newRecorder();
  const result = "x".repeat(LIMITS.inlineResultChars - 2);
  const inlined = LIMITS.allInlineChars / LIMITS.inlineResultChars;
  for (let i = 0; i <= inlined; i++) recorder.beginStep(STEP).end({ result });
  recorder.beginStep(STEP).end({ result: "small" });
  const { steps } = await recorder.close({ status: "passed" });
  assert.deepEqual(steps.slice(inlined - 1).map(({ result }) => result.$type ?? result.length), [
    result.length,
    "blob",
    5,
  ]);
});

Deno.test("responses and page errors past their limits are cut, with a note", () => {
  const recorder = newRecorder();
  const events = new Emitter();
  recorder.watch({ events, lacks: new Set() });
  const request = { method: "GET", url: "http://shop.test/", requestHeaders: {}, body: new Promise(() => {}) };
  for (let i = 0; i <= LIMITS.responses; i++) events.emit("request", request);
  for (let i = 0; i <= LIMITS.lines; i++) events.emit("pageError", { message: "Again" });
  const { responses, pageErrors, notes } = recorder.record;
  assert.deepEqual([responses.length, pageErrors.length], [LIMITS.responses, LIMITS.lines]);
  assert.match(notes.join(), /first 20000 responses.*first 10000 page errors/);
});
