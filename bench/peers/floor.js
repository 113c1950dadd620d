// The form workload in bare protocol calls, with a fresh context for each spec but no readiness checks, runner, sandbox
// or record: <browser> <base URL> <specs> <tabs>
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";

const [executable, baseUrl, count, tabs] = process.argv.slice(2);
const profile = mkdtempSync(`${tmpdir()}/floor-`);
const browser = spawn(executable, [
  ...["--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-startup-window", `--user-data-dir=${profile}`],
  "--disable-features=RenderDocument,BackForwardCache,SpareRendererForSitePerProcess,PaintHolding",
  ...process.getuid() === 0 ? ["--no-sandbox"] : [],
], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

const messages = new EventEmitter();
let [unread, nextId] = ["", 0];
browser.stdio[4].setEncoding("utf8").on("data", (text) => {
  const parts = (unread + text).split("\0");
  unread = parts.pop();
  for (const part of parts) {
    const message = JSON.parse(part);
    messages.emit(message.method ? `${message.sessionId} ${message.method}` : `${message.id}`, message);
  }
});

async function send(method, params, sessionId) {
  browser.stdio[3].write(`${JSON.stringify({ id: ++nextId, method, params, sessionId })}\0`);
  const [{ result, error }] = await once(messages, `${nextId}`);
  assert.equal(error, undefined);
  return result;
}

async function runSpec(n) {
  const { browserContextId } = await send("Target.createBrowserContext");
  const { targetId } = await send("Target.createTarget", {
    url: "about:blank",
    browserContextId,
    width: 1280,
    height: 720,
  });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const call = (method, params) => send(method, params, sessionId);
  const event = async (name) => (await once(messages, `${sessionId} ${name}`))[0].params;
  const evaluate = async (expression) =>
    (await call("Runtime.evaluate", { expression, returnByValue: true })).result.value;
  const fill = async (id, text) => {
    await evaluate(`document.getElementById("${id}").focus()`);
    await call("Input.insertText", { text });
  };
  const click = async (id) => {
    const { x, y } = await evaluate(`document.getElementById("${id}").getBoundingClientRect().toJSON()`);
    const press = (type) =>
      call("Input.dispatchMouseEvent", { type, x: x + 5, y: y + 5, button: "left", clickCount: 1 });
    await Promise.all([press("mousePressed"), press("mouseReleased")]);
  };

  const viewport = { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false };
  await Promise.all([
    call("Page.enable"),
    call("Network.enable"),
    call("Emulation.setDeviceMetricsOverride", viewport),
  ]);
  await Promise.all([event("Page.loadEventFired"), call("Page.navigate", { url: `${baseUrl}bench/form.html` })]);
  await fill("name", `User ${n}`);
  await fill("email", `user${n}@example.test`);
  await click("terms");
  const [{ requestId }] = await Promise.all([event("Network.loadingFinished"), click("submit")]);
  assert.equal(JSON.parse((await call("Network.getResponseBody", { requestId })).body).ok, true);
  while (await evaluate('document.getElementById("result").textContent') !== `Welcome, User ${n}`);
  for (let i = 0; i < 5; i++) await click("more");
  assert.equal(await evaluate('document.querySelectorAll("#items li").length'), 5);
  await call("Page.captureScreenshot", { optimizeForSpeed: true });
  await send("Target.disposeBrowserContext", { browserContextId });
}

let next = 0;
await Promise.all(Array.from({ length: Number(tabs) }, async () => {
  while (next < Number(count)) await runSpec(next++);
}));
send("Browser.close");
await once(browser, "exit");
rmSync(profile, { recursive: true, maxRetries: 5 });
