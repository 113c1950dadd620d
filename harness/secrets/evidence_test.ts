/** Secrets and the digests, the cache and a rerun. */
import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { stepOf } from "../support/run_folder.ts";
import { assertNoLeak } from "./leaks.ts";

const [FIRST, SECOND] = ["Zq7vK9wXr4mT8yLp2", 'Hn3 "bV+6/&cJ5dF1gS0aQ'];

Deno.test("another secret gives the same digests, but is not served from the cache", async () => {
  using project = createProject({
    "tabspec.json": { site: "public", redact: false },
    "public/index.html": '<input type="password">',
    ...specFiles({
      a: `await tab.goto("/?t=" + encodeURIComponent(secret("TOKEN")));
        await tab.fill("input", "shown-1234");
        await tab.evaluate((body) => fetch("/", { method: "POST", body }).then((r) => r.text()), btoa(secret("TOKEN") + "!"));
        return secret("TOKEN");`,
    }),
  });
  const run = (TOKEN) => runSpecs(project, ["--cache", "--secret", "TOKEN"], { env: { TOKEN } });
  const runs = [await run(FIRST), await run(SECOND), await run(FIRST)];
  assert.deepEqual(runs.map(({ code, spec }) => [code, spec("a").cached]), [[0, false], [0, false], [0, true]]);
  assert.equal(runs[1].record.digest, runs[0].record.digest);
  assert.equal(stepOf(runs[0].spec("a"), "tab.fill").args[1], "shown-1234", "redact: false keeps typed passwords");

  const rerun = (...args) => cli(project, ["verify", project.out, "--rerun", ...args], { env: { TOKEN: SECOND } });
  const [refused, again] = await Promise.all([rerun(), rerun("--secret", "TOKEN")]);
  assertExit(refused, 2);
  assert.match(refused.stderr, /Add --secret TOKEN/);
  assertExit(again, 0);
  const output = [...runs, again].map(({ output }) => output).join();
  assertNoLeak([FIRST, SECOND], output, [project.out, project.path(".tabspec")]);
});

Deno.test("a secret that cannot be hidden is refused, and a refusal shows no secret", async () => {
  using project = createProject(specFiles({ a: "return 1" }));
  const refusals = [
    [{}, [], /TOKEN: that environment variable is not set/],
    [{ TOKEN: " " }, [], /TOKEN: that environment variable is empty/],
    [{ TOKEN: "abc" }, [], /shorter than 6 characters/],
    [{ TOKEN: FIRST }, ["--site", FIRST], /Cannot serve "__redacted\.TOKEN__"/],
  ];
  await Promise.all(refusals.map(async ([env, args, message]) => {
    const result = await cli(project, ["run", "--secret", "TOKEN", ...args], { env });
    assertExit(result, 2);
    assert.match(result.stderr, message);
  }));
});
