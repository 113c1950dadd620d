import { assertPassed } from "../support/expect.ts";
import { descendantsOf, signalAll } from "../support/processes.ts";
import { createProject } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { startProxy } from "./proxy.ts";
import { runOn, startOwnHost } from "./stage.ts";

const STALL_MS = 150;

Deno.test("on WebKit, a click waits for a script's navigation that the engine is slow to agree to", async () => {
  await using host = await startOwnHost({ engine: "webkit" });
  await using other = startServer({ "/": html("<title>There</title>") }, "localhost");
  await using site = startServer({
    "/": html(`<button id=navigation onclick="location.href = '${other.origin}/'">Go</button>`),
  });
  await using proxy = startProxy(host, {
    async intercept({ params }, forward) {
      if (!/"type":"mouseDown"/.test(params.script ?? "")) return forward();
      const stalled = descendantsOf(host.pid).filter(({ command }) => command.includes("WebKitNetworkProcess"));
      if (!stalled.length) throw new Error("The host has no network process");
      signalAll(stalled, "SIGSTOP");
      setTimeout(() => signalAll(stalled, "SIGCONT"), STALL_MS);
      return await forward();
    },
  });
  using project = createProject({
    "specs/go.spec.ts": `await tab.goto("/"); await tab.click("button"); return tab.url();`,
  });
  const run = await runOn(proxy, project, ["--base-url", site.origin]);
  assertPassed(run.spec("specs/go.spec.ts"), `${other.origin}/`);
});
