import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import process from "node:process";
import { createContext, runInContext } from "node:vm";
import { stop } from "esbuild";
import { bundle } from "./bundle.js";
import { root } from "./child.js";
import { hasDependencies } from "./dependencies.js";
import { isCurrent, publish, seal } from "./dist_folder.js";
import { countJunit, countPageTests, judge } from "./tally.js";
import { temporaryFolder } from "./temporary_folder.js";

Deno.test("page code is one ASCII expression that gives the default export and leaks nothing", async () => {
  using folder = temporaryFolder({
    "entry.ts": String.raw`export default (é: string) => /^é\é\\é😀$/.test(é + "😀");`,
  });
  const [{ text }] = await bundle(folder.root, { source: "entry.ts", output: "page.js", kind: "page" }).finally(stop);
  assert.match(text, /^\p{ASCII}+$/u);
  const page = createContext({});
  assert.equal(runInContext(`(${text})`, page)("éé\\é"), true);
  assert.deepEqual(Object.keys(page), []);
});

Deno.test("dist/ is stale when a source or an output has changed, and keeps a replaced chunk for a while", () => {
  using dist = temporaryFolder();
  const write = (sources, ...files) => {
    for (const file of files) publish(dist.root, file);
    seal(dist.root, sources, files);
  };
  write("one", { name: "cli.js", text: "1" }, { name: "old.js", text: "" });
  assert.deepEqual([isCurrent(dist.root, "one"), isCurrent(dist.root, "two")], [true, false]);
  write("two", { name: "cli.js", text: "2" });
  assert(existsSync(dist.path("old.js")));
  publish(dist.root, { name: "cli.js", text: "1" });
  assert(!isCurrent(dist.root, "two"));
});

Deno.test("dependencies are stale when one is missing or has another version", () => {
  const native = `node_modules/native-${process.platform}-${process.arch}`;
  const packages = {
    "": {},
    "node_modules/a": { version: "2" },
    "node_modules/native-other": { version: "1", optional: true },
    [native]: { version: "1", optional: true },
  };
  using folder = temporaryFolder({ "package-lock.json": JSON.stringify({ packages }) });
  folder.write("node_modules/a/package.json", '{ "version": "2" }');
  assert(!hasDependencies(folder.root));
  folder.write(`${native}/package.json`, '{ "version": "1" }');
  assert(hasDependencies(folder.root));
  folder.write("node_modules/a/package.json", '{ "version": "1" }');
  assert(!hasDependencies(folder.root));
});

Deno.test("the lock file names no registry and serves Linux and macOS", () => {
  const { packages } = JSON.parse(Deno.readTextFileSync(`${root}/package-lock.json`));
  assert.deepEqual(Object.keys(packages).filter((path) => packages[path].resolved), []);
  for (const platform of ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64"]) {
    const deno = `@deno/${platform}${platform.startsWith("linux") ? "-glibc" : ""}`;
    for (const name of [deno, `@esbuild/${platform}`, `@img/sharp-${platform}`, `@img/sharp-libvips-${platform}`]) {
      assert(packages[`node_modules/${name}`], name);
    }
  }
});

Deno.test("Deno's results are counted from its report", async () => {
  using folder = temporaryFolder({
    "a_test.ts": `
      Deno.test("passes <failure>", () => {});
      Deno.test("fails", () => { throw new Error("<testcase >"); });
      Deno.test.ignore("is skipped", () => {});`,
  });
  const args = ["test", "--no-config", "--no-check", "--junit-path=report.xml"];
  await new Deno.Command(Deno.execPath(), { args, cwd: folder.root }).output();
  assert.deepEqual(countJunit(Deno.readTextFileSync(folder.path("report.xml"))), { passed: 1, failed: 1 });
});

Deno.test("a runner that crashes or runs nothing is a failure", () => {
  assert.deepEqual(judge(countPageTests("In the page: 3 ok, 0 not ok\n"), 0), { passed: 3, failed: 0 });
  assert.equal(judge({ passed: 3, failed: 0 }, 139).failed, 1);
  assert.equal(judge(countPageTests(""), 0).failed, 1);
  assert.equal(judge(countJunit(""), 0).failed, 1);
});
