import assert from "node:assert/strict";
import { batch } from "../support/batch.ts";
import { runSpecs, startRun } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed, eventually } from "../support/expect.ts";
import { assertAllEnded, browserOf, descendantsOf, signalAll } from "../support/processes.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate, html } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const HEALTHY = { spec: `await tab.goto("data:text/html,<title>Fine</title>"); return tab.title()`, value: "Fine" };

Deno.test("what never ends is stopped near the spec's limit", async (t) => {
  const limit = 4000;
  const stopped = (spec, check) => ({
    spec,
    status: "timedOut",
    fails: new RegExp(`${limit} ?ms|${limit / 1000} ?s`),
    check: (record) => {
      // The promise is 2 s. The rest is for a machine that these very loops keep busy.
      assert(record.durationMs < limit + 5000, `It took ${record.durationMs} ms`);
      check?.(record);
    },
  });
  const endless = {
    "a busy loop": stopped("for (;;);"),
    "a busy loop after an await": stopped("await tab.title(); for (;;);"),
    "a loop of microtasks": stopped("for (;;) await null;"),
    "a busy loop in the page": stopped("await tab.evaluate('for (;;);')"),
    "a page that hangs while loading": stopped(`await tab.goto("data:text/html,<script>for (;;);</script>")`),
    "a wait without end, reported at its line": stopped(
      "\nawait tab.waitFor('#never')",
      ({ error }) => assert.equal(error.line, 2),
    ),
    "a long pause": stopped("await wait(600_000)"),
  };
  const specs = batch({ ...endless, "and the next spec passes": HEALTHY });
  using project = createProject(specs.files);
  const workers = String(Object.keys(endless).length);
  const run = await runSpecs(project, ["--timeout", String(limit), "--action-timeout", "60000", "--workers", workers]);
  assertExit(run, 1);
  await specs.report(t, run);
});

Deno.test("no CPU stays busy once a looping spec is stopped", async () => {
  const page = gate();
  await using server = startServer({ "/": page.hold });
  using project = createProject(specFiles({
    a: `tab.evaluate("for (;;);").catch(() => {}); await wait(200); for (;;);`,
    // Several, since each has only the time that the loop had.
    ...Object.fromEntries([..."bcde"].map((name) => [name, `await tab.goto("/")`])),
  }));
  await using live = startRun(project, ["--timeout", "3000", "--workers", "1", "--base-url", server.origin]);
  await live.reach(page.reached);
  // A loop is runnable at every look, however loaded the machine is. An idle process sleeps.
  let busy = descendantsOf(live.pid);
  await eventually(() => {
    const running = descendantsOf(live.pid).filter(({ running }) => running);
    busy = busy.filter(({ pid }) => running.some((process) => process.pid === pid));
    assert.deepEqual(busy, []);
  }, 8000);
  page.open();
  assertPassed((await live.finish()).spec("e"));
});

Deno.test("a script harms only itself", async (t) => {
  const specs = batch({
    "memory without end": {
      spec: "const all = []; for (;;) all.push(new Array(1e5).fill(0.5));",
      fails: /memoryLimit/,
    },
    "buffers without end": {
      spec: "const all = []; for (let i = 0; i < 200; i++) { all.push(new Uint8Array(1e7).fill(1)); await wait(10); }",
      fails: /memoryLimit/,
    },
    "recursion without end": { spec: "const down = () => down() + 1; down();", fails: /call stack/ },
    "a floating rejection": {
      spec: "\nPromise.reject(new Error('floating')); await wait(200);",
      fails: /floating/,
      check: ({ error }) => assert.equal(error.line, 2),
    },
    "a floating rejection at the very end": { spec: "Promise.reject(new Error('last')); return 1;", fails: /last/ },
    "a throw in a timer": { spec: "setTimeout(() => { throw new Error('later') }); await wait(200);", fails: /later/ },
    "Deno.exit(0)": { spec: "Deno.exit(0)", fails: /exit/i },
    "process.exit(0)": { spec: "import process from 'node:process'; process.exit(0)", fails: /exit/i },
    "a timer left running": { spec: "setInterval(() => {}, 10); return 1;", value: 1 },
    "changed globals": {
      spec: "JSON.stringify = JSON.parse = () => 'changed'; Object.prototype.extra = 1; globalThis.left = 1; return 2;",
      value: 2,
    },
    "globals are fresh after that": {
      spec: "return [typeof left, JSON.stringify({}.extra ?? 0)]",
      value: ["undefined", "0"],
    },
    "bytes written to standard output": {
      spec: `Deno.stdout.writeSync(new TextEncoder().encode("stray {\\n")); return await tab.evaluate("3");`,
      value: 3,
    },
    "a flood of output is cut, with a note": {
      spec: "const line = 'x'.repeat(1000); for (let i = 0; i < 40_000; i++) console.log(line); return 4;",
      value: 4,
      check: ({ displays, notes }) => assert(displays.length < 40_000 && notes.length > 0),
    },
    "and the next spec passes": HEALTHY,
  });
  using project = createProject({ ...specs.files, "tabspec.json": { memoryLimit: 256 } });
  const run = await runSpecs(project, ["--workers", "1", "--reporter", "json"]);
  assertExit(run, 1);
  assert.deepEqual(JSON.parse(run.stdout).specs.length, run.ids.length);
  await specs.report(t, run);
});

const VICTIMS = {
  browser: (pid) => [browserOf(pid)],
  tab: (pid) => descendantsOf(pid).filter(({ command }) => command.includes("--type=renderer")),
};

for (const [victim, find] of Object.entries(VICTIMS)) {
  Deno.test(`when the ${victim} dies mid-call, that spec fails with the cause and the next passes`, async () => {
    const call = gate();
    await using server = startServer({ "/": html("<p>Page"), "/call": call.hold });
    using project = createProject(specFiles({
      a: `await tab.goto("/");\nawait tab.waitForFunction(() => fetch("/call").then(() => false));`,
      b: HEALTHY.spec,
    }));
    await using live = startRun(project, ["--workers", "1", "--timeout", "60000", "--base-url", server.origin]);
    await live.reach(call.reached);
    const started = descendantsOf(live.pid);
    signalAll(find(live.pid));
    const run = await live.finish();
    assertExit(run, 1);
    assertFailed(run.spec("a"), /(browser|tab|page).*(crash|died|closed|exit|gone|killed|disconnect)/i);
    assert(run.spec("a").durationMs < 30_000, "It waited for its limit");
    assertPassed(run.spec("b"), "Fine");
    await assertAllEnded(project, started);
    assert.deepEqual(project.profiles(), []);
  });
}
