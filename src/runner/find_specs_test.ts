import assert from "node:assert/strict";
import { temporaryFolder } from "../../scripts/temporary_folder.js";
import { Workspace } from "../base/workspace.ts";
import { findSpecs } from "./find_specs.ts";

function openProject(...names) {
  const folder = temporaryFolder(Object.fromEntries(names.map((name) => [name, ""])));
  const settings = { workspace: new Workspace(folder.root), specs: ["specs"] };
  const find = (paths, cwd = ".") => findSpecs(paths, settings, folder.path(cwd));
  return { ...folder, find, ids: async (paths, cwd?) => (await find(paths, cwd)).map(({ id }) => id) };
}

Deno.test("a folder gives its specs once each, sorted, without helpers, hidden folders or packages", async () => {
  using project = openProject(
    ...["b.spec.ts", "a/c.spec.mjs", "B2.spec.js", "helper.ts", ".old/d.spec.ts", "node_modules/e.spec.ts"]
      .map((name) => `specs/${name}`),
  );
  Deno.symlinkSync("..", project.path("specs/a/up"));
  const expected = ["specs/B2.spec.js", "specs/a/c.spec.mjs", "specs/b.spec.ts"];
  assert.deepEqual(await project.ids(["specs/b.spec.ts", "specs", "./specs/"]), expected);
});

Deno.test("paths count from the current folder, and the config's from the workspace", async () => {
  using project = openProject("specs/a.spec.ts", "app/specs/b.spec.ts");
  assert.deepEqual(await project.ids(["specs"], "app"), ["app/specs/b.spec.ts"]);
  assert.deepEqual(await project.ids([], "app"), ["specs/a.spec.ts"]);
});

Deno.test("a glob takes other scripts only if it names their kind and matches no spec", async () => {
  using project = openProject("specs/a.spec.ts", "specs/helper.ts", "flows/login.ts", "[id]/b.spec.ts");
  assert.deepEqual(await project.ids(["specs/*.ts"]), ["specs/a.spec.ts"]);
  assert.deepEqual(await project.ids(["flows/*.ts"]), ["flows/login.ts"]);
  assert.deepEqual(await project.ids(["[id]/b.spec.ts"]), ["[id]/b.spec.ts"]);
  await assert.rejects(project.ids(["flows/*"]), { message: 'No specs found in "flows/*"' });
});

Deno.test("lines of one file add up, unless the whole file is named too", async () => {
  using project = openProject("a.spec.ts");
  const linesOf = async (...paths) => (await project.find(paths)).map(({ lines }) => lines);
  assert.deepEqual(await linesOf("a.spec.ts:3", "a.spec.ts:10:5"), [[3, 10]]);
  assert.deepEqual(await linesOf("a.spec.ts:3", "a.spec.ts"), [undefined]);
  assert.deepEqual(await linesOf(".", "a.spec.ts:3"), [undefined]);
});

Deno.test("one wrong path refuses the run, and says what may have been meant", async () => {
  using project = openProject("specs/cart.spec.ts", "notes.md");
  using other = openProject("a.spec.ts");
  await assert.rejects(project.find(["specs", "specs/crat.spec.ts"]), {
    name: "UsageError",
    message: 'No specs found in "specs/crat.spec.ts": there is no such file or folder',
    next: 'Did you mean "specs/cart.spec.ts"?',
  });
  await assert.rejects(project.find(["notes.md"]), /Cannot run "notes.md": a spec is a .ts, .js or .mjs file/);
  await assert.rejects(project.find([other.root]), { name: "UsageError", message: /outside the workspace/ });
});

Deno.test("a spec is read when it is loaded, and one that has gone by then is named", async () => {
  using project = openProject("a.spec.ts");
  const [source] = await project.find(["a.spec.ts"]);
  project.write("a.spec.ts", "edited");
  assert.equal(new TextDecoder().decode(await source.load()), "edited");
  Deno.removeSync(project.path("a.spec.ts"));
  await assert.rejects(source.load(), { message: /^Cannot read a.spec.ts: / });
});
