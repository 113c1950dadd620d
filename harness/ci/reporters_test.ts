import assert from "node:assert/strict";
import fc from "fast-check";
import { launchChromium } from "../../src/drivers/headless/launch.ts";
import { annotations } from "../../src/report/github.ts";
import { jobSummary } from "../../src/report/job_summary.ts";
import { junitXml } from "../../src/report/junit.ts";
import { listReporter } from "../../src/report/list.ts";

const EMPTY = {
  steps: [],
  displays: [],
  screenshots: [],
  responses: [],
  console: [],
  pageErrors: [],
  dialogs: [],
  downloads: [],
  notes: [],
};
const spec = (id, more) => ({ ...EMPTY, id, status: "passed", durationMs: 12, value: null, ...more });
const failed = (id, message, more) =>
  spec(id, { status: "failed", error: { name: "Error", message, file: "specs/a,b.ts", line: 4, column: 2 }, ...more });
const runOf = (specs, more) => ({
  driver: "headless",
  digest: "sha256:0",
  startedAt: "",
  durationMs: 30,
  specs,
  ...more,
});

const MIXED = runOf([
  failed("a.ts > breaks", "100% <wrong>\nsecond line", { file: "a.ts", tags: ["@smoke"] }),
  spec("a.ts > wobbles", { file: "a.ts", flaky: true, attempts: [failed("a.ts > wobbles", "too early")] }),
  spec("b.ts > waits", { file: "b.ts", status: "skipped", annotations: [{ type: "skip", description: "no stock" }] }),
  spec("c.ts"),
], { shard: { index: 2, total: 3 } });

const PIECES = [
  ..."<>&\"'%:,`|\n\r\t\0\x1b\x85\ufffe\uffff",
  "\ud800",
  "\udc00",
  "😀",
  "]]>",
  "\n\n",
  "\n::stop::",
  "</td>",
  "a",
];
const HOSTILE = fc.sample(fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1 }), { seed: 6, numRuns: 100 })
  .map((text) =>
    runOf([
      failed(text, text, { tags: [text], notes: [text], attempts: [failed(text, text)] }),
      spec(`${text}2`, { status: "skipped", annotations: [{ type: "skip", description: text }] }),
    ])
  );

/** What a browser's strict parser makes of each document: its failures' messages, or the error. */
async function parseXml(documents) {
  await using chromium = await launchChromium({ headed: false, sandbox: true });
  const { connection } = chromium;
  const { targetId } = await connection.send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await connection.send("Target.attachToTarget", { targetId, flatten: true });
  const parse = (xml) => {
    const root = new DOMParser().parseFromString(xml, "text/xml");
    return root.querySelector("parsererror")?.textContent ??
      [...root.querySelectorAll("failure")].map((one) => one.textContent);
  };
  const expression = `${JSON.stringify(documents)}.map(${parse})`;
  return (await connection.session(sessionId).send("Runtime.evaluate", { expression, returnByValue: true })).result
    .value;
}

Deno.test("junit is well-formed whatever the text, and gives the text back", async () => {
  const [mixed, ...hostile] = await parseXml([MIXED, ...HOSTILE].map((run) => junitXml(run, "/run")));
  assert.match(mixed[0], /^100% <wrong>\nsecond line/);
  assert.deepEqual(hostile.filter((failures) => !Array.isArray(failures) || failures.length !== 1), []);
});

Deno.test("junit shows counts, tags, flakes and skips", () => {
  const xml = junitXml(MIXED, "/run");
  assert.match(xml, /<testsuites name="tabspec" tests="4" failures="1" errors="0" skipped="1"/);
  assert.match(xml, /<testcase name="breaks" classname="a.ts".*\n<properties>\n<property name="tag" value="@smoke"/);
  assert.match(xml, /<flakyFailure message="too early"/);
  assert.match(xml, /<skipped message="no stock"/);
});

Deno.test("github annotates failures and flakes, and no text becomes a command or markup", () => {
  const linesOf = (run) => annotations(run, "/run", (file) => `web/${file}`).trimEnd().split(/[\r\n]/);
  const [error, warning, notice] = linesOf(MIXED);
  assert.match(
    error,
    /^::error file=web\/specs\/a%2Cb.ts,line=4,col=2,title=a.ts > breaks @smoke::100%25 <wrong>%0Asec/,
  );
  assert.match(warning, /^::warning .*title=Flaky%3A a.ts > wobbles::too early/);
  assert.equal(notice, "::notice title=tabspec%2C shard 2/3::1 passed, 1 failed, 1 flaky, 1 skipped");
  assert.match(jobSummary(MIXED), /breaks.*@smoke.*\n.*flaky.*Attempt 1: too early.*\n.*skipped.*no stock/);

  const shapeOf = (run) => jobSummary(run).replace(/<code>[^<>\r\n]*<\/code>/g, "");
  for (const run of HOSTILE) {
    assert.match(linesOf(run).join("\n"), /^::error file=[^,]+,line=4,col=2,title=[^,:]+::.*\n::notice [^\n]*$/s);
    assert.equal(linesOf(run).length, 2);
    assert.equal(shapeOf(run), shapeOf(HOSTILE[0]));
  }
});

Deno.test("a job summary stays within GitHub's limit, and says that it was cut", () => {
  const summary = jobSummary(runOf(Array.from({ length: 600 }, (_, i) => failed(`${i}`, "<é".repeat(400)))));
  assert(new TextEncoder().encode(summary).length < 1024 * 1024);
  assert.match(summary, /no room for the rest/);
});

Deno.test("list shows flakes, skip reasons and the shard", () => {
  let text = "";
  const report = listReporter({ isTerminal: false, write: (more) => text += more });
  for (const spec of MIXED.specs) report({ type: "specEnd", spec });
  report({ type: "runEnd", run: MIXED, folder: "/run" });
  assert.match(text, /~ a.ts > wobbles \(flaky, 12 ms\)\n +Attempt 1 failed: too early/);
  assert.match(text, /waits \(skipped: no stock/);
  assert.match(text, /2\) a.ts > wobbles \(flaky: passed on attempt 2\)\n\n +too early/);
  assert.match(text, /1 passed, 1 failed, 1 flaky, 1 skipped \(shard 2\/3, 30 ms\)/);
});
