import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import fc from "fast-check";
import { check } from "../properties/check.ts";
import { runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { cors, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { LIVE, OF_ONE_SPEC, OF_THE_RUN } from "./observations.ts";

const nameOf = ({ id }) => /specs\/(\w+)/.exec(id)[1];
const namesWhere = ({ record }, isWanted) => [...new Set(record.specs.filter(isWanted).map(nameOf))].sort();
const verdicts = ({ record }) => record.specs.map(({ id, status }) => `${id} ${status}`);

Deno.test("whatever is changed, a run with --cache gives the verdicts of a run without", async () => {
  const changed = new Set();
  const names = Object.keys(OF_ONE_SPEC).sort();
  const wordOf = (name) => cors(() => text(changed.has(name) ? "new" : "old")());
  await using server = startServer(Object.fromEntries(names.map((name) => [`/${name}/word`, wordOf(name)])));
  using project = createProject({ "public/index.html": "" });
  project.write({
    "tabspec.json": { site: "public", siteMounts: { "/assets": "shared" }, params: { root: project.root } },
  });
  const put = (name) => {
    const { spec, files, change = {} } = OF_ONE_SPEC[name];
    for (const path of Object.keys(change)) rmSync(project.path(path), { force: true });
    const all = { ...specFiles({ [name]: spec }), ...files, ...changed.has(name) && change };
    for (const [path, content] of Object.entries(all)) {
      rmSync(project.path(path), { force: true });
      project.write({ [path]: content.replaceAll?.(LIVE, `${server.origin}/${name}`) ?? content });
    }
  };
  const runWith = (chosen, ...args) => {
    changed.clear();
    chosen.forEach((name) => changed.add(name));
    names.forEach(put);
    return runSpecs(project, ["--workers", "2", ...args]);
  };
  const first = await runWith([], "--cache");
  assertExit(first, 0);
  assert.deepEqual(
    namesWhere(first, ({ cacheNote }) => cacheNote.startsWith("Never")),
    names.filter((name) => OF_ONE_SPEC[name].isNeverReused),
  );

  // A change that concerns every spec would hide what the others do.
  const separate = names.filter((name) => !OF_ONE_SPEC[name].isOfAll);
  const halves = fc.array(fc.boolean(), { minLength: separate.length, maxLength: separate.length });
  await check(1, fc.noShrink(halves), async (sides) => {
    for (const side of [true, false]) {
      const chosen = separate.filter((_, i) => sides[i] === side);
      const isTouched = (name) => chosen.includes(name) || chosen.includes(OF_ONE_SPEC[name].sharesFileWith);
      const reusing = await runWith(chosen, "--cache");
      assert.deepEqual(verdicts(reusing), verdicts(await runWith(chosen)));
      assert.deepEqual(namesWhere(reusing, ({ error }) => error), chosen);
      assert.deepEqual(
        namesWhere(reusing, ({ cached }) => cached),
        namesWhere(first, (spec) => !spec.cacheNote.startsWith("Never") && !isTouched(nameOf(spec))),
      );
    }
  });
  const { status, cacheNote } = (await runWith(["icon"], "--cache", "specs/icon.spec.ts")).spec("icon");
  assert.deepEqual([status, cacheNote], ["failed", "Not reused: public/favicon.ico now exists"]);
});

Deno.test("what a spec can tell of its run is in the key, or forbids reuse", async (t) => {
  using project = createProject(specFiles({
    ...Object.fromEntries(Object.entries(OF_THE_RUN).map(([name, { spec }]) => [name, spec])),
    folder: `assert(Deno.cwd().endsWith("work"))`,
    index: `import { test } from "tabspec"; test("t", ({}, { parallelIndex }) => {})`,
    plain: "return 1",
  }));
  for (const [name, { before = [], args = [], env }] of Object.entries(OF_THE_RUN)) {
    await t.step(name, async () => {
      const run = (more, options) => runSpecs(project, ["--cache", `specs/${name}.spec.ts`, ...more], options);
      assertExit(await run(before), 0);
      assertExit(await run(args, { env }), 1);
      assert((await run(before)).record.specs[0].cached);
    });
  }
  await t.step("the workspace's path, and a worker's index", async () => {
    const args = ["--cache", "--grep", "folder|index|plain"];
    assertExit(await runSpecs(project, args), 0);
    Deno.renameSync(project.root, project.path("../moved"));
    const { record } = await runSpecs(project, args, { cwd: `${project.tmp}/../moved` });
    assert.deepEqual(record.specs.map(({ status, cacheNote }) => [status, cacheNote]), [
      ["failed", "Not reused: the workspace has moved"],
      ["passed", "Never reused: it uses parallelIndex, which depends on the other specs of a run"],
      ["passed", undefined],
    ]);
  });
});
