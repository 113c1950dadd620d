/** In this process, so that the time limits can be short. */
import assert from "node:assert/strict";
import { startHost } from "../../src/cmux_host/mod.ts";
import { eventually } from "../support/expect.ts";
import { descendantsOf } from "../support/processes.ts";
import { createProject } from "../support/project.ts";
import { connect, openTab } from "./client.ts";

const LOOSE = { sanitizeOps: false, sanitizeResources: false };

for (const [engine, dialect] of [["chromium", "latest"], ["chromium", "0.64"], ["webkit", "latest"]]) {
  const ignore = engine === "webkit" && Deno.build.os !== "linux";
  Deno.test(`a hung page on ${engine}, dialect ${dialect}`, { ...LOOSE, ignore }, async () => {
    using project = createProject();
    const socket = project.path("a.sock");
    await using _host = await startHost({ socket, engine, dialect, timing: { longScript: 300, probe: 500 } });
    {
      await using tab = await openTab(socket, "data:text/html,<p>");
      await eventually(() => tab.ok("wait"));
      await tab.ok("addinitscript", { script: "window.started = true" });
      await tab.eval("window.state = 1");
      const pending = await tab.error("eval", { script: "window.kept = new Promise(() => {})" });
      assert.deepEqual(pending, { code: "js_error", message: "Timed out waiting for JavaScript result" });

      using other = await connect(socket);
      const hanging = tab.error("eval", { script: "for (;;);" });
      // The view goes away under this one, as it does in a crash.
      const size = { surface_id: tab.surface_id, width: 500, height: 400 };
      if (dialect === "latest") await other.ok("browser.viewport.set", size);
      assert.equal((await hanging).message.endsWith("Retry the command."), dialect === "latest");
      if (dialect === "latest") await tab.until("started && !window.state && innerWidth === 500");
      else assert.deepEqual(await tab.error("eval", { script: "1" }), pending);
    }
    const isBusy = ({ running, command }) => running && /--type=renderer|WebKitWebProcess/.test(command);
    await eventually(() => assert.deepEqual(descendantsOf(Deno.pid).filter(isBusy), []));
  });
}
