/** Ways to soil a tab that is on /app, and a test that looks for all of them. Each is the body of a test. */

export const PRELUDE = `
import { expect, test } from "@playwright/test";

const fillStorage = async () => {
  localStorage.soil = sessionStorage.soil = document.cookie = "soil=1";
  await new Promise((done) => indexedDB.open("soil").onsuccess = done);
  await (await caches.open("soil")).put("/soil", new Response("soil"));
  await (await navigator.storage.getDirectory()).getDirectoryHandle("soil", { create: true });
  await navigator.storageBuckets.open("soil");
  await new Promise((held) => navigator.locks.request("soil", () => (held(), new Promise(() => {}))));
};
const readStorage = async () => ({
  web: [Object.keys(localStorage), Object.keys(sessionStorage), document.cookie],
  databases: await indexedDB.databases(),
  caches: await caches.keys(),
  files: await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
  buckets: await navigator.storageBuckets.keys(),
  locks: await navigator.locks.query(),
  registrations: (await navigator.serviceWorker.getRegistrations()).length,
});
const addFrame = async (page, url) => {
  await page.evaluate((src) => new Promise((onload) => {
    document.body.append(Object.assign(document.createElement("iframe"), { src, onload }));
  }), url);
  return page.frames().at(-1);
};
const startWorker = (url) => new Promise((done) => new Worker(url, { type: "module" }).onmessage = () => done());
`;

/** After these, the next spec gets the same tab. */
export const UNDONE = {
  "nothing": ``,
  "storage": `await page.evaluate(fillStorage);`,
  "storage of an origin that was left": `
    await page.goto(origins.sibling + "/other");
    await page.evaluate(fillStorage);
    await page.goto(origins.foreign + "/other");
    await page.evaluate(fillStorage);
    await page.goto("/app");`,
  "storage of a frame that has gone": `
    await (await addFrame(page, origins.sibling + "/other")).evaluate(fillStorage);
    await page.evaluate(() => document.querySelector("iframe").remove());`,
  "cookies": `
    await page.evaluate(() => fetch("/sign-in").then(() => {}));
    await context.addCookies([{ name: "far", value: "1", domain: "example.test", path: "/" }]);`,
  "writes on leaving": `
    await page.evaluate(() => {
      for (const type of ["beforeunload", "pagehide", "visibilitychange", "unload"]) {
        addEventListener(type, () => {
          localStorage[type] = sessionStorage[type] = document.cookie = name = type + "=1";
          indexedDB.open(type);
        });
      }
    });`,
  "a question on leaving": `
    await page.locator("#button").click();
    await page.evaluate(() => addEventListener("beforeunload", (event) => event.preventDefault()));`,
  "a timer that writes": `await page.evaluate(() => void setInterval(() => sessionStorage[Math.random()] = 1));`,
  "name and history": `
    await page.locator("#link").click();
    await page.goto("/app");
    await page.evaluate(() => {
      name = "soil";
      history.scrollRestoration = "manual";
      history.pushState({ soil: 1 }, "", "#soil");
      scrollTo(0, 500);
    });`,
  "a blank page of its own": `await page.goto("about:blank"); await page.setContent("<p>Soil</p>");`,
  "the HTTP cache": `
    await page.evaluate(async (sibling) => {
      await fetch("/moved");
      await fetch(sibling + "/cors", { headers: { "x-asks": "1" } });
    }, origins.sibling);`,
  "permissions": `
    await context.grantPermissions(["geolocation", "notifications"]);
    await context.setGeolocation({ latitude: 1, longitude: 2 });`,
  "keys": `await page.locator("#text").focus(); await page.keyboard.down("Shift"); await page.keyboard.down("a");`,
  "the mouse":
    `await page.locator("#text").dblclick(); await page.mouse.move(200, 100); await page.mouse.wheel(0, 50);`,
  "routes": `await context.route("**/lasting.json", (route) => route.fulfill({ body: "soil" }));`,
  "init scripts and bindings": `
    await context.addInitScript(() => self.soil = 1);
    await page.addInitScript(() => self.more = 1);
    await page.exposeFunction("exposed", () => 1);`,
  "the clock": `await page.clock.install({ time: 0 });`,
  "emulation": `
    await page.emulateMedia({ media: "print", colorScheme: "dark", reducedMotion: "reduce", forcedColors: "active" });
    await page.setViewportSize({ width: 500, height: 400 });
    await context.setExtraHTTPHeaders({ "x-soil": "1" });`,
  "a whole page's picture": `await page.screenshot({ fullPage: true, omitBackground: true });`,
  "a stored state":
    `await page.evaluate(fillStorage); await page.goto(origins.sibling + "/other"); await context.storageState(); await page.goto("/app");`,
  "another context": `await (await browser.newPage()).context().close();`,
};

/** After these, it gets a fresh context, for this reason. */
export const GIVEN_UP = {
  "a service worker": [
    /service worker/,
    `
    await page.evaluate(() => navigator.serviceWorker.register("/sw.js").then(() => {}));`,
  ],
  "a shared worker": [
    /shared worker/,
    `
    await page.evaluate(() => new Promise((done) => new SharedWorker("/shared.js").port.onmessage = () => done()));`,
  ],
  "a frame from another host": [
    /another host/,
    `
    await (await addFrame(page, origins.foreign + "/other")).evaluate(fillStorage);`,
  ],
  "a password in a request": [
    /authenticat/,
    `
    await page.evaluate(() => new Promise((onload) => {
      const request = Object.assign(new XMLHttpRequest(), { onload: () => onload() });
      request.open("GET", "/private", true, "user", "word");
      request.send();
    }));`,
  ],
  "client hints": [/accept-ch/, `await page.goto("/hints"); await page.goto("/app");`],
  "a popup": [
    /popup/,
    `
    await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open("/other"))]);`,
  ],
  "another page": [/another page/, `await (await context.newPage()).goto("/other");`],
  "a download": [
    /download/,
    `
    await Promise.all([page.waitForEvent("download"), page.evaluate(() => void (location = "/file"))]);`,
  ],
  "a request that outlives its page": [
    /no answer/,
    `
    await page.evaluate(() => void fetch("/late", { keepalive: true }));`,
  ],
  "a beacon on leaving an earlier page": [
    /no answer/,
    `
    await page.evaluate(() => addEventListener("pagehide", () => navigator.sendBeacon("/late")));
    await page.goto("/app");`,
  ],
  "a request for later": [/no answer|at work/, `await page.evaluate(() => void fetchLater("/late"));`],
  "a held button": [
    /mouse button/,
    `await page.mouse.move(50, 50); await page.mouse.down(); await page.mouse.move(90, 90);`,
  ],
  "the clipboard": [
    /clipboard/,
    `await page.locator("#text").selectText(); await page.keyboard.press("ControlOrMeta+c");`,
  ],
};

/** With these, a race decides whether the tab is given up. */
export const EITHER = {
  "a worker that writes": `await page.evaluate(startWorker, "/writing.js");`,
  "a worker in a loop": `await page.evaluate(startWorker, "/busy.js");`,
  "promises that write": `
    await page.evaluate(() => void (async () => {
      for (let n = 0;; n++) {
        await caches.open("soil" + n % 5);
        sessionStorage.soil = localStorage.soil = document.cookie = name = "soil=" + n;
      }
    })());`,
};

/** These can only be asked for with `test.use`. */
export const OPTIONS = {
  "a phone": { isMobile: true, hasTouch: true, deviceScaleFactor: 2, viewport: { width: 300, height: 500 } },
  "a touch screen": { hasTouch: true },
  "a place": { locale: "de-DE", timezoneId: "Asia/Tokyo", userAgent: "Soil" },
  "leniency": { bypassCSP: true, ignoreHTTPSErrors: true, acceptDownloads: false },
};

export const PROBE = `
  const readPage = () => ({
    place: [location.pathname, origin === "null", document.referrer, name, !!opener, originAgentCluster],
    history: [history.length, history.state, history.scrollRestoration, navigation.entries().length, scrollY],
    load: location.host && performance.getEntriesByType("navigation").map(({ type }) => type),
    globals: Object.getOwnPropertyNames(window).sort().join().length,
    focus: [document.hasFocus(), document.visibilityState, document.activeElement.tagName],
    hovered: document.querySelectorAll(":hover, :active").length,
    size: [innerWidth, innerHeight, outerWidth, outerHeight, screen.width, devicePixelRatio, visualViewport.scale],
    device: [navigator.userAgent, navigator.languages, navigator.maxTouchPoints, "ontouchstart" in window],
    time: [Intl.DateTimeFormat().resolvedOptions(), Date.now() > 1e12],
    media: ["print", "(prefers-color-scheme: dark)", "(forced-colors: active)", "(hover: hover)", "(pointer: fine)"]
      .map((query) => matchMedia(query).matches),
  });
  const seen = { blank: await page.evaluate(readPage) };
  seen.reachesLoopback = await page.evaluate((url) => fetch(url).then(({ ok }) => ok, () => false), origins.home + "/cors");
  await context.request.get("/begin");
  await page.addInitScript(() => self.wasActivated = navigator.userActivation.hasBeenActive);
  await page.goto("/app");
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done()))));
  seen.app = await page.evaluate(readPage);
  seen.picture = [...await page.screenshot()].reduce((sum, byte) => (sum * 31 + byte) % 1e9, 0);
  seen.more = await page.evaluate(async (sibling) => {
    self.heard = [];
    for (const type of ["mouseover", "pointermove", "mousemove", "mousedown", "pointerup", "mouseup", "keydown"]) {
      addEventListener(type, (e) => heard.push([type, e.movementX, e.buttons, e.detail, e.shiftKey, e.repeat]));
    }
    await (await fetch("/moved")).text();
    await fetch(sibling + "/cors", { headers: { "x-asks": "1" } });
    const states = ["geolocation", "notifications"].map((name) => navigator.permissions.query({ name }));
    return [wasActivated, loads, (await Promise.all(states)).map(({ state }) => state)];
  }, origins.sibling);
  await page.locator("#text").click();
  await page.keyboard.press("a");
  await page.keyboard.press("ControlOrMeta+v");
  seen.input = [await page.evaluate(() => heard), await page.locator("#text").inputValue()];
  seen.home = await page.evaluate(readStorage);
  if (isThorough) {
    seen.shared = await page.evaluate(() => new Promise((done) => new SharedWorker("/shared.js").port.onmessage = (e) => done(e.data)));
    seen.private = await page.evaluate(async () => (await fetch("/private")).text());
    seen.framed = await (await addFrame(page, origins.foreign + "/other")).evaluate(readStorage);
  }
  for (const name of ["sibling", "foreign"]) {
    await page.goto(origins[name] + "/other");
    seen[name] = await page.evaluate(readStorage);
  }
  seen.cookies = await context.cookies();
  seen.asked = await (await context.request.get("/asked")).json();
  console.log(JSON.stringify(seen));`;
