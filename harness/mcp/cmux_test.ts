import { startCmuxHost } from "../support/cmux_host.ts";
import { createProject } from "../support/project.ts";
import { SITE, startMcp } from "./client.ts";
import { exploreAndSave } from "./main_flow.ts";

Deno.test("tabspec mcp on cmux: an exploration becomes a spec", async () => {
  using project = createProject(SITE);
  await using host = await startCmuxHost(project.tmp);
  await using mcp = await startMcp(project, ["--driver", "cmux", ...host.args]);
  await exploreAndSave(mcp, project);
});
