import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Workspace } from "../../src/base/workspace.ts";
import { findBrowser } from "../../src/install/find_browser.ts";
import { serveLocally } from "../../src/network/local_server.ts";
import { siteSource } from "../../src/network/site_files.ts";
import { selectTargets } from "../conformance/targets.ts";
import { runSpecs } from "../support/cli.ts";
import { createProject } from "../support/project.ts";

const ROOT = fileURLToPath(new URL("../../fixtures/playwright", import.meta.url));
const PLAYWRIGHT = fileURLToPath(new URL("../../node_modules/@playwright/test/cli.js", import.meta.url));

/** A title says what must become of its test, so that the two tools cannot agree by both being broken. */
function meantVerdict(id) {
  return /> (fails|skipped|flaky|timedOut):[^>]*$/.exec(id)?.[1] ?? "passed";
}

function* testsIn({ title, suites = [], specs = [] }, titles = []) {
  for (const spec of specs) yield [[...titles, title, spec.title].filter(Boolean).join(" > "), spec.tests[0]];
  for (const suite of suites) yield* testsIn(suite, [...titles, title]);
}

async function runPlaywright(project) {
  await using site = serveLocally(
    siteSource({ workspace: new Workspace(ROOT), mounts: { "/": `${ROOT}/site` } }, () => {}),
  );
  const env = {
    BASE_URL: site.url,
    BROWSER: (await findBrowser({ headed: false })).path,
    OUTPUT_DIR: `${project.tmp}/playwright`,
    CI: "",
  };
  const { stdout } = await new Deno.Command("node", { args: [PLAYWRIGHT, "test"], cwd: ROOT, env, stderr: "inherit" })
    .output();
  const report = JSON.parse(new TextDecoder().decode(stdout));
  assert.deepEqual(report.errors, []);
  return [...testsIn(report)].map(([id, { status, results }]) => {
    const failure = results.at(-1)?.status === "timedOut" ? "timedOut" : "fails";
    return {
      id: `specs/${id}`,
      verdict: { expected: "passed", unexpected: failure }[status] ?? status,
      detail: results.at(-1)?.error?.message,
    };
  });
}

function assertAsMeant(tests) {
  assert(tests.length > 0);
  assert.deepEqual(tests.filter(({ id, verdict }) => verdict !== meantVerdict(id)), []);
}

Deno.test("the same specs get the same verdicts from Playwright Test and from tabspec", async (t) => {
  using project = createProject();
  const theirs = await runPlaywright(project);
  await t.step("Playwright Test", () => assertAsMeant(theirs));

  for (const target of selectTargets().filter(({ name }) => name !== "chromium-host-0.64")) {
    await t.step(target.name, async () => {
      await using host = await target.setUp?.(project);
      const isCmux = target.name !== "headless";
      // Those that need what cmux lacks say so, and those without a page would show nothing new there.
      const chosen = isCmux ? ["--grep-invert", "@headless|(order|statuses)\\.spec\\.ts(?! > tabs)"] : [];
      // Where views share one selection, a test that types must run alone.
      const workers = target.serialGroups ? "1" : "3";
      const { record } = await runSpecs(
        project,
        ["--workers", workers, ...chosen, ...target.args, ...host?.args ?? []],
        {
          cwd: ROOT,
        },
      );
      const ours = record.specs.map(({ id, status, flaky, error }) => (
        { id, verdict: flaky ? "flaky" : status === "failed" ? "fails" : status, detail: error?.message }
      ));
      assertAsMeant(ours);
      if (!isCmux) assert.deepEqual(ours.map(({ id }) => id), theirs.map(({ id }) => id).sort());
    });
  }
});
