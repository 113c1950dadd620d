import assert from "node:assert/strict";
import { Progress } from "../../src/base/progress.ts";
import { connectCmux } from "../../src/drivers/cmux/socket/mod.ts";
import { anyResult } from "../../src/drivers/cmux/surface.ts";
import { cli, startCli } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { all, assertExit, assertLike, assertNoStackTrace, eventually, not } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const SELF_TEST = ["doctor", "--driver", "cmux", "--self-test"];
const UNHARMED = /^passed +your cookies\npassed +your tabs\npassed +your focus\npassed +your profiles$/m;

/** A cmux in which the user has a tab open and is logged in. */
async function usersCmux(project, options) {
  await using owned = new AsyncDisposableStack();
  const host = owned.use(await startCmuxHost(project.tmp, options));
  const site = owned.use(startServer({ "/bank": html("<title>Bank</title>") }));
  const client = owned.use(await connectCmux({ socket: host.socket }));
  const progress = owned.use(new Progress());
  const call = (method, params = {}) => client.request(progress, method, params, anyResult);
  const { surface_id } = await call("browser.open_split", { url: `${site.origin}/bank` });
  await call("browser.cookies.set", { surface_id, name: "login", value: "hunter2", domain: "127.0.0.1" });
  const resources = owned.move();
  return {
    call,
    surface_id,
    args: [...SELF_TEST, ...host.args],
    env: { HOME: project.tmp, XDG_CACHE_HOME: project.tmp },
    belongings: async () => [
      (await call("surface.list")).surfaces.map(({ id, focused, selected_in_pane }) => [id, focused, selected_in_pane]),
      await call("browser.profiles.list"),
      (await call("browser.cookies.get", { surface_id })).cookies,
    ],
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

function assertFitToPaste({ output }, project) {
  assertLike(output, not(/hunter2|bank|:\/\//i));
  assert(!output.includes(project.tmp));
  assertNoStackTrace(output);
}

Deno.test("the self-test passes by both ways on the newest cmux, and leaves it as it was", async () => {
  using project = createProject();
  await using cmux = await usersCmux(project, { engine: "webkit", dialect: "latest" });
  const before = await cmux.belongings();
  const result = await cli(project, cmux.args, { env: cmux.env });
  assertExit(result, 0);
  assertLike(
    result.stdout,
    all(
      /^has: \d+ methods, profiles, .*real dialogs$/m,
      /^passed +a hidden page runs scripts.*frames: false.*visibility: hidden/m,
      /^By the methods\n[^]*^lacking +CSS :hover \(only the REPL has it\)[^]*^By the REPL\n[^]*^passed +CSS :hover$/m,
      UNHARMED,
      /^\d+ passed, 0 failed, \d+ lacking$/m,
    ),
  );
  assertFitToPaste(result, project);
  assert.deepEqual(await cmux.belongings(), before);
});

Deno.test("the self-test, in the user's own profile", async (t) => {
  using project = createProject();
  await using cmux = await usersCmux(project, { engine: "chromium", dialect: "0.64" });
  const before = await cmux.belongings();
  const reaching = (live, pattern) => live.reach(eventually(() => assert.match(live.seen.stdout, pattern)));

  await t.step("takes all back when it is interrupted", async () => {
    await using live = startCli(project, cmux.args, { env: cmux.env });
    await reaching(live, /a strict CSP$/m);
    live.signal("SIGINT");
    const result = await live.done;
    assertExit(result, 130);
    assertLike(
      result.stdout,
      all(/^lacks: profiles, trusted keys/m, UNHARMED, /^Interrupted after \d+ passed, 0 failed/m),
    );
    assertFitToPaste(result, project);
    assert.deepEqual(await cmux.belongings(), before);
  });

  await t.step("says what it expected and got, and notices a cookie that has gone", async () => {
    await using live = startCli(project, [...cmux.args, "--cmux-way", "repl"], { env: cmux.env });
    await reaching(live, /What the driver assumes/);
    await cmux.call("browser.cookies.clear", { surface_id: cmux.surface_id, name: "login" });
    const result = await live.done;
    assertExit(result, 1);
    assertLike(
      result.stdout,
      all(
        /^failed +the REPL \(cmux answers method_not_found\)$/m,
        /^failed +your cookies\n +expected {"gone":0,"added":0}\n +got {"gone":1,"added":0}$/m,
      ),
    );
    assertFitToPaste(result, project);
  });
});

Deno.test("the self-test is refused with another driver, and needs a cmux", async () => {
  using project = createProject();
  const absent = ["--cmux-socket", project.path("absent.sock")];
  const refusals = [
    [["doctor", "--self-test", ...absent], 2, /Cannot use --self-test with the headless driver/],
    [[...SELF_TEST, ...absent, "--headed"], 2, /--headed/],
    [[...SELF_TEST, ...absent], 3, /Start cmux/],
  ];
  for (const [args, code, pattern] of refusals) {
    const result = await cli(project, args);
    assertExit(result, code);
    assertLike(result.stderr, pattern);
  }
});
