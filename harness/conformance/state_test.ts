import { having } from "../support/expect.ts";
import { echo, html, script, text } from "../support/routes.ts";
import { conformance, fixture } from "./suite.ts";

// Serial, so that each `before` has ended when its case starts, and drivers with one profile do not mix cases up.
conformance("state", [
  {
    name: "cookies are set, sent, listed, deleted and cleared",
    page: "",
    routes: { echo },
    spec: async ({ tab }) => {
      const names = async () => (await tab.cookies()).map(({ name }) => name).sort();
      await tab.setCookie({ name: "a", value: "1" }, { name: "b", value: "2" });
      await tab.evaluate(() => document.cookie = "c=3");
      const sent = await tab.evaluate(async () => (await (await fetch("echo")).json()).cookie.split("; ").sort());
      const listed = (await tab.cookies()).find(({ name }) => name === "a");
      await tab.deleteCookie({ name: "a" });
      const left = await names();
      await tab.clearCookies();
      return [sent, listed, left, await names(), await tab.evaluate("document.cookie")];
    },
    value: [
      ["a=1", "b=2", "c=3"],
      having({ value: "1", domain: "127.0.0.1", path: /^\//, secure: false }),
      ["b", "c"],
      [],
      "",
    ],
  },
  {
    name: "a cookie set before any page goes to the base URL",
    routes: { page: "" },
    spec: async ({ tab, here }) => {
      await tab.setCookie({ name: "first", value: "1" });
      await tab.goto(`${here}page`);
      return await tab.evaluate("document.cookie");
    },
    value: /first=1/,
  },
  {
    name: "HttpOnly cookies are read and set, and stay hidden from the page",
    page: html("<p>Signed in", { headers: { "set-cookie": "theirs=1; HttpOnly" } }),
    routes: { echo },
    spec: async ({ tab }) => {
      await tab.setCookie({ name: "ours", value: "2", httpOnly: true });
      return [
        (await tab.cookies()).find(({ name }) => name === "theirs"),
        await tab.evaluate(
          async () => [/ours|theirs/.test(document.cookie), (await (await fetch("echo")).json()).cookie],
        ),
      ];
    },
    value: [having({ value: "1", httpOnly: true }), [false, /ours=2/]],
  },
  {
    name: "a cookie's SameSite is set and read",
    page: html("<p>Signed in", { headers: { "set-cookie": "theirs=1; SameSite=Strict" } }),
    spec: async ({ tab }) => {
      await tab.setCookie({ name: "ours", value: "2", sameSite: "Lax" });
      return (await tab.cookies()).map(({ name, sameSite }) => `${name} ${sameSite}`).sort().join();
    },
    value: "ours Lax,theirs Strict",
  },
  {
    name: "cookies of another site are kept apart",
    page: "",
    spec: async ({ tab, other }) => {
      await tab.setCookie({ name: "far", value: "1", domain: "localhost", path: "/" });
      const has = (cookies) => cookies.some(({ name }) => name === "far");
      return [has(await tab.cookies()), has(await tab.cookies(other))];
    },
    value: [false, true],
  },
  {
    name: "localStorage and sessionStorage are the page's own",
    page: "",
    spec: async ({ tab }) => {
      const seen = [];
      for (const area of ["localStorage", "sessionStorage"]) {
        await tab[area].setItem("a", area);
        await tab.evaluate((area) => globalThis[area].setItem("b", "é"), area);
        await tab.reload();
        const both = await tab[area].all();
        await tab[area].removeItem("a");
        const items = [await tab[area].getItem("a"), await tab[area].getItem("b")];
        await tab[area].clear();
        seen.push([both, items, await tab.evaluate(`${area}.length`)]);
      }
      return seen;
    },
    value: [[{ a: "localStorage", b: "é" }, [null, "é"], 0], [{ a: "sessionStorage", b: "é" }, [null, "é"], 0]],
  },
  {
    name: "a spec starts without the cookies, storage and IndexedDB of the one before",
    page: "",
    before: ({ tab }) =>
      tab.evaluate(async () => {
        document.cookie = "left=1; max-age=600";
        localStorage.left = sessionStorage.left = globalThis.name = "1";
        await new Promise((resolve) => indexedDB.open("left").onsuccess = resolve);
      }),
    spec: ({ tab }) =>
      tab.evaluate(async () => [
        document.cookie + globalThis.name,
        localStorage.length + sessionStorage.length,
        await indexedDB.databases(),
      ]),
    value: ["", 0, []],
  },
  {
    name: "a spec starts without the service worker and caches of the one before",
    page: "",
    routes: { "worker.js": script(fixture("service_worker.js")), answer: text("from the server") },
    before: ({ tab }) =>
      tab.evaluate(async () => {
        await caches.open("left");
        await navigator.serviceWorker.register("worker.js");
        await navigator.serviceWorker.ready;
      }),
    spec: ({ tab }) =>
      tab.evaluate(async () => [
        await (await fetch("answer")).text(),
        (await navigator.serviceWorker.getRegistrations()).length,
        await caches.keys(),
      ]),
    value: ["from the server", 0, []],
  },
  {
    name: "a spec starts without the held keys, dialog policy and script globals of the one before",
    page: `<button onclick="log.push(event.shiftKey, confirm('Sure?'))">Go</button>`,
    before: async ({ page }) => {
      await page.keyboard.down("Shift");
      await page.setDialogPolicy("accept");
      globalThis.left = Array.prototype.left = true;
    },
    spec: async ({ tab, log }) => {
      await tab.click("button");
      return [await log(), "left" in globalThis, "left" in []];
    },
    value: [[false, false], false, false],
  },
  {
    name: "a page that hangs fails the call at its limit, and the next spec passes",
    page: `<title>Fine</title><button onclick="for (;;);">Hang</button>`,
    before: async ({ tab, failure }) => void await failure(tab.click("button", { timeout: 1000 })),
    spec: ({ tab }) => tab.title(),
    value: "Fine",
  },
], { serial: true });
