import assert from "node:assert/strict";
import { isPending, MAIN, scriptedTab } from "./testing.ts";

const CART = "http://shop.test/cart";
const AWAITED = { key: "navigation", awaited: Promise.resolve() };

Deno.test("go() returns at the state that was asked for, and no sooner", async () => {
  const { tab, driver, progress } = scriptedTab();
  const waits = [
    tab.navigation.go(progress, new URL(CART), "commit"),
    tab.navigation.waitForState(progress, MAIN, "domcontentloaded"),
    tab.navigation.waitForState(progress, MAIN, "load"),
  ];
  const pending = () => Promise.all(waits.map(isPending));
  assert.deepEqual(await pending(), [false, true, true]);
  driver.reach("domcontentloaded");
  assert.deepEqual(await pending(), [false, false, true]);
  driver.reach("load");
  assert.deepEqual(await pending(), [false, false, false]);
  await Promise.all(waits);
});

Deno.test("go() gives its own document's response, never the one before", async () => {
  const { tab, driver, progress } = scriptedTab();
  const first = tab.navigation.go(progress, new URL(CART), "load");
  driver.request(CART, { isMainDocument: true }).respond(404);
  driver.reach("load");
  assert.equal((await first).response.status, 404);
  assert.equal(await tab.navigation.go(progress, new URL("about:blank"), "commit"), undefined);
});

Deno.test("a page that is already leaving has not loaded, until that navigation is dropped", async () => {
  const { tab, driver, progress } = scriptedTab();
  const loaded = tab.navigation.go(progress, new URL(CART), "load");
  driver.start("http://shop.test/receipt.pdf");
  driver.reach("load");
  assert(await isPending(loaded));
  assert.equal(tab.navigation.destination, "http://shop.test/receipt.pdf");
  driver.events.emit("navigationDropped", { frameId: MAIN });
  await loaded;
});

Deno.test("a document that was cut off fails the wait for it, and not that for the next", async () => {
  const { tab, driver, progress } = scriptedTab();
  const cut = tab.navigation.go(progress, new URL(CART), "load");
  driver.reach("load", "net::ERR_CONNECTION_RESET");
  await assert.rejects(cut, { message: "only part of the page arrived (net::ERR_CONNECTION_RESET)" });
  const whole = tab.navigation.go(progress, new URL(CART), "load");
  driver.reach("load");
  await whole;
});

Deno.test("a load that is given up lists what was still loading", async () => {
  const { tab, driver, progress } = scriptedTab();
  const loaded = tab.navigation.go(progress, new URL(CART), "load");
  driver.request("http://shop.test/slow.js");
  driver.request("http://shop.test/large.png").respond();
  driver.request("http://shop.test/done.css").end();
  driver.request("http://shop.test/events", { type: "eventsource" });
  driver.request("http://shop.test/favicon.ico", { byBrowser: true });
  assert(await isPending(loaded));
  progress.abort(new Error("out of time"));
  await assert.rejects(loaded, /out of time/);
  assert.equal(progress.obstacle.reason, 'the page has not reached "load"');
  assert.deepEqual(progress.lines, [
    "still loading GET http://shop.test/slow.js (no response)",
    "still loading GET http://shop.test/large.png (200)",
  ]);
});

Deno.test("waitForNext() is not satisfied by a goto's navigation, nor by another frame's", async () => {
  const { tab, driver, progress } = scriptedTab();
  driver.frameList.push({ id: "advert", parentId: MAIN, name: "", url: "about:blank" });
  await tab.navigation.go(progress, new URL(CART), "commit");
  const next = tab.navigation.waitForNext(progress, MAIN, "commit", AWAITED);
  driver.commit("http://ads.test/", { frameId: "advert" });
  assert(await isPending(next));
  driver.commit(`${CART}#total`, { sameDocument: true });
  assert.equal(await next, undefined);
});

Deno.test("the browser's error page is no arrival, even at the wanted URL", async () => {
  const { tab, driver, progress } = scriptedTab();
  const waits = [
    tab.navigation.waitForNext(progress, MAIN, "load", AWAITED),
    tab.navigation.waitForUrl(progress, MAIN, (url) => url === CART),
  ];
  driver.commit(CART, { error: "net::ERR_CONNECTION_REFUSED" });
  const message = `${CART} did not load: net::ERR_CONNECTION_REFUSED`;
  await Promise.all(waits.map((wait) => assert.rejects(wait, { message })));
});

Deno.test("waitForUrl() says where the page still is, and returns once the right one is parsed", async () => {
  const { tab, driver, progress } = scriptedTab();
  const arrived = tab.navigation.waitForUrl(progress, MAIN, (url) => url === CART);
  driver.commit("http://shop.test/login");
  assert(await isPending(arrived));
  assert.equal(progress.obstacle.reason, "the URL is still http://shop.test/login");
  driver.commit(CART);
  assert(await isPending(arrived));
  driver.reach("domcontentloaded");
  assert.equal(await arrived, CART);
});

Deno.test("a wait for a frame's load fails when the frame leaves the page", async () => {
  const { tab, driver, progress } = scriptedTab();
  driver.start("http://ads.test/", "advert");
  const loaded = tab.navigation.waitForState(progress, "advert", "load");
  assert(await isPending(loaded));
  driver.events.emit("framesChanged", undefined);
  await assert.rejects(loaded, /its frame has left the page/);
});

Deno.test("a failed wait for a response says why each one that came did not count", async () => {
  const { tab, driver, progress } = scriptedTab();
  driver.request("http://shop.test/early").respond();
  tab.clock.beginAction();
  driver.request("http://shop.test/order", { method: "POST" }).respond(201);
  assert.equal((await tab.traffic.waitForResponse(progress, AWAITED)).url, "http://shop.test/order");
  const second = tab.traffic.waitForResponse(progress, AWAITED);
  driver.request("http://shop.test/slow");
  assert(await isPending(second));
  progress.abort(new Error("out of time"));
  await assert.rejects(second, /out of time/);
  assert.deepEqual(progress.lines, [
    "saw GET http://shop.test/early (200), before the last action",
    "saw POST http://shop.test/order (201), taken by an earlier wait",
    "saw GET http://shop.test/slow (no response)",
  ]);
});
