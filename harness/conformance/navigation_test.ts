import assert from "node:assert/strict";
import { all } from "../support/expect.ts";
import { gate, html, redirect, silence, slow, text } from "../support/routes.ts";
import { conformance, failedAtOnce } from "./suite.ts";

const slowSecond = slow(html("<title>Second</title><h1>Second</h1>"), 200);

conformance("navigation", [
  {
    name: "goto a server that is down fails with the cause, and the tab goes on",
    routes: { up: "<title>Up</title>" },
    spec: async ({ tab, here, down, failure }) => {
      const message = await failure(tab.goto(`${down}/`));
      await tab.goto(`${here}up`);
      return [message, await tab.title()];
    },
    value: [all(/127\.0\.0\.1:\d+/, /refused|reach|connect/i), "Up"],
    check: failedAtOnce,
  },
  {
    name: "a call straight after goto sees the new document",
    page: "<h1>First</h1>",
    routes: { second: slowSecond },
    spec: async ({ tab, here }) => {
      await tab.goto(`${here}second`);
      return [tab.url(), await tab.text(await tab.waitFor("h1")), await tab.readyInfo()];
    },
    value: [/\/second$/, "Second", {
      url: /\/second$/,
      title: "Second",
      viewport: (size) => assert(size.width > 0),
      targetId: /./,
    }],
  },
  {
    name: "an error status is still a page, and redirects are followed",
    routes: { old: redirect("gone"), gone: html("<title>Gone</title>Gone", { status: 410 }) },
    spec: async ({ page, here }) => {
      const response = await page.goto(`${here}old`);
      return [response.status(), response.ok(), response.url(), page.url(), await page.title()];
    },
    value: [410, false, /\/gone$/, /\/gone$/, "Gone"],
  },
  {
    name: "goto ends on a page that stops its own load, and follows one that leaves during it",
    routes: {
      never: silence,
      stops: `<title>Stopped</title><img src="never"><script>stop()</script>`,
      leaves: `<img src="never"><script>location.replace("there")</script>`,
      there: slow(html("<title>There</title>")),
    },
    spec: async ({ tab, here }) => {
      const titles = [];
      for (const path of ["stops", "leaves"]) {
        await tab.goto(here + path);
        titles.push(await tab.title());
      }
      return titles;
    },
    value: ["Stopped", "There"],
  },
  {
    name: "a page whose connection is lost halfway has not loaded, and the next one does",
    routes: () => {
      let stream;
      const half = `<title>Half</title><script>fetch("cut")</script>${" ".repeat(2048)}`;
      const start = (given) => (stream = given).enqueue(new TextEncoder().encode(half));
      return {
        half: () => html(new ReadableStream({ start }), { headers: { "content-length": "9999" } })(),
        whole: "<title>Whole</title>",
        cut: () => (stream.close(), text("")()),
      };
    },
    spec: async ({ tab, page, here, failure }) => {
      await tab.goto(`${here}half`, { waitUntil: "commit" });
      const message = await failure(page.waitForLoadState("load", { timeout: 5000 }));
      await tab.goto(`${here}whole`);
      return [message, await tab.title()];
    },
    value: [/only part of the page arrived \(net::ERR_CONTENT_LENGTH_MISMATCH\)/, "Whole"],
  },
  {
    name: "goto waits for load, unless waitUntil asks for less",
    routes: () => {
      const image = gate();
      return {
        slow: "<img src=slow.png>",
        "slow.png": slow(text(""), 200),
        held: "<img src=held.png>",
        "held.png": image.hold,
      };
    },
    spec: async ({ tab, here }) => {
      await tab.goto(`${here}slow`);
      const states = [await tab.evaluate("document.readyState")];
      await tab.goto(`${here}held`, { waitUntil: "domcontentloaded" });
      states.push(await tab.evaluate("document.readyState"));
      await tab.goto(`${here}held?again`, { waitUntil: "commit" });
      return [states, tab.url()];
    },
    value: [["complete", "interactive"], /held\?again$/],
  },
  {
    name: "networkidle0 waits for every request, and networkidle2 lets two stay open",
    routes: {
      busy: `<script>fetch("data").then((r) => r.text()).then((text) => document.title = text)</script>`,
      data: slow(text("Loaded"), 700),
      polling: `<title>Polling</title><script>fetch("poll?1"); fetch("poll?2")</script>`,
      poll: silence,
    },
    spec: async ({ tab, here }) => {
      await tab.goto(`${here}busy`, { waitUntil: "networkidle0" });
      const title = await tab.title();
      await tab.goto(`${here}polling`, { waitUntil: "networkidle2" });
      return [title, await tab.title()];
    },
    value: ["Loaded", "Polling"],
  },
  {
    name: "goto runs out of time by timeout or timeoutMs, and refuses an unknown waitUntil",
    page: "<title>Home</title>",
    routes: { never: silence },
    spec: async ({ tab, here, failure }) => [
      await failure(tab.goto(`${here}never`, { timeout: 150 })),
      await failure(tab.goto(`${here}never?2`, { timeoutMs: 160 })),
      await failure(() => tab.goto(here, { waitUntil: "ready" })),
      await tab.goto(here).then(() => tab.title()),
    ],
    value: [/150 ?ms/, /160 ?ms/, /domcontentloaded/, "Home"],
  },
  {
    name: "reload, and goto of the same URL, give a new document",
    page: "<h1>Same</h1>",
    spec: async ({ tab, here, log }) => {
      await tab.evaluate("log.push('old')");
      await tab.reload();
      const reloaded = await log();
      await tab.evaluate("log.push('old')");
      await tab.goto(here);
      return [reloaded, await log()];
    },
    value: [[], []],
  },
  {
    name: "back and forward walk the history, and fail at its end",
    page: "<title>First</title>",
    routes: { second: "<title>Second</title>" },
    spec: async ({ tab, page, here, failure }) => {
      await tab.goto(`${here}second`);
      const titles = [];
      for (const move of [() => tab.back(), () => tab.forward(), () => page.goBack(), () => page.goForward()]) {
        await move();
        titles.push(await tab.title());
      }
      return [titles, tab.url(), await failure(tab.forward())];
    },
    value: [["First", "Second", "First", "Second"], /second$/, /history/],
    check: failedAtOnce,
  },
  {
    name: "a click that starts a navigation waits for the new document",
    page: `<h1>First</h1><a href=second>Link</a><button onclick="location.href = '{{other}}second'">Script</button>`,
    routes: { second: slowSecond },
    spec: async ({ tab, here }) => {
      await tab.click("a");
      const byLink = [tab.url(), await tab.text("h1")];
      await tab.goto(here);
      await tab.click("button");
      return [byLink, [tab.url(), await tab.text("h1")]];
    },
    value: [[/second$/, "Second"], [/localhost.*second$/, "Second"]],
  },
  {
    name: "a document that was written anew still tells of its errors, and of a click that leaves it",
    page: "",
    routes: { next: "<h1>Next</h1>" },
    spec: async ({ tab, page, here }) => {
      await page.setContent(`<button onclick="throw new Error('Oh')">Throw</button><a href="${here}next">Go</a>`);
      await tab.click("button");
      await tab.click("a");
      return [tab.url(), await tab.count("h1")];
    },
    value: [/\/next$/, 1],
    check: (spec) => assert.equal(spec.pageErrors.length, 1),
  },
  {
    name: "a choice in a select whose handler navigates waits for the new document",
    page: `<select onchange="location.href = value"><option>first<option>second</select>`,
    routes: { second: slowSecond },
    spec: async ({ tab }) => {
      await tab.select("select", "second");
      return [tab.url(), await tab.text("h1")];
    },
    value: [/second$/, "Second"],
  },
  {
    name: "a click on a link that leads to no document returns",
    page: `<h1>First</h1><a href=empty>Link</a>`,
    routes: { empty: () => new Response(null, { status: 204 }) },
    spec: async ({ tab }) => {
      await tab.click("a");
      return [tab.url(), await tab.text("h1")];
    },
    value: [/\/$/, "First"],
  },
  {
    name: "pushState and fragments keep url() current and the document alive",
    page: `<button onclick="log.push('kept'); history.pushState(null, '', 'pushed')">Push</button>`,
    spec: async ({ tab, here, log }) => {
      await tab.click("button");
      const urls = [tab.url()];
      await tab.goto(`${here}pushed#part`);
      urls.push(tab.url());
      await tab.back();
      urls.push(tab.url());
      await tab.evaluate(() => history.replaceState(null, "", "replaced"));
      return [...urls, tab.url(), await log()];
    },
    value: [/pushed$/, /pushed#part$/, /pushed$/, /replaced$/, ["kept"]],
  },
  {
    name: "waitForNavigation counts a reload and a pushState, before or after the action",
    page: `<button id=reload onclick="location.reload()">Reload</button>
      <button id=push onclick="history.pushState(null, '', 'pushed')">Push</button>`,
    spec: async ({ tab, page, clicks }) => {
      await Promise.all([tab.waitForNavigation(), tab.click("#reload")]);
      const afterReload = await clicks();
      await tab.click("#reload");
      await page.waitForNavigation({ waitUntil: "domcontentloaded" });
      await Promise.all([page.waitForNavigation(), tab.click("#push")]);
      return [afterReload, tab.url()];
    },
    value: [[], /pushed$/],
  },
  {
    name: "waitForNavigation fails when nothing navigates",
    page: "<button>Idle</button>",
    spec: async ({ tab, soon }) => {
      await tab.click("button");
      await tab.waitForNavigation(soon);
    },
    fails: /navigat/i,
  },
  {
    name: "waitForUrl takes a substring or a RegExp, and a miss shows the URL",
    page: `<button onclick="setTimeout(() => location.href = 'done?id=7', 100)">Go</button>`,
    routes: { done: "<h1>Done</h1>" },
    spec: async ({ tab, soon, failure }) => {
      await tab.click("button");
      return [await tab.waitForUrl("/done"), await tab.waitForUrl(/id=\d/), await failure(tab.waitForUrl("/no", soon))];
    },
    value: [/done\?id=7$/, /done\?id=7$/, /done\?id=7/],
  },
  {
    name: "waits carry on across a navigation",
    page: `<button onclick="setTimeout(() => location.href = 'second', 50)">Go</button>`,
    routes: { second: slowSecond },
    spec: async ({ tab }) => {
      const [heading, title] = await Promise.all([
        tab.waitFor("h1"),
        tab.waitForFunction(() => document.title),
        tab.waitForText("Second"),
        tab.click("button"),
      ]);
      return [await heading.text(), title];
    },
    value: ["Second", "Second"],
  },
  {
    name: "goto opens data: URLs and about:blank",
    spec: async ({ tab }) => {
      await tab.goto("data:text/html,<h1>Inline</h1>");
      const heading = await tab.text("h1");
      await tab.goto("about:blank");
      return [heading, tab.url(), await tab.count("h1")];
    },
    value: ["Inline", "about:blank", 0],
  },
]);
