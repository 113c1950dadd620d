import assert from "node:assert/strict";
import { cli, runSpecs, startRun } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed, eventually } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { attachment, gate, html, json } from "../support/routes.ts";
import { responseTo } from "../support/run_folder.ts";
import { reserveDeadOrigin, startServer } from "../support/server.ts";
import { startRemoteBrowser } from "./remote_browser.ts";

const TOKEN = "t0ken-of-the-grid";

Deno.test("--connect", async (t) => {
  const held = gate();
  await using other = startServer({
    "/inner": html(
      `<input><button onclick="fetch('/api').then(r => r.text()).then(t => this.textContent = t)">Go</button>`,
    ),
    "/api": json(42),
    "/held": held.hold,
    "/file": attachment("a.txt", "saved"),
  }, "localhost");
  using project = createProject({
    "tabspec.json": { site: "public", seed: 1, actionTimeout: 15_000 },
    "public/index.html":
      `<p style="height: 2000px"><a href="${other.origin}/file">File</a></p><iframe src="${other.origin}/inner"></iframe>`,
    "public/near.html": "<h1>Near</h1>",
    "held.spec.ts": `await tab.goto("${other.origin}/held")`,
    ...specFiles({
      frame: `await tab.goto("/");
        const inner = page.frameLocator("iframe"), home = tab.url();
        await inner.getByRole("textbox").fill("typed");
        await inner.getByRole("button").click();
        await expect(inner.getByRole("button")).toHaveText("42");
        const seen = await inner.getByRole("textbox").evaluate((input) => [input.value, Math.random()]);
        await tab.evaluate((url) => void (document.querySelector("iframe").src = url), home + "near.html");
        await expect(inner.getByRole("heading")).toHaveText("Near");
        return seen;`,
      download: `await tab.goto("/"); await tab.click("a"); return (await tab.waitForDownload()).text();`,
    }),
  });
  await using browser = await startRemoteBrowser(project.tmp);
  const pages = async () =>
    (await browser.ask("Target.getTargets")).targetInfos.filter(({ type }) => type === "page")
      .map(({ targetId, url, attached }) => ({ targetId, url, attached }));
  const before = await eventually(async () => {
    const found = await pages();
    assert.deepEqual(found.map(({ url }) => url), ["about:blank"]);
    return found;
  });
  const isAsBefore = async () => {
    assert.deepEqual(await pages(), before);
    assert.deepEqual((await browser.ask("Target.getBrowserContexts")).browserContextIds, []);
  };

  await t.step(
    "gives the digests of our own browser, frames in other processes included, and keeps no token",
    async () => {
      const own = await runSpecs(project);
      assertExit(own, 0);
      await Deno.rename(project.out, `${project.out}-own`);
      const run = await runSpecs(project, ["--connect", `${browser.http}/?token=${TOKEN}`]);
      assertPassed(run.spec("download"), "saved");
      assertPassed(run.spec("frame"), own.spec("frame").value);
      assert.equal(run.blobText(responseTo(run.spec("frame"), "/api").body), "42");
      assertExit(await cli(project, ["diff", `${project.out}-own`, project.out]), 0);
      assert.notEqual(run.record.versions.browser, own.record.versions.browser);
      assert(!(run.output + JSON.stringify(run.record)).includes(TOKEN));
      await eventually(isAsBefore);
    },
  );

  await t.step("stays off the other tabs, and leaves nothing after SIGKILL", async () => {
    await using live = startRun(project, ["held.spec.ts", ...browser.args]);
    await live.reach(held.reached);
    const during = await pages();
    assert.equal(during.length, 2);
    assert.deepEqual(during.filter(({ attached }) => !attached), before);
    live.signal("SIGKILL");
    await eventually(isAsBefore);
  });

  await t.step("refuses by name what it cannot honour, and shows no token", async () => {
    using dead = await reserveDeadOrigin();
    const cases = [
      [[...browser.args, "--headed"], 2, /Cannot use --headed with --connect/],
      [[...browser.args, "--allow-host", "localhost"], 2, /Cannot use --allow-host with --connect: .* confined/],
      [
        ["--connect", `${dead.origin.replace("http://", `ws://me:${TOKEN}@`)}/${TOKEN}?t=${TOKEN}`],
        3,
        /nothing listens/,
      ],
      [["--connect", `${other.origin}/${TOKEN}`], 3, /status 404/],
      [["--connect", `grid/${TOKEN}`], 2, /Invalid value for --connect/],
    ];
    for (const [args, code, message] of cases) {
      const result = await cli(project, ["run", ...args]);
      assertExit(result, code);
      assert.match(result.stderr, message);
      assert(!result.output.includes(TOKEN), result.output);
    }
  });
});

Deno.test("--connect refuses what needs this machine, if the browser's loopback is not ours", async () => {
  await using site = startServer(
    { "/": html(`<a href="/file">File</a>`), "/file": attachment("a.txt", "saved") },
    "localhost",
  );
  using project = createProject({
    "public/index.html": "",
    ...specFiles({
      download: `await tab.goto("/"); await tab.click("a"); return (await tab.waitForDownload()).text();`,
    }),
  });
  // As a browser behind a tunnel, it cannot reach our 127.0.0.1.
  const rules = "--host-resolver-rules=MAP 127.0.0.1 ~NOTFOUND";
  await using browser = await startRemoteBrowser(project.tmp, [rules]);
  const refused = await cli(project, ["run", "--site", "public", ...browser.args]);
  assertExit(refused, 2);
  assert.match(refused.stderr, /Cannot use --site with --connect: that browser is not on this machine/);
  const run = await runSpecs(project, ["--base-url", site.origin, ...browser.args]);
  assertFailed(run.spec("download"), /with --connect, downloads need/);
});
