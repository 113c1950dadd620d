import assert from "node:assert/strict";
import { templatesFor } from "../../src/init/templates.ts";
import { execute, installedProject, ROOT, sourcesIn, tscErrors } from "./installed.ts";
import { membersSource } from "./members.ts";

const OPTIONS = {
  strict: true,
  noEmit: true,
  target: "es2022",
  types: [],
  checkJs: true,
  allowImportingTsExtensions: true,
  skipDefaultLibCheck: true,
};
const NODE16 = { ...OPTIONS, module: "node16" };
const BUNDLER = { ...OPTIONS, module: "esnext", moduleResolution: "bundler" };
const CASES = sourcesIn("harness/types/cases", "cases");
const TEMPLATES = templatesFor(ROOT);

/** These run under Playwright too, so they import it. */
const PLAYWRIGHT_SPECS = Object.fromEntries(
  Object.entries(sourcesIn("fixtures/playwright/specs", "playwright"))
    .map(([name, text]) => [name, text.replaceAll('"@playwright/test"', '"tabspec"')]),
);
/** They leave their own helpers and the page's globals untyped, and use Node's modules. None of that is ours to type. */
const UNTYPED = /^playwright\/.* error (TS70(05|06|31|34):|TS2339: .* type 'Window & |TS2307: .* 'node:)/;

Deno.test("under node16, the examples check, wrong uses do not, and the members are those of a real run", async () => {
  using project = installedProject({
    ...sourcesIn("specs", "specs"),
    ...PLAYWRIGHT_SPECS,
    ...CASES,
    "members.ts": await membersSource(),
    "tsconfig.json": { compilerOptions: NODE16 },
  });
  assert.deepEqual((await tscErrors(project.root, ".")).filter((error) => !UNTYPED.test(error)), []);
});

Deno.test("under bundler, a types entry gives the globals, and init's spec needs no entry", async () => {
  using project = installedProject({
    ...sourcesIn("specs", "examples"),
    ...TEMPLATES,
    "entry.json": {
      compilerOptions: { ...BUNDLER, types: ["tabspec/globals"], moduleDetection: "force", skipLibCheck: true },
      include: ["examples"],
    },
    "init.json": { compilerOptions: { ...BUNDLER, skipLibCheck: true }, include: ["specs"] },
  });
  assert.deepEqual(await Promise.all(["entry.json", "init.json"].map((name) => tscErrors(project.root, name))), [
    [],
    [],
  ]);
});

Deno.test("deno check accepts right uses and refuses wrong ones", async () => {
  using project = installedProject({ ...CASES, ...sourcesIn("specs", "specs"), ...TEMPLATES });
  const checked = await execute(project.root, Deno.execPath(), ["check", "--quiet", "cases", "specs"]);
  assert.deepEqual(checked, { code: 0, output: "" });
});

Deno.test("a spec that is run without tabspec is told how to run", async () => {
  using project = installedProject({ "a.js": 'import "tabspec/globals"; import test, { expect } from "tabspec";' });
  const { code, output } = await execute(project.root, "node", ["a.js"]);
  assert.equal(code, 1);
  assert.match(output, /^Error: Cannot use "tabspec" here.*\nNext: Run "npx tabspec run <file>"/m);
});
