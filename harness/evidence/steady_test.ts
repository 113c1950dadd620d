import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { LIVE_SPECS, liveProject } from "../support/live.ts";
import { specFiles } from "../support/project.ts";

Deno.test("the live application's specs pass behind webServer, and see a change of its content", async () => {
  using project = liveProject(specFiles(LIVE_SPECS));
  assertExit(await runSpecs(project), 0);
  assert(project.takeRequests().includes("POST /api/notes"));
  await using _server = await project.start();
  project.changeContent({ about: "Closed for winter." });
  assert.equal((await runSpecs(project, ["specs/about.spec.ts"])).spec("about").value, "Closed for winter.");
});
