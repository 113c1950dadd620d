import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { html } from "../support/routes.ts";
import { readRunFolder } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";
import { IMPORT, suiteProject } from "./project.ts";

/** Which attempts keep their states: the three of a test that passes at last, and then that of one that passes at once. */
const KEPT = {
  "on": "1111",
  "off": "0000",
  "retain-on-failure": "1100",
  "on-first-retry": "0100",
  "on-all-retries": "0110",
  "retain-on-first-failure": "1000",
  "retain-on-failure-and-retries": "1110",
};

Deno.test("tabspec test --trace", async (t) => {
  using project = suiteProject({
    "playwright.config.ts": `export default { retries: 2, workers: 1, use: { trace: "on" } }`,
    "heading.ts": `export async function write(page, text) {
      await page.setContent("<h1>" + text + "</h1><button disabled>Go</button>");
      await page.locator("button").click({ timeout: 100 }).catch(() => {});
    }`,
    "a.spec.ts": `${IMPORT} import { write } from "./heading.ts";
      test("flaky", async ({ page }, { retry }) => { await write(page, "Retry " + retry); expect(retry).toBe(2); });
      test("steady", ({ page }) => write(page, "Steady"));`,
  });
  for (const [mode, kept] of Object.entries(KEPT)) {
    await t.step(`${mode} keeps states, call logs and a film strip of its attempts`, async () => {
      assertExit(await cli(project, ["test", "--trace", mode, "--out", mode]), 0);
      const attempts = readRunFolder(project.path(mode)).record.specs.flatMap((spec) => [...spec.attempts ?? [], spec]);
      const having = (has) => attempts.map((attempt) => Number(!!has(attempt))).join("");
      const inSteps = (key) => having(({ steps }) => steps.some((step) => step[key]));
      assert.deepEqual([inSteps("snapshots"), inSteps("log"), having(({ film }) => film)], [kept, kept, kept]);
    });
  }

  await t.step("a step in a helper has its lines", () => {
    const { excerpts } = readRunFolder(project.path("on")).record.specs[1];
    assert.match(excerpts.find(({ file, line }) => file === "heading.ts" && line === 3).text, /\.click\(/);
  });

  await t.step("show --attempt chooses among the attempts", async () => {
    const show = (...more) => cli(project, ["show", "on", "--spec", "flaky", ...more]);
    assert.match((await show("--attempt", "1")).stdout, /: failed\n.*At the failure.*Retry 0/s);
    assert.match((await show("--attempt", "2", "--step", "2")).stdout, /Call log:.*disabled.*After: .*Retry 1/s);
    assert.match((await show("--step", "2")).stdout, /Retry 2/);
    const refused = await show("--attempt", "4");
    assertExit(refused, 2);
    assert.match(refused.stderr, /no attempt "4".*from 1 to 3/s);
  });

  await t.step("a page that tests share keeps its pictures in a later test's states", async () => {
    await using server = startServer({
      "/": html(`<img src="/dot.svg"><button>Go</button>`),
      "/dot.svg": () =>
        new Response(`<svg xmlns="http://www.w3.org/2000/svg"/>`, { headers: { "content-type": "image/svg+xml" } }),
    });
    using shared = suiteProject({
      "playwright.config.ts": `export default { use: { trace: "retain-on-failure" } }`,
      "a.spec.ts": `${IMPORT} let page;
        test.beforeAll(async ({ browser }) => { page = await browser.newPage(); });
        test("1 loads", () => page.goto("${server.origin}/"));
        test("2 passes", () => page.click("button"));
        test("3 fails", async () => { await page.click("button"); expect(1).toBe(2); });`,
    });
    assertExit(await cli(shared, ["test", "--out", "run"]), 1);
    const { record, blob } = readRunFolder(shared.path("run"));
    const { earlierResources } = record.specs.find(({ error }) => error);
    assert.match(new TextDecoder().decode(blob(earlierResources[`${server.origin}/dot.svg`])), /^<svg/);
  });

  await t.step("an unknown mode is refused", async () => {
    assertExit(await cli(project, ["test", "--trace", "sometimes"]), 2);
  });
});
