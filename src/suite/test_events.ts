/** What reporters are told of an attempt: what its worker says, unless the record knows better. */
import type { Workspace } from "../base/workspace.ts";
import type { SpecErrorRecord, SpecRecord } from "../evidence/record.ts";
import type { TestOutcome } from "../protocol/suite.ts";
import type { TestEnd, TestError } from "../protocol/suite_events.ts";
import type { SuiteSpec } from "./plan.ts";

export function toTestError(
  { name, message, file, line, column, callers = [] }: SpecErrorRecord,
  workspace: Workspace,
): TestError {
  const places = [...file ? [`${file}:${line}:${column}`] : [], ...callers];
  const text = `${name}: ${message.replace("Pass --site <dir> or --base-url <url>", "Set use.baseURL in the config")}`;
  return { message: text, stack: [text, ...places.map((place) => `    at ${workspace.absolute(place)}`)].join("\n") };
}

/** @param told Absent if it did not run, or its worker did not live to tell. */
export function testEndOf(
  { suite, listed }: SuiteSpec,
  record: SpecRecord,
  told: TestOutcome | undefined,
  workspace: Workspace,
): TestEnd {
  const { timeout, annotations, attachments = [], steps = [], errors = [] } = { ...listed, ...told };
  const expectedStatus = told?.expectedStatus ??
    (record.cached && record.annotations?.some(({ type }) => type === "fail") ? "failed" : listed.expectedStatus);
  const end = {
    ...{
      type: "testEnd" as const,
      id: suite.testId,
      durationMs: record.cached ? 0 : record.durationMs,
      cached: record.cached,
    },
    ...{
      timeout,
      annotations: record.cached ? record.annotations ?? [] : annotations,
      attachments,
      steps,
      errors,
      expectedStatus,
    },
  };
  if (!record.error) return { ...end, status: record.status === "passed" ? expectedStatus : record.status };
  const ours = toTestError(record.error, workspace);
  if (record.status === "timedOut") {
    const head = `Test timeout of ${timeout}ms exceeded.\n`;
    const later = errors.filter(({ message }) => !message?.endsWith("The test timed out"));
    return {
      ...end,
      status: "timedOut",
      errors: [{ message: head + ours.message, stack: head + ours.stack }, ...later],
    };
  }
  if (told && told.status !== told.expectedStatus) return { ...end, status: told.status };
  // It failed by no doing of its own, which is not the failure that test.fail expects.
  return { ...end, status: "failed", expectedStatus: "passed", errors: [ours] };
}
