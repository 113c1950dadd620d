import assert from "node:assert/strict";
import { startOwnHost } from "../cmux_driver/stage.ts";
import { cli } from "../support/cli.ts";
import { assertExit, assertLike, assertNoStackTrace, eventually, having } from "../support/expect.ts";
import { assertAllEnded, descendantsOf } from "../support/processes.ts";
import { createProject } from "../support/project.ts";
import { startGates } from "./gate.ts";
import { startService } from "./server.ts";

const stored = (project, shelf) =>
  [...Deno.readDirSync(project.path(`.tabspec/service/${shelf}`))].filter(({ name }) => name.endsWith(".json"))
    .map(({ name }) => project.read(`.tabspec/service/${shelf}/${name}`));

Deno.test("runs and threads outlive the server, however it ends, and no process does", async () => {
  using project = createProject();
  await using site = startGates();
  const args = [...site.args, "--workers", "1"];
  const cutOff = having({ status: "interrupted", exitCode: 130, error: /service stopped/ });
  let service = await startService(project, args, { token: null });
  try {
    assert.match(service.token, /^[0-9a-f]{48}$/);
    const passed = await service.run({ code: `display("kept"); return new Date(0)`, tab: "a", thread: "t" });
    for (const [index, signal] of ["SIGKILL", "SIGTERM"].entries()) {
      const [turn, gate] = [await service.turn("t"), site.gate()];
      turn.write({ type: "call_start", callId: "c" });
      await eventually(async () => assert((await service.get("/api/threads/t")).turns[index].rows.length));
      const request = { code: `display("before ${signal}"); ${gate.code}`, tab: "a", thread: "t", callId: "c" };
      const working = await service.start(request);
      await gate.reached;
      await eventually(() => assert(stored(project, "runs").join().includes(`before ${signal}`)));
      const waiting = await service.start({ code: "1" });

      const started = descendantsOf(service.pid);
      service.signal(signal);
      const [result, last] = await Promise.all([service.done, turn.last]);
      if (signal === "SIGTERM") assertLike([result.code, result.stderr], [0, ""]);
      assert(last?.status !== "ended");
      await turn.cut();
      await assertAllEnded(project, started);

      if (signal === "SIGTERM") project.write({ ".tabspec/service/runs/later.json": { format: 99 } });
      service = await startService(project, args);
      assert.deepEqual(await service.get(`/api/runs/${passed.id}`), passed);
      for (const id of [working, waiting]) assertLike(await service.ended(id), cutOff);
      const { status, error, rows } = (await service.get("/api/threads/t")).turns[index];
      assertLike([status, error], ["broken", /service stopped/]);
      assertLike(rows[0].runs, [having({ id: working, status: "interrupted", output: `before ${signal}\n` })]);
    }
    await eventually(() => assert.match(service.seen.stderr, /Passing over .*later\.json/));

    const taken = await cli(project, ["serve", "--port", new URL(service.origin).port]);
    assertExit(taken, 3);
    assert.match(taken.stderr, /Cannot listen on port \d+: it is in use/);
    assertNoStackTrace(taken.output);
    await using second = await startService(project);
    assert.deepEqual(await second.get("/api/runs"), { runs: [] });
  } finally {
    await service[Symbol.asyncDispose]();
  }
});

Deno.test("without a browser runs fail with the cause, and old ones go while their cards stay", async () => {
  using project = createProject({ "tabspec.json": { keepRuns: 1 } });
  await using service = await startService(project, ["--browser", "./no-such-browser"]);
  const runs = [];
  for (let i = 0; i < 11; i++) runs.push(await service.run({ code: "1", thread: "t" }));
  assertLike(runs[0], having({ status: "failed", exitCode: (code) => assert(code > 1), error: /no-such-browser/ }));
  await eventually(async () => assert.equal((await service.call("GET", `/api/runs/${runs[0].id}`)).status, 404));
  await eventually(() => assert.equal(stored(project, "runs").length, 10));
  assertLike((await service.get("/api/threads/t")).runs[0], having({ id: runs[0].id, status: "failed" }));

  for (let i = 0; i < 10; i++) await service.call("POST", `/api/threads/later-${i}/turn`, "");
  assert.equal((await service.call("GET", "/api/threads/t")).status, 404);
  assert.equal(stored(project, "threads").length, 10);
});

Deno.test("it serves on cmux, and closes a tab that is idle", async () => {
  using project = createProject({ "site/index.html": "<title>Home</title>" });
  await using cmux = await startOwnHost();
  const args = ["--driver", "cmux", ...cmux.args, "--site", "site", "--tab-idle", "1", "--timeout", "200000"];
  await using service = await startService(project, args);
  const view = await service.run({ tab: "a", code: `await tab.goto("/"); return await tab.title()` });
  assertLike(view, having({ status: "passed", value: "Home", record: having({ driver: "cmux" }) }));
  await eventually(async () => assert.deepEqual(await service.get("/api/tabs"), { tabs: [] }));
});

Deno.test("what it cannot honour is refused by name", async () => {
  using project = createProject();
  const refusals = [
    [["--port", "70000"], {}, /"70000" for --port/],
    [["--grep", "x"], {}, /Unknown flag --grep/],
    [[], { TABSPEC_TOKEN: "" }, /TABSPEC_TOKEN: it is empty/],
    [["--secret", "TABSPEC_TOKEN"], { TABSPEC_TOKEN: "long-enough" }, /no script may have/],
  ];
  for (const [args, env, pattern] of refusals) {
    assertLike(await cli(project, ["serve", ...args], { env }), having({ code: 2, stderr: pattern }));
  }
});
