/** The reporters `list`, `line` and `dot`, and the output of `--list`. */
import { relative } from "node:path";
import process from "node:process";
import { describeDuration, inertLine } from "../../base/terminal_text.ts";
import { describeError } from "./error_text.ts";
import { hadTrouble, Suite, type TestCase, type TestResult } from "./model.ts";
import type { Options, Reporter, Surroundings } from "./reporter.ts";
import { harmless } from "./screen.ts";
import { count, TestText, troubledTests } from "./test_text.ts";

function willRetry(test: TestCase): boolean {
  return !test.ok() && test.results.length <= test.retries;
}

/** What the three share: the first line, tests' output, errors, failures and the end. */
function frame(options: Options, { config, screen }: Surroundings) {
  const { paint } = screen;
  const text = new TestText(config, { folder: process.cwd(), omitTags: options.flag("omitTags"), paint });
  const printed = new Set<TestCase>();
  let suite = new Suite("root", "");
  let total = 0;
  let errors = 0;

  const printFailure = (test: TestCase) => {
    if (!printed.has(test)) screen.line(`\n${text.failure(test, printed.add(test).size)}`);
  };
  const hooks: Reporter = {
    onBegin(root) {
      suite = root;
      total = root.allTests().length;
      if (!total) return;
      const workers = count(config.metadata?.actualWorkers ?? Math.min(config.workers, total), "worker");
      const shard = config.shard ? `, shard ${config.shard.current} of ${config.shard.total}` : "";
      screen.line(`\nRunning ${count(total, "test")} using ${workers}${shard}\n`);
    },
    onStdOut: (output) => config.quiet || screen.write(harmless(output)),
    onStdErr: (output) => config.quiet || screen.write(harmless(output), "stderr"),
    onError(error) {
      errors++;
      screen.line(`${harmless(describeError(error))}\n`);
    },
    onEnd({ status, duration, runFolder }) {
      troubledTests(suite).forEach(printFailure);
      const lines = [
        ...text.slowFiles(suite).map((line) => paint("yellow", `  ${line}`)),
        ...text.counts(suite, duration),
        ...errors && total ? [paint("red", `  ${count(errors, "error")} outside any test, shown above`)] : [],
      ];
      if (runFolder && (status !== "passed" || printed.size)) {
        const folder = inertLine(relative(process.cwd(), runFolder));
        lines.push("", `  The run is recorded in ${folder}. To look at it: npx tabspec report`);
      }
      if (lines.length) screen.line(["", ...lines].join("\n"));
    },
  };
  return {
    hooks,
    text,
    total: () => total,
    attemptTitle: (test: TestCase, { retry, cached }: TestResult) =>
      `${text.title(test)}${retry ? ` (retry #${retry})` : ""}${cached ? " (cached)" : ""}`,
    /** Prints the test's failures now, unless it has none or is not over. */
    printIfFailed(test: TestCase) {
      if (!hadTrouble(test) || willRetry(test)) return;
      printFailure(test);
      screen.line();
    },
  };
}

export function listReporter(options: Options, around: Surroundings): Reporter {
  const { screen, screen: { paint } } = around;
  const printsSteps = options.flag("printSteps");
  const printsFailuresInline = options.flag("printFailuresInline");
  const { hooks, text, total, attemptTitle, printIfFailed } = frame(options, around);
  let attempts = 0;
  let steps = 0;
  const number = () => String(attempts + 1).padStart(String(total()).length);
  const took = (ms: number) => paint("dim", ` (${describeDuration(ms)})`);
  return {
    ...hooks,
    onTestBegin: (test, result) => screen.status(`  …  ${attemptTitle(test, result)}`),
    onStepEnd(test, _result, step) {
      if (!printsSteps || step.category !== "test.step") return;
      const title = text.title(test, step.titlePath());
      screen.line(`     ${number()}.${++steps} ${step.error ? paint("red", title) : title}${took(step.duration)}`);
    },
    onTestEnd(test, result) {
      const { status, duration, cached } = result;
      const mark = status === "skipped" ? "-" : status === "passed" ? "✓" : "✘";
      const style = status === "skipped" ? "yellow" : status === test.expectedStatus ? "green" : "red";
      const time = status === "skipped" || cached ? "" : took(duration);
      screen.line(`  ${paint(style, mark)}  ${number()} ${attemptTitle(test, result)}${time}`);
      attempts++;
      steps = 0;
      if (printsFailuresInline) printIfFailed(test);
    },
  };
}

export function lineReporter(options: Options, around: Surroundings): Reporter {
  const { screen } = around;
  const { hooks, total, attemptTitle, printIfFailed } = frame(options, around);
  const numbers = new Map<TestCase, number>();
  const progress = (test: TestCase, result: TestResult) => {
    if (!numbers.has(test)) numbers.set(test, numbers.size + 1);
    return `[${numbers.get(test)}/${total()}] ${attemptTitle(test, result)}`;
  };
  return {
    ...hooks,
    onTestBegin: (test, result) => screen.isTerminal && screen.status(progress(test, result)),
    onTestEnd(test, result) {
      if (!screen.isTerminal) screen.line(progress(test, result));
      else if (result.cached) screen.status(progress(test, result));
      printIfFailed(test);
    },
  };
}

export function dotReporter(options: Options, around: Surroundings): Reporter {
  const { screen, screen: { paint } } = around;
  const markOf = (test: TestCase, { status }: TestResult) => {
    if (status === "skipped" || test.outcome() === "skipped") return paint("yellow", "°");
    if (willRetry(test)) return paint("dim", "×");
    if (!test.ok()) return paint("red", status === "timedOut" ? "T" : "F");
    return test.outcome() === "flaky" ? paint("yellow", "±") : paint("green", "·");
  };
  let marks = 0;
  return {
    ...frame(options, around).hooks,
    onTestEnd: (test, result) => screen.write(markOf(test, result) + (++marks % 80 ? "" : "\n")),
  };
}

/** Editors and scripts parse this, so it is laid out as Playwright's is. */
export function listingReporter({ config, screen }: Surroundings): Reporter {
  const text = new TestText(config, { folder: config.rootDir, omitTags: true });
  return {
    onBegin(suite) {
      const tests = suite.allTests();
      const files = new Set(tests.map(({ location }) => location.file));
      const total = `Total: ${count(tests.length, "test")} in ${count(files.size, "file")}`;
      screen.line(["Listing tests:", ...tests.map((test) => `  ${text.title(test)}`), total].join("\n"));
    },
    onError: (error) => screen.write(`${harmless(describeError(error))}\n`, "stderr"),
  };
}
