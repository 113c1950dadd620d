/** The host's REPL, through the socket of the real command. */
import assert from "node:assert/strict";
import { startServer } from "../support/server.ts";
import { connect, openTab, runHost } from "./client.ts";
import { CELL_CASES } from "./repl_cell_cases.ts";
import { replOf } from "./repl_client.ts";
import { PAGE_CASES } from "./repl_page_cases.ts";

for (const engine of ["chromium", "webkit"]) {
  Deno.test(`the REPL on ${engine}`, { ignore: Deno.build.os !== "linux" }, async (test) => {
    await using site = startServer();
    await using host = await runHost(["--engine", engine]);
    await using tab = await openTab(host.socket);
    const { client } = tab;
    const repl = replOf(client);
    await repl.lines(`await tabs.use("${tab.surface_id}"); page.setDefaultTimeout(4000)`);
    let pages = 0;
    const serve = (html, headers = {}) => {
      const path = `/page${++pages}`;
      site.routes[path] = () => new Response(html, { headers: { "content-type": "text/html", ...headers } });
      return site.origin + path;
    };
    const show = (html) => repl.run(async (url) => (await page.goto(url)).url(), serve(html));
    const context = { engine, host, site, tab, client, repl, serve, show };
    for (const [name, run] of Object.entries({ ...engine === "chromium" && CELL_CASES, ...PAGE_CASES })) {
      await test.step(name, () => run(context));
    }
  });
}

Deno.test("the REPL of the dialect next", async (test) => {
  await using site = startServer();
  await using host = await runHost(["--dialect", "next"]);
  using client = await connect(host.socket);
  const repl = replOf(client);
  const refusal = async (params) => (await client.error("browser.repl.eval", { code: "1", ...params })).code;
  const { surface_id, workspace_id } = await client.ok("browser.open_split");
  const elsewhere = (await client.ok("workspace.create")).workspace_id;
  const use = (id) => `await tabs.use("${id}").then(() => "attached", (error) => error.code)`;

  await test.step("a session's name, workspace and owner are checked", async () => {
    const result = await repl.send("const a = 1");
    assert.deepEqual([result.workspace_id, result.outside_cmux], [workspace_id, true]);
    assert.match(await repl.error("a", { workspace_id: elsewhere }), /^ReferenceError/);
    assert.equal(await refusal({ session: "a b" }), "invalid_params");
    assert.equal(await refusal({ timeout_ms: 600_001 }), "invalid_params");
    assert.equal(await refusal({ workspace_id: elsewhere, caller_workspace_id: workspace_id }), "denied");
    await repl.lines("1", { session: "mine", session_owner: "token" });
    assert.equal(await refusal({ session: "mine" }), "denied");
    const count = async (params) => (await client.ok("browser.repl.list", params)).sessions.length;
    assert.deepEqual([await count(), await count({ session_owner: "token" }), await count({ all_workspaces: true })], [
      1,
      2,
      2,
    ]);
  });

  await test.step("tabs of other workspaces and other sessions are denied", async () => {
    assert.deepEqual(await repl.lines(use(surface_id), { workspace_id: elsewhere }), ["denied"]);
    const [own] = await repl.lines("(await tabs.open()).id");
    assert.deepEqual(await repl.lines(use(own), { session: undefined }), ["denied"]);
  });

  await test.step("a cell that times out loses its timers and listeners, and output is escaped", async () => {
    const code = `let ticks = 0; setInterval(() => ticks++, 1); page.on("load", () => {}); await new Promise(() => {})`;
    await repl.error(code, { timeout_ms: 50 });
    const after = `const before = ticks; await sleep(20); [ticks - before, page.listenerCount("load"), "\\x1b"].join()`;
    assert.deepEqual(await repl.lines(after), ["0,0,\\u001b"]);
  });

  await test.step("an attached tab hides its credentials, and takes other methods only after the session", async () => {
    site.routes["/"] = () => new Response("a");
    const headers = await repl.run(
      async (id, url) => {
        await (await tabs.use(id)).goto(url);
        const send = () => fetch("/", { headers: { authorization: "a", "x-b": "b" } }).then(() => {});
        const asked = page.waitForEvent("request", (request) => request.resourceType() === "fetch");
        await page.evaluate(send);
        return (await asked).headers();
      },
      surface_id,
      site.origin,
    );
    assert.deepEqual([headers.authorization, headers["x-b"]], [undefined, "b"]);
    assert.equal((await client.error("browser.eval", { surface_id, script: "1" })).code, "denied");
    await client.ok("browser.repl.reset", { session: "test" });
    await client.ok("browser.eval", { surface_id, script: "1" });
  });
});
