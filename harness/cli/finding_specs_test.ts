import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

const FILES = {
  "specs/b.spec.ts": "return 'b'",
  "specs/a.spec.js": "return 'a'",
  "specs/deep/größe [1].spec.mjs": "return 'c'",
  "specs/helper.ts": "throw new Error('not a spec')",
  "specs/node_modules/pkg/theirs.spec.ts": "throw new Error('not ours')",
  "more/x.spec.ts": "return 'x'",
  "more/y.spec.ts": "return 'y'",
  "other/z1.spec.ts": "return 'z1'",
  "other/w.spec.ts": "return 'w'",
};

Deno.test("without paths, the specs under specs/ run, sorted by id", async () => {
  using project = createProject(FILES);
  const run = await runSpecs(project);
  assertExit(run, 0);
  assert.deepEqual(run.ids, ["specs/a.spec.js", "specs/b.spec.ts", "specs/deep/größe [1].spec.mjs"]);
  assert.deepEqual(run.record.specs.map(({ value }) => value), ["a", "b", "c"]);
});

Deno.test("files, folders and globs add up, each spec once", async () => {
  using project = createProject(FILES);
  const paths = ["specs/deep/größe [1].spec.mjs", "more", "other/z*.spec.ts", project.path("more/x.spec.ts")];
  assert.deepEqual((await runSpecs(project, paths)).ids, [
    "more/x.spec.ts",
    "more/y.spec.ts",
    "other/z1.spec.ts",
    "specs/deep/größe [1].spec.mjs",
  ]);
});

Deno.test("from a subfolder, paths are relative to it and ids and reads to the workspace", async () => {
  using project = createProject({ "more/x.spec.ts": "return await read('data.txt')", "data.txt": "top" });
  const run = await runSpecs(project, ["x.spec.ts"], { cwd: project.path("more") });
  assertPassed(run.spec("more/x.spec.ts"), "top");
});

Deno.test("without a tabspec.json, the current folder is the workspace", async () => {
  using project = createProject({ "specs/a.spec.ts": "return await read('data.txt')", "data.txt": "here" });
  Deno.removeSync(project.path("tabspec.json"));
  assertPassed((await runSpecs(project)).spec("a"), "here");
});

Deno.test("the config's specs replace the default, and --grep narrows by id", async () => {
  using project = createProject({ ...FILES, "tabspec.json": { specs: ["more", "other"] } });
  assert.deepEqual((await runSpecs(project, ["--grep", "/(x|z\\d)\\."])).ids, ["more/x.spec.ts", "other/z1.spec.ts"]);
});

Deno.test("- runs one script from standard input, with imports from the workspace", async () => {
  using project = createProject({ ...FILES, "lib/name.ts": "export const name: string = 'größer'" });
  const stdin = `import { name } from "./lib/name.ts";\nawait tab.goto("about:blank");\nreturn name;`;
  const result = await cli(project, ["run", "-", "--reporter", "json"], { stdin });
  assertExit(result, 0);
  assert.deepEqual(JSON.parse(result.stdout).specs.map(({ value }) => value), ["größer"]);
});

Deno.test("a script from standard input fails with its line and a code frame", async () => {
  using project = createProject();
  const run = await runSpecs(project, ["-"], { stdin: "```js\nassert(false, 'piped');\n```\n" });
  const [spec] = run.record.specs;
  assertExit(run, 1);
  assertFailed(spec, /piped/);
  assert.equal(spec.error.line, 2);
  assert.match(spec.error.codeFrame, /assert\(false/);
});
