import assert from "node:assert/strict";
import { startChat } from "../network/chat.ts";
import { runSpecs } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

const TESTS = `import { expect, test } from "tabspec";
const saying = (text) => JSON.stringify({ text });

test("stands in for the server", async ({ page }) => {
  const closed = Promise.withResolvers();
  await page.routeWebSocket("/chat", (ws) => {
    ws.send(saying(ws.protocols().join()));
    ws.onMessage((message) => Buffer.isBuffer(message) && ws.send(Buffer.concat([message, message])));
    ws.onClose((code, reason) => (closed.resolve([code, reason]), ws.close({ code: 4002, reason: "mine" })));
  });
  await page.goto("/");
  await expect(page.locator("li")).toHaveText(["open chat.v1", "chat.v1,chat.v0"]);
  await page.evaluate(() => socket.send(new Uint8Array([9, 1, 255, 9]).subarray(1, 3)));
  await expect(page.locator("li").last()).toHaveText("bytes 1,255,1,255");
  await page.evaluate(() => socket.close(3000, "enough"));
  expect(await closed.promise).toEqual([3000, "enough"]);
  await expect(page.locator("li").last()).toHaveText("closed 4002 mine");
});

test("changes one direction, and passes the other on", async ({ page }) => {
  await page.routeWebSocket((url) => url.pathname === "/chat", (ws) => {
    const server = ws.connectToServer();
    ws.onMessage((message) => server.send(message.replace("tea", "coffee")));
  });
  await page.goto("/");
  await expect(page.locator("li")).toHaveCount(2);
  await page.evaluate(() => say("tea"));
  await expect(page.locator("li")).toHaveCount(3);
  await page.evaluate(() => say("bye"));
  await expect(page.locator("li")).toHaveText(["open chat.v1", "welcome", "heard coffee", "closed 4001 done"]);
});

test("reaches frames of other sites and popups, and a page's route comes first", async ({ page, context }) => {
  await page.routeWebSocket(/chat/, (ws) => ws.send(saying("page")));
  await context.routeWebSocket(/chat/, (ws) => ws.send(saying("context")));
  await page.exposeFunction("double", (n) => n * 2);
  await page.goto("/blank");
  expect(await page.evaluate("double(2)")).toBe(4);
  await page.setContent('<iframe src="' + page.url().replace("127.0.0.1", "localhost").replace("blank", "") + '"></iframe>');
  await expect(page.frameLocator("iframe").locator("li").last()).toHaveText("page");
  const [popup] = await Promise.all([page.waitForEvent("popup"), page.evaluate('void open("/")')]);
  await expect(popup.locator("li").last()).toHaveText("context");
});

test("leaves other sockets to their server", async ({ page }) => {
  await page.routeWebSocket("/none", () => {});
  await page.goto("/");
  await expect(page.locator("li")).toHaveText(["open chat.v1", "welcome"]);
});

test("throws", async ({ page }) => {
  await page.routeWebSocket("/chat", (ws) => ws.send(7));
  await page.goto("/");
  await page.waitForEvent("close");
});`;

Deno.test("routeWebSocket", async (t) => {
  await using chat = startChat();
  using project = createProject({ "tabspec.json": { baseUrl: chat.origin }, ...specFiles({ sockets: TESTS }) });
  const { specs } = (await runSpecs(project)).record;
  assert.equal(specs.length, 5);
  for (const spec of specs) {
    await t.step(spec.id, () => {
      if (!spec.id.endsWith("throws")) return assertPassed(spec);
      assertFailed(spec, /Cannot route the WebSocket ws:\S+: its handler threw .*expected a string or a Buffer/);
    });
  }
  await t.step("is refused on cmux", async () => {
    await using host = await startCmuxHost(project.tmp);
    const run = await runSpecs(project, ["--driver", "cmux", ...host.args, "--grep", "leaves"]);
    assertFailed(run.record.specs[0], /cmux does not support .*WebSocket routes/);
  });
});
