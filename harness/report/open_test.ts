import assert from "node:assert/strict";
import { request } from "node:http";
import { cli, startCli } from "../support/cli.ts";
import { assertExit, assertNoStackTrace, eventually } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startViewer } from "../tools/viewer.ts";

const NO_DESKTOP = { BROWSER: "", DISPLAY: "", WAYLAND_DISPLAY: "", WSL_DISTRO_NAME: "" };

/** Sends the path and the Host as they are, which `fetch` would not. */
function statusOf(url, options) {
  return new Promise((resolve, reject) => {
    request(url, { ...options, agent: false }, (response) => {
      response.resume().on("end", () => resolve(response.statusCode));
    }).on("error", reject).end();
  });
}

Deno.test("report --open", async (t) => {
  using project = createProject({
    "site/index.html": "<h1>Shop</h1>",
    "html/notes.txt": "the user's own",
    "opener": `#!/bin/sh\nprintf %s "$1" > opened.txt\n`,
    ...specFiles({ shop: `await tab.goto("/"); await tab.screenshot(); throw new Error("Sold out");` }),
  });
  Deno.chmodSync(project.path("opener"), 0o755);
  assertExit(await cli(project, ["run", "--site", "site"]), 1);
  const open = async (env) => {
    const live = startCli(project, ["report", "--open", "--out", "html"], { env: { ...NO_DESKTOP, ...env } });
    const address = () => /Serving it at (http:\/\/127\.0\.0\.1:\d+\/) /.exec(live.seen.stdout)[1];
    return { ...live, url: await live.reach(eventually(address, 120_000)) };
  };

  await using served = await open({ BROWSER: project.path("opener") });

  await t.step("hands the browser an address at which the report works", async () => {
    await eventually(() => assert.equal(project.read("opened.txt"), served.url));
    await using viewer = await startViewer();
    await viewer.browse(
      `await tab.goto(params.url);
      await shown("main", "Sold out");
      await tab.scrollIntoView("main img");
      await tab.waitForFunction(() => document.querySelector("main img").naturalWidth === 1280);`,
      { url: served.url },
    );
  });

  await t.step("serves only the report's files, and only under its own address", async () => {
    Deno.symlinkSync(project.path("html/notes.txt"), project.path("html/tabspec-data/link.js"));
    const { port } = new URL(served.url);
    const answers = [
      [{ path: "/index.html" }, 200],
      [{ method: "HEAD" }, 200],
      [{ method: "POST" }, 405],
      [{ headers: { host: `shop.test:${port}` } }, 403],
      [{ headers: { host: "127.0.0.1" } }, 403],
      [{ path: "/notes.txt" }, 404],
      [{ path: "/../opener" }, 404],
      ...["", "link.js", "none.js", "../notes.txt", "..%2fnotes.txt", "%"].map((
        name,
      ) => [{ path: `/tabspec-data/${name}` }, 404]),
    ];
    for (const [options, status] of answers) {
      assert.equal(await statusOf(served.url, options), status, JSON.stringify(options));
    }
  });

  await t.step("ends with 0 at Ctrl+C", async () => {
    served.signal("SIGINT");
    const { code, stderr } = await served.done;
    assert.deepEqual([code, stderr], [0, ""]);
  });

  await t.step("goes on serving where no browser opens, and says why", async () => {
    const causes = [
      [{ BROWSER: "./no-such-browser" }, /"\.\/no-such-browser" cannot be started/],
      [{ BROWSER: "false" }, /"false" ended with 1/],
      // A Mac always has a desktop.
      ...Deno.build.os === "darwin" ? [] : [[{}, /there is no display/]],
    ];
    for (const [env, cause] of causes) {
      await using live = await open(env);
      await live.reach(eventually(() => assert.match(live.seen.stderr, cause)));
      assert(live.seen.stderr.includes(`Next: Open ${live.url}`));
      assertNoStackTrace(live.seen.stderr);
      assert.equal(await statusOf(live.url), 200);
    }
  });
});
