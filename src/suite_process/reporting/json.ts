/** The reporter `json`, whose shape is Playwright's `JSONReport`. */
import { relative, sep } from "node:path";
import type { Location, TestError } from "../../protocol/suite_events.ts";
import { describeError, locationIn } from "./error_text.ts";
import { type FullProject, hadTrouble, Suite, type TestCase, type TestResult, type TestStep } from "./model.ts";
import type { Options, Reporter, Surroundings } from "./reporter.ts";

export const withSlashes = (path: string) => path.replaceAll(sep, "/");

const unlessEmpty = <T>(list: T[]) => list.length ? list : undefined;

/** A project's id is its name, with a number if an earlier project has taken that. */
function idsOf(projects: FullProject[]): Map<FullProject | undefined, string> {
  const ids = new Map<FullProject | undefined, string>();
  for (const project of projects) {
    let id = project.name;
    for (let number = 1; [...ids.values()].includes(id); number++) id = project.name + number;
    ids.set(project, id);
  }
  return ids;
}

/** Gathers what several projects, or repetitions, have of one declaration. */
function byDeclaration<T extends Suite | TestCase>(entries: T[]): [T, ...T[]][] {
  const keyOf = ({ title, location }: T) => JSON.stringify([title, location?.file, location?.line, location?.column]);
  return [...Map.groupBy(entries, keyOf).values()] as [T, ...T[]][];
}

function stepsJson(steps: TestStep[]): object[] | undefined {
  return unlessEmpty(
    steps.filter(({ category }) => category === "test.step")
      .map(({ title, duration, error, steps }) => ({ title, duration, error, steps: stepsJson(steps) })),
  );
}

function resultJson(result: TestResult): object {
  const { workerIndex, parallelIndex, status, duration, error, retry, startTime, annotations } = result;
  return {
    ...{ workerIndex, parallelIndex, status, duration, error, retry, startTime, annotations },
    errors: result.errors.map((error) => ({ location: error.location, message: describeError(error) })),
    errorLocation: locationIn(error?.stack),
    stdout: result.stdout.map((text) => ({ text })),
    stderr: result.stderr.map((text) => ({ text })),
    steps: stepsJson(result.steps),
    attachments: result.attachments.map(({ body, ...rest }) => ({ ...rest, body: body?.toString("base64") })),
  };
}

export function jsonReporter(options: Options, { config, isListing }: Surroundings): Reporter {
  const destination = options.destination();
  const isWanted = options.flag("onlyFailures") && !isListing ? hadTrouble : () => true;
  const ids = idsOf(config.projects);
  const placeOf = ({ file, line, column }: Location) => ({
    file: withSlashes(relative(config.rootDir, file)),
    line,
    column,
  });

  const projectJson = (project: FullProject) => {
    const { name, metadata, repeatEach, retries, timeout } = project;
    return {
      ...{ id: ids.get(project), name, metadata, repeatEach, retries, timeout },
      outputDir: withSlashes(project.outputDir),
      testDir: withSlashes(project.testDir),
      testIgnore: [project.testIgnore].flat().map(String),
      testMatch: [project.testMatch].flat().map(String),
    };
  };
  const testJson = (test: TestCase) => ({
    timeout: test.timeout,
    annotations: test.annotations,
    expectedStatus: test.expectedStatus,
    projectId: ids.get(test.parent.project()),
    projectName: test.parent.project()?.name,
    results: test.results.map(resultJson),
    status: test.outcome(),
  });
  const suitesJson = (suites: Suite[]): object[] =>
    byDeclaration(suites.filter((suite) => suite.allTests().some(isWanted))).map((same) => ({
      title: same[0].title,
      ...placeOf(same[0].location!),
      specs: byDeclaration(same.flatMap(({ tests }) => tests).filter(isWanted)).map((tests) => ({
        title: tests[0].title,
        ok: tests.every((test) => test.ok()),
        tags: tests[0].tags.map((tag) => tag.replace(/^@/, "")),
        tests: tests.map(testJson),
        id: tests[0].id,
        ...placeOf(tests[0].location),
      })),
      suites: unlessEmpty(suitesJson(same.flatMap(({ suites }) => suites))),
    }));

  const errors: TestError[] = [];
  let root = new Suite("root", "");
  return {
    printsToStdio: () => !destination.file,
    onBegin: (suite) => root = suite,
    onError: (error) => errors.push(error),
    onEnd({ startTime, duration }) {
      const stats = { startTime, duration, expected: 0, skipped: 0, unexpected: 0, flaky: 0 };
      for (const test of root.allTests().filter(isWanted)) stats[test.outcome()]++;
      const report = {
        config: {
          ...Object.fromEntries(Object.entries(config).filter(([key]) => !key.startsWith("_"))),
          rootDir: withSlashes(config.rootDir),
          projects: config.projects.map(projectJson),
        },
        suites: suitesJson(root.suites.flatMap(({ suites }) => suites)),
        errors,
        stats,
      };
      // JSON may hold these as they are, but a terminal or a CI runner would obey them.
      const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
      destination.write(JSON.stringify(report, null, 2).replace(/[\x7f-\x9f]|#(?=#(vso)?\[)/g, escape));
    },
  };
}
