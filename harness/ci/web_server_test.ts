import assert from "node:assert/strict";
import { cli, runSpecs, startCli, startRun } from "../support/cli.ts";
import { assertExit, assertNoStackTrace, assertPassed, eventually } from "../support/expect.ts";
import { assertAllEnded, descendantsOf } from "../support/processes.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate, html } from "../support/routes.ts";
import { freePort, reserveDeadOrigin, startServer } from "../support/server.ts";

/** Its children are hard to end: one is orphaned in a session of its own, one has no environment and ignores SIGTERM.
 The second is left out where the server is to die, which could be before the child has been seen. */
const SERVER = `
import { spawn } from "node:child_process";
const here = Deno.env.get("TMPDIR"), apart = { detached: true, stdio: "ignore" };
spawn("/bin/sh", ["-c", '(while sleep 1; do :; done) &', here], apart);
if (!Deno.env.has("KEY")) spawn("/usr/bin/env", ["-i", "/bin/sh", "-c", 'trap "" TERM; while /bin/sleep 1; do :; done', here], apart);
Deno.writeTextFileSync("starts", Deno.pid + "\\n", { append: true });
Deno.serve({ hostname: "127.0.0.1", port: Number(Deno.env.get("PORT")), onListen() {} }, ({ url }) => {
  if (url.endsWith("/die")) console.error("out of " + Deno.env.get("KEY")), Deno.exit(7);
  return new Response("<title>served</title>", { headers: { "content-type": "text/html" } });
});`;
const TITLE = `await tab.goto("/"); return tab.title();`;

function served(specs, config = {}) {
  const port = freePort();
  const webServer = {
    command: `"${Deno.execPath()}" run -A --no-config server.js "$TMPDIR"`,
    port,
    cwd: "app",
    env: { PORT: port },
    gracefulShutdown: { signal: "SIGTERM", timeout: 50 },
  };
  return createProject({ "tabspec.json": { webServer, ...config }, "app/server.js": SERVER, ...specFiles(specs) });
}

const startsOf = (project) => project.read("app/starts").trim().split("\n").map(Number);

Deno.test("a web server is the base URL of a run and of its rerun, and all its processes go", async () => {
  using project = served({ a: TITLE });
  const run = await runSpecs(project);
  assertExit(run, 0);
  assertPassed(run.spec("a"), "served");
  // The rerun would be refused if the first server still answered.
  assertExit(await cli(project, ["verify", project.out, "--rerun"]), 0);
  assert.equal(startsOf(project).length, 2);
  await assertAllEnded(project, []);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  Deno.test(`${signal} leaves no process of a web server`, async () => {
    const held = gate();
    await using other = startServer({ "/": held.hold });
    using project = served({ a: `await tab.goto("${other.origin}/")` });
    await using live = startRun(project);
    await live.reach(held.reached);
    const started = descendantsOf(live.pid);
    assert(started.some(({ command }) => command.includes("trap")));
    live.signal(signal);
    if (signal === "SIGINT") assertExit(await live.done, 130);
    await assertAllEnded(project, started);
  });
}

Deno.test("a web server that dies during the run is named, with its output and without secrets", async () => {
  using project = served({ a: `await tab.goto("/die")` }, { secrets: ["KEY"] });
  const run = await runSpecs(project, [], { env: { KEY: "correct-horse-battery" } });
  assertExit(run, 3);
  assert.match(run.stderr, /stopped during the run: it exited with code 7\nIts output:\n {2}\| out of \S+/);
  assert.doesNotMatch(run.output, /correct-horse/);
  await assertAllEnded(project, []);
});

Deno.test("--watch keeps a web server up between runs", async () => {
  using project = served({ a: TITLE });
  await using live = startCli(project, ["run", "--watch"]);
  const runs = (count) =>
    live.reach(eventually(() => assert.equal(live.seen.stderr.split("Watching").length, count + 1)));
  await runs(1);
  project.write(specFiles({ a: `${TITLE} // edited` }));
  await runs(2);
  assert.equal(live.seen.stdout.match(/1 passed/g).length, 2);
  assert.equal(startsOf(project).length, 1);
});

Deno.test("a web server that cannot be used", async (t) => {
  using dead = await reserveDeadOrigin();
  await using running = startServer({ "/": html("<title>running</title>") });
  using project = createProject(specFiles({ a: TITLE }));
  const url = dead.origin;
  const cases = [
    [{ command: "echo no such script; exit 4", url }, 3, /exited with code 4 before .* was up\n.*\n.*no such script/],
    [{ command: "sleep 60", url, timeout: 100 }, 3, /is not up after 100 ms/],
    [[{ command: "true", url: running.origin }], 3, /answers already\nNext: .*reuseExistingServer/],
    [{ command: "true", url, cwd: "gone" }, 2, /there is no folder/],
    [{ command: "true" }, 2, /"webServer" in tabspec.json: expected either "url" or "port"/],
    [{ command: "true", url, timout: 1 }, 2, /Unknown key "webServer.timout".*\n.*"timeout"/],
  ];
  for (const [webServer, code, message] of cases) {
    await t.step(message.source, async () => {
      project.write({ "tabspec.json": { webServer } });
      const result = await cli(project, ["run", "--no-speculate"]);
      assertExit(result, code);
      assert.match(result.stderr, message);
      assertNoStackTrace(result.output);
    });
  }
  await t.step("is not started for --list", async () => {
    project.write({ "tabspec.json": { webServer: { command: "touch started", url } } });
    const result = await cli(project, ["run", "--list"]);
    assertExit(result, 0);
    assert.match(result.stdout, /specs\/a.spec.ts/);
    assert(!project.has("started"));
  });
  await t.step("is not started if one is reused", async () => {
    const webServer = { command: "touch started", url: running.origin, reuseExistingServer: true };
    project.write({ "tabspec.json": { webServer } });
    assertPassed((await runSpecs(project)).spec("a"), "running");
    assert(!project.has("started"));
  });
});

Deno.test("flags that send the specs elsewhere leave the web server out", async () => {
  const { resolveSettings } = await import("../../src/config/settings.ts");
  using project = createProject({ "public/index.html": "" });
  const count = (flags, config) =>
    resolveSettings(project.root, { webServer: [{ command: "x", port: 3000 }], ...config }, flags, project.root)
      .webServer.length;
  assert.deepEqual([{ site: "public" }, { baseUrl: "http://localhost:4000" }, { replay: "har" }].map((f) => count(f)), [
    0,
    0,
    0,
  ]);
  assert.deepEqual([count({}), count({ baseUrl: "http://127.0.0.1:3000/app/" }), count({}, { site: "public" })], [
    1,
    1,
    1,
  ]);
});
