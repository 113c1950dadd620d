/** How tests, their failures and a run's counts read. All that is returned is harmless. */
import { relative } from "node:path";
import { describeDuration, indent, inertLine, type Paint, painter } from "../../base/terminal_text.ts";
import { describeError } from "./error_text.ts";
import {
  type Attachment,
  type FullConfig,
  type Suite,
  type TestCase,
  type TestResult,
  type TestStep,
  wasInterrupted,
} from "./model.ts";
import { harmless } from "./screen.ts";

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** The tests whose failures are worth printing, the worst first. */
export function troubledTests(suite: Suite): TestCase[] {
  const tests = suite.allTests();
  return ["failed", "flaky", "interrupted"].flatMap((group) => tests.filter((test) => groupOf(test) === group));
}

const GROUP_STYLES = {
  "failed": "red",
  "interrupted": "yellow",
  "flaky": "yellow",
  "skipped": "yellow",
  "did not run": "yellow",
  "passed": "green",
} as const;

function groupOf(test: TestCase): keyof typeof GROUP_STYLES {
  const outcome = test.outcome();
  if (outcome !== "skipped") return ({ expected: "passed", unexpected: "failed", flaky: "flaky" } as const)[outcome];
  if (wasInterrupted(test)) return "interrupted";
  return test.results.length && test.expectedStatus === "skipped" ? "skipped" : "did not run";
}

/** The user's steps down to the one that failed, as far as there is only one. */
function failedSteps(steps: TestStep[]): string[] {
  const [step, other] = steps.filter(({ error }) => error);
  return step?.category === "test.step" && !other ? [step.title, ...failedSteps(step.steps)] : [];
}

function projectPrefix(test: TestCase): string {
  const name = test.parent.project()?.name;
  return name ? `[${name}] › ` : "";
}

export class TestText {
  readonly #paint: Paint;

  /** @param style Paths are relative to its `folder`. */
  constructor(private config: FullConfig, private style: { folder: string; omitTags: boolean; paint?: Paint }) {
    this.#paint = style.paint ?? painter(false);
  }

  title(test: TestCase, steps: string[] = []): string {
    const { file, line, column } = test.location;
    const place = `${projectPrefix(test)}${relative(this.style.folder, file)}:${line}:${column}`;
    const title = [place, ...test.titlePath().slice(3)].join(" › ");
    const isNew = (tag: string) => !title.split(" ").includes(tag) && !this.config.tags?.includes(tag);
    const tags = new Set(this.style.omitTags ? [] : test.tags.filter(isNew));
    return inertLine([[title, ...tags].join(" "), ...steps].join(" › "));
  }

  /** What went wrong in each of `results`, under the test's title. */
  failure(test: TestCase, number?: number, results = test.results): string {
    const steps = failedSteps(results.findLast(({ error }) => error)?.steps ?? []);
    const heading = this.#paint("red", `  ${number ? `${number}) ` : ""}${this.title(test, steps)}`);
    return [heading, ...results.flatMap((result) => this.#attempt(test, result))].join("\n\n");
  }

  #attempt(test: TestCase, { status, errors, retry, attachments }: TestResult): string[] {
    const problems = [
      ...status === "passed" && test.expectedStatus === "failed" ? ["It passed, but is marked as failing."] : [],
      ...status === "interrupted" ? ["The run was stopped during this test."] : [],
      ...errors.map((error) => harmless(describeError(error))),
    ];
    if (!problems.length) return [];
    const attached = attachments.flatMap((attachment) => this.#attachment(attachment)).join("\n");
    return [...retry ? [`Retry #${retry}`] : [], ...problems, ...attached ? [this.#paint("dim", attached)] : []]
      .map((text) => indent(text, 4));
  }

  #attachment({ name, contentType, path, body }: Attachment): string[] {
    const text = contentType.startsWith("text/") ? body?.toString() : undefined;
    const shown = path ? relative(this.style.folder, path) : text?.replace(/(?<=^.{300}).+/su, "…");
    if (!shown || name.startsWith("_")) return [];
    return [inertLine(`Attachment: ${name} (${contentType})`), indent(harmless(shown), 2)];
  }

  /** The closing counts, with the titles of the tests that need a look. */
  counts(suite: Suite, durationMs: number): string[] {
    const groups = Map.groupBy(suite.allTests(), groupOf);
    return Object.entries(GROUP_STYLES).flatMap(([group, style]) => {
      const tests = groups.get(group as keyof typeof GROUP_STYLES);
      if (!tests) return [];
      const heading = this.#paint(style, `  ${tests.length} ${group}`);
      if (group === "skipped" || group === "did not run") return heading;
      if (group !== "passed") return [heading, ...tests.map((test) => this.#paint(style, `    ${this.title(test)}`))];
      const cached = tests.filter(({ results }) => results.at(-1)?.cached).length;
      const reuse = cached ? `, ${cached} of them reused (cached)` : "";
      return heading + this.#paint("dim", ` (${describeDuration(durationMs)})${reuse}`);
    });
  }

  /** A line for each file that kept one worker busy for longer than `reportSlowTests` allows. */
  slowFiles(suite: Suite): string[] {
    if (!this.config.reportSlowTests) return [];
    const { max, threshold } = this.config.reportSlowTests;
    const nameOf = (test: TestCase) => projectPrefix(test) + relative(this.style.folder, test.location.file);
    return [...Map.groupBy(suite.allTests(), nameOf)].flatMap(([name, tests]) => {
      const ran = tests.flatMap(({ results }) => results).filter((result) => result.workerIndex >= 0 && !result.cached);
      const ms = ran.reduce((sum, { duration }) => sum + duration, 0);
      return ms > threshold && new Set(ran.map(({ workerIndex }) => workerIndex)).size === 1 ? [{ name, ms }] : [];
    }).sort((a, b) => b.ms - a.ms).slice(0, max || undefined)
      .map(({ name, ms }) => inertLine(`Slow test file: ${name} (${describeDuration(ms)})`));
  }
}
