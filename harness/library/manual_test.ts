import assert from "node:assert/strict";
import { createProject } from "../support/project.ts";
import { execute, installedProject } from "../types/installed.ts";
import { assertPrintsAsShown, EXAMPLES, installLibrary } from "./examples.ts";
import { failure, library, LOOSE } from "./library.ts";

const { openTab, run, runScript, UsageError } = library;

// The one that attaches runs in attach_test.ts, which has a surface.
Deno.test("the manual's examples print what it shows", async () => {
  using project = createProject({
    "tabspec.json": { timeout: 120_000, actionTimeout: 60_000 },
    "public/index.html": "<title>Shop</title><label>Search <input></label>",
    "specs/title.spec.ts": 'await tab.goto("/"); return await tab.title();',
    "prices.txt": "tea 3",
  });
  installLibrary(project);
  const examples = EXAMPLES.filter((code) => !code.includes("surface"));
  assert.equal(examples.length, 4);
  for (const code of examples) await assertPrintsAsShown(project, code);
});

Deno.test("the shipped types accept the examples, and refuse wrong uses", async () => {
  using project = installedProject({
    ...Object.fromEntries(EXAMPLES.map((code, index) => [`programs/${index}.ts`, code])),
    "programs/wrong.ts": `import { openTab, runScript } from "tabspec/runner";
      // @ts-expect-error It is about specs.
      const tab = await openTab({ config: { retries: 1 } });
      // @ts-expect-error It is timeoutMs.
      await runScript(tab, { code: "", timeout: 1 });`,
  });
  assert.deepEqual(await execute(project.root, Deno.execPath(), ["check", "--quiet", "programs"]), {
    code: 0,
    output: "",
  });
});

Deno.test("options that cannot be honoured are refused by name", LOOSE, async () => {
  using project = createProject();
  const cwd = project.root;
  const refused = (promise, pattern) => failure(promise, UsageError, pattern);
  for (const [key, value] of Object.entries({ retries: 1, shard: "1/2", cache: true, record: "a", watch: true })) {
    await refused(openTab({ cwd, config: { [key]: value } }), `Cannot use "${key}" in the config of openTab()`);
  }
  await refused(openTab({ cwd, site: "public" }), /no option "site"/);
  await refused(openTab({ cwd: project.path("gone") }), /no such folder/);
  await refused(openTab({ cwd, surface: crypto.randomUUID(), config: { driver: "headless" } }), /Cannot attach/);
  assert.equal((await refused(run({ cwd, path: ["a"] }), /no option "path"/)).next, 'Did you mean "paths"?');
  await refused(run({ cwd, config: { list: true } }), /"list"/);
  await refused(run({ cwd, gates: { beforeCall() {} } }), /"gates" is invalid/);
  await refused(runScript({}, { code: "1" }), /not a tab/);
});
