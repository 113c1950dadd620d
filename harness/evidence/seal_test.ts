import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findDamage } from "../../src/evidence/damage.ts";
import { mergeRuns } from "../../src/evidence/merge.ts";
import { readRun } from "../../src/evidence/read_run.ts";
import { Recorder } from "../../src/evidence/recorder.ts";
import { blobPath, RunFolder } from "../../src/evidence/run_folder.ts";
import { breachesOf } from "../../src/evidence/seal.ts";
import { runRecordOf } from "../../src/runner/run_record.ts";
import { FILES, PATIENCE } from "../report/recorded.ts";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { digestOf, readRunFolder } from "../support/run_folder.ts";

const FORMAT_1 = fileURLToPath(new URL("../../fixtures/digest_vector/run", import.meta.url));

/** Makes each possible edit of one field in turn, yields its name, and takes it back. */
function* edits(holder, place = "") {
  const isList = Array.isArray(holder);
  const added = isList ? holder.length : "addedLater";
  holder[added] = isList && holder.length ? holder[0] : 1;
  yield `add ${place}${added}`;
  isList ? holder.pop() : delete holder[added];

  for (const [key, value] of Object.entries(holder)) {
    // Not an assignment, which would do something else for __proto__.
    const set = (value) =>
      Object.defineProperty(holder, key, { value, writable: true, enumerable: true, configurable: true });
    set({ string: `${value}.`, number: value + 1, boolean: !value }[typeof value] ?? "other");
    yield `change ${place}${key}`;
    isList ? holder.splice(key, 1) : delete holder[key];
    yield `remove ${place}${key}`;
    isList ? holder.splice(key, 0, value) : set(value);
    if (typeof value === "object" && value) yield* edits(value, `${place}${key}.`);
  }
}

Deno.test("a sealed run", async (t) => {
  using project = createProject({
    ...FILES,
    ...specFiles({
      wobbles: `import { test } from "tabspec";
        test("pays @smoke", async ({}, { retry }) => { if (!retry) throw new Error("too early") });`,
    }),
  });
  const args = ["run", "--site", "site", "--retries", "1", "--shard", "1/1", "--reporter", "json", ...PATIENCE];
  const result = await cli(project, [...args, "--out", "run"]);
  assertExit(result, 1);
  const { record } = readRunFolder(project.path("run"));
  const verifyEdited = (change, write = JSON.stringify) => {
    cpSync(project.path("run"), project.path("edited"), { recursive: true });
    const copy = structuredClone(record);
    change(copy);
    project.write({ "edited/run.json": write(copy) });
    return cli(project, ["verify", "edited"]);
  };

  await t.step("is what the json reporter prints, and verify shows its seal", async () => {
    assert.deepEqual(JSON.parse(result.stdout), record);
    const verified = await cli(project, ["verify", "run"]);
    assertExit(verified, 0);
    assert(verified.stdout.includes(`Seal: ${record.seal.digest}`), verified.stdout);
  });

  await t.step("notices a change to any field, its removal, and a new one", () => {
    const tried = [];
    for (const edit of edits(record)) {
      assert(breachesOf(record).length, `Unnoticed: ${edit}`);
      tried.push(edit);
    }
    assert.deepEqual(breachesOf(record), []);
    for (const field of ["flaky", "dialogs.0", "comparisons.0", "attempts.0.error", "downloads.0", "shard.code"]) {
      assert(tried.some((edit) => edit.endsWith(field)), `The record has no ${field} to edit`);
    }
  });

  const forgeries = {
    displays: [(run) => run.specs[0].displays.pop(), /record is not as it was sealed \[specs\/buys.spec.ts\]/],
    screenshots: [(run) => run.specs[0].screenshots = [], /record is not as it was sealed/],
    flaky: [(run) => delete run.specs[2].flaky, /record is not as it was sealed \[specs\/wobbles/],
    driver: [(run) => run.driver = "cmux", /the run is not as it was sealed/],
    "the order of specs": [(run) => run.specs.reverse(), /the list of specs is not as it was sealed/],
    "the seal": [(run) => delete run.seal, /its seal is missing/],
    "the format": [(run) => run.format = 1, /the run is not as it was sealed/],
  };
  for (const [name, [change, message]] of Object.entries(forgeries)) {
    await t.step(`verify names an edit to ${name}`, async () => {
      const verified = await verifyEdited(change);
      assertExit(verified, 1);
      assert.match(verified.stdout, message);
    });
  }

  await t.step("survives a formatter that sorts keys and saves as Windows does", async () => {
    const sortKeys = (_, value) =>
      value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1))
        : value;
    const write = (run) => `\ufeff${JSON.stringify(run, sortKeys, 4).replaceAll("\n", "\r\n")}`;
    assertExit(await verifyEdited(() => {}, write), 0);
  });

  await t.step("names every file of its folder, and misses each", async () => {
    const files = ["blobs", "screenshots"].flatMap((folder) =>
      [...Deno.readDirSync(project.path(`run/${folder}`))].map(({ name }) => `${folder}/${name}`)
    );
    assert.deepEqual(Object.keys(record.seal.files).sort(), files.sort());
    for (const file of files) {
      Deno.renameSync(project.path(`run/${file}`), project.path("away"));
      const { damage } = await findDamage({ folder: project.path("run"), record });
      Deno.renameSync(project.path("away"), project.path(`run/${file}`));
      assert.deepEqual([...new Set(damage.map((each) => each.file))], [file]);
    }
  });
});

Deno.test("a blob that only an unknown field names is sealed, and is carried through a merge", async () => {
  using project = createProject();
  const folder = await RunFolder.create(project.path("shard"));
  const recorder = new Recorder("a.spec.ts", folder, { placeholders: {}, params: {}, settings: {} });
  const { digest } = folder.put(new TextEncoder().encode("a page state"));
  const spec = { ...await recorder.close({ status: "passed", value: null }), addedLater: digest };
  const shard = { index: 1, total: 1, suite: digestOf("") };
  await folder.finish(runRecordOf([spec], { driver: "headless", startedAt: new Date(), shard }));
  await mergeRuns([project.path("shard")], project.path("merged"), []);

  const merged = await readRun(project.path("merged"));
  assert.deepEqual((await findDamage(merged)).damage, []);
  Deno.removeSync(blobPath(merged.folder, digest));
  assert.match((await findDamage(merged)).damage[0].detail, /is missing/);
});

Deno.test("format 1 verifies, with a line on what that does not cover", async () => {
  using project = createProject();
  const { stdout } = await cli(project, ["verify", FORMAT_1]);
  assert.doesNotMatch(stdout, /damaged|Seal:/);
  assert.match(stdout, /format 1.*no seal.*output/);
});
