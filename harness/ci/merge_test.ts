import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertNoStackTrace } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { readRunFolder, resealed } from "../support/run_folder.ts";

Deno.test("merge", async (t) => {
  using project = createProject({
    "tabspec.json": { site: "public" },
    "public/index.html": "<h1>Shop</h1>",
    "../.git/HEAD": "",
    ...specFiles({
      a: `await tab.goto("/"); await tab.screenshot({ silent: true });`,
      b: `import { test } from "tabspec";
        test("wobbles", { tag: "@slow" }, ({}, { retry }) => { if (!retry) throw new Error("too early"); });
        test("breaks", () => { throw new Error("for good"); });
        test("waits", () => test.skip(true, "no stock"));`,
    }),
  });
  const whole = await runSpecs(project, ["--retries", "1"]);
  // With more shards than files, one is empty.
  for (const i of [1, 2, 3]) {
    await cli(project, ["run", "--retries", "1", "--shard", `${i}/3`, "--out", `got/${i}/run`]);
  }

  await t.step("gives the unsharded run, which verifies, and reports it", async () => {
    const args = ["merge", "got", "--out", "merged", "--reporter", "github", "--reporter", "junit=junit.xml"];
    const result = await cli(project, args, { env: { GITHUB_STEP_SUMMARY: project.path("summary.md") } });
    assertExit(result, 1);
    const { record, ids } = readRunFolder(project.path("merged"));
    assert.deepEqual([record.digest, ids, record.shard], [whole.record.digest, whole.ids, undefined]);
    assertExit(await cli(project, ["verify", "merged"]), 0);
    assert.match(
      result.stdout,
      /^::error file=work\/specs\/b.spec.ts,line=3,.*for good.*\n::warning .*@slow::too early/,
    );
    assert.match(result.stderr, /skipped: no stock[^]*1 passed, 1 failed, 1 flaky, 1 skipped/);
    assert.match(project.read("junit.xml"), /<rerunFailure message="for good"/);
    assert.match(project.read("summary.md"), /^### tabspec: 1 passed, 1 failed/);
  });

  const [one, two, three] = [1, 2, 3].map((i) => `got/${i}/run`);
  const altered = (name, change) => {
    cpSync(project.path(one), project.path(name), { recursive: true });
    const { record } = readRunFolder(project.path(name));
    change(record);
    project.write({ [`${name}/run.json`]: record });
    return [name, two, three];
  };
  const refusals = [
    [[one, three], 2, /shard 2\/3 is missing/],
    [["got", two], 2, /shard 2\/3 is repeated/],
    [["got", project.out], 2, /it is not a shard/],
    [altered("suite", (run) => run.shard.suite = run.digest), 2, /different suites/],
    [altered("driver", (run) => run.driver = "cmux"), 2, /different drivers/],
    [altered("short", (run) => run.specs.pop()), 1, /it is damaged/],
    [altered("edited", (run) => run.specs[0].notes.push("fine")), 1, /it is damaged .*not as it was sealed/],
  ];
  for (const [paths, code, message] of refusals) {
    await t.step(`refuses: ${message.source}`, async () => {
      const result = await cli(project, ["merge", ...paths, "--out", "refused"]);
      assertExit(result, code);
      assert.match(result.stderr, message);
      assertNoStackTrace(result.output);
      assert(!project.has("refused"));
    });
  }
});

Deno.test("merge refuses shards that were run differently, and names the difference", async (t) => {
  const FILES = {
    "helper.js": "export default 1",
    ...specFiles({ a: `import n from "../helper"; return n`, b: "return 1" }),
  };
  using project = createProject(FILES);
  const shard = async (index, ...args) =>
    assertExit(await cli(project, ["run", "--shard", `${index}/2`, "--out", `got/${index}`, ...args]), 0);
  const merge = () => cli(project, ["merge", "got", "--out", "merged"]);
  await shard(1);

  // The second shard runs neither a nor its import.
  const differences = [
    [/the setting timeout \(30000 and 9000\)/, {}, "--timeout", "9000"],
    [/the setting retries \(not set and 2\)/, {}, "--retries", "2"],
    [/the content of specs\/a.spec.ts/, specFiles({ a: `import "../helper"; (` })],
    [/the content of helper.js/, { "helper.js": "export default 2" }],
    [/whether helper.ts is imported/, { "helper.ts": "export default 1" }],
  ];
  for (const [message, files, ...args] of differences) {
    await t.step(message.source, async () => {
      project.write({ ...FILES, ...files });
      await shard(2, ...args);
      const result = await merge();
      assertExit(result, 2);
      assert.match(result.stderr, message);
      assert(!project.has("merged"));
    });
  }
  await t.step("a shard that records neither settings nor code, as earlier versions did, merges", async () => {
    const { record } = readRunFolder(project.path("got/2"));
    const shard = { index: 2, total: 2, suite: record.shard.suite };
    project.write({ "got/2/run.json": resealed({ ...record, shard }) });
    assertExit(await merge(), 0);
  });
});
