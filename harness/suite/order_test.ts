import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { IMPORT, suiteProject } from "./project.ts";

Deno.test("with several workers, tabspec test begins with the file that took longest last time", async () => {
  const file = (name) => [`${name}.spec.ts`, `${IMPORT} test("${name}", () => {});`];
  using project = suiteProject({
    "playwright.config.ts": `export default { reporter: "./begins.ts" }`,
    "begins.ts": `export default class { onTestBegin({ title }) { console.log("Begins " + title); } }`,
    ...Object.fromEntries(["a", "b", "c", "d"].map(file)),
  });
  async function begun(workers) {
    project.write({ ".tabspec/durations.json": { format: 1, ms: { "d.spec.ts > d": 9000 } } });
    const run = await cli(project, ["test", "--workers", workers]);
    assertExit(run, 0);
    return [...run.stdout.matchAll(/Begins (\w)/g)].map(([, name]) => name);
  }
  assert.deepEqual((await begun("2")).slice(0, 2).sort(), ["a", "d"]);
  assert.deepEqual(await begun("1"), ["a", "b", "c", "d"]);
});
