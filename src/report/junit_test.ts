import assert from "node:assert/strict";
import { failedRecord, flakyRecord, runRecord, specRecord } from "../evidence/testing.ts";
import { junitXml } from "./junit.ts";

const xmlOf = (...specs) => junitXml(runRecord(specs, { digest: "sha256:1" }), "/runs/1");
const insideCase = (spec) => /<testcase [^>]*>\n(.*)\n<\/testcase>/s.exec(xmlOf(spec))[1].split("\n");

Deno.test("JUnit has a suite for each file, and totals that add up", () => {
  const xml = xmlOf(
    specRecord("a.ts > cart > adds", { file: "a.ts", line: 3 }),
    specRecord("b.ts", { status: "interrupted" }),
    failedRecord("a.ts > pays", "Too slow", { file: "a.ts", status: "timedOut", durationMs: 1000.4 }),
    specRecord("c.ts", { status: "skipped" }),
  );
  const started = 'timestamp="2026-01-02T03:04:05.000Z"';
  assert.deepEqual(xml.match(/^<test.*/gm), [
    '<testsuites name="tabspec" tests="4" failures="1" errors="1" skipped="1" time="1.500">',
    `<testsuite name="a.ts" tests="2" failures="1" errors="0" skipped="0" time="1.250" ${started}>`,
    '<testcase name="cart &gt; adds" classname="a.ts" file="a.ts" line="3" time="0.250"/>',
    '<testcase name="pays" classname="a.ts" file="a.ts" time="1.000">',
    `<testsuite name="b.ts" tests="1" failures="0" errors="1" skipped="0" time="0.250" ${started}>`,
    '<testcase name="b.ts" classname="b.ts" file="b.ts" time="0.250">',
    `<testsuite name="c.ts" tests="1" failures="0" errors="0" skipped="1" time="0.250" ${started}>`,
    '<testcase name="c.ts" classname="c.ts" file="c.ts" time="0.250">',
  ]);
});

Deno.test("JUnit shows no spec as passed that did not pass, even one without an error", () => {
  assert.deepEqual(insideCase(specRecord("a.ts", { status: "interrupted" })), [
    '<error message="interrupted" type="interrupted"/>',
  ]);
  assert.deepEqual(insideCase(specRecord("a.ts", { status: "skipped", notes: ["An earlier test failed"] })), [
    '<skipped message="An earlier test failed"/>',
    "<system-out>Note: An earlier test failed</system-out>",
  ]);
});

Deno.test("JUnit tells a flake's attempts from those of a failure", () => {
  const names = (spec) => insideCase(spec).flatMap((line) => /^<(\w*failure) /i.exec(line)?.[1] ?? []);
  assert.deepEqual(names(flakyRecord("a.ts", "1", "2")), ["flakyFailure", "flakyFailure"]);
  assert.deepEqual(names(failedRecord("a.ts", "2", { attempts: [failedRecord("a.ts", "1")] })), [
    "failure",
    "rerunFailure",
  ]);
});

Deno.test("JUnit holds any text as text, with nothing that XML forbids", () => {
  assert.deepEqual(insideCase(failedRecord("a.ts", '<b>&"\t]]>\0\ud800\uffff')), [
    '<failure message="&lt;b&gt;&amp;&#34;&#9;]]&gt;\\x00\ufffd\ufffd" type="Error">' +
    '&lt;b&gt;&amp;"\t]]&gt;\\x00\ufffd\ufffd</failure>',
  ]);
});

Deno.test("JUnit carries tags, output and screenshots", () => {
  const spec = specRecord("a.ts", {
    tags: ["@smoke"],
    displays: [{ type: "text", text: "Paid" }],
    screenshots: [{ file: "screenshots/1.png" }, {}],
  });
  assert.deepEqual(insideCase(spec), [
    "<properties>",
    '<property name="tag" value="@smoke"/>',
    "</properties>",
    "<system-out>Paid",
    "[[ATTACHMENT|/runs/1/screenshots/1.png]]</system-out>",
  ]);
});
