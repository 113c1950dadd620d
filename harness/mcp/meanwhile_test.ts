import assert from "node:assert/strict";
import { lacks } from "../conformance/gaps.ts";
import { selectTargets } from "../conformance/targets.ts";
import { runSpecs } from "../support/cli.ts";
import { createProject } from "../support/project.ts";
import { endless, gate, html, json, silence, text } from "../support/routes.ts";
import { reserveDeadOrigin, startServer } from "../support/server.ts";
import { startMcp } from "./client.ts";

const SECRET = "open  sesame-4711";
const SHOP = `<!doctype html><title>Shop</title><a id=next href=/next>Next</a><input id=word type=password>
<a id=file download=list.csv href="data:text/csv,a,b">File</a><button id=help onclick="window.open('/next')">Help</button>
<button id=pay onclick="pay()">Pay</button><script>
async function pay() {
  console.warn("Paying");
  for (const n of [1, 2]) await (await fetch("/api/pay?n=" + n, { method: "POST", body: "card" })).text();
  for (const _ of [1, 2, 3]) console.error("Could not pay");
  confirm("Again?");
  document.title = "Tried";
  throw new TypeError("cart is null");
}</script>`;
const PAY =
  `await tab.goto("/"); await tab.click("#pay"); await tab.waitForFunction(() => document.title === "Tried");`;
const PAID = [
  "Page error: TypeError: cart is null at /:10",
  "Console error: Could not pay (3 times)",
  'Failed request: POST /api/pay?… → 422 {"error":"no postcode"} (2 times)',
  'Dialog: confirm "Again?", dismissed',
];

function startShop() {
  return startServer({
    "/": html(SHOP),
    "/next": html("<title>Next</title>"),
    "/api/pay": json({ error: "no postcode" }, { status: 422 }),
    "/api/echo": async (request) => text(`Wrong: ${await request.text()}`, { status: 401 })(),
    "/never": silence,
    "/half": endless(`<!doctype html><h1>First half</h1>${"<p>Text</p>".repeat(200)}`, "text/html"),
  });
}

const valueOf = (reply) => JSON.parse(/^\{"json":.*/m.exec(reply)[0]).json;

for (const target of selectTargets()) {
  Deno.test(`a kept tab tells what happened meanwhile [${target.name}]`, async (t) => {
    await using site = startShop();
    using down = await reserveDeadOrigin();
    using project = createProject({
      "tabspec.json": { baseUrl: site.origin, actionTimeout: 12_000, secrets: ["WORD"] },
    });
    await using host = await target.setUp?.(project);
    await using mcp = await startMcp(project, [...target.args, ...host?.args ?? []], { WORD: SECRET });
    const run = async (code) => (await mcp.run("main", code)).replace(/\nNote: This spec was not isolated.*/, "");
    const told = async (code) =>
      (await run(code)).replace(/^[^]*?Script \d+ passed.*\n?/, "").split("\n").filter(Boolean);
    const ask = async (code) => valueOf(await run(`console.log(JSON.stringify({ json: ${code} }))`));

    await t.step("a script that passes tells of a broken page, once", async () => {
      assert.deepEqual((await run(PAY)).split("\n"), [
        `Script 1 passed on tab "main", now at ${site.origin}/`,
        ...PAID,
      ]);
      assert.equal(await run("await tab.title();"), 'Script 2 passed on tab "main"');
    });

    await t.step("a later script asks for the history", async () => {
      const texts = (call) => ask(`(await tab.${call}).entries.map(({ text }) => text)`);
      assert.deepEqual(await texts(`console({ level: "warning" })`), ["Paying"]);
      assert.deepEqual(await texts(`console({ text: /not/, limit: 1 })`), ["Could not pay"]);
      assert.deepEqual(await texts(`console({ since: (await tab.console()).nextSeq })`), []);
      assert.deepEqual(await texts(`errors({ limit: 2 })`), [
        `POST ${site.origin}/api/pay?n=2: 422`,
        "TypeError: cart is null",
      ]);
      const [{ id, ...last }] = await ask(
        `await tab.requests({ method: "post", status: "4xx", failed: true, limit: 1 })`,
      );
      const url = `${site.origin}/api/pay?n=2`;
      assert.deepEqual(last, { method: "POST", url, resourceType: "fetch", status: 422, ok: false });
      const { requestBody, body } = await ask(`await tab.request(${id})`);
      assert.deepEqual([requestBody, body], ["card", '{"error":"no postcode"}']);
      assert.deepEqual(
        await ask(`[await page.consoleMessages({ text: "PAYING" }), await page.requests(/n=2/)]`),
        [[{ type: "warn", text: "Paying" }], [{ method: "POST", url, resourceType: "fetch" }]],
      );
      assert.deepEqual(
        await ask(`[
          (await page.requests(/n=2/)).map((request) => request.url()),
          (await page.consoleMessages({ text: "PAYING" })).map((line) => line.type()),
          (await page.pageErrors()).map(({ name }) => name),
          await tab.requests({ url: "/api/*", status: [200, "500-599"] }),
          await tab.requests({ type: "fetch", failed: false }),
          await tab.requests({ since: Date.now() + 60_000 }),
          (await tab.clearConsole(), (await tab.console()).entries, (await tab.errors()).entries),
          (await tab.requests({ filter: "/api/", clear: true })).length,
          await tab.requests(),
        ]`),
        [[url], ["warn"], ["TypeError"], [], [], [], [], 2, []],
      );
      assert.match(await mcp.refused("run_script", { code: `await tab.requests({ status: "bad" })` }), /"4xx"/);
      assert.match(await mcp.refused("run_script", { code: `await tab.request(${id})` }), /none with the id/);
    });

    await t.step("what was called off is not told, and what broke is", async () => {
      const lines = await told(`await tab.route("**/api/ad", "abort");
        await tab.evaluate(async () => {
          await fetch("/api/ad").catch(() => {});
          await fetch("${down.origin}/gone").catch(() => {});
          const [stop, xhr] = [new AbortController(), new XMLHttpRequest()];
          fetch("/never?fetch", { signal: stop.signal }).catch(() => {});
          xhr.open("GET", "/never?xhr");
          xhr.send();
          await (await fetch("/next")).text();
          stop.abort();
          xhr.abort();
          fetch("/never?left").catch(() => {});
        });
        await tab.click("#next"); await tab.unrouteAll(); await tab.goto("/");`);
      assert.equal(lines.length, 1, lines.join("\n"));
      assert(lines[0].startsWith(`Failed request: GET ${down.origin}/gone → `), lines[0]);
    });

    await t.step("an open request is named once, and its failure comes with the next script", async () => {
      const [slow, heard] = [gate(text("Too late", { status: 503 })), gate()];
      Object.assign(site.routes, { "/api/slow": slow.hold, "/heard": heard.hold });
      heard.open();
      const asking =
        `await tab.evaluate(() => void fetch("/api/slow").then((r) => r.text()).then(() => fetch("/heard")))`;
      assert.deepEqual(await told(asking), ["Still loading: waiting for GET /api/slow"]);
      assert.deepEqual(await told("await tab.title();"), []);
      slow.open();
      await heard.reached;
      assert.match(
        (await told("await tab.title();")).join(),
        /^Failed request: GET \/api\/slow → 503 Too late( \(before this script\))?$/,
      );
    });

    await t.step("a snapshot of a page that has since finished says so", async () => {
      const data = gate();
      Object.assign(site.routes, { "/api/data": data.hold, "/open": data.open });
      const lines = await told(`await tab.evaluate(() => void (self.data = fetch("/api/data").then((r) => r.text())));
        await tab.ariaSnapshot(); await tab.evaluate(async () => { await (await fetch("/open")).text(); await data; });`);
      assert.deepEqual(lines, ["Seen while still loading (waiting for GET /api/data). Look again"]);
    });

    await t.step("downloads and popups are told", async () => {
      assert.deepEqual(await told(`await tab.click("#file"); await (await tab.waitForDownload()).text();`), [
        "Download: list.csv, 3 B",
      ]);
      if (lacks(target.name, "popups")) return assert.match(await run(`await tab.click("#help");`), /Note: .*popup/i);
      const [popup, ...notes] = await told(`await tab.click("#help"); await (await tab.waitForPopup()).close();`);
      assert.deepEqual([popup, notes.length], ["Popup: /next, closed", lacks(target.name, "lateHooks") ? 1 : 0]);
    });

    await t.step("secrets and passwords stay hidden", async () => {
      const reply = await run(`await tab.fill("#word", "hunter2-typed");
        await tab.evaluate(async (secret) => {
          await (await fetch("/api/echo?w=" + word.value, { method: "POST", body: secret + " " + word.value })).text();
          console.error(secret);
        }, secret("WORD"));
        return await tab.request((await tab.requests("/api/echo"))[0].id);`);
      assert.match(reply, /Failed request: POST \/api\/echo\S+ → 401 Wrong: /);
      assert.doesNotMatch(reply, /sesame|hunter2/);
    });

    await t.step("half a page says so, also beside a failure's observation", async () => {
      const half = /Still loading: only part of the document has been read/;
      assert.match(await run(`await tab.goto("/half", { waitUntil: "commit" }); await tab.waitFor("h1");`), half);
      const failure = await mcp.refused("run_script", { code: `throw new Error("No second half")` });
      assert.match(failure, new RegExp(`${half.source}[^]*Observation:\n.*First half`));
    });
  });
}

Deno.test("specs that pass tell what happened, in a terminal and to an agent", async () => {
  await using site = startShop();
  using project = createProject({
    "tabspec.json": { baseUrl: site.origin, actionTimeout: 12_000 },
    "specs/pay.spec.ts": `${PAY} await tab.click("#next");`,
    "specs/quiet.spec.ts": `await tab.goto("/next");`,
  });
  const lines = [...PAID, "Ended at /next"];
  const { stdout } = await runSpecs(project, ["--reporter", "list"]);
  assert.deepEqual(stdout.split("\n").filter((line) => line.startsWith("      ")).map((line) => line.trim()), lines);
  await using mcp = await startMcp(project);
  assert.deepEqual((await mcp.ok("run_specs")).split("\n").slice(2), [
    "passed specs/pay.spec.ts",
    ...lines.map((line) => `  ${line}`),
    "passed specs/quiet.spec.ts",
  ]);
});
