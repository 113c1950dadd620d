import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

const PAID = 'expect(page.getByText("Paid"))';
const AFTER_LOSS = "await tab.click('#never', { timeout: 300 }).catch(() => {})";

/** Each is a script and its error. Where it has several lines, the last is the one to name. */
const MISTAKES = {
  lone_function: ["async ({ page }) => { assert(!page, 'it ran') }", /it ran/],
  uncalled: ["console.log(1); async function main() { assert(false) }", /main\(\) is never called/],
  node_test: ["import test from 'node:test'; test('x', () => assert(false))", /Cannot register a test/],
  deno_test: ["await tab.title(); Deno.test('x', () => assert(false))", /Cannot register a test/],
  floating: ["(async () => { await new Promise((go) => setTimeout(go, 50)); assert(false, 'it ran') })()", /it ran/],
  timer: ["setTimeout(async () => { await tab.title(); assert(false, 'it ran') }, 10)", /it ran|never awaited/],
  exit_code: ["process.exitCode = 1", /exit code/],
  imported_assert: ["import assert from 'node:assert/strict'; assert(() => false)", /always truthy/],
  locator: ["assert(page.locator('#none'))", /always truthy/],
  console_assert: ["console.assert(false, 'it ran')", /it ran/],
  no_matcher: ["await tab.title();\nexpect(1 === 2)", /has no matcher/],
  only_modifiers: ["await tab.title();\nawait expect.soft(page).not", /has no matcher/],
  bare_poll: ["await tab.title();\nawait expect.poll(() => false)", /has no matcher/],
  uncalled_matcher: [`await tab.title();\nawait ${PAID}.toBeVisible;`, /toBeVisible was never called/],
  second_matcher: ["const one = expect(1); one.toBe(1);\none.not.toBeNull", /toBeNull was never called/],
  bundled_matcher: ["import { same } from '../helper.ts'; same(1, 1);\nexpect(1).toBeNull", /never called/],
  function_result: ["await tab.title();\nreturn async (): Promise<void> => assert(false)", /function that nobody ran/],
  default_gives_function: ["await tab.title();\nexport default () => () => assert(false)", /function that nobody ran/],
  generator: ["export default async function* () { assert(false) }", /generator that nobody ran/],
  caught_action: ["await tab.title();\ntab.click('#never').catch(() => {})", /click\(\) was still running/],
  caught_write: ["await tab.title();\ntab.clearCookies().catch(() => {})", /clearCookies\(\) was still running/],
  caught_retry: ["await tab.title();\nexpect.poll(() => 1).toBe(2).catch(() => {})", /was still running/],
  raced_assertion: [`await tab.title();\nawait Promise.race([${PAID}.toBeVisible(), wait(1)])`, /was still running/],
  raced_function: [
    "await tab.title();\nawait Promise.any([(async () => { await tab.click('#never') })(), wait(1)])",
    /click\(\) was still running/,
  ],
  lost_and_failed: [
    `await tab.title();\nawait Promise.race([${PAID}.toBeVisible({ timeout: 100 }), 1]); ${AFTER_LOSS}`,
    /toBeVisible\(\) failed[^]*lost a Promise.race/,
  ],
  lost_function_failed: [
    `await tab.title();\nawait Promise.race([tab.title().then(() => assert(false, "it ran")), 1]); ${AFTER_LOSS}`,
    /it ran[^]*lost a Promise.race/,
  ],
};

const SOUND = {
  raced: "await Promise.race([tab.title(), new Promise((go) => setTimeout(go, 600000))])",
  cleared: "import { same } from '../helper.ts'; clearTimeout(setTimeout(() => {}, 600000)); same(1, '1')",
  raced_waits: "await Promise.race([tab.waitFor('#never'), tab.text('#never'), tab.waitFor('body'), wait(60000)])",
  failed_wait: `await Promise.race([tab.waitFor('#never', { timeout: 1 }), 1]); ${AFTER_LOSS}`,
  caught_wait: "tab.waitForResponse('/never').catch(() => {})",
  awaited_and_caught: `${AFTER_LOSS}; try { await ${PAID}.toBeVisible({ timeout: 1 }) } catch {}`,
  won_and_caught: "await Promise.race([tab.click('#never', { timeout: 1 }), wait(60000)]).catch(() => {})",
  lost_and_caught: `const paying = (async () => await tab.click('#never', { timeout: 100 }))();
    await Promise.race([paying, 1]); try { await paying } catch {}`,
  argument_threw: "try { expect(1).toBe<number>(JSON.parse('{')) } catch {} try { expect(1).toBeee } catch {}",
  kept_matcher: "const { toBe } = expect(1); toBe(1); const one = expect(1); (false ? one.not : one).toBe(1)",
};

Deno.test("a script does not pass because its check never ran, did not finish or could not fail", async (t) => {
  const sources = Object.fromEntries(Object.entries(MISTAKES).map(([name, [source]]) => [name, source]));
  using project = createProject({
    "helper.ts":
      "import assert, { equal } from 'node:assert'; export const same = (a, b) => (assert.ok(a), equal(a, b));",
    ...specFiles({ ...sources, ...SOUND }),
  });
  const run = await runSpecs(project, []);
  for (const [name, [source, message]] of Object.entries(MISTAKES)) {
    await t.step(name, () => {
      assertFailed(run.spec(name), message);
      if (source.includes("\n")) assert.equal(run.spec(name).error.line, source.split("\n").length);
    });
  }
  for (const name of Object.keys(SOUND)) await t.step(`${name} passes`, () => assertPassed(run.spec(name)));
});

const IMPORT = 'import { expect, test as base } from "@playwright/test";';
const withWorker = (tearDown) =>
  `const test = base.extend({ db: [async ({}, use) => { await use(1); ${tearDown} }, { scope: "worker" }] });`;

/** The error of each is on its first line. Playwright Test exits with 1 for all but those about matchers. */
const MODULE_MISTAKES = {
  top_level_soft: ['expect.soft(1).toBe(2);\nbase("a", () => {});', /Expected: 2/],
  soft_in_group: ['base.describe("g", () => { expect.soft(1).toBe(2);\nbase("a", () => {}); });', /Expected: 2/],
  soft_after_last: ['base("a", () => { setTimeout(() => expect.soft(1).toBe(2), 20); });', /Expected: 2/],
  soft_between: [
    `let late; base("a", () => { late = new Promise((go) => setTimeout(() => (go(), expect.soft(1).toBe(2)), 10)); });
    base("b", () => late);`,
    /Expected: 2/,
  ],
  timer_after_last: ['base("a", () => { setTimeout(() => { throw new Error("late"); }, 20); });', /late/],
  interval_after_skip: [
    'base("a", () => { setInterval(() => { throw new Error("late"); }, 20); base.skip(); });',
    /late/,
  ],
  timer_after_expected_failure: [
    'base.fail("a", () => { setTimeout(() => Promise.reject(new Error("late")), 50); expect(1).toBe(2); });',
    /late/,
  ],
  teardown_after_expected_failure: [
    `${withWorker('throw new Error("teardown")')}\ntest.fail("a", ({ db }) => expect(db).toBe(2));`,
    /teardown/,
  ],
  soft_in_teardown: [
    `${withWorker("expect.soft(3).toBe(4)")}\ntest.fail("a", ({ db }) => expect(db).toBe(2));`,
    /Expected: 4/,
  ],
  teardown_before_retry: [
    `let retry; ${withWorker('if (!retry) throw new Error("teardown")')}
    test.describe.configure({ retries: 1 }); test("a", ({ db }, info) => { retry = info.retry; });`,
    /teardown/,
  ],
  no_matcher: ['base("a", () => { expect(1 === 2); });', /has no matcher/],
  uncalled_matcher_in_hook: ['base.afterAll(() => { expect(1).toBeNull; });\nbase("a", () => {});', /never called/],
};

Deno.test("an error around a module's tests fails the run, and names its line", async (t) => {
  const sources = Object.entries(MODULE_MISTAKES).map(([name, [source]]) => [name, `${IMPORT} ${source}`]);
  using project = createProject(specFiles({
    ...Object.fromEntries(sources),
    sound: `${IMPORT}
      base.fail("expected", () => expect.soft(1).toBe(2));
      base("in the background, as Playwright allows", ({ page }) => { page.click("#never").catch(() => {}); });
      base("a distant timer", () => { setTimeout(() => { throw new Error("late"); }, 600000); });`,
  }));
  const { record } = await runSpecs(project, []);
  const failuresIn = (name) => record.specs.filter(({ id, error }) => id.startsWith(`specs/${name}.`) && error);
  for (const [name, [, message]] of Object.entries(MODULE_MISTAKES)) {
    await t.step(name, () => {
      const [failed] = failuresIn(name);
      assert(failed, "Every test passed");
      assertFailed(failed, message);
      assert.equal(failed.error.line, 1);
    });
  }
  assert.deepEqual(failuresIn("sound"), []);
});
