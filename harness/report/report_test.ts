import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { batch } from "../support/batch.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertNoStackTrace } from "../support/expect.ts";
import { createProject, link } from "../support/project.ts";
import { PAGE_CASES } from "./page_cases.ts";
import { FILES, PATIENCE, recordRuns } from "./recorded.ts";

Deno.test("tabspec report", async (t) => {
  const cases = batch(PAGE_CASES);
  using viewer = createProject(cases.files);
  using project = createProject(FILES);
  await recordRuns(project);
  const report = async (code, ...args) => {
    const result = await cli(project, ["report", ...args]);
    assertExit(result, code);
    assertNoStackTrace(result.output);
    return result;
  };

  await t.step("refuses what it cannot show or would overwrite", async () => {
    // The workspace forgets where its runs went.
    Deno.removeSync(project.path(".tabspec"), { recursive: true });
    project.write({ "broken/run.json": "{", "linked/tabspec-data": link("../site") });
    const refusals = [
      [2, [], /No run found/],
      [2, ["site"], /it is not a run folder/],
      [1, ["broken"], /run\.json is damaged/],
      [2, ["runs/parity", "runs/real"], /it is a parity run/],
      [2, ["runs/real", "--out", "site"], /its index\.html is not a tabspec report/],
      [2, ["runs/real", "--out", "data/user.json"], /a file is in the way/],
      [2, ["runs/real", "--out", "linked"], /its tabspec-data is a file or a link/],
    ];
    await Promise.all(
      refusals.map(async ([code, args, cause]) => assert.match((await report(code, ...args)).stderr, cause)),
    );
    assert.equal(project.read("site/index.html"), FILES["site/index.html"]);
    assert.deepEqual(readdirSync(project.path("site")).sort(), ["api.json", "index.html", "logo.svg"]);
  });

  await t.step("replaces an earlier report and nothing else, also inside a run folder", async () => {
    cpSync(project.path("runs/real"), project.path(".tabspec/runs/2025-01-01T00-00-00-000Z-1"), { recursive: true });
    project.write({ "runs/real/tabspec-data/mine.js": "kept" });
    const [latest] = await Promise.all([report(0), report(0, "runs/rich", "--out", "runs/real")]);
    assert.equal(latest.output, "Report of 2 specs: .tabspec/report/index.html\n");
    await report(0, "runs/real", "--out", "runs/real");
    const dataOf = (folder) => readdirSync(project.path(`${folder}/tabspec-data`)).sort();
    assert.deepEqual(dataOf("runs/real"), [...dataOf(".tabspec/report"), "mine.js"]);
    assertExit(await cli(project, ["verify", "runs/real"]), 0);
  });

  const [damaged] = await Promise.all([
    report(0, "runs/damaged", "runs/real", "--out", viewer.path("damaged")),
    report(0, "runs/rich", "--out", viewer.path("rich")),
    report(0, "runs/real", "runs/changed", "--out", viewer.path("diff")),
    report(0, "runs/empty", "--out", viewer.path("empty")),
    report(0, "runs/parity", "--out", viewer.path("parity")),
  ]);
  assert.match(damaged.stderr, /lacks 2 missing or damaged blobs/);
  viewer.write({ "alone/index.html": viewer.read("rich/index.html") });
  // A report must not need its run.
  Deno.removeSync(project.path("runs"), { recursive: true });
  await cases.report(t, await runSpecs(viewer, ["--param", `root=${pathToFileURL(viewer.root)}`, ...PATIENCE]));
});
