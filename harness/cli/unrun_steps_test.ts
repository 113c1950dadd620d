import { runSpecs } from "../support/cli.ts";
import { assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

const MISTAKES = {
  lone_function: ["async ({ page }) => { assert(!page, 'it ran') }", /it ran/],
  uncalled: ["console.log(1); async function main() { assert(false) }", /main\(\) is never called/],
  node_test: ["import test from 'node:test'; test('x', () => assert(false))", /Cannot register a test/],
  deno_test: ["Deno.test('x', () => assert(false))", /Cannot register a test/],
  floating: ["(async () => { await new Promise((go) => setTimeout(go, 50)); assert(false, 'it ran') })()", /it ran/],
  timer: ["setTimeout(async () => { await tab.title(); assert(false, 'it ran') }, 10)", /it ran|never awaited/],
  exit_code: ["process.exitCode = 1", /exit code/],
  imported_assert: ["import assert from 'node:assert/strict'; assert(() => false)", /always truthy/],
  locator: ["assert(page.locator('#none'))", /always truthy/],
  console_assert: ["console.assert(false, 'it ran')", /it ran/],
};

Deno.test("a spec does not pass because its check never ran or could not fail", async (t) => {
  const sources = Object.fromEntries(Object.entries(MISTAKES).map(([name, [source]]) => [name, source]));
  using project = createProject({
    "helper.ts":
      "import assert, { equal } from 'node:assert'; export const same = (a, b) => (assert.ok(a), equal(a, b));",
    ...specFiles({
      ...sources,
      raced: "return await Promise.race([tab.title(), new Promise((go) => setTimeout(go, 600000))])",
      cleared:
        "import { same } from '../helper.ts'; clearTimeout(setTimeout(() => {}, 600000)); same(1, '1'); return 1",
    }),
  });
  const run = await runSpecs(project, []);
  for (const [name, [, message]] of Object.entries(MISTAKES)) {
    await t.step(name, () => assertFailed(run.spec(name), message));
  }
  assertPassed(run.spec("raced"), "");
  assertPassed(run.spec("cleared"), 1);
});
