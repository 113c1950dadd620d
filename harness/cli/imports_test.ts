import assert from "node:assert/strict";
import { batch } from "../support/batch.ts";
import { runSpecs } from "../support/cli.ts";
import { createProject, link } from "../support/project.ts";
import { digestOf } from "../support/run_folder.ts";

const FILES = {
  "lib/price.ts": `import { rate } from "./rate.ts";\nexport const price = (n: number): number => n * rate;`,
  "lib/rate.ts": "export const rate = await Promise.resolve(3);",
  "lib/login.ts": "export const title = () => tab.evaluate('1 + 1');",
  "lib/broken.ts": "\n\nexport const = 1;",
  "data/user.json": { name: "test" },
  "deno.json": { imports: { "@std/assert": "./local/assert.ts", "@/": "./lib/" } },
  "local/assert.ts": `export function assertEquals(a: unknown, b: unknown) {
    if (a !== b) throw new Error("local assertEquals failed");
  }`,
  "node_modules/modern/package.json": { name: "modern", type: "module", exports: { ".": "./main.js" } },
  "node_modules/modern/main.js": "export default 'esm';",
  "node_modules/legacy/package.json": { name: "legacy", main: "main.js" },
  "node_modules/legacy/main.js": "exports.kind = require('./kind.js');",
  "node_modules/legacy/kind.js": "module.exports = 'cjs';",
  "node_modules/stored": link(".store/stored"),
  "node_modules/.store/stored/package.json": { name: "stored", main: "main.js" },
  "node_modules/.store/stored/main.js": "module.exports = 'linked';",
  "../node_modules/hoisted/package.json": { name: "hoisted", main: "main.js" },
  "../node_modules/hoisted/main.js": "module.exports = 'above';",
};

Deno.test("a spec imports", async (t) => {
  const specs = batch({
    "TypeScript files, which are recorded": {
      spec: `import { price } from "../lib/price.ts"; return price(2);`,
      value: 6,
      check: ({ files }) => {
        const imports = files.filter(({ use }) => use === "import");
        assert.equal(imports.find(({ path }) => path === "lib/rate.ts")?.digest, digestOf(FILES["lib/rate.ts"]));
      },
    },
    "a helper that uses the globals": { spec: `import { title } from "../lib/login.ts"; return title();`, value: 2 },
    "dynamically": { spec: `return (await import("../lib/rate.ts")).rate;`, value: 3 },
    "JSON": { spec: `import user from "../data/user.json" with { type: "json" }; return user.name;`, value: "test" },
    "installed packages: ESM, CommonJS, linked from a store, and above the workspace": {
      spec: `import modern from "modern"; import { kind } from "legacy";
        import stored from "stored"; import hoisted from "hoisted";
        return [modern, kind, stored, hoisted];`,
      value: ["esm", "cjs", "linked", "above"],
    },
    "node: modules": { spec: `import { join } from "node:path"; return join("a", "b");`, value: "a/b" },
    "@std/assert as deno.json maps it": {
      spec: `import { assertEquals } from "@std/assert"; assertEquals(1, 1); assertEquals(1, 2);`,
      fails: /local assertEquals failed/,
    },
    "through a prefix that deno.json maps": { spec: `import { rate } from "@/rate.ts"; return rate;`, value: 3 },
    "no package that is not installed, and is told so": { spec: `import "not-installed";`, fails: /not-installed/ },
    "no broken file, and is told where it breaks": {
      spec: `import "../lib/broken.ts";`,
      fails: /\S/,
      check: ({ error }) => assert.deepEqual([error.file, error.line], ["lib/broken.ts", 3]),
    },
  });
  using project = createProject({ ...FILES, ...specs.files });
  await specs.report(t, await runSpecs(project));
});
