import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { assertAllEnded, descendantsOf } from "../support/processes.ts";
import { createProject } from "../support/project.ts";
import { connect, openTab, runHost } from "./client.ts";

Deno.test("cmux-host replaces a stale socket, keeps a live one, and cleans up on a signal", async () => {
  const project = createProject();
  {
    // Closing removes only the name that the listener knows.
    using _listener = Deno.listen({ transport: "unix", path: project.path("old.sock") });
    Deno.linkSync(project.path("old.sock"), project.path("host.sock"));
  }
  await using host = await runHost(["--password", "sesame"], project);
  assert.equal(Deno.statSync(host.socket).mode & 0o777, 0o600);

  const second = await cli(project, ["cmux-host", "--socket", host.socket]);
  assert.equal(second.code, 3);
  assert.match(second.stderr, /another program listens there/);

  using client = await connect(host.socket);
  assert.equal(await client.say("auth sesame"), "OK: Authenticated");
  assert.equal((await client.ok("system.capabilities")).access_mode, "password");
  assert.equal((await client.error("surface.close")).message, "Cannot close the last surface");

  const started = descendantsOf(host.pid);
  host.signal("SIGINT");
  assert.equal((await host.done).code, 0);
  assert.deepEqual([await client.line(), project.has("host.sock")], [null, false]);
  await assertAllEnded(project, started);
});

Deno.test("cmux-host refuses bad flags and a path that is no socket", async () => {
  using project = createProject({ "notes.txt": "mine" });
  for (
    const [args, code, message] of [
      [[], 2, /--socket is required/],
      [["--socket", "a.sock", "--dialect", "0.63"], 2, /Write --dialect latest or 0\.64 or 0\.64\.20/],
      [["--socket", "a.sock", "--language", "de"], 2, /Write --language en or ja/],
      [["--socket", "a.sock", "--screenshot-mismatches", "few"], 2, /Give a whole number/],
      [["--socket", "a.sock", "--screenshot-mismatches", "1", "--dialect", "0.64.20"], 2, /checks no screenshots/],
      [["--socket", "notes.txt"], 3, /is not a socket/],
    ]
  ) {
    const result = await cli(project, ["cmux-host", ...args]);
    assert.equal(result.code, code);
    assert.match(result.stderr, message);
  }
  assert.equal(project.read("notes.txt"), "mine");
});

Deno.test("cmux-host speaks Japanese with the same codes, and fails screenshots on demand", async () => {
  await using host = await runHost(["--language", "ja", "--screenshot-mismatches", "2"]);
  await using tab = await openTab(host.socket);
  for (
    const [method, params, code] of [
      ["dialog.accept", {}, "not_found"],
      ["viewport.set", { width: 0 }, "invalid_params"],
      ["cookies.clear", {}, "invalid_params"],
      ["set_input_files", { selector: "input", files: ["relative"] }, "invalid_params"],
      ["reload", { surface_id: "surface:99" }, "invalid_params"],
      ["eval", { script: "var a = []; a[0] = a" }, "js_error"],
    ]
  ) {
    const error = await tab.error(method, params);
    assert.deepEqual([error.code, /\p{Script=Hiragana}/u.test(error.message)], [code, true], error.message);
  }
  const shoot = async () => (await tab.send("screenshot")).error?.code;
  assert.deepEqual([await shoot(), await shoot(), await shoot()], [
    "screenshot_mismatch",
    "screenshot_mismatch",
    undefined,
  ]);
});
