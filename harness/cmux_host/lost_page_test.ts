/** Pages that crash or are discarded. In this process, so that the time limits can be short. */
import assert from "node:assert/strict";
import { startHost } from "../../src/cmux_host/mod.ts";
import { eventually } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { openTab } from "./client.ts";
import { killPage } from "./kill_page.ts";

const LOOSE = { sanitizeOps: false, sanitizeResources: false };

/** A host with one tab, whose page has state and counts its loads. */
async function start(options) {
  await using owned = new AsyncDisposableStack();
  const site = owned.use(startServer());
  let loads = 0;
  const headers = { "content-type": "text/html", "cache-control": "no-store" };
  site.routes["/a"] = () => new Response(`<title>${++loads}</title>`, { headers });
  const socket = owned.use(createProject()).path("a.sock");
  // A new process may be slow to start on a busy machine.
  owned.use(await startHost({ socket, ...options, timing: { firstCommit: 20_000, ...options.timing } }));
  const url = `${site.origin}/a`;
  const tab = owned.use(await openTab(socket, url));
  const resources = owned.move();
  return {
    tab,
    url,
    async isLoad(count) {
      await tab.until(`document.title === "${count}"`);
      assert.equal(await tab.eval("window.state = (window.state ?? 0) + 1"), 1);
    },
    hide: () => tab.client.ok("surface.create", { pane_id: tab.opened.pane_id }),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

for (const engine of ["chromium", "webkit"]) {
  const options = { ...LOOSE, ignore: engine === "webkit" && Deno.build.os !== "linux" };

  Deno.test(`on ${engine}, a shown page that crashes stays dead until it is reloaded`, options, async () => {
    await using scene = await start({ engine, dialect: "latest" });
    const { tab, url } = scene;
    await scene.isLoad(1);
    await killPage();
    await eventually(async () => assert((await tab.ok("get.title")).automation_readiness.web_content_terminated));
    assert.match((await tab.error("eval", { script: "1" })).message, /document to become ready/);
    assert.equal((await tab.error("press", { key: "a" })).code, "stale_state");
    assert.equal((await tab.ok("url.get")).url, url);
    await tab.ok("reload");
    await scene.isLoad(2);
  });

  for (const [dialect, place] of [["latest", "hidden"], ["0.64.20", "shown"]]) {
    Deno.test(`on ${engine} in ${dialect}, the next script reloads a ${place} page that crashed`, options, async () => {
      await using scene = await start({ engine, dialect });
      await scene.isLoad(1);
      if (place === "hidden") await scene.hide();
      await killPage();
      await scene.isLoad(2);
    });
  }
}

Deno.test("a page that stays hidden is discarded, and comes back without its state", LOOSE, async () => {
  await using scene = await start({ engine: "chromium", dialect: "0.65.1", timing: { discard: 100 } });
  await scene.isLoad(1);
  const { surface_id } = await scene.hide();
  await scene.tab.until("!window.state");
  await scene.tab.client.ok("surface.close", { surface_id });
  await scene.tab.until("document.title > 1");
});
