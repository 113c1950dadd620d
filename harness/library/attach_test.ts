import assert from "node:assert/strict";
import { cmuxEnv, lookAt } from "../cmux_driver/manners.ts";
import { ask, startProxy } from "../cmux_driver/proxy.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { eventually } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { assertPrintsAsShown, EXAMPLES, installLibrary } from "./examples.ts";
import { failure, html, library, LOOSE, PATIENT, scriptsOn } from "./library.ts";

const { openTab, ScriptError, UsageError } = library;
const MAX_START_SCRIPT_BYTES = 15 * 1024;
const SENT_TO_ATTACH = /^(system\.(ping|capabilities)|browser\.(url\.get|eval|wait|addinitscript|cookies\.get))$/;

/** Runs before any script of ours, and stands for the browser's own dialog, which nobody could answer here. */
const NATIVE_DIALOG = 'window.confirm = () => "native"';
const PAGE =
  '<title>Shop</title><input><button>Ask</button><iframe src="/frame"></iframe><script src="/app.js"></script>';
const APP = `window.ask = async (view = window) => [view.confirm("Sure?"), await (await view.fetch("/data")).text()];
  window.atStart = confirm("Early?");`;

Deno.test("attaching to a surface of the user's", { ...LOOSE, ignore: Deno.build.os !== "linux" }, async (t) => {
  using project = createProject();
  await using server = startServer({
    "/": html(PAGE, { "set-cookie": "login=theirs" }),
    "/strict": html(PAGE, { "content-security-policy": "script-src 'self'" }),
    "/frame": html("<p>Inner</p>"),
    "/app.js": () => new Response(APP, { headers: { "content-type": "text/javascript" } }),
    "/data": () => new Response("live"),
  });
  await using host = await startCmuxHost(project.tmp, { engine: "webkit" });
  await using proxy = startProxy(host);
  const { surface_id: surface } = await ask(host.socket, "browser.open_split");
  const user = (method, params) => ask(host.socket, `browser.${method}`, { surface_id: surface, ...params });
  /** By `wait`, which runs in the page's world under any CSP. */
  const until = (condition) => eventually(() => user("wait", { function: condition, timeout_ms: 200 }), 60_000);
  const visit = async (path) => {
    await until("window.isOld = true");
    await user("navigate", { url: server.origin + path });
    await until('!window.isOld && document.readyState === "complete"');
  };
  const attach = (config, id = surface) =>
    openTab({ cwd: project.root, surface: id, config: { ...PATIENT, cmuxSocket: proxy.socket, ...config } });
  const assertInert = async () => {
    await until(`(window.answer = 0, Promise.all([ask(), ask(frames[0])]).then((all) => answer = all.join()))`);
    await until('answer === "native,live,native,live" && !__tabspecHook.hub.lease.isOn');
  };

  await user("addinitscript", { script: NATIVE_DIALOG });
  await visit("/");
  await user("eval", { script: 'document.querySelector("input").value = localStorage.a = sessionStorage.b = "typed"' });
  const size = (await user("eval", { script: "[innerWidth, innerHeight]" })).value;
  const [before, loads] = [await lookAt(host), server.requests.length];

  await t.step("what cannot be attached to, or honoured there, is refused by name", async () => {
    const terminal = before.surfaces.find(({ id }) => id !== surface).id;
    for (const id of [crypto.randomUUID(), terminal]) await failure(attach({}, id), UsageError, /no browser surface/);
    await failure(attach({}, "surface:2"), UsageError, /"surface:2": it is not a UUID/);
    await failure(attach({ seed: 1 }), UsageError, /"seed" on a surface/);
    await failure(attach({ clock: "2030-01-01" }), UsageError, /"clock" on a surface/);
  });

  await t.step("scripts find the page as it was, and cannot clear the user's data", async () => {
    await using tab = await attach();
    const { run, valueOf } = scriptsOn(tab);
    assert.deepEqual([tab.endpoint, tab.url], [`cmux://${surface}`, `${server.origin}/`]);
    assert.deepEqual(
      await valueOf('const { width, height } = tab.viewport(); return [await tab.value("input"), width, height]'),
      ["typed", ...size],
    );
    assert.deepEqual(proxy.requests.filter(({ method }) => !SENT_TO_ATTACH.test(method)), []);
    assert.equal(server.requests.length, loads);

    const { value, record } = await run(`await tab.setDialogPolicy("accept");
      await tab.route("**/data", (route) => route.fulfill({ body: "routed" }));
      await tab.setViewport({ width: 500, height: 400 });
      return await tab.evaluate(() => Promise.all([ask(), ask(frames[0])]));`);
    assert.deepEqual([value, record.dialogs.length], [[[true, "routed"], [true, "routed"]], 2]);
    for (const call of ["clearCookies()", "localStorage.clear()", "sessionStorage.clear()"]) {
      await failure(run(`await tab.${call}`), ScriptError, /the user's own/);
    }
    await failure(run('await tab.goto("data:text/html,a")'), ScriptError, /attached to a surface/);
    await failure(attach(), UsageError, /another tab of tabspec is using it/);
  });

  await t.step("afterwards the surface is open, and our scripts do nothing in this document or the next", async () => {
    assert.deepEqual(await lookAt(host), before);
    await until(`document.cookie + localStorage.a + sessionStorage.b === "login=theirstypedtyped"`);
    await until(`document.querySelector("input").value === "typed" && innerWidth === ${size[0]}`);
    await assertInert();
    await visit("/strict");
    await until('atStart === "native" && name === "" && sessionStorage.length === 1');
    await assertInert();
  });

  await t.step("attaching again works, under a strict CSP too, and has nothing of the first time", async () => {
    {
      await using tab = await attach();
      const { value, record } = await scriptsOn(tab).run(`const here = await tab.evaluate(() => ask());
        await tab.goto("${server.origin}/");
        await tab.fill("input", "again");
        const there = await tab.evaluate(async () => [atStart, await ask()]);
        await tab.back();
        return [here, there, await tab.evaluate(() => ask())];`);
      assert.deepEqual(value, [[false, "live"], [false, [false, "live"]], [false, "live"]]);
      assert.equal(record.responses.filter(({ url }) => url.endsWith("/data")).length, 3);
    }
    await assertInert();
    const sizes = proxy.sent("browser.addinitscript").map(({ line }) => line.length);
    assert(Math.max(...sizes) < MAX_START_SCRIPT_BYTES, `${sizes}`);
    assert.equal(proxy.sent("browser.addinitscript").filter(({ line }) => line.includes("isWatching")).length, 1);
    assert.deepEqual([proxy.sent("browser.open_split"), proxy.sent("surface.close")], [[], []]);
  });

  await t.step("the manual's example runs", async () => {
    using program = createProject();
    installLibrary(program);
    const example = EXAMPLES.find((code) => code.includes("surface"));
    await assertPrintsAsShown(program, example, [surface], cmuxEnv(program, host.socket));
  });
});
