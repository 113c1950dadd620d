import assert from "node:assert/strict";
import { ask } from "../cmux_driver/proxy.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { eventually } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { SITE, startMcp } from "./client.ts";
import { exploreAndSave } from "./main_flow.ts";

Deno.test("tabspec mcp on cmux", async (t) => {
  using project = createProject(SITE);
  await using host = await startCmuxHost(project.tmp);
  await using mcp = await startMcp(project, ["--driver", "cmux", ...host.args]);

  await t.step("an exploration becomes a spec", () => exploreAndSave(mcp, project));

  await t.step("a tab attaches to a surface, is saved from where that was, and leaves it open", async () => {
    const page = () => new Response("<title>Mine</title>", { headers: { "content-type": "text/html" } });
    await using server = startServer({ "/mine": page });
    const { surface_id: surface } = await ask(host.socket, "browser.open_split", { url: `${server.origin}/mine` });
    const isShown = async () =>
      assert.equal(
        (await ask(host.socket, "browser.eval", { surface_id: surface, script: "document.title" })).value,
        "Mine",
      );
    await eventually(isShown, 60_000);

    await mcp.run("mine", `assert.equal(await tab.title(), "Mine");`, { surface });
    await mcp.ok("save_spec", { tab: "mine", path: "mine.spec.ts" });
    assert(project.read("mine.spec.ts").startsWith(`await tab.goto("${server.origin}/mine");`));
    assert.match(await mcp.ok("close_tab", { tab: "mine" }), /stays open/);
    await isShown();
  });
});
