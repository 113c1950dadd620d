/** Reads a report in the shape of Playwright's JSON reporter. */
import { stripVTControlCharacters } from "node:util";

interface ReportedError {
  message?: string;
  /** What was thrown, if it was no `Error`. */
  value?: string;
  snippet?: string;
}

interface ReportedSuite {
  title: string;
  suites?: ReportedSuite[];
  specs: {
    title: string;
    line: number;
    tests: { projectName: string; status: keyof typeof STATUSES; results: { error?: ReportedError }[] }[];
  }[];
}

export interface ReportedTest {
  project: string;
  /** Its file, its groups and its own title. */
  titles: string[];
  line: number;
  status: typeof STATUSES[keyof typeof STATUSES];
  /** Of the first attempt that has one. */
  message?: string;
}

const STATUSES = { expected: "passed", unexpected: "failed", flaky: "flaky", skipped: "skipped" } as const;

/** With the line that threw it. */
function messageOf({ message, value, snippet = "" }: ReportedError): string {
  const [thrownAt = ""] = /^>.*/m.exec(stripVTControlCharacters(snippet)) ?? [];
  return `${stripVTControlCharacters(message ?? value ?? "")}\n${thrownAt}`.trim();
}

function testsIn({ title, suites = [], specs }: ReportedSuite, above: string[]): ReportedTest[] {
  const titles = title ? [...above, title] : above;
  const own = specs.flatMap((spec) =>
    spec.tests.map(({ projectName, status, results }) => {
      const error = results.find((result) => result.error)?.error;
      const message = error && messageOf(error);
      const { title, line } = spec;
      return { project: projectName, titles: [...titles, title], line, status: STATUSES[status], message };
    })
  );
  return [...own, ...suites.flatMap((inner) => testsIn(inner, titles))];
}

/** @returns Its tests, and the errors that belong to no test. */
export async function readJsonReport(path: string): Promise<{ tests: ReportedTest[]; errors: string[] }> {
  const { suites, errors }: { suites: ReportedSuite[]; errors: ReportedError[] } = JSON.parse(
    await Deno.readTextFile(path),
  );
  return { tests: suites.flatMap((suite) => testsIn(suite, [])), errors: errors.map(messageOf) };
}
