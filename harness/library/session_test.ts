import assert from "node:assert/strict";
import { ask } from "../cmux_driver/proxy.ts";
import { cli } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { all, assertExit, not } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { failure, html, library, LOOSE, PATIENT, scriptsOn } from "./library.ts";

const { openTab, ScriptAbortError, ScriptError, ScriptTimeoutError, TabspecError } = library;
const FILES = {
  "helper.ts": "export interface Shape { n: number }\nexport const double = (n) => n * 2;\nexport default 7;",
};

/** A place that a script reaches, by a tool or a request, and that never lets it go on. */
function trap() {
  const { promise: reached, resolve } = Promise.withResolvers();
  return { reached, spring: (...args) => (resolve(args), new Promise(() => {})) };
}

async function abortAt(run, { reached }, code, options) {
  const stop = new AbortController();
  reached.then(() => stop.abort("enough"));
  const error = await failure(run(code, { ...options, signal: stop.signal }), ScriptAbortError, /script was aborted/);
  assert.deepEqual([error.name, error.cause], ["AbortError", "enough"]);
  return error;
}

async function checkPage(t, tab, server) {
  const { run, valueOf } = scriptsOn(tab);
  const assertUsable = async () => assert.equal(await valueOf('await tab.click("button"); return kept'), "kept");

  await t.step("a script gives its value, displays and screenshots, and the next has its page and refs", async () => {
    const { value, displays, screenshots } = await run(
      `const kept = "kept";
      await tab.goto("/");
      await tab.fill("input", params.who);
      const { elements } = await tab.observe();
      display("seen");
      await tab.screenshot();
      return { at: new Date(0), title: await tab.title() };`,
      { params: { who: "Ada" } },
    );
    assert.deepEqual(value, { at: new Date(0), title: "Home" });
    assert.deepEqual([displays[0], displays.at(-1).type], [{ type: "text", text: "seen" }, "image"]);
    assert.deepEqual(screenshots.map(({ dest, bytes, width }) => [Deno.statSync(dest).size - bytes, width]), [[
      0,
      1280,
    ]]);
    assert.deepEqual(await valueOf("return [await tab.value(`e${elements[0].id}`), params]"), ["Ada", {}]);
    assert.equal(tab.url, `${server.origin}/`);
  });

  await t.step("a timeout in a wait speaks of the script", async () => {
    const waiting = run('display("before"); await tab.waitFor("#never")', { timeoutMs: 300 });
    const error = await failure(waiting, ScriptTimeoutError, all(/script timed out after 300 ms/, not(/spec|--/)));
    assert.deepEqual([error.name, error.result.lostVariables], ["TimeoutError", false]);
    await assertUsable();
  });

  await t.step("an abort in a navigation stops it", async () => {
    const slow = trap();
    server.routes["/slow"] = slow.spring;
    await abortAt(run, slow, 'await tab.goto("/slow")');
    assert.equal(await valueOf('return await tab.value("input")'), "Ada");
    await assertUsable();
  });

  await t.step("so does an abort in a navigation that a click began", async () => {
    const slow = trap();
    server.routes["/slow"] = slow.spring;
    await abortAt(run, slow, 'await tab.click("a"); await tab.waitForUrl("/slow")');
    await assertUsable();
  });
}

function startSite() {
  return startServer({ "/": html('<title>Home</title><input><button>Go</button><a href="/slow">Slow</a>') });
}

/** Its request is out before the loop begins, and says that the loop is about to. */
const HANG = `await tab.evaluate(() => {
  const xhr = new XMLHttpRequest();
  xhr.open("GET", "/hanging", false);
  xhr.send();
  for (;;);
})`;

function hangOn(server) {
  const hanging = trap();
  server.routes["/hanging"] = () => (hanging.spring(), new Response(""));
  return hanging;
}

async function assertVerifies(project, tab) {
  await tab.close();
  assertExit(await cli(project, ["verify", tab.folder]), 0);
}

Deno.test("scripts in turn on a headless tab", LOOSE, async (t) => {
  using project = createProject(FILES);
  await using server = startSite();
  await using tab = await openTab({ cwd: project.root, config: { ...PATIENT, baseUrl: server.origin } });
  const { run, valueOf } = scriptsOn(tab);
  await checkPage(t, tab, server);

  await t.step("every kind of top-level variable stays", async () => {
    await run(`import seven, { double as twice, Shape } from "./helper.ts";
      import { join } from "node:path";
      let count = 1, { a, b: [c = 3], ...rest } = { a: 2, b: [], d: 4 };
      const URL = "mine", field = await tab.waitFor("input");
      for (var i = 0; i < 5; i++);
      function bump() { return ++count; }
      class Box { size = 6; }
      enum Side { Left = 8 }`);
    assert.deepEqual(
      await valueOf(`count += 10;
        return [bump(), a, c, rest, i, new Box().size, seven, Side.Left, twice(2), join("a", "b"), URL,
          await field.evaluate((input) => input.value)];`),
      [12, 2, 3, { d: 4 }, 5, 6, 7, 8, 4, "a/b", "mine", "Ada"],
    );
    await run('import { basename } from "node:path"');
    assert.equal(await valueOf('return basename("a/b")'), "b");
  });

  await t.step("a variable can be declared again, and a failure keeps what it had set", async () => {
    await run("const a = 20; var i = i + 1; class Box {}");
    const error = await failure(run('const c = 30;\nthrow new Error("no");\nconst a = 0;'), ScriptError, /^no$/);
    assert.equal(error.position.line, 2);
    await failure(run("a = 1"), ScriptError, /a: it is a constant/);
    await failure(run("const = ;"), ScriptError, /Cannot parse/);
    assert.deepEqual(await valueOf("return [a, c, i, new Box().size]"), [20, 30, 6, undefined]);
  });

  await t.step("tools get their arguments, and their errors reach the script", async () => {
    const tools = { add: ({ a, b }) => Promise.resolve(a + b), broken: () => assert.fail("out of ink") };
    const code = "return [await tool.add({ a: 1, b: 2 }), await tool.broken().catch((error) => error.message)]";
    assert.deepEqual(await valueOf(code, { tools }), [3, "Cannot call tool.broken: out of ink"]);
    await failure(run("await tool.add({})"), ScriptError, /tool\.add: there is no such tool/);
  });

  await t.step("an abort reaches a tool, and what the script left behind does nothing later", async () => {
    const stuck = trap();
    await abortAt(
      run,
      stuck,
      `const gate = Promise.withResolvers();
      const spoil = () => (display("left over"), tab.fill("input", "left over"));
      gate.promise.then(spoil);
      gate.promise.then(() => { throw new Error("left over"); });
      try { await tool.stuck(); } finally { await spoil(); }`,
      { tools: { stuck: stuck.spring } },
    );
    assert((await stuck.reached)[1].signal.aborted);
    const next = await run('gate.resolve(); await tab.title(); return await tab.value("input")');
    assert.deepEqual([next.value, next.displays, next.record.steps.length], ["Ada", [], 2]);
  });

  await t.step("a timeout reaches a tool, and one outside any call names timeoutMs", async () => {
    await failure(
      run("await new Promise(() => {})", { timeoutMs: 50 }),
      ScriptTimeoutError,
      /script .*raise timeoutMs/s,
    );
    const signals = [];
    const tools = { stuck: (_, { signal }) => new Promise(() => signals.push(signal)) };
    // On a loaded machine, time may be up before the call.
    for (let timeoutMs = 100; !signals.length; timeoutMs *= 2) {
      await failure(run("await tool.stuck()", { tools, timeoutMs }), ScriptTimeoutError, not(/spec/));
    }
    assert(signals[0].aborted);
  });

  await t.step("wrong options are refused by name", async () => {
    const wrong = { timeout: 5, timeoutMs: 0, params: { n: 1n }, tools: { add: 1 }, signal: {} };
    for (const [name, value] of Object.entries(wrong)) {
      await failure(run("return 1", { [name]: value }), library.UsageError, new RegExp(`"${name}[".]`));
    }
  });

  await t.step("calls take turns, and one that is aborted while it waits never runs", async () => {
    const outcomes = await Promise.allSettled([
      valueOf("const order = []; await tab.title(); order.push(1)"),
      valueOf("order.push(2)", { signal: AbortSignal.abort() }),
      valueOf("order.push(3); return order"),
    ]);
    assert.deepEqual(outcomes.map(({ value, reason }) => reason?.name ?? value), [undefined, "AbortError", [1, 3]]);
  });

  await t.step("a loop in the page is ended, and the page stays", async () => {
    await abortAt(run, hangOn(server), HANG);
    assert.deepEqual(await valueOf('return [await tab.value("input"), kept]'), ["Ada", "kept"]);
  });

  await t.step("a busy loop loses the variables, and says so", async () => {
    const looping = trap();
    const error = await abortAt(run, looping, "tool.mark(); for (;;);", { tools: { mark: looping.spring } });
    assert.match(error.message, /variables of earlier scripts are gone/);
    assert.deepEqual(await valueOf('return [await tab.value("input"), typeof kept]'), ["Ada", "undefined"]);
  });

  await t.step("closing aborts the script, and leaves a run folder that verifies", async () => {
    const stuck = trap();
    const running = failure(run("await tool.stuck()", { tools: { stuck: stuck.spring } }), ScriptAbortError, /closed/);
    await stuck.reached;
    await assertVerifies(project, tab);
    await running;
    await failure(run("return 1"), TabspecError, /the tab has been closed/);
  });
});

Deno.test("scripts in turn on a cmux tab", { ...LOOSE, ignore: Deno.build.os !== "linux" }, async (t) => {
  using project = createProject(FILES);
  await using server = startSite();
  await using host = await startCmuxHost(project.tmp, { engine: "webkit", args: ["--language", "ja"] });
  const config = { ...PATIENT, baseUrl: server.origin, driver: "cmux", cmuxSocket: host.socket, cmuxWay: "methods" };
  await using tab = await openTab({ cwd: project.root, config });
  const { run, valueOf } = scriptsOn(tab);
  await checkPage(t, tab, server);

  await t.step("a page that loops is reloaded by cmux, and the next script waits for that", async () => {
    await abortAt(run, hangOn(server), HANG);
    // This has cmux notice sooner than our own requests would.
    const prod = ask(host.socket, "browser.wait", { surface_id: tab.endpoint.slice("cmux://".length), timeout_ms: 1 });
    const [{ value, record }] = await Promise.all([
      run('await tab.click("button"); return [await tab.value("input"), kept]'),
      prod.catch(() => {}),
    ]);
    assert.deepEqual(value, ["", "kept"]);
    assert.match(record.notes.join(), /cmux reloaded it/);
    assert.equal(await valueOf('await tab.goto("/"); return await tab.title()'), "Home");
  });

  await t.step("its run folder verifies", () => assertVerifies(project, tab));
});
