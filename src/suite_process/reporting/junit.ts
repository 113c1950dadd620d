/** The reporter `junit`, with the elements and attributes of Playwright's. */
import { existsSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { type Attributes, element } from "../../base/xml.ts";
import type { TestError } from "../../protocol/suite_events.ts";
import { withSlashes } from "./json.ts";
import { hadTrouble, Suite, type TestCase, type TestResult } from "./model.ts";
import type { Options, Reporter, Surroundings } from "./reporter.ts";
import { withoutColours } from "./screen.ts";
import { TestText } from "./test_text.ts";

interface Problem {
  kind: "failure" | "error";
  type: string;
  message: string;
}

/** JUnit calls an assertion that did not hold a failure, and all else that was thrown an error. */
function problemOf(error: TestError): Problem {
  const text = withoutColours(error.message || error.value || "");
  const [, name = "Error", firstLine = ""] = /^(?:(\w+): )?(.*)/.exec(text)!;
  const matcher = /expect\(.*?\)(\.(?:not\.)?\w+)/.exec(text)?.[1];
  return { kind: matcher ? "failure" : "error", type: matcher ? `expect${matcher}` : name, message: firstLine.trim() };
}

function seconds(results: TestResult[]): number {
  return results.reduce((sum, { duration }) => sum + duration, 0) / 1000;
}

export function junitReporter(options: Options, { config, configDir, isListing }: Surroundings): Reporter {
  const destination = options.destination();
  const hasOnlyFailures = options.flag("onlyFailures") && !isListing;
  const hasRetries = options.flag("includeRetries") || hasOnlyFailures;
  const namesProject = options.flag("includeProjectInTestName");
  const namesFile = options.flag("addFileAttribute");
  const fileRoot = options.path("fileRoot") ?? configDir;
  const clean = options.flag("stripANSIControlSequences", "STRIP_ANSI") ? withoutColours : (text: string) => text;
  const text = new TestText(config, { folder: config.rootDir, omitTags: options.flag("omitTags") });

  /** The attempts that a test case itself stands for. The others get elements of their own. */
  const mainResults = (test: TestCase) =>
    !hasRetries ? test.results : test.ok() ? test.results.slice(-1) : test.results.slice(0, 1);

  const verdictOf = (test: TestCase): Problem | undefined => {
    if (test.ok()) return undefined;
    const error = mainResults(test).find(({ error }) => error)?.error;
    if (error) return problemOf(error);
    const { file, line, column } = test.location;
    return { kind: "failure", type: "FAILURE", message: `${basename(file)}:${line}:${column} ${test.title}` };
  };

  const outputXml = (results: TestResult[]) => {
    const streams = { "system-out": "", "system-err": "" };
    for (const { stdout, stderr, attachments } of results) {
      streams["system-out"] += stdout.join("");
      streams["system-err"] += stderr.join("");
      for (const { path } of attachments) {
        if (!path) continue;
        const shown = relative(destination.file ? dirname(destination.file) : configDir, path);
        if (existsSync(path)) streams["system-out"] += `\n[[ATTACHMENT|${shown}]]\n`;
        else streams["system-err"] += `\nThe attached file ${shown} does not exist\n`;
      }
    }
    return Object.entries(streams).flatMap(([name, output]) => output ? element(name, {}, clean(output)) : []);
  };

  const retryXml = (test: TestCase, result: TestResult) => {
    const { error } = result;
    const { kind, type, message } = error ? problemOf(error) : { kind: "failure", type: "FAILURE", message: "" };
    const name = (test.ok() ? "flaky" : "rerun") + (kind === "error" ? "Error" : "Failure");
    return element(name, { message, type, time: seconds([result]) }, [
      element("stackTrace", {}, withoutColours(error?.stack || error?.message || error?.value || "")),
      ...outputXml([result]),
    ]);
  };

  const testXml = (test: TestCase) => {
    const [, project, classname, ...titles] = test.titlePath();
    const about = {
      name: clean(`${namesProject && project ? `[${project}] ` : ""}${titles.join(" › ")}`),
      classname,
      file: namesFile ? withSlashes(relative(fileRoot, test.location.file)) : undefined,
    };
    const notes = test.annotations.map(({ type, description }) =>
      element("property", { name: type, value: clean(String(description ?? "")) })
    );
    const properties = notes.length ? [element("properties", {}, notes)] : [];
    if (test.outcome() === "skipped") return element("testcase", about, [...properties, element("skipped", {})]);
    const main = mainResults(test);
    const others = test.results.filter((result) => !main.includes(result) && !/passed|skipped/.test(result.status));
    const verdict = verdictOf(test);
    return element("testcase", { ...about, time: seconds(main) }, [
      ...properties,
      ...outputXml(main),
      ...others.map((result) => retryXml(test, result)),
      ...verdict ? [element(verdict.kind, { message: verdict.message, type: verdict.type }, text.failure(test))] : [],
    ]);
  };

  const testsOf = (suite: Suite) => suite.allTests().filter((test) => !hasOnlyFailures || hadTrouble(test));
  const totals = (tests: TestCase[]): Attributes => ({
    tests: tests.length,
    failures: tests.filter((test) => verdictOf(test)?.kind === "failure").length,
    skipped: tests.filter((test) => test.outcome() === "skipped").length,
    errors: tests.filter((test) => verdictOf(test)?.kind === "error").length,
  });

  let root = new Suite("root", "");
  return {
    printsToStdio: () => !destination.file,
    onBegin: (suite) => root = suite,
    onEnd({ startTime, duration }) {
      const files = root.suites.flatMap(({ suites }) => suites).flatMap((file) => {
        const tests = testsOf(file);
        const about = { name: file.title, timestamp: startTime.toISOString(), hostname: file.project()?.name };
        const time = seconds(tests.flatMap(({ results }) => results));
        return tests.length ? element("testsuite", { ...about, ...totals(tests), time }, tests.map(testXml)) : [];
      });
      const about = { id: options.variable("SUITE_ID") ?? "", name: options.variable("SUITE_NAME") ?? "" };
      destination.write(element("testsuites", { ...about, ...totals(testsOf(root)), time: duration / 1000 }, files));
    },
  };
}
