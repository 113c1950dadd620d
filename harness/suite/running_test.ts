/** What `tabspec test` adds to a suite, and how it ends one that goes wrong. */
import assert from "node:assert/strict";
import { selectTargets } from "../conformance/targets.ts";
import { assertNoLeak } from "../secrets/leaks.ts";
import { cli, startCli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { html } from "../support/routes.ts";
import { readRunFolder } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";
import { IMPORT, suiteProject, testSuite } from "./project.ts";

const withTests = (sources, config = {}) =>
  suiteProject({
    "playwright.config.js": `module.exports = ${JSON.stringify(config)}`,
    ...Object.fromEntries(Object.entries(sources).map(([name, source]) => [`${name}.spec.ts`, `${IMPORT}\n${source}`])),
  });

Deno.test("a test that spins, exits or leaves a failure behind fails, and the next still runs", async () => {
  using project = withTests({
    a: `test("spins", () => { test.setTimeout(300); for (;;); });
      test("exits", () => process.exit(0));
      test("floats", ({ page }) => void expect(page).toHaveTitle("Never", { timeout: 50 }));
      test("is well", () => expect(require("node:fs").existsSync("mended")).toBe(false))`,
  });
  const { verdicts, code } = await testSuite(project);
  const failures = { "a.spec.ts > spins": "timedOut", "a.spec.ts > exits": "fails", "a.spec.ts > floats": "fails" };
  assert.deepEqual([code, verdicts], [1, { ...failures, "a.spec.ts > is well": "passed" }]);
  assert.deepEqual((await testSuite(project, ["--last-failed", "--list"])).names, Object.keys(failures).sort());
  const stopped = await testSuite(project, ["-x", "-g", "exits|well"]);
  assert.deepEqual(stopped.verdicts, { "a.spec.ts > exits": "fails", "a.spec.ts > is well": "skipped" });
});

Deno.test("tests with one lock never overlap, and each repeat knows its number", async () => {
  const holding = `test("holds", { lock: "till" }, async ({ page }, { repeatEachIndex }) => {
    const fs = require("node:fs");
    fs.mkdirSync("till");
    await page.evaluate(() => 1);
    fs.appendFileSync("turns", \`\${repeatEachIndex}\`);
    fs.rmdirSync("till");
  })`;
  using project = withTests({ a: holding, b: holding });
  assertExit(await testSuite(project, ["-j4", "--repeat-each=2"]), 0);
  assert.deepEqual([...project.read("turns")].sort(), ["0", "0", "1", "1"]);
});

Deno.test("a result is reused only while the files and variables that its code read are the same", async () => {
  using project = withTests({
    plain: 'import { fruit } from "./fruit"; test("t", () => expect(fruit).toBe("pear"))',
    file:
      'import { readFileSync } from "node:fs"; test("t", () => expect(readFileSync("stock.txt", "utf8")).toBe("3"))',
    variable: 'const { SHOP } = process.env; test("t", () => expect(SHOP).toBe("open"))',
    process: 'test("t", () => void require("node:child_process").execSync("true"))',
    socket: 'test("t", () => fetch("http://127.0.0.1:" + process.env.AT))',
  });
  await using server = startServer({ "/": html("Here") });
  project.write({ "fruit.ts": 'export const fruit = "pear"', "stock.txt": "3" });
  const run = async (env) => {
    await testSuite(project, ["--cache", "--out", project.out], { AT: new URL(server.origin).port, ...env });
    const states = readRunFolder(project.out).record.specs.map((
      { file, status, cached },
    ) => [file.split(".")[0], cached ? "reused" : status]);
    return Object.fromEntries(states);
  };
  const never = { process: "passed", socket: "passed" };
  await run({ SHOP: "open" });
  assert.deepEqual(await run({ SHOP: "open", OTHER: "1" }), {
    ...never,
    plain: "reused",
    file: "reused",
    variable: "reused",
  });
  project.write({ "fruit.ts": 'export const fruit = "plum"', "stock.txt": "0" });
  assert.deepEqual(await run({ SHOP: "shut" }), { ...never, plain: "failed", file: "failed", variable: "failed" });
});

Deno.test("a suite is recorded and replayed without its server, and its secret is in nothing that it leaves", async () => {
  const TOKEN = "sesame-91Qx-open";
  const server = startServer({ "/": html("<title>Shop</title><input>") });
  using project = withTests({
    a: `test("t", async ({ page }, info) => {
      await page.goto("/");
      await page.fill("input", process.env.TOKEN);
      console.log(process.env.TOKEN);
      await info.attach("token", { body: process.env.TOKEN });
      await expect(page).toHaveTitle("Shop");
    })`,
  }, { use: { baseURL: server.origin } });
  const args = ["--secret", "TOKEN", "--out", project.out];
  const live = await testSuite(project, [...args, "--record", "recordings"], { TOKEN }).finally(() =>
    server[Symbol.asyncDispose]()
  );
  assertExit(live, 0);
  const report = Deno.readTextFileSync(`${project.tmp}/report.json`);
  assertNoLeak([TOKEN], live.output + report, [project.out, project.path("recordings")]);
  assertExit(await testSuite(project, [...args, "--replay", "recordings"], { TOKEN }), 0);
});

Deno.test("shards each run the setup, and their blobs merge into one run with an HTML report", async () => {
  const projects = [{ name: "setup", testMatch: "first.*" }, {
    name: "main",
    testIgnore: "first.*",
    dependencies: ["setup"],
  }];
  const passing = 'test("t", () => {})';
  using project = withTests({ first: passing, a: passing, b: passing }, { projects });
  for (const index of [1, 2]) {
    const env = { PLAYWRIGHT_BLOB_OUTPUT_DIR: `blobs-of/${index}` };
    assertExit(await cli(project, ["test", `--shard=${index}/2`, "--reporter=blob,html"], { env }), 0);
  }
  assert(project.has("playwright-report/index.html"));
  assertExit(await cli(project, ["merge", "blobs-of", "--out", project.out]), 0);
  assert.deepEqual(readRunFolder(project.out).record.specs.map(({ id }) => id), [
    ...["a.spec.ts > t [main]", "b.spec.ts > t [main]"],
    ...["first.spec.ts > t [setup] (shard 1)", "first.spec.ts > t [setup] (shard 2)"],
  ]);
});

Deno.test("an interrupted run still tears down and reports", async () => {
  const begun = Promise.withResolvers();
  await using server = startServer({ "/": () => (begun.resolve(), new Response("")) });
  using project = withTests({ a: `test("t", () => fetch("${server.origin}").then(() => new Promise(() => {})))` }, {
    globalTeardown: "./end.js",
  });
  project.write({ "end.js": 'module.exports = () => require("node:fs").writeFileSync("ended", "")' });
  await using running = startCli(project, ["test"]);
  await running.reach(begun.promise);
  running.signal("SIGINT");
  const result = await running.done;
  assertExit(result, 130);
  assert.match(result.stdout, /1 interrupted/);
  assert(project.has("ended"));
});

for (const target of selectTargets().filter(({ name }) => name === "webkit-host")) {
  Deno.test("a webkit project runs on cmux", async () => {
    await using server = startServer({ "/": html("<title>Shop</title>") });
    using project = withTests({
      a: `test("t", async ({ page, browserName }) => {
        await page.goto("/");
        expect([browserName, await page.title()]).toEqual(["webkit", "Shop"]);
      })`,
    });
    project.write({
      "playwright.config.js": `const { devices } = require("@playwright/test");
        module.exports = { use: { baseURL: "${server.origin}" },
          projects: ["Chrome", "Safari"].map((name) => ({ name, use: devices["Desktop " + name] })) }`,
    });
    await using host = await target.setUp(project);
    const args = [...target.args, ...host.args];
    assertExit(await testSuite(project, args), 2);
    assert.deepEqual((await testSuite(project, [...args, "--project=Safari"])).verdicts, {
      "Safari > a.spec.ts > t": "passed",
    });
  });
}

Deno.test("expect.poll takes resolves, as older suites write it", async () => {
  using project = withTests({
    a: `test("rises", async () => { let n = 0; await expect.poll(async () => ++n).resolves.toBe(2); });
      test("stays", () => expect.poll(async () => 1, { timeout: 50 }).resolves.not.toBe(1))`,
  });
  assert.deepEqual((await testSuite(project)).verdicts, {
    "a.spec.ts > rises": "passed",
    "a.spec.ts > stays": "fails",
  });
});

Deno.test("a library may load files with Playwright's loader, and write stacks in its own way", async () => {
  using project = withTests({
    a: `Error.prepareStackTrace = () => "lost";
      test("loads", async ({}, { line }) => {
        const { transform } = require(require.resolve("playwright/package.json").replace("package.json", "lib/common/index.js"));
        const steps = await transform.requireOrImport(require.resolve("./steps.ts"));
        expect([line, steps.expect, Object.keys(require.cache).filter((path) => /playwright.lib/.test(path))]).toEqual([3, expect, []]);
      })`,
  });
  project.write({ "steps.ts": 'export { expect } from "@playwright/test";' });
  assert.deepEqual((await testSuite(project)).verdicts, { "a.spec.ts > loads": "passed" });
});
