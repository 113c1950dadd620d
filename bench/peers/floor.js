// A workload in bare protocol calls, with no readiness checks, runner, sandbox or record, and a reset that is not checked:
// <browser> <base URL> <specs> <tabs> <form | swagger> <fresh | reset>
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import process from "node:process";

const [executable, baseUrl, count, tabs, workload, isolation] = process.argv.slice(2);
const profile = mkdtempSync(`${tmpdir()}/floor-`);
const browser = spawn(executable, [
  ...["--headless", "--remote-debugging-pipe", "--disable-gpu", "--no-startup-window", `--user-data-dir=${profile}`],
  "--disable-features=RenderDocument,BackForwardCache,SpareRendererForSitePerProcess,PaintHolding,ScriptStreaming",
  "--enable-features=NetworkServiceInProcess2",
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

async function openTab() {
  const { browserContextId } = await send("Target.createBrowserContext");
  const target = { url: "about:blank", browserContextId, width: 1280, height: 720 };
  const { targetId } = await send("Target.createTarget", target);
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const viewport = { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false };
  await Promise.all([
    send("Page.enable", {}, sessionId),
    send("Network.enable", {}, sessionId),
    send("Emulation.setDeviceMetricsOverride", viewport, sessionId),
  ]);
  return { browserContextId, sessionId };
}

function stepsIn({ sessionId }) {
  const call = (method, params) => send(method, params, sessionId);
  const event = async (name) => (await once(messages, `${sessionId} ${name}`))[0].params;
  const evaluate = async (expression) =>
    (await call("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true })).result.value;
  const read = (selector, what) =>
    evaluate(`(async () => {
      let element;
      while (!(element = document.querySelector("${selector}"))) await new Promise(requestAnimationFrame);
      return ${what};
    })()`);
  const fill = async (selector, text) => {
    await read(selector, "element.focus()");
    await call("Input.insertText", { text });
  };
  const click = async (selector) => {
    const { x, y } = await read(selector, "element.scrollIntoViewIfNeeded(), element.getBoundingClientRect().toJSON()");
    const press = (type) =>
      call("Input.dispatchMouseEvent", { type, x: x + 5, y: y + 5, button: "left", clickCount: 1 });
    await Promise.all([press("mousePressed"), press("mouseReleased")]);
  };
  const go = (url) => Promise.all([event("Page.loadEventFired"), call("Page.navigate", { url })]);
  return { call, event, evaluate, read, fill, click, go };
}

const WORKLOADS = {
  async form({ call, event, evaluate, fill, click, go }, n) {
    await go(`${baseUrl}bench/form.html`);
    await fill("#name", `User ${n}`);
    await fill("#email", `user${n}@example.test`);
    await click("#terms");
    const [{ requestId }] = await Promise.all([event("Network.loadingFinished"), click("#submit")]);
    assert.equal(JSON.parse((await call("Network.getResponseBody", { requestId })).body).ok, true);
    while (await evaluate('document.getElementById("result").textContent') !== `Welcome, User ${n}`);
    for (let i = 0; i < 5; i++) await click("#more");
    assert.equal(await evaluate('document.querySelectorAll("#items li").length'), 5);
  },
  async swagger({ read, click, go }) {
    await go(`${baseUrl}api_docs.html`);
    for (const selector of [".opblock-summary-description", ".try-out__btn", ".execute"]) await click(selector);
    assert(JSON.parse(await read(".live-responses-table .highlight-code pre", "element.innerText")));
  },
};

let next = 0;
await Promise.all(Array.from({ length: Number(tabs) }, async () => {
  for (let tab; next < Number(count);) {
    const n = next++;
    const steps = stepsIn(tab ??= await openTab());
    await WORKLOADS[workload](steps, n);
    await steps.call("Page.captureScreenshot", { optimizeForSpeed: true });
    if (isolation === "fresh") {
      await send("Target.disposeBrowserContext", { browserContextId: tab.browserContextId });
      tab = undefined;
    } else {
      await steps.go("about:blank");
      const storage = { origin: new URL(baseUrl).origin, storageTypes: "all" };
      await Promise.all([steps.call("Storage.clearDataForOrigin", storage), steps.call("Network.clearBrowserCache")]);
    }
  }
}));
send("Browser.close");
await once(browser, "exit");
rmSync(profile, { recursive: true, maxRetries: 5 });
