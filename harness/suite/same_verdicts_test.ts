/** `fixtures/suite` is a suite as teams write them. Both runners must make the same of it. */
import assert from "node:assert/strict";
import { globSync } from "tinyglobby";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { envFor, suiteProject, underPlaywright, verdictsOf } from "./project.ts";

/** A title says what must become of its test, so that the two cannot agree by both being broken. */
function assertAsMeant(verdicts) {
  assert(verdicts.length > 0);
  const meant = (name) => /> (fails|skipped|flaky|timedOut):[^>]*$/.exec(name)?.[1] ?? "passed";
  assert.deepEqual(verdicts.filter(([name, verdict]) => verdict !== meant(name)), []);
}

function takeResults(project) {
  const verdicts = verdictsOf(project.read("report.json"));
  const happened = project.read("happened.txt");
  for (const name of ["report.json", "happened.txt"]) Deno.removeSync(project.path(name));
  assertAsMeant(verdicts);
  const baselines = globSync("tests/*-snapshots/**", { cwd: project.root }).sort();
  const lastFailed = JSON.parse(project.read("test-results/.last-run.json")).failedTests.sort();
  return { verdicts: verdicts.map(([name, verdict]) => [name, verdict]), happened, baselines, lastFailed };
}

Deno.test("a suite with projects, servers, setup, fixtures and baselines gets the same verdicts from both runners", async () => {
  using project = suiteProject({}, "suite");
  const env = await envFor();
  assertExit(await underPlaywright(project, ["--update-snapshots"], env), 1);
  // Playwright attaches each baseline that it writes.
  const [theirs, theirCounts] = [
    takeResults(project),
    project.read("counts.txt").replace(/ \| [^|\n]*-(expected|actual)\.[^|\n]*?(?= \||$)/gm, ""),
  ];
  assertExit(await cli(project, ["test", "--update-snapshots=none", "--out", project.out], { env }), 1);
  assert.deepEqual(takeResults(project), theirs);
  assert.equal(project.read("counts.txt"), theirCounts);
  assert.equal(project.has(".auth/ada.json"), false);
  assertExit(await cli(project, ["report", project.out]), 0);
});

Deno.test("a worker fixture and its page last across files, under both runners", async () => {
  using project = suiteProject({}, "suite");
  const [env, args] = [await envFor(), ["-c", "one_worker.config.mjs"]];
  assertExit(await underPlaywright(project, args, env), 0);
  const theirs = takeResults(project);
  assertExit(await cli(project, ["test", ...args], { env }), 0);
  assert.deepEqual(takeResults(project), theirs);
  assert.equal(theirs.happened, "worker of visits ends with its page open\n");
});
