import assert from "node:assert/strict";
import { Emitter } from "../base/emitter.ts";
import { Progress } from "../base/progress.ts";
import { Browser } from "./browser.ts";

function scriptedTab(...frameIds) {
  const driver = { frameIds, events: new Emitter(), lacks: new Set() };
  return Object.assign(driver, { frames: () => driver.frameIds.map((id) => ({ id, name: "", url: "about:blank" })) });
}

function scriptedBackend(ready = Promise.resolve()) {
  const backend = {
    closed: 0,
    open: () =>
      ready.then(() => ({
        firstTab: scriptedTab("main", "inner"),
        [Symbol.asyncDispose]: () => Promise.resolve(backend.closed++),
      })),
  };
  return backend;
}

Deno.test("a popup belongs to its opener's context, and a browser numbers the tabs of all", async () => {
  await using browser = new Browser(scriptedBackend());
  const [first, second] = [await browser.newContext(new Progress(), {}), await browser.newContext(new Progress(), {})];
  first.firstTab.driver.events.emit("popup", scriptedTab("popup"));
  assert.deepEqual(browser.tabs.map((tab) => browser.contexts.indexOf(browser.contextOf(tab))), [0, 1, 0]);
  await first[Symbol.asyncDispose]();
  assert.deepEqual(browser.openTabs, [second.firstTab]);
});

Deno.test("a handle ends with its frame, and all end with the browser, which closes each context once", async () => {
  const backend = scriptedBackend();
  const browser = new Browser(backend);
  const context = await browser.newContext(new Progress(), {});
  const tab = context.firstTab;
  const handles = ["inner", "main"].map((id) => tab.frame(id).hold("key"));
  const endings = () => handles.map(({ endedBy }) => endedBy?.message);

  tab.driver.frameIds = ["main"];
  tab.driver.events.emit("framesChanged");
  assert.deepEqual(endings(), ["it is stale: its frame has left the page", undefined]);
  await browser[Symbol.asyncDispose]();
  await context[Symbol.asyncDispose]();
  assert.deepEqual([...endings(), backend.closed], [
    "it is stale: its frame has left the page",
    "the tab was closed",
    1,
  ]);
});

Deno.test("a context that is still opening when its browser ends is closed once it is there", async () => {
  const ready = Promise.withResolvers();
  const backend = scriptedBackend(ready.promise);
  const browser = new Browser(backend);
  browser.newContext(new Progress(), {});
  const ending = browser[Symbol.asyncDispose]();
  ready.resolve();
  await ending;
  assert.equal(backend.closed, 1);
});
