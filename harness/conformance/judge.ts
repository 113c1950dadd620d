import assert from "node:assert/strict";
import { assertFailed, assertPassed } from "../support/expect.ts";

async function assertOutcome(testCase, spec, run) {
  if (testCase.fails) assertFailed(spec, testCase.fails);
  else if ("value" in testCase) assertPassed(spec, testCase.value);
  else assertPassed(spec);
  await testCase.check?.(spec, run);
}

/** Throws unless the record is what the case expects or, for a known gap, the refusal that the gap names. */
export async function judge(testCase, spec, { run, gap } = {}) {
  assert("value" in testCase || testCase.fails || testCase.check, "A case needs `value`, `fails` or `check`");
  if (!gap) return await assertOutcome(testCase, spec, run);

  const passes = await assertOutcome(testCase, spec, run).then(() => true, () => false);
  if (passes && gap.mayPass) return;
  assert(!passes, `This known gap now passes, so remove it from gaps.ts: ${gap.reason}`);
  assert(
    JSON.stringify(spec).includes(gap.statement ?? ""),
    `This known gap must be refused with "${gap.statement}", but the error was: ${spec.error?.message}`,
  );
}
