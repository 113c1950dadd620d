import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { gapFor, GAPS } from "./gaps.ts";
import { judge } from "./judge.ts";
import { CMUX_APP, selectTargets, TARGETS } from "./targets.ts";

const gap = { reason: "No real pointer", statement: "cannot hover" };
const passed = (value) => ({ status: "passed", value, steps: [] });
const failed = (message) => ({ status: "failed", error: { message }, steps: [] });

Deno.test("a case fails on another value, on a failure, and when it expects nothing", async () => {
  await judge({ value: [1, /b/] }, passed([1, "abc"]));
  await assert.rejects(judge({ value: [1, /b/] }, passed([1, "x"])), /expected \/b\//);
  await assert.rejects(judge({ value: [1] }, passed([1, 2])), /expected \[ 1 \]/);
  await assert.rejects(judge({ value: 1 }, failed("broken")), /broken/);
  await assert.rejects(judge({}, passed(1)), /needs/);
});

Deno.test("a known gap holds only while it is refused with its own error", async () => {
  await judge({ value: 1 }, failed("This driver cannot hover"), { gap });
  await assert.rejects(judge({ value: 1 }, passed(1), { gap }), /now passes/);
  await assert.rejects(judge({ value: 1 }, passed(2), { gap }), /must be refused/);
  await assert.rejects(judge({ value: 1 }, failed("Timed out"), { gap }), /must be refused/);
});

Deno.test("on the cmux app, a host's gap may pass, but may not fail in any other way", async () => {
  const gap = gapFor(CMUX_APP, "pointer > hover applies CSS :hover");
  await judge({ value: 1 }, passed(1), { gap });
  await judge({ value: 1 }, failed(gap.statement), { gap });
  await assert.rejects(judge({ value: 1 }, passed(2), { gap }), /must be refused/);
});

Deno.test("no known gap names an unknown target or group, or lacks a reason", () => {
  const stray = GAPS.filter((gap) =>
    !gap.reason || !TARGETS.some(({ name }) => name === gap.target) ||
    !existsSync(new URL(`${gap.case.split(" > ")[0]}_test.ts`, import.meta.url))
  );
  assert.deepEqual(stray, []);
});

Deno.test("targets are narrowed by name, and an unknown name is an error", () => {
  assert.deepEqual(selectTargets("headless").map(({ name }) => name), ["headless"]);
  assert.throws(() => selectTargets("headless,nonesuch"), /Unknown target "nonesuch"/);
});
