/** JUnit XML, with Maven Surefire's elements for retries. */
import { join } from "node:path";
import { type Attributes, element } from "../base/xml.ts";
import { fileOf, type RunRecord, type SpecRecord } from "../evidence/record.ts";
import type { Reporter } from "../runner/events.ts";
import { describeFailure } from "./failure_text.ts";
import { outputOf, shortPath } from "./list.ts";
import { headlineOf, skipReason, unpainted } from "./outcome.ts";
import type { Output } from "./terminal.ts";

const seconds = (ms: number) => (ms / 1000).toFixed(3);

function properties(pairs: [string, string | undefined][]): string[] {
  const given = pairs.filter(([, value]) => value !== undefined);
  return given.length
    ? [element("properties", {}, given.map(([name, value]) => element("property", { name, value })))]
    : [];
}

function totals(specs: SpecRecord[]): Attributes {
  const count = (...statuses: SpecRecord["status"][]) => specs.filter(({ status }) => statuses.includes(status)).length;
  return {
    tests: specs.length,
    failures: count("failed", "timedOut"),
    errors: count("interrupted"),
    skipped: count("skipped"),
  };
}

function testCase(spec: SpecRecord, folder: string): string {
  const { id, status, tags = [], annotations = [], attempts = [] } = spec;
  const file = fileOf(spec);
  const pathInRun = (name: string) => shortPath(join(folder, name));
  const about = (go: SpecRecord) => ({ message: headlineOf(go), type: go.error?.name ?? go.status });
  const details = (go: SpecRecord) => describeFailure(go, pathInRun, unpainted);
  const verdict = status === "skipped"
    ? element("skipped", { message: skipReason(spec) ?? spec.notes[0] })
    : status !== "passed" && element(status === "interrupted" ? "error" : "failure", about(spec), details(spec));
  const pictures = spec.screenshots.flatMap(({ file }) => file ? [`[[ATTACHMENT|${pathInRun(file)}]]`] : []);
  const output = [outputOf(spec), ...pictures].filter(Boolean).join("\n");
  const name = id.startsWith(`${file} > `) ? id.slice(file.length + 3) : id;
  return element("testcase", { name, classname: file, file, line: spec.line, time: seconds(spec.durationMs) }, [
    ...properties([
      ...tags.map((tag): [string, string] => ["tag", tag]),
      ...annotations.map(({ type, description = "" }): [string, string] => [type, description]),
      ["flaky", spec.flaky && "true"],
      ["cached", spec.cached ? "true" : undefined],
    ]),
    ...verdict ? [verdict] : [],
    ...attempts.filter(({ error }) => error).map((go) =>
      element(spec.flaky ? "flakyFailure" : "rerunFailure", about(go), [element("stackTrace", {}, details(go))])
    ),
    ...output ? [element("system-out", {}, output)] : [],
  ]);
}

/** A suite for each file. */
export function junitXml(run: RunRecord, folder: string): string {
  const suites = [...Map.groupBy(run.specs, fileOf)].map(([name, specs]) => {
    const time = seconds(specs.reduce((sum, { durationMs }) => sum + durationMs, 0));
    return element("testsuite", { name, ...totals(specs), time, timestamp: run.startedAt }, [
      ...properties([
        ["driver", run.driver],
        ["digest", run.digest],
        ["shard", run.shard && `${run.shard.index}/${run.shard.total}`],
      ]),
      ...specs.map((spec) => testCase(spec, folder)),
    ]);
  });
  const root = element("testsuites", { name: "tabspec", ...totals(run.specs), time: seconds(run.durationMs) }, suites);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
}

export function junitReporter(output: Output): Reporter {
  return (event) => event.type === "runEnd" && output.write(junitXml(event.run, event.folder));
}
