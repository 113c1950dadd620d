import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject, link } from "../support/project.ts";

Deno.test("after init in an empty folder, run passes", async () => {
  using project = createProject();
  Deno.removeSync(project.path("tabspec.json"));
  assertExit(await cli(project, ["init"]), 0);
  assert.match(project.read(".github/workflows/tabspec.yml"), /tabspec run --shard \$\{\{ matrix.shard }}/);
  const run = await runSpecs(project);
  assertExit(run, 0);
  assert.deepEqual(run.ids, ["specs/first.spec.ts"]);
});

Deno.test("init overwrites nothing, and writes through no link", async () => {
  using project = createProject({ "tabspec.json": "mine", "specs/first.spec.ts": link("elsewhere.ts") });
  const result = await cli(project, ["init"]);
  assertExit(result, 0);
  assert.match(result.stdout, /Kept tabspec.json.*\nKept specs\/first.spec.ts.*\nWrote .github/);
  assert.equal(project.read("tabspec.json"), "mine");
  assert(!project.has("specs/elsewhere.ts"));
});
