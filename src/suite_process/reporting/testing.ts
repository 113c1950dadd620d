/** Builds configs and events for tests, and reports them into strings. */
import process from "node:process";
import type { PlannedTest, RunStatus, SuiteEvent, TestEnd } from "../../protocol/suite_events.ts";
import { type FullConfig, Reporting, type ReportingOptions } from "./mod.ts";
import type { Environment, Stream } from "./screen.ts";

const ROOT = process.cwd();

export function configWith(...reporter: FullConfig["reporter"]): FullConfig {
  const project = { name: "wide", metadata: {}, outputDir: ROOT, testDir: ROOT, testIgnore: [], testMatch: [] };
  return { rootDir: ROOT, workers: 1, reporter, projects: [{ ...project, repeatEach: 1, retries: 0, timeout: 1000 }] };
}

/** A run with a test for each title, and an attempt for each of its endings. */
export function runOf(tests: Record<string, Partial<TestEnd>[]>, status: RunStatus = "passed"): SuiteEvent[] {
  const file = `${ROOT}/a.spec.ts`;
  const shared = { annotations: [], expectedStatus: "passed" as const, timeout: 1000 };
  const planned = Object.entries(tests).map(([title, endings], index): PlannedTest => ({
    ...{ ...shared, id: title, title, file, projectIndex: 0, suites: [], tags: [], repeatEachIndex: 0 },
    location: { file, line: index + 1, column: 1 },
    retries: Math.max(0, endings.length - 1),
  }));
  const attempts = Object.entries(tests).flatMap(([id, endings]) =>
    endings.flatMap((ending, retry): SuiteEvent[] => [
      { type: "testBegin", id, retry, workerIndex: 0, parallelIndex: 0, startedAt: 1000 },
      {
        ...shared,
        type: "testEnd",
        id,
        status: "passed",
        durationMs: 5,
        errors: [],
        attachments: [],
        steps: [],
        ...ending,
      },
    ])
  );
  return [
    { type: "begin", startedAt: 1000, tests: planned },
    ...attempts,
    { type: "end", status, durationMs: 1500, runFolder: `${ROOT}/runs/1` },
  ];
}

export async function report(
  config: FullConfig,
  events: SuiteEvent[],
  { env = {}, ...options }: Partial<ReportingOptions> & { env?: Environment } = {},
): Promise<{ status: RunStatus; stdout: string; stderr: string }> {
  const written = { stdout: "", stderr: "" };
  const stream = (name: keyof typeof written): Stream => ({
    write(text, done) {
      written[name] += text;
      done?.();
    },
  });
  const reporting = await Reporting.open(config, {
    configDir: ROOT,
    isListing: false,
    load: (name) => import(name),
    host: { env, stdout: stream("stdout"), stderr: stream("stderr") },
    ...options,
  });
  for (const event of events) reporting.take(event);
  return { status: await reporting.close(), ...written };
}
