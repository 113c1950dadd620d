import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { report } from "../../src/suite_process/reporting/testing.ts";
import { createProject } from "../support/project.ts";

const ROOT = fileURLToPath(new URL("../../fixtures/reported", import.meta.url));
const PLAYWRIGHT = fileURLToPath(new URL("../../node_modules/@playwright/test/cli.js", import.meta.url));

const REPORTS = {
  "plain.json": ["json", {}],
  "failures.json": ["json", { onlyFailures: true }],
  "plain.xml": ["junit", {}],
  "retries.xml": ["junit", { includeRetries: true, includeProjectInTestName: true, stripANSIControlSequences: true }],
  "failures.xml": ["junit", { onlyFailures: true, addFileAttribute: true, fileRoot: ".." }],
};

/** Runs the suite under Playwright, and then gives its events to our reporters, which write the same files. */
async function reportBothWays(names, args = []) {
  using project = createProject();
  const reporters = names.map((name) => [REPORTS[name][0], { ...REPORTS[name][1], outputFile: project.path(name) }]);
  const recorder = ["./events_reporter.js", { outputFile: project.path("events") }];
  const env = { CI: "", OUTPUT_DIR: project.path("results"), REPORTERS: JSON.stringify([...reporters, recorder]) };
  const { stdout } = await new Deno.Command("node", {
    args: [PLAYWRIGHT, "test", ...args],
    cwd: ROOT,
    env,
    stderr: "null",
  }).output();
  const takeFiles = () =>
    Object.fromEntries(names.map((name) => {
      const text = project.read(name);
      Deno.removeSync(project.path(name));
      return [name, text];
    }));
  const theirs = { ...takeFiles(), stdout: new TextDecoder().decode(stdout) };

  const { config, events } = JSON.parse(
    project.read("events"),
    (_, value) => value?.regExp ? RegExp(value.regExp) : value,
  );
  const load = () =>
    Promise.resolve({
      default: class {
        printsToStdio = () => false;
      },
    });
  const ours = await report(config, events, { configDir: ROOT, isListing: args.includes("--list"), load });
  return { theirs, ours: { ...takeFiles(), stdout: ours.stdout } };
}

/** Without colours, the run's own times, and the blank ends of a snippet's lines. */
function comparableJson(text) {
  const parsed = JSON.parse(
    text,
    (_, value) => typeof value === "string" ? stripVTControlCharacters(value).replace(/ +$/gm, "") : value,
  );
  const { startTime, duration } = parsed.stats;
  return { ...parsed, stats: { ...parsed.stats, startTime: Date.parse(startTime) > 0, duration: duration > 0 } };
}

/** The tags and texts in their order, however each is spelled. */
function comparableXml(xml) {
  const named = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
  const decode = (text) =>
    text.replace(/&(\w+);|&#(\d+);/g, (_, name, code) => named[name] ?? String.fromCharCode(code));
  const parts = xml.replace(/<(\w+)([^<>]*)\/>/g, "<$1$2></$1>").matchAll(
    /<!\[CDATA\[(.*?)]]>|<([\w/-]+)([^>]*)>|[^<]+/gs,
  );
  let lastTag;
  return [...parts].flatMap(([whole, data, tag, attributes]) => {
    if (tag) {
      lastTag = tag;
      const pairs = [...attributes.matchAll(/(\w+)="([^"]*)"/g)]
        .map(([, name, value]) => [name, name === "timestamp" ? Date.parse(value) > 0 : decode(value)]);
      return { tag, attributes: Object.fromEntries(pairs) };
    }
    const text = (data ?? decode(whole)).trim();
    // A failure is told in our own words, under the same heading.
    return (/^(failure|error)$/.test(lastTag) ? text.split(/ ?[\n─]/)[0].trim() : text) || [];
  });
}

const comparable = (name, text) => name.endsWith(".json") ? comparableJson(text) : comparableXml(text);

Deno.test("the json and junit reporters of `tabspec test` write what Playwright's do", async (t) => {
  const { theirs, ours } = await reportBothWays(Object.keys(REPORTS));
  const { expected, unexpected, flaky, skipped } = JSON.parse(ours["plain.json"]).stats;
  assert.deepEqual({ expected, unexpected, flaky, skipped }, { expected: 4, unexpected: 5, flaky: 1, skipped: 4 });
  for (const name of Object.keys(REPORTS)) {
    await t.step(name, () => assert.deepEqual(comparable(name, ours[name]), comparable(name, theirs[name])));
  }
  await t.step("the closing counts", () => {
    const countsIn = (text) =>
      stripVTControlCharacters(text).match(/^ {2}\d+ (failed|flaky|skipped|did not run|passed)/gm);
    assert.equal(countsIn(ours.stdout).length, 5);
    assert.deepEqual(countsIn(ours.stdout), countsIn(theirs.stdout));
  });
});

Deno.test("a listing is the same as Playwright's, in text, json and junit", async () => {
  const names = ["plain.json", "plain.xml"];
  const { theirs, ours } = await reportBothWays(names, ["--list"]);
  assert.match(ours.stdout, /Total: 14 tests in 2 files/);
  assert.equal(ours.stdout, theirs.stdout);
  for (const name of names) assert.deepEqual(comparable(name, ours[name]), comparable(name, theirs[name]));
});
