import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { explain } from "../base/errors.ts";
import { bundleTest, evaluate, type Files, placeOf, Project, SPEC, thrownAt } from "./testing.ts";

function pack(folder: string, manifest: object, files: Record<string, string>): Files {
  const name = folder.replace(/^.*node_modules\//, "").replace(/^\.\.\//, "");
  const all = { "package.json": JSON.stringify({ name, version: "1.2.0", ...manifest }), ...files };
  return Object.fromEntries(Object.entries(all).map(([file, text]) => [`${folder}/${file}`, text]));
}

const PACKAGES: Files = {
  ...pack("node_modules/@acme/esm", { type: "module", exports: { ".": "./a.js", "./b": "./b.js" } }, {
    "a.js": 'import old from "old"; import b from "@acme/esm/b"; export default old.default + b;',
    "b.js": 'export default "b";',
  }),
  ...pack("node_modules/old", {}, { "index.js": 'exports.__esModule = true; exports.default = "old";' }),
  ...pack("../node_modules/above", { main: "lib/main", imports: { "#own": "./own.json" } }, {
    "lib/main.js": `#!/usr/bin/env node
      try { require("optional") } catch {}
      exports.locale = (name) => require("./" + name);
      exports.above = require("path").sep + require("#own");`,
    "own.json": '"own"',
  }),
  ...pack("../linked", {}, {
    "index.js": 'module.exports = require("./more")',
    "more.js": 'module.exports = "linked"',
  }),
  "node_modules/linked": { link: "../../linked" },
  ...pack("node_modules/.pnpm/a@1/node_modules/a", {}, { "index.js": 'module.exports = "a" + require("b")' }),
  ...pack("node_modules/.pnpm/b@1/node_modules/b", {}, { "index.js": 'module.exports = "b"' }),
  "node_modules/.pnpm/a@1/node_modules/b": { link: "../../b@1/node_modules/b" },
  "node_modules/a": { link: ".pnpm/a@1/node_modules/a" },
};

const USES_PACKAGES = `import esm from "@acme/esm"; import { above } from "above"; import linked from "linked";
  import a from "npm:a@^1"; import again from "../node_modules/a/index.js"; return [esm, above, linked, a, again]`;

bundleTest("a spec imports TypeScript, JavaScript, JSON, TSX and text", async () => {
  using project = new Project({
    "deno.json": '{ "compilerOptions": { "jsxFactory": "h" } }',
    "lib/a.ts": 'export * from "./b"; export const a: string = await Promise.resolve(import.meta.dirname);',
    "lib/b/index.ts": 'export { default as b } from "../c.cjs";',
    "lib/c.cjs": 'module.exports = "c";',
    "lib/view.tsx": "const h = (tag: string) => tag; export default <p />;",
    "data.json": '\ufeff{ "n": 1 }',
    "note.md": "hi",
  });
  const bundle = await project.bundle(`import { a, b } from "../lib/a.js"; import view from "../lib/view.tsx";
    import data from "../data.json" with { type: "json" }; import note from "../note.md" with { type: "text" };
    import bytes from "../note.md" with { type: "bytes" };
    return [a, b, view, data.n, note, [...bytes], (await import("../data.json")).default.n]`);
  assert.deepEqual(await evaluate(bundle), [`${project.root}/lib`, "c", "p", 1, "hi", [104, 105], 1]);
  assert.deepEqual(
    bundle.files.map(({ path }) => path),
    [SPEC, "data.json", "deno.json", "lib/a.ts", "lib/b/index.ts", "lib/c.cjs", "lib/view.tsx", "note.md"],
  );
  assert.equal(await project.run('import { b } from "./lib/a.ts"; return b', "<stdin>"), "c");
});

bundleTest("packages work in every layout, and the bundle is the same in any folder", async () => {
  using project = new Project(PACKAGES);
  using elsewhere = new Project(PACKAGES, "some/other place");
  const [bundle, other] = [await project.bundle(USES_PACKAGES), await elsewhere.bundle(USES_PACKAGES)];
  assert.deepEqual(await evaluate(bundle), ["oldb", "/own", "linked", "ab", "ab"]);
  assert.deepEqual([other.code, other.files], [bundle.code, bundle.files]);
  const paths = bundle.files.map(({ path }) => path);
  assert(paths.includes("node_modules/old/index.js") && paths.includes("npm:above@1.2.0/own.json"), String(paths));
});

bundleTest("deno.json maps imports", async () => {
  using project = new Project({
    "deno.jsonc": `{ // Comments are fine.
      "imports": { "@std/assert": "./lib/assert.ts", "~/": "./lib/", "path": "./lib/one.ts", "tabspec": "./none.ts" },
      "scopes": { "./lib/": { "path": "./lib/two.ts" } }, }`,
    "lib/assert.ts": 'export { default as scoped } from "path";',
    "lib/one.ts": "export default 1",
    "lib/two.ts": "export default 2",
  });
  const text = `import { scoped } from "@std/assert"; import one from "path"; import two from "~/two.ts";
    import { marker } from "tabspec"; return [scoped, one, two, marker]`;
  assert.deepEqual(await project.run(text), [2, 1, 2, "ours"]);
  assert.match((await project.failure('import "@std/asert"')).next ?? "", /Did you mean "@std\/assert"/);

  project.write({ "deno.json": '{ "importMap": "lib/map.json" }', "lib/map.json": '{"imports":{"x":"./one.ts"}}' });
  const bundle = await project.bundle('import x from "x"; return x');
  assert.deepEqual(bundle.files.map(({ path }) => path), [SPEC, "deno.json", "lib/map.json", "lib/one.ts"]);

  project.write({ "deno.json": '{\n  "imports" {} }' });
  const error = await project.failure('import "x"');
  assert.deepEqual([error.message, placeOf(error)], ["Cannot parse deno.json: Colon expected", "deno.json:2:13"]);
  assert.equal(await project.run("enum A { a } return A.a"), 0);
});

bundleTest("positions in imported files are the user's own, whatever source map they bring", async () => {
  const map = btoa(JSON.stringify({ version: 3, sources: ["other.ts"], mappings: "AAAA;AAAA;AAAA" }));
  const text =
    `type A = 1;\nimport.meta.url; throw new Error();\n//# sourceMappingURL=data:application/json;base64,${map}`;
  for (const name of ["b.ts", "é 100%41 #1?.ts"]) {
    using project = new Project({ [`specs/${name}`]: text });
    const bundle = await project.bundle(`import "./${name}"`);
    assert.equal(await thrownAt(bundle), `specs/${name}:2:24`);
    assert.equal(bundle.sourceOf(`specs/${name}`), text);
  }
  using project = new Project();
  assert.equal(await thrownAt(await project.bundle("enum A {}\nthrow new Error()", "<stdin>")), "<stdin>:2:7");
});

bundleTest("a failed import is explained at the user's line", async () => {
  using project = new Project({
    ...PACKAGES,
    ...pack("node_modules/broken", { type: "module" }, { "index.js": '\nimport "gone";' }),
    "specs/helpers.ts": "export const a = 1",
    "specs/bad.ts": "\nconst é = ;",
    "specs/style.css": "",
  });
  for (
    const [code, expected, place = `${SPEC}:2:17`] of [
      ['import "./helper.ts"', /^Cannot import "\.\/helper\.ts": there is no file.*Did you mean specs\/helpers\.ts/s],
      ['import "left-pad"', /^Cannot import "left-pad": .*not installed.*npm install left-pad/s],
      ['import "helpers.ts"', /write "\.\/helpers\.ts"/],
      ['import "@std/assert"', /jsr:@std\/assert/],
      ['import "@acme/esm/c"', /does not export "\.\/c"/],
      ['import "node:nope"', /no such built-in/],
      ['import "./style.css"', /type: "text"/],
      ['import "data:text/javascript,1"', /data: imports are not supported/],
      ['import "npm:a@file:.."', /does not name a package and a version/],
      ['import "broken"', /^Cannot import "gone": .*\(node_modules\/broken\/index\.js:2\)/],
      ['import { b } from "./helpers.ts"; b()', /^Cannot import "b": specs\/helpers\.ts has no such/, `${SPEC}:2:19`],
      ['import "./bad.ts"', /^Cannot parse specs\/bad\.ts: Unexpected ";"/, "specs/bad.ts:2:11"],
      ["import(`./${a}.ts`)", /computed path/, `${SPEC}:2:10`],
    ] as const
  ) {
    const error = await project.failure(`await 1;\n/* é😀 */${code}`);
    assert.match(explain(error), expected);
    assert.equal(placeOf(error), place, code);
    assert(error.source && error.next, code);
  }
});

bundleTest("no import leads out of the workspace or to a dot file", async () => {
  const secret = "SECRET is not code";
  using project = new Project({
    ...PACKAGES,
    ...pack("node_modules/sly", { main: "../../../secret.ts" }, { "b.js": 'require("../../../secret.ts")' }),
    "../secret.ts": secret,
    "../linked/.env": secret,
    "../other/node_modules/p/package.json": "{}",
    "../other/node_modules/p/index.js": secret,
    ".env": secret,
    "package.json": '{ "imports": { "#link": "./link.ts" } }',
    "link.ts": { link: "../secret.ts" },
    "up": { link: ".." },
    "node_modules/self": { link: ".." },
    "node_modules/up": { link: "../.." },
    "node_modules/old/link.js": { link: "../../../secret.ts" },
    "deno.json": '{ "imports": { "mapped": "../secret.ts", "here/": "./" } }',
    "tsconfig.json": '{ "compilerOptions": { "paths": { "aliased": ["../secret.ts"], "old": ["../secret.ts"] } } }',
  });
  const outside = `${project.top}/secret.ts`;
  const paths = ["../../secret.ts", "../../secret", outside, pathToFileURL(outside).href, "../link.ts", "../link"];
  paths.push("../up/secret.ts", "../.env", "../../other/node_modules/p/index.js", "../up/other/node_modules/p");
  const names = [
    "old/../../../secret.ts",
    "old/link.js",
    "sly",
    "sly/b.js",
    "linked/.env",
    "self/.env",
    "up/secret.ts",
  ];
  names.push("mapped", "here/../secret.ts", "aliased", "#link", "npm:old/../../../secret.ts");
  for (const specifier of [...paths, ...names]) {
    const name = JSON.stringify(specifier);
    for (const text of [`import ${name}`, `import a from ${name} with { type: "text" }; a`, `require(${name})`]) {
      if (specifier === "sly/b.js" && text.includes("text")) continue;
      const error = await project.failure(text);
      assert.match(error.message, /^Cannot import /, text);
      assert.doesNotMatch(explain(error) + error.source, /SECRET/, text);
    }
  }
  const globs = await project.bundle('const a = "secret"; () => require("../../" + a + ".ts"); import "old"');
  assert.doesNotMatch(globs.code, /SECRET/);
  await project.failure('const a = "secret"; import(`../../${a}.ts`)');

  const [there, absent] = [
    await project.failure('import "../../secret.ts"'),
    await project.failure('import "../../x"'),
  ];
  assert.equal(there.message, 'Cannot import "../../secret.ts": it is outside the workspace');
  assert.equal(absent.message, 'Cannot import "../../x": it is outside the workspace');
  assert.match(there.next ?? "", /"permissions": \{ "read": \["\.\.\/secret\.ts"\] \}/);
  project.grants = ["../secret.ts"];
  assert.equal(await project.run('import a from "mapped" with { type: "text" }; return a'), secret);
});
