import assert from "node:assert/strict";
import { globSync } from "tinyglobby";
import { cli } from "../support/cli.ts";
import { assertExit, eventually } from "../support/expect.ts";
import { assertAllEnded, descendantsOf } from "../support/processes.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { startMcp } from "./client.ts";

Deno.test("an idle tab closes, says so once, and can still be saved", async () => {
  using project = createProject({ "tabspec.json": { timeout: 120_000 } });
  await using mcp = await startMcp(project, ["--idle-timeout", "1"]);
  await mcp.run("main", "const kept = 1; await wait(20); return await tab.title();");
  await eventually(async () => assert.match(await mcp.ok("list_tabs"), /"main": closed \(idle/));
  assert.match(await mcp.refused("run_script", { code: "return kept" }), /did not run.*page and variables are gone/);
  await mcp.ok("save_spec", { path: "late.spec.ts" });
  assert.match(await mcp.run("main", "return typeof kept"), /Returned: "undefined"\nScript 1 passed/);

  const started = descendantsOf(mcp.pid);
  await mcp.client.close();
  await assertAllEnded(project, started);
});

Deno.test("mcp ends with its input, and refuses flags that it cannot honour", async () => {
  using project = createProject();
  const [ended, watch, tabs] = await Promise.all(
    [[], ["--watch"], ["--max-tabs", "0"]].map((args) => cli(project, ["mcp", ...args], { stdin: "not JSON\n" })),
  );
  assertExit(ended, 0);
  assert.equal(ended.stdout, "");
  assertExit(watch, 2);
  assert.match(watch.stderr, /--watch/);
  assertExit(tabs, 2);
  assert.match(tabs.stderr, /Invalid value "0" for --max-tabs/);
});

Deno.test("cancelling run_specs or save_spec stops its run", async () => {
  using project = createProject({ "tabspec.json": { timeout: 2e6, actionTimeout: 2e6 } });
  let cancel;
  const hang = () => (cancel.abort(), new Response(new ReadableStream()));
  await using server = startServer({ "/": () => cancel ? hang() : new Response("Quick") });
  const code = `await tab.goto("${server.origin}/");`;
  project.write({ "specs/slow.spec.ts": code });
  await using mcp = await startMcp(project);
  await mcp.run("main", code);
  const statuses = () =>
    globSync(".tabspec/runs/*/run.json", { cwd: project.root }).map((path) => JSON.parse(project.read(path)).status);

  const expected = [];
  for (const [tool, args] of [["run_specs", {}], ["save_spec", { path: "saved.spec.ts" }]]) {
    cancel = new AbortController();
    await assert.rejects(mcp.call(tool, args, { signal: cancel.signal }));
    expected.push("interrupted");
    await eventually(() => assert.deepEqual(statuses(), expected));
  }
  assert.match(await mcp.run("main", `return await tab.text("body")`), /Quick/);
});
