import assert from "node:assert/strict";
import { runSpecs, startRun } from "../support/cli.ts";
import { assertExit, assertPassed } from "../support/expect.ts";
import { assertAllEnded, browserOf, descendantsOf, signalAll, treeOf } from "../support/processes.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

/** Starts a run and holds its spec `b` in a navigation. `a` has passed by then, and `c` has not begun. */
async function heldRun(source = `await tab.goto("/")`) {
  await using owned = new AsyncDisposableStack();
  const page = gate();
  const server = owned.use(startServer({ "/": page.hold }));
  const project = owned.use(createProject(specFiles({ a: "return 1", b: source, c: "return 3" })));
  const live = owned.use(startRun(project, ["--workers", "1", "--base-url", server.origin]));
  await live.reach(page.reached);
  // Without these, finding nothing afterwards would prove nothing.
  browserOf(live.pid);
  assert.notDeepEqual(project.profiles(), []);
  return Object.assign(owned.move(), { project, live, page, started: descendantsOf(live.pid) });
}

// The script spins, so it cannot notice by itself that its parent is gone.
const SPINNING = `tab.goto("/"); await wait(1); for (;;);`;

for (const [outcome, source, code] of [["success", undefined, 0], ["failure", `await tab.goto("/"); assert(0)`, 1]]) {
  Deno.test(`${outcome} leaves no process or profile`, async () => {
    await using held = await heldRun(source);
    held.page.open();
    assertExit(await held.live.done, code);
    await assertAllEnded(held.project, held.started);
    assert.deepEqual(held.project.profiles(), []);
  });
}

Deno.test("SIGINT exits with 130, writes what ran so far and leaves no process or profile", async () => {
  await using held = await heldRun();
  held.live.signal("SIGINT");
  const run = await held.live.finish();
  assertExit(run, 130);
  assert.equal(run.record.status, "interrupted");
  assertPassed(run.spec("a"), 1);
  assert.deepEqual([run.spec("b").status, run.spec("b").steps[0].call], ["interrupted", "tab.goto"]);
  assert.match(run.spec("c").status, /interrupted|skipped/);
  await assertAllEnded(held.project, held.started);
  assert.deepEqual(held.project.profiles(), []);
});

Deno.test("SIGTERM leaves no process or profile, even with a script that spins", async () => {
  await using held = await heldRun(SPINNING);
  held.live.signal("SIGTERM");
  assert.notEqual((await held.live.done).code, 0);
  await assertAllEnded(held.project, held.started);
  assert.deepEqual(held.project.profiles(), []);
});

Deno.test("SIGKILL leaves no process, even with a script that spins, and the profile goes at the next start", async () => {
  await using held = await heldRun(SPINNING);
  held.live.signal("SIGKILL");
  await assertAllEnded(held.project, held.started);
  assertExit(await runSpecs(held.project, ["specs/a.spec.ts"]), 0);
  assert.deepEqual(held.project.profiles(), []);
});

Deno.test("a start removes the folder of a run that lost its watchdog too, and nothing that only looks like one", async () => {
  await using held = await heldRun();
  const { project, started } = held;
  const [orphan] = project.profiles();
  const mark = project.read(`../tmp/${orphan}/.tabspec-scratch`);
  signalAll(started.filter(({ command }) => command.startsWith("/bin/sh -c")));
  signalAll(treeOf(held.live.pid));
  await assertAllEnded(project, started);
  assert.deepEqual(project.profiles(), [orphan]);

  const usersOwn = {
    "../tmp/tabspec-20261227-notes/todo.txt": "Keep",
    "../tmp/tabspec-20261227-file": "Keep",
    [`../tmp/${orphan}copy/.tabspec-scratch`]: mark,
  };
  project.write(usersOwn);
  assertExit(await runSpecs(project, ["specs/a.spec.ts"]), 0);
  assert.equal(project.profiles().includes(orphan), false);
  for (const [name, text] of Object.entries(usersOwn)) assert.equal(project.read(name), text);
});

Deno.test("a start leaves the profile of a live run alone", async () => {
  await using held = await heldRun();
  const profiles = held.project.profiles();
  assertExit(await runSpecs({ ...held.project, out: held.project.path("../second") }, ["specs/a.spec.ts"]), 0);
  assert.deepEqual(held.project.profiles(), profiles);
  held.page.open();
  assertExit(await held.live.done, 0);
});
