import assert from "node:assert/strict";
import { runRecordSchema } from "../../src/evidence/record.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertLike, having } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { digestOf, readRunFolder, responseTo } from "../support/run_folder.ts";

const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => name).sort();

Deno.test("the run folder holds a valid record and the blobs that it names", async () => {
  const page = "<h1>Home</h1><a href=data.json download>Save</a>";
  using project = createProject({
    "public/index.html": page,
    "public/data.json": "[1]",
    ...specFiles({
      b: `await tab.goto("/"); await tab.screenshot(); await tab.click("a"); await tab.waitForDownload();
        await tab.evaluate(() => fetch("data.json", { method: "POST", body: "sent" }).then((r) => r.text()));`,
      a: `await tab.goto("/"); assert(false);`,
    }),
  });
  const run = await runSpecs(project, ["--site", "public"]);
  runRecordSchema.parse(run.record);
  assertLike(run.record, having({ format: 2, driver: "headless", status: "failed" }));
  assert.deepEqual(namesIn(project.out), ["blobs", "run.json", "screenshots"]);
  assert.equal(run.blobText(responseTo(run.spec("a"), "/").body), page);

  for (const name of namesIn(`${project.out}/blobs`)) {
    assert.equal(digestOf(Deno.readFileSync(`${project.out}/blobs/${name}`)), `sha256:${name}`);
  }
  const stored = run.record.specs.flatMap((spec) => [
    ...spec.screenshots,
    ...[...spec.responses, ...spec.downloads].flatMap(({ body, requestBody }) => [body, requestBody]),
  ]).filter((content) => content?.digest);
  assert(stored.length >= 6, `Only ${stored.length} entries have content`);
  for (const content of stored) assert.equal(run.blob(content).length, content.size);
});

Deno.test("without --out, each run gets a new folder under .tabspec/runs, which the report names", async () => {
  using project = createProject(specFiles({ a: "return 1" }));
  const outputs = [await cli(project, ["run"]), await cli(project, ["run"])].map(({ output }) => output);
  const folders = [...Deno.readDirSync(project.path(".tabspec/runs"))].filter(({ isDirectory }) => isDirectory);
  assert.equal(folders.length, 2);
  for (const { name } of folders) {
    assert.equal(readRunFolder(project.path(`.tabspec/runs/${name}`)).record.status, "passed");
    assert(outputs.some((output) => output.includes(name)));
  }
});

Deno.test("--out replaces an earlier run, blobs and all", async () => {
  using project = createProject(specFiles({ a: "await tab.screenshot({ silent: true })", b: "return 2" }));
  const [shot] = (await runSpecs(project, ["specs/a.spec.ts"])).spec("a").screenshots;
  const second = await runSpecs(project, ["specs/b.spec.ts"]);
  assert.deepEqual(second.ids, ["specs/b.spec.ts"]);
  assert.throws(() => second.blob(shot), Deno.errors.NotFound);
  assert.deepEqual(namesIn(project.path("..")), ["out", "tmp", "work"]);
});

Deno.test("--out leaves other files alone, and refuses to replace a run.json that is not ours", async () => {
  using project = createProject({ ...specFiles({ a: "return 1" }), "notes/mine.txt": "mine", "app/run.json": "[1]" });
  assertExit(await cli(project, ["run", "--out", "notes"]), 0);
  assert.deepEqual(namesIn(project.path("notes")), ["blobs", "mine.txt", "run.json"]);

  const refused = await cli(project, ["run", "--out", "app"]);
  assertExit(refused, 2);
  assert.match(refused.stderr, /not a tabspec run/);
  assert.equal(Deno.readTextFileSync(project.path("app/run.json")), "[1]");
});
