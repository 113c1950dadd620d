import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { cli, startCli, TABSPEC } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { assertAllEnded } from "../support/processes.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { assertEnds, createShell } from "./shell.ts";

const CONFIG = { "tabspec.json": { timeout: 120_000 } };

Deno.test("the background process", async (t) => {
  await using shell = createShell(CONFIG);
  const { project, exec, tabs, expecting } = shell;

  await t.step("first uses at once share one, behind a private socket", async () => {
    const replies = await Promise.all([exec("const a = 1"), exec("const b = 2")]);
    assert.deepEqual(replies.map((reply) => /Script (\d)/.exec(reply)[1]).sort(), ["1", "2"]);
    assert.match(await exec("return a + b"), /Returned: 3/);
    assert.equal(Deno.statSync(shell.folder).mode & 0o777, 0o700);
    assert(Deno.statSync(shell.fileEnding(".sock")).isSocket);
  });

  await t.step("killed, it leaves nothing running, and the next says what is gone", async () => {
    const begun = Promise.withResolvers();
    await using server = startServer({ "/begun": () => (begun.resolve(), new Response("")) });
    await using running = startCli(project, ["exec", `await tab.goto("${server.origin}/begun"); await wait(1e6)`]);
    await running.reach(begun.promise);
    Deno.kill(shell.pid(), "SIGKILL");
    const cut = await running.done;
    assertExit(cut, 3);
    assert.match(cut.stderr, /ended during this call/);
    await assertAllEnded(project, []);
    assert.match(await tabs(), /"main": closed \(the background process was killed\)/);
    assert.match(await expecting(3, ["exec", "return a"]), /did not run.*was killed.*page and variables are gone/);
    assert.match(await exec("return typeof a"), /Returned: "undefined"\nScript 1 passed/);
  });

  await t.step("another version of tabspec replaces it, but not to give help", async () => {
    const other = project.path("../other");
    cpSync(dirname(TABSPEC), join(other, "dist"), { recursive: true });
    Deno.symlinkSync(join(dirname(TABSPEC), "../node_modules"), join(other, "node_modules"));
    project.write({ "../other/dist/build_id.js": "newer", "../other/package.json": { type: "module" } });
    const upgraded = { wrap: ([, ...args]) => [join(other, "dist/tabspec.js"), ...args] };
    const old = shell.pid();
    await expecting(0, ["exec", "--help"], upgraded);
    assert.match(await exec("1"), /Script 2 passed/);
    assert.match(await expecting(3, ["exec", "1"], upgraded), /another version of tabspec took over/);
    await assertEnds(old);
  });

  await t.step("idle, it ends, and the next says so", async () => {
    await exec("--idle-timeout", "1", "1");
    await assertEnds(shell.pid());
    await assertAllEnded(project, []);
    assert.match(await expecting(3, ["exec", "1"]), /closed \(idle for 1 ms\)/);
  });

  await t.step("it ends when its socket is removed", async () => {
    await exec("1");
    Deno.removeSync(shell.fileEnding(".sock"));
    await assertEnds(shell.pid());
    assert.match(await tabs(), /socket or workspace was removed/);
  });
});

Deno.test("a socket's folder that others can open is refused", async () => {
  using project = createProject();
  const folder = `${project.tmp}/tabspec_tabs_${Deno.uid()}`;
  Deno.mkdirSync(folder);
  Deno.chmodSync(folder, 0o755);
  const result = await cli(project, ["tabs"]);
  assertExit(result, 3);
  assert.match(result.stderr, /not a folder that only you can open\nNext: /);
});

Deno.test("a TMPDIR that is too long for a socket is passed over", async () => {
  using project = createProject();
  const TMPDIR = join(project.tmp, "long".repeat(30));
  Deno.mkdirSync(TMPDIR);
  const result = await cli(project, ["tabs"], { env: { TMPDIR } });
  assertExit(result, 0);
  assert.equal(result.stdout, "There are no tabs. tabspec exec opens one\n");
  assert.deepEqual([...Deno.readDirSync(TMPDIR)], []);
});

Deno.test("a warm call loads one small file, and none of Node's modules", () => {
  const code = Deno.readTextFileSync(join(dirname(TABSPEC), "warm_call.js"));
  assert.doesNotMatch(code, /^import /m);
  assert(code.length < 20_000, `It has ${code.length} characters`);
});

Deno.test("init --skill writes only the skill, where it is asked to", async () => {
  using project = createProject();
  assertExit(await cli(project, ["init", "--skill"]), 0);
  assert.match(project.read(".claude/skills/tabspec/SKILL.md"), /^---\nname: tabspec\ndescription: [^]*tabspec exec/);
  assert(!project.has("specs"));
  assertExit(await cli(project, ["init", "--skill", "--skill-dir", ".agents/skills"]), 0);
  assert(project.has(".agents/skills/tabspec/SKILL.md"));
  assertExit(await cli(project, ["init", "--skill-dir", "skills"]), 2);
});
