import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

const IMPORT = 'import { expect, test } from "tabspec";';

function statuses({ record }) {
  return Object.fromEntries(
    record.specs.map(({ id, status, flaky }) => [id.replace(/^specs\/|\.spec\.ts/g, ""), flaky ? "flaky" : status]),
  );
}

Deno.test("a module that goes wrong fails alone, and a script stays a script", async () => {
  using project = createProject(specFiles({
    empty: `${IMPORT} for (const name of []) test(name, () => {});`,
    twins: `${IMPORT} test("a", () => {}); test("a", () => {});`,
    throws: `${IMPORT} test("a", () => {});\nthrow new Error("at the top");`,
    script: `import { expect } from "@playwright/test"; expect(/a/.test(await tab.title())).toBe(false); return 1;`,
    mixed: `${IMPORT}
      let kept;
      test.describe("options", () => { test.use({ trace: "on" }); test("unknown", () => {}); });
      test("exits", () => Deno.exit(0));
      test("keeps", async ({ page }) => { kept = page; await test.step("outer", () => page.title()); });
      test("stale", () => kept.title());
      test("forgets", ({ page }) => { page.title(); });
      test.describe("late", () => {
        test.afterEach(({}, { status }) => console.log(status));
        test("loops", async ({ page }) => { test.setTimeout(300); await page.waitForSelector("#never"); });
      });`,
  }));
  const run = await runSpecs(project);
  const test = (title) => run.spec(`specs/mixed.spec.ts > ${title}`);
  assertFailed(run.spec("empty"), /declares no test/);
  assertFailed(run.spec("twins"), /Two tests have the title "a"/);
  assert.deepEqual([run.spec("throws").error.message, run.spec("throws").error.line], ["at the top", 2]);
  assertPassed(run.spec("script"), 1);
  assertFailed(test("options > unknown"), /Cannot use "trace"/);
  assertFailed(test("exits"), /called exit/);
  assert.deepEqual([test("keeps").line, test("keeps").steps.at(-1).within], [5, ["outer"]]);
  assertFailed(test("stale"), /closed when its test ended/);
  assertFailed(test("forgets"), /never awaited/);
  assertFailed(test("late > loops"), /timed out after 300 ms/, "timedOut");
  assertExit(await cli(project, ["verify", project.out]), 0);
});

Deno.test("specs are retried, repeated, chosen and cached", async (t) => {
  using project = createProject({
    "data.txt": "1",
    ...specFiles({
      a: `${IMPORT}
        let shared;
        test("reads @smoke", async () => { shared = await read("data.txt"); });
        test("uses", () => expect(shared).toBe("1"));`,
      b: `${IMPORT} test("wobbles", () => expect(test.info().retry).toBe(1));`,
    }),
  });
  const list = async (...args) => (await cli(project, ["run", "--list", ...args])).stdout.trim().split("\n");

  await t.step("a pass on retry is flaky, keeps both records and is not cached", async () => {
    const first = await runSpecs(project, ["--retries", "1", "--cache"]);
    assertExit(first, 0);
    assert.deepEqual(statuses(first), { "a > reads @smoke": "passed", "a > uses": "passed", "b > wobbles": "flaky" });
    assertFailed(first.record.specs[2].attempts[0], /Expected: 1/);
    const second = await runSpecs(project, ["--retries", "1", "--cache"]);
    assert.deepEqual(second.record.specs.map(({ cached }) => cached), [true, true, false]);
    assert.equal(second.record.digest, first.record.digest);
  });

  await t.step("a test is not reused once what an earlier one left it has changed", async () => {
    project.write({ "data.txt": "2" });
    for (const _ of "12") {
      assert.equal(statuses(await runSpecs(project, ["specs/a.spec.ts", "--cache"]))["a > uses"], "failed");
    }
  });

  await t.step("--list shows what --last-failed, tags, lines and repeats choose", async () => {
    assert.deepEqual(await list("--last-failed"), ["specs/a.spec.ts > uses"]);
    assert.deepEqual(await list("specs/a.spec.ts:4"), ["specs/a.spec.ts > uses"]);
    const smoke = "specs/a.spec.ts > reads @smoke";
    assert.deepEqual(await list("--grep", "@smoke", "--repeat-each", "2"), [smoke, `${smoke} (repeat 2)`]);
  });

  await t.step("shards keep a file's tests together, unless it is fully parallel", async () => {
    assert.deepEqual(await list("--shard", "2/2"), ["specs/b.spec.ts > wobbles"]);
    assert.deepEqual(await list("--shard", "2/2", "--fully-parallel"), ["specs/a.spec.ts > uses"]);
    const record = JSON.parse(Deno.readTextFileSync(`${project.out}/run.json`));
    Object.assign(record.specs[0], { durationMs: 1 });
    record.specs.push({ ...record.specs[0], id: "specs/b.spec.ts > wobbles", durationMs: 60_000 });
    project.write({ "earlier/run.json": record });
    assert.deepEqual(await list("--shard", "1/2", "--shard-by", "earlier"), ["specs/b.spec.ts > wobbles"]);
  });

  await t.step("--max-failures starts no more", async () => {
    const run = await runSpecs(project, ["--max-failures", "1", "--workers", "1"]);
    assertExit(run, 1);
    assert.deepEqual(Object.values(statuses(run)), ["passed", "failed", "skipped"]);
  });

  await t.step("only narrows a run, and is refused when CI is set", async () => {
    project.write(specFiles({ c: `${IMPORT} test("not", () => {}); test.only("this", () => {});` }));
    assert.deepEqual(await list(), ["specs/c.spec.ts > this"]);
    const refused = await cli(project, ["run"], { env: { CI: "true" } });
    assertExit(refused, 2);
    assert.match(refused.stderr, /specs\/c\.spec\.ts:1 while CI is set/);
  });

  await t.step("a module may come from standard input", async () => {
    const run = await runSpecs(project, ["-"], { stdin: `${IMPORT}\ntest("piped", () => expect(1).toBe(1));` });
    assert.deepEqual(statuses(run), { "<stdin> > piped": "passed" });
  });
});
