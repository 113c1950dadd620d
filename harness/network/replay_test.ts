import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { findBrowser } from "../../src/install/find_browser.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { all, assertExit, assertFailed, assertNoStackTrace, assertPassed, not } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html, script, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { startShop, TOUR, TOUR_VALUE } from "./shop.ts";

const env = { TOKEN: "s3cret/token+1" };
const CONFIG = { secrets: ["TOKEN"], ignoreParams: ["_"], ignoreFields: ["nonce"] };

function recordingsIn(project, folder) {
  const names = [...Deno.readDirSync(project.path(folder))].map(({ name }) => name).sort();
  return names.map((name) => [name, project.read(`${folder}/${name}`)]);
}

async function withPlaywright(options, use) {
  const browser = await chromium.launch({ executablePath: (await findBrowser({ headed: false })).path });
  try {
    const context = await browser.newContext(options);
    const result = await use(await context.newPage());
    await context.close();
    return result;
  } finally {
    await browser.close();
  }
}

Deno.test(
  "traffic is recorded and replayed, on both drivers",
  { sanitizeOps: false, sanitizeResources: false },
  async (t) => {
    await using shop = startShop();
    using project = createProject({
      "tabspec.json": { ...CONFIG, baseUrl: shop.origin },
      ...specFiles({ tour: TOUR }),
    });
    await using host = await startCmuxHost(project.tmp, { engine: "webkit" });
    const cmux = ["--driver", "cmux", ...host.args];
    const run = (...args) => runSpecs(project, args, { env });

    const live = await run("--record", "one");
    await t.step("recording again gives the same bytes, without secrets", async () => {
      assertPassed(live.spec("tour"), TOUR_VALUE);
      await run("--record", "two");
      assert.deepEqual(recordingsIn(project, "two"), recordingsIn(project, "one"));
      assert.doesNotMatch(recordingsIn(project, "one")[0][1], /s3cret|hunter2/);
    });
    assertPassed((await run("--record", "by-cmux", ...cmux)).spec("tour"), TOUR_VALUE);
    await withPlaywright({ recordHar: { path: project.path("foreign/site.har"), content: "attach" } }, async (page) => {
      await page.goto(shop.origin);
      await page.evaluate("get('/time?_=1')");
    });
    await shop.stop();

    await t.step("Playwright opens our recording", async () => {
      const seen = await withPlaywright({}, async (page) => {
        await page.routeFromHAR(project.path(`one/${recordingsIn(project, "one")[0][0]}`));
        await page.goto(shop.origin);
        return [await page.title(), await page.evaluate("get('/reset')")];
      });
      assert.deepEqual(seen, ["Shop", "1"]);
    });

    await t.step("a spec that fails leaves its recording alone", async () => {
      assertExit(await run("--record", "two"), 1);
      assert.deepEqual(recordingsIn(project, "two"), recordingsIn(project, "one"));
    });

    await t.step("a replay has the live run's steps, verifies, and is cached until the recording changes", async () => {
      const replayed = await run("--replay", "one", "--cache");
      assertPassed(replayed.spec("tour"), TOUR_VALUE);
      assert.equal(replayed.spec("tour").digests.steps, live.spec("tour").digests.steps);
      assertExit(await cli(project, ["verify", project.out]), 0);
      assert.equal((await run("--replay", "one", "--cache")).spec("tour").cached, true);
      const [[name, har]] = recordingsIn(project, "one");
      project.write({ [`one/${name}`]: har.replace('"noon"', '"dusk"') });
      assert.equal((await run("--replay", "one", "--cache")).spec("tour").value[4], "dusk");
    });

    project.write(specFiles({
      miss: `await tab.goto("/"); await tab.evaluate(() => post("/echo", '{"name":"c","n":1}').catch(() => {}))`,
      missElsewhere: `await tab.goto("/"); await tab.evaluate(() => void get(api + "/rates?v=2"))`,
      twice:
        `await tab.goto("/"); for (const _ of "12") await tab.evaluate(() => get("/stock", { method: "PUT", body: "7" }))`,
    }));
    for (const [driver, folder, args] of [["headless", "by-cmux", []], ["cmux", "two", cmux]]) {
      await t.step(`${driver} replays the other driver's recording, and explains each miss`, async () => {
        const replayed = await run("--replay", folder, "--param", "swap=1", ...args);
        assertPassed(replayed.spec("tour"), TOUR_VALUE);
        assertFailed(replayed.spec("miss"), all(/Nearest entry: POST .*\/echo/, /field "name" is "c", and was "a"/));
        assertFailed(replayed.spec("missElsewhere"), all(/parameter "v" is "2", and was absent/, /--ignore-param v/));
        assertFailed(replayed.spec("twice"), /recorded 1 time, and this is one more/);
      });
    }

    await t.step("Playwright's recording replays, without a base URL", async () => {
      project.write({ "tabspec.json": CONFIG });
      const stdin = `await tab.goto("/"); return await tab.evaluate(() => get("/time?_=2"))`;
      const replayed = await runSpecs(project, ["-", "--replay", "foreign"], { env, stdin });
      assertPassed(replayed.record.specs[0], "noon");
    });
  },
);

const ESCAPES = `
await tab.goto("/");
return await tab.evaluate(async (url) => {
  const settled = (target, good) => new Promise((resolve) => {
    target.addEventListener(good, (event) => resolve(event.data ?? "reached"));
    target.addEventListener("error", () => resolve("blocked"));
  });
  const socket = await settled(new WebSocket(url.replace("http", "ws")), "open");
  const inWorker = await settled(new Worker("/worker.js"), "message");
  await navigator.serviceWorker.register("/service.js");
  const fromService = settled(navigator.serviceWorker, "message");
  (await navigator.serviceWorker.ready).active.postMessage(0);
  return [socket, inWorker, await fromService];
}, params.other);`;

Deno.test("nothing gets past a replay or the allowed hosts", async (t) => {
  await using other = startServer(
    { "/": text("other", { headers: { "access-control-allow-origin": "*" } }) },
    "localhost",
  );
  const reach = `fetch("${other.origin}").then((response) => response.text(), () => "blocked")`;
  await using site = startServer({
    "/": html("<title>Home</title>"),
    "/worker.js": script(`${reach}.then(postMessage)`),
    "/service.js": script(
      `onmessage = (event) => event.waitUntil(${reach}.then((text) => event.source.postMessage(text)))`,
    ),
  });
  using project = createProject({
    "tabspec.json": { baseUrl: site.origin, params: { other: other.origin } },
    ...specFiles({ escapes: ESCAPES }),
  });

  await t.step("--allow-host", async () => {
    const blocked = (await runSpecs(project, ["--allow-host", "*.localhost"])).spec("escapes");
    assertPassed(blocked, ["blocked", "blocked", "blocked"]);
    assert.match(blocked.notes.join(), /localhost:\d+ were blocked/);
    assert.deepEqual(other.requests, []);
    const allowed = await runSpecs(project, ["--allow-host", "localhost", "--record", "rec"]);
    assertPassed(allowed.spec("escapes"), ["blocked", "other", "other"]);
  });

  await t.step("--replay", async () => {
    site.requests.length = other.requests.length = 0;
    assertPassed((await runSpecs(project, ["--replay", "rec"])).spec("escapes"), ["blocked", "other", "other"]);
    assert.deepEqual([...site.requests, ...other.requests], []);
  });

  project.write({ "broken/a.har": '{"log":{}}' });
  for (
    const [args, message] of [
      [["--driver", "cmux", "--allow-host", "localhost"], /Cannot use --allow-host with the cmux driver/],
      [["--replay", "nowhere"], /no such folder/],
      [["--replay", "broken"], /a\.har: it is not HAR \(at log\.entries/],
      [["--replay", "rec", "--record", "rec"], /both --record and --replay/],
      [["--ignore-param", "_"], /without --record or --replay/],
    ]
  ) {
    await t.step(`${args.join(" ")} is refused`, async () => {
      const result = await cli(project, ["run", ...args]);
      assertExit(result, 2);
      assert.match(result.stderr, message);
      assertNoStackTrace(result.output);
    });
  }
});

Deno.test("a served site is recorded without its port, routed on cmux, and fails on page errors", async () => {
  using project = createProject({
    "tabspec.json": { site: "site", failOnPageError: { allow: ["^Error: known"] } },
    "site/index.html": '<script src="app.js"></script><img src="a.png" onerror="document.title += \'!\'">',
    "site/app.js": 'document.title = "Real"',
    ...specFiles({
      plain: 'await tab.goto("/"); return tab.title()',
      routed:
        `await tab.route("/app.js", { contentType: "text/javascript", body: 'document.title = "Stub"; throw Error("known")' });
        await tab.route("*.png", "abort"); await tab.goto("/"); return tab.title()`,
      throws: `await tab.route("/app.js", { contentType: "text/javascript", body: 'throw Error("surprise")' });
        await tab.goto("/")`,
    }),
  });
  await using host = await startCmuxHost(project.tmp);
  for (const args of [["--record", "one"], ["--driver", "cmux", ...host.args], ["--replay", "one"]]) {
    const run = await runSpecs(project, args);
    assertPassed(run.spec("plain"), "Real!");
    assertPassed(run.spec("routed"), "Stub!");
    assertFailed(run.spec("throws"), all(/uncaught error: .*surprise/, not(/known/)));
  }
  await runSpecs(project, ["--record", "two", "--grep", "plain"]);
  assert.deepEqual(recordingsIn(project, "two")[0], recordingsIn(project, "one")[0]);
});
