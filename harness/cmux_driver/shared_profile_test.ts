import assert from "node:assert/strict";
import { batch } from "../support/batch.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { assertGoodManners, lookAt } from "./manners.ts";
import { ask, startProxy } from "./proxy.ts";
import { runOn, startOwnHost } from "./stage.ts";

const html = (body) => new Response(body, { headers: { "content-type": "text/html" } });

Deno.test("the cmux driver in the user's own profile", async (t) => {
  await using host = await startOwnHost({ dialect: "0.64" });
  const loggedIn = Promise.withResolvers();
  await using server = startServer({
    "/login": () => html(`<script>document.cookie = "login=mine"; localStorage.draft = "mine"; fetch("/in")</script>`),
    "/in": () => (loggedIn.resolve(), html("")),
    "/": () => html("Home"),
  });
  const { surface_id } = await ask(host.socket, "browser.open_split", { url: `${server.origin}/login` });
  await loggedIn.promise;
  const before = await lookAt(host);

  const dirtying = {
    spec: `await tab.goto("/index.html");
      const found = await tab.evaluate(() => [document.cookie.includes("left"), localStorage.length]);
      await tab.evaluate(() => { document.cookie = "left=1"; localStorage.left = 1; });
      return found;`,
    value: [false, 0],
  };
  const specs = batch({
    "the run says that it was not isolated, and records the pane's size": {
      spec: `await tab.goto("/index.html");
        await tab.fill("input", "é😀".repeat(3000));
        return [await tab.value("input") === "é😀".repeat(3000), await tab.evaluate("[innerWidth, innerHeight]")];`,
      value: [true, [1100, 760]],
      check(spec, run) {
        assert.equal(spec.isolated, false);
        assert.deepEqual(spec.viewport, { width: 1100, height: 760, deviceScaleFactor: 1 });
        assert.match(run.output, /not isolated/);
      },
    },
    "a --site spec starts clean": dirtying,
    "and so does the next": dirtying,
    "the user's cookies are not cleared": {
      spec: `await tab.goto("${server.origin}/"); await tab.clearCookies();`,
      fails: /"login" is the user's own/,
    },
  });
  await using proxy = startProxy(host);
  using project = createProject({ "site/index.html": "<input>", ...specs.files });
  await specs.report(t, await runOn(proxy, project, ["--site", "site"]));

  assertGoodManners(proxy);
  assert.deepEqual(await lookAt(host), before);
  const script = "[document.cookie, { ...localStorage }]";
  assert.deepEqual((await ask(host.socket, "browser.eval", { surface_id, script })).value, [
    "login=mine",
    { draft: "mine" },
  ]);
});
