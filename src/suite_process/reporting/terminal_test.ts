import assert from "node:assert/strict";
import { configWith, report, runOf } from "./testing.ts";

const error = { message: "Error: no stock", snippet: "> 2 | buy()" };
const failed = { status: "failed", errors: [error] };
const steps = [{ title: "pay", category: "test.step", startedAt: 1, durationMs: 2, error, steps: [] }];
const attachments = [{ name: "shot", contentType: "image/png", path: `${Deno.cwd()}/shot.png` }];
const RUN = runOf({
  reused: [{ cached: true }],
  fails: [{ ...failed, steps, attachments }],
  flaky: [failed, {}],
  skipped: [{ status: "skipped", expectedStatus: "skipped" }],
  blocked: [{ status: "skipped" }],
}, "failed");

Deno.test("list prints each attempt, the failures, the counts and where the run is", async () => {
  assert.equal(
    (await report(configWith(["list", { printSteps: true }]), RUN)).stdout,
    `
Running 5 tests using 1 worker

  ✓  1 [wide] › a.spec.ts:1:1 › reused (cached)
     2.1 [wide] › a.spec.ts:2:1 › fails › pay (2 ms)
  ✘  2 [wide] › a.spec.ts:2:1 › fails (5 ms)
  ✘  3 [wide] › a.spec.ts:3:1 › flaky (5 ms)
  ✓  4 [wide] › a.spec.ts:3:1 › flaky (retry #1) (5 ms)
  -  5 [wide] › a.spec.ts:4:1 › skipped
  -  6 [wide] › a.spec.ts:5:1 › blocked

  1) [wide] › a.spec.ts:2:1 › fails › pay

    Error: no stock

    > 2 | buy()

    Attachment: shot (image/png)
      shot.png

  2) [wide] › a.spec.ts:3:1 › flaky

    Error: no stock

    > 2 | buy()

  1 failed
    [wide] › a.spec.ts:2:1 › fails
  1 flaky
    [wide] › a.spec.ts:3:1 › flaky
  1 skipped
  1 did not run
  1 passed (1.5 s), 1 of them reused (cached)

  The run is recorded in runs/1. To look at it: npx tabspec report
`,
  );
});

Deno.test("dot has a mark for each attempt, and line prints a failure once, as it happens", async () => {
  assert.match((await report(configWith(["dot"]), RUN)).stdout, /^·F×±°°$/m);
  const { stdout } = await report(configWith(["line"]), RUN);
  assert.deepEqual(stdout.match(/^(\[\d| {2}\d\))/gm), ["[1", "[2", "  1)", "[3", "[3", "  2)", "[4", "[5"]);
});

Deno.test("on a terminal, the line of progress is erased before anything else is written", async () => {
  const env = { PLAYWRIGHT_FORCE_TTY: "1", NO_COLOR: "1" };
  const { stdout } = await report(configWith(["line"]), runOf({ a: [{}], b: [{}] }), { env });
  assert.match(stdout, /\[2\/2\]/);
  const left = stdout.split("\n").map((line) => line.split("\r\x1b[2K").at(-1)).filter(Boolean);
  assert.deepEqual(left, ["Running 2 tests using 1 worker", "  2 passed (1.5 s)"]);
});

Deno.test("quiet hides tests' output, and slow files are named", async () => {
  const events = [...runOf({ a: [{}] }), { type: "output", stream: "stdout", text: "chatter" }];
  assert.match((await report(configWith(["dot"]), events)).stdout, /chatter/);
  const config = { ...configWith(["dot"]), quiet: true, reportSlowTests: { max: 0, threshold: 4 } };
  const { stdout } = await report(config, events);
  assert.doesNotMatch(stdout, /chatter/);
  assert.match(stdout, /Slow test file: \[wide\] › a.spec.ts \(5 ms\)/);
});

Deno.test("github annotates failures and flakes where they are in the checkout", async () => {
  const { stdout } = await report(configWith(["github"]), RUN, { env: { GITHUB_WORKSPACE: "/" } });
  const file = `${Deno.cwd().slice(1)}/a.spec.ts`;
  assert.deepEqual(stdout.match(/^::.*?title=/gm), [
    `::error file=${file},line=2,col=1,title=`,
    `::warning file=${file},line=3,col=1,title=`,
    "::notice title=",
  ]);
  assert.match(stdout, /^::error .*%0A {4}Error: no stock%0A/m);
});

Deno.test("a page's text stays text in every reporter", async () => {
  const text = "x\x1b[2J\x9b\r\n::stop-commands::y\n##[error]z <b>]]>";
  const events = runOf({
    [text]: [{
      status: "failed",
      errors: [{ message: text }],
      annotations: [{ type: text, description: text }],
      attachments: [{ name: text, contentType: "text/plain", base64: btoa(text) }],
      steps: [{ ...steps[0], title: text }],
    }],
  }, "failed");
  events.splice(2, 0, { type: "output", id: text, stream: "stdout", text }, { type: "error", error: { value: text } });
  for (const name of ["list", "line", "dot", "github", "junit", "json"]) {
    for (const isListing of [false, true]) {
      const { stdout, stderr } = await report(configWith([name]), events, {
        isListing,
        env: { PLAYWRIGHT_LIST_PRINT_STEPS: "1" },
      });
      assert.match(stdout, /stop-commands/, name);
      assert.doesNotMatch(stdout + stderr, /[^\P{Cc}\n]|^\s*::stop|##\[/mu, name);
      if (name === "junit") assert.doesNotMatch(stdout, /<b>|]]>/);
      if (name === "json") assert.equal(JSON.parse(stdout).errors[0].value, text);
    }
  }
});
