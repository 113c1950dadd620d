import assert from "node:assert/strict";
import { batch } from "../support/batch.ts";
import { assertExit, assertPassed } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { createProject, specFiles } from "../support/project.ts";
import { digestOf, responseTo } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";
import { assertGoodManners, lookAt } from "./manners.ts";
import { ask, startProxy } from "./proxy.ts";
import { runOn, startOn, startOwnHost } from "./stage.ts";

const BIG = Uint8Array.from({ length: 3_000_000 }, (_, i) => i * 7 % 251);
const SITE = {
  "site/index.html":
    `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="a.css"><script src="a.js"></script>
    <input id="name"><input id="file" type="file"><button onclick="this.textContent = 'Saved'">Save</button>`,
  "site/a.css": "html { background: blue }",
  "site/a.js": "self.greeting = 'héllo';",
  "site/big.bin": BIG,
};

Deno.test("the cmux driver on the latest cmux", async (t) => {
  await using host = await startOwnHost();
  await ask(host.socket, "browser.open_split");
  const before = await lookAt(host);

  await t.step("a run", async (t) => {
    await using proxy = startProxy(host);
    const specs = batch({
      "--site documents and subresources are recorded whole": {
        spec: `await tab.goto("/index.html"); return await tab.evaluate("greeting");`,
        value: "héllo",
        check(spec, run) {
          for (const name of ["index.html", "a.css", "a.js"]) {
            assert.equal(run.blobText(responseTo(spec, name).body), SITE[`site/${name}`]);
          }
          assert.deepEqual(spec.coverage, { fetch: "page", documents: "site", subresources: "site" });
          assert.equal(spec.isolated, true);
        },
      },
      "a 3 MB result and a 3 MB body arrive whole": {
        spec: `await tab.goto("/index.html");
          const text = await tab.evaluate(() => 'é"x'.repeat(1e6));
          await tab.evaluate(async () => void await (await fetch("big.bin")).arrayBuffer());
          const bytes = await (await tab.waitForResponse("big.bin")).bytes();
          return [text === 'é"x'.repeat(1e6), bytes.length];`,
        value: [true, BIG.length],
        check: (spec) => assert.equal(responseTo(spec, "big.bin").body.digest, digestOf(BIG)),
      },
      "data: and about:blank load, and so does a URL with a space": {
        spec: `await tab.goto("data:text/html;charset=utf-8,<button onclick='document.title=1'>日本 😀</button>");
          await tab.click("text/日本 😀");
          const seen = [await tab.title()];
          await tab.goto("/index.html?a b");
          seen.push(await tab.evaluate("location.search"));
          await tab.goto("about:blank");
          return [...seen, tab.url()];`,
        value: ["1", "?a%20b", "about:blank"],
      },
      "cookies are set and cleared": {
        spec: `await tab.goto("/index.html");
          await tab.setCookie({ name: "a", value: "1" });
          const set = await tab.evaluate("document.cookie");
          await tab.clearCookies();
          return [set, await tab.evaluate("document.cookie")];`,
        value: ["a=1", ""],
      },
      "a click and a fill on a ready element take two round trips each": {
        spec: `await tab.goto("/index.html");
          await tab.evaluate("'mark'"); await tab.click("button");
          await tab.evaluate("'mark'"); await tab.fill("#name", "Ada");
          await tab.evaluate("'mark'");
          return [await tab.text("button"), await tab.value("#name")];`,
        value: ["Saved", "Ada"],
        check() {
          // The request that waits for the page's events is always out, and no action waits for it.
          const calls = proxy.requests.filter(({ method, params }) =>
            method !== "system.ping" && !params.script?.includes(`"ticket":"","waitMs":3000`)
          );
          const marks = calls.flatMap(({ line }, index) => line.includes("'mark'") ? index : []);
          assert.equal(marks.length, 3);
          const trips = [marks[1] - marks[0] - 1, marks[2] - marks[1] - 1];
          assert(trips.every((count) => count <= 2), `They took ${trips.join(" and ")}`);
        },
      },
    });
    using project = createProject({ ...SITE, ...specs.files });
    const run = await runOn(proxy, project, ["--site", "site"], { CMUX_SURFACE_ID: "surface:99" });
    await specs.report(t, run);
    assertGoodManners(proxy);
    assert.deepEqual(await lookAt(host), before);
  });

  await t.step("a whole spec goes through the relay", async () => {
    const relay = { id: "relay-1", token: "00ff17" };
    await using proxy = startProxy(host, { relay });
    using project = createProject({
      ...SITE,
      "upload.txt": "ü".repeat(20_000),
      ...specFiles({
        a: `await tab.goto("/index.html");
          await tab.fill("#name", "Zoë");
          await tab.click("button");
          const length = await tab.evaluate((text) => text.length, 'é"abc'.repeat(20_000));
          await tab.uploadFile("#file", "upload.txt");
          await tab.screenshot({ fullPage: true, silent: true });
          const isWhole = await tab.evaluate(async () => await file.files[0].text() === "ü".repeat(20_000));
          return [await tab.value("#name"), length, isWhole];`,
      }),
    });
    const env = { CMUX_RELAY_ID: relay.id, CMUX_RELAY_TOKEN: relay.token, CMUX_SOCKET_CAPABILITY: "local-only" };
    const run = await runOn(proxy, project, ["--site", "site"], env);
    assertPassed(run.spec("a"), ["Zoë", 100_000, true]);
    assert.equal((await decodeImage(run.blob(run.spec("a").screenshots[0]))).at(600, 400), "blue");
    assert(proxy.requests.every(({ line }) => line.length < 16 * 1024 && line.startsWith("{")));
    assertGoodManners(proxy);

    const refused = await startOn(proxy, project, [], { ...env, CMUX_RELAY_TOKEN: "00" }).done;
    assertExit(refused, 3);
    assert.match(refused.output, /refused the token[^]*CMUX_RELAY_TOKEN/);
  });

  await t.step("SIGINT in mid-spec closes what was opened", async () => {
    const reached = Promise.withResolvers();
    await using server = startServer({ "/": () => (reached.resolve(), new Response("Hello")) });
    await using proxy = startProxy(host);
    using project = createProject(specFiles({ a: `await tab.goto("/"); await tab.waitFor("#never");` }));
    await using live = startOn(proxy, project, ["--base-url", server.origin]);
    await live.reach(reached.promise);
    live.signal("SIGINT");
    const run = await live.finish();
    assertExit(run, 130);
    assert.deepEqual(run.spec("a").coverage, { fetch: "page", documents: "urls", subresources: "urls" });
    assertGoodManners(proxy);
    assert.deepEqual(await lookAt(host), before);
  });

  const openings = { "a spec's surface": ({ profile }) => profile, "the surface of a data: URL": ({ url }) => url };
  for (const [name, isMeant] of Object.entries(openings)) {
    await t.step(`SIGINT while ${name} is opening closes it too`, async () => {
      await using proxy = startProxy(host, {
        intercept({ method, params }, forward) {
          const hasProbed = proxy.sent("browser.profiles.create").length > 0;
          if (method === "browser.open_split" && hasProbed && isMeant(params)) live.signal("SIGINT");
          return forward();
        },
      });
      using project = createProject(specFiles({ a: `await tab.goto("data:,a"); await tab.waitFor("#never");` }));
      await using live = startOn(proxy, project);
      assertExit(await live.done, 130);
      assertGoodManners(proxy);
      assert.deepEqual(await lookAt(host), before);
    });
  }
});
