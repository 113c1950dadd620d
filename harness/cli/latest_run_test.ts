import assert from "node:assert/strict";
import { cli, runSpecs, startRun } from "../support/cli.ts";
import { assertExit, assertNoStackTrace } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

Deno.test("the latest run is the one that report and verify open, wherever it went", async () => {
  using project = createProject(specFiles({ a: "return 1", b: "return 2" }));
  const verified = async () => /Verifying (.*)/.exec((await cli(project, ["verify"])).stdout)[1];
  await cli(project, ["run", "specs/a.spec.ts"]);
  await cli(project, ["run", "--out", "mine"]);
  assert.match((await cli(project, ["report"])).stdout, /Report of 2 specs/);
  assert.equal(await verified(), "mine");

  Deno.removeSync(project.path("mine"), { recursive: true });
  const gone = await cli(project, ["report"]);
  assertExit(gone, 2);
  assert.match(gone.stderr, /Cannot open the latest run: .*mine is gone/);

  await cli(project, ["run", "--shard", "1/1"]);
  assert.match(await verified(), /^\.tabspec\/runs\//);
  await cli(project, ["merge", await verified(), "--out", "merged"]);
  assert.equal(await verified(), "merged");
});

Deno.test("a run folder takes one run at a time, and --last-failed keeps what did not run again", async (t) => {
  const held = gate();
  await using server = startServer({ "/": held.hold });
  using project = createProject(
    specFiles({ a: "assert(false)", b: "assert(false)", c: "assert(false)", d: "return 1" }),
  );
  const failed = async () => (await cli(project, ["run", "--list", "--last-failed"])).stdout.match(/\w(?=\.spec)/g);
  await runSpecs(project);

  await t.step("after --max-failures", async () => {
    await runSpecs(project, ["--max-failures", "1", "--workers", "1"]);
    assert.deepEqual(await failed(), ["a", "b", "c"]);
  });

  project.write(specFiles({ a: "return 1", b: `await tab.goto("${server.origin}/", { timeout: 60_000 })` }));
  await using first = startRun(project, ["--workers", "1"]);
  await first.reach(held.reached);
  await t.step("a second run into the folder is refused", async () => {
    const second = await cli(project, ["run", "specs/d.spec.ts", "--out", project.out]);
    assertExit(second, 2);
    assert.match(second.stderr, /another run is writing there/);
    assertNoStackTrace(second.output);
  });
  await t.step("after an interrupt", async () => {
    first.signal("SIGINT");
    assertExit(await first.finish(), 130);
    assertExit(await cli(project, ["verify"]), 0);
    assert.deepEqual(await failed(), ["b", "c"]);
  });
});

Deno.test("run says once that it does not read a Playwright config", async () => {
  using project = createProject({ "playwright.config.mjs": `throw new Error("it was read")`, "tests/a.spec.ts": "" });
  for (const [paths, code] of [[["tests"], 0], [[], 2]]) {
    const result = await cli(project, ["run", "--list", ...paths]);
    assertExit(result, code);
    assert.deepEqual(result.stderr.match(/^Note: .*/gm), [
      "Note: tabspec run does not read playwright.config.mjs. It takes its settings from tabspec.json. For a Playwright suite, use tabspec test",
    ]);
  }
});
