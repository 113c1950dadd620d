import assert from "node:assert/strict";
import { all, assertLike, having } from "../support/expect.ts";
import { BINARY, body, cors, counter, echo, gate, json, text } from "../support/routes.ts";
import { responseTo } from "../support/run_folder.ts";
import { conformance } from "./suite.ts";

const counting = {
  page: `<button onclick="fetch('api/count')">Go</button>`,
  routes: () => ({ "api/count": counter() }),
};

conformance("responses", [
  {
    name: "a response tells its status, headers, request and body",
    page: `<button onclick="fetch('api', { method: 'POST', body: 'größer', headers: { 'x-sent': '1' } })">Go</button>`,
    routes: { api: json({ ok: "é" }, { status: 201, headers: { "X-Answer": "42" } }) },
    spec: async ({ tab }) => {
      const [response] = await Promise.all([tab.waitForResponse("/api"), tab.click("button")]);
      const request = response.request();
      return [
        [response.url(), response.status(), response.statusText(), response.ok(), response.headers()["x-answer"]],
        [await response.text(), await response.json(), (await response.bytes()).length],
        [request.method(), request.url(), request.headers()["x-sent"], request.postData(), request.resourceType()],
      ];
    },
    value: [
      [/\/api$/, 201, "Created", true, "42"],
      ['{"ok":"é"}', { ok: "é" }, 11],
      ["POST", /\/api$/, "1", "größer", "fetch"],
    ],
  },
  {
    name: "waitForResponse takes a substring, a glob, a RegExp or a predicate",
    page: `<button onclick="fetch('decoy').then(() => fetch('api/items'))">Go</button>`,
    routes: { decoy: text("no"), "api/items": text("yes", { status: 202 }) },
    spec: async ({ tab, page }) => {
      const matchers = [
        "api/it",
        "**/api/*",
        /items$/,
        (r) => r.status() === 202,
        async (r) => await r.text() === "yes",
      ];
      const bodies = [];
      for (const matcher of matchers) {
        const [response] = await Promise.all([page.waitForResponse(matcher), tab.click("button")]);
        bodies.push(await response.text());
      }
      return bodies;
    },
    value: Array(5).fill("yes"),
  },
  {
    name: "click, then wait finds a response that has already come, once",
    page: `<button onclick="fetch('api').then(() => document.title = 'done')">Go</button>`,
    routes: { api: text("early") },
    spec: async ({ tab, soon, failure }) => {
      await tab.click("button");
      await tab.waitForFunction(() => document.title === "done");
      return [await (await tab.waitForResponse("/api")).text(), await failure(tab.waitForResponse("/api", soon))];
    },
    value: ["early", /\/api/],
  },
  {
    name: "a wait set up before an action ignores the previous action's response",
    ...counting,
    page: `<button onclick="fetch('api/count').then(() => document.title = 'done')">Go</button>`,
    spec: async ({ tab }) => {
      await tab.click("button");
      await tab.waitForFunction(() => document.title === "done");
      const waiting = tab.waitForResponse("/api/count");
      await tab.click("button");
      const second = await (await waiting).json();
      const [third] = await Promise.all([tab.waitForResponse("/api/count"), tab.click("button")]);
      return [second, await third.json()];
    },
    value: [2, 3],
  },
  {
    name: "two like requests in a row each go to their own wait",
    ...counting,
    spec: async ({ tab }) => {
      const counts = [];
      for (let round = 0; round < 2; round++) {
        await tab.click("button");
        counts.push(await (await tab.waitForResponse("/api/count")).json());
      }
      await tab.evaluate(() => fetch("api/count").then(() => fetch("api/count")).then(() => {}));
      for (let round = 0; round < 2; round++) counts.push(await (await tab.waitForResponse("/api/count")).json());
      return counts;
    },
    value: [1, 2, 3, 4],
  },
  {
    name: "a wait gets the response to a CORS request, never its preflight",
    page: `<button onclick="fetch('{{other}}api', { method: 'PUT', body: 'x', headers: { 'x-a': '1' } })">Go</button>`,
    routes: { api: cors(echo) },
    spec: async ({ tab }) => {
      const [response] = await Promise.all([tab.waitForResponse("/api"), tab.click("button")]);
      return [response.status(), response.request().method(), await response.json()];
    },
    value: [200, "PUT", having({ method: "PUT", body: "x" })],
  },
  {
    name: "a body is still readable after the page navigated at once",
    page:
      `<button onclick="fetch('api').then((r) => r.text()).then(() => location.href = '{{other}}next')">Go</button>`,
    routes: { api: json({ token: 7 }), next: "<h1>Next</h1>" },
    spec: async ({ tab }) => {
      const [response] = await Promise.all([tab.waitForResponse("/api"), tab.click("button")]);
      await tab.waitForText("Next");
      return await response.json();
    },
    value: { token: 7 },
    check: (spec, run) => assert.equal(run.blobText(responseTo(spec, "/api").body), '{"token":7}'),
  },
  {
    name: "a body that the page never read is still readable after it navigated",
    page: `<button onclick="fetch('api').then(() => location.href = 'next')">Go</button>`,
    routes: { api: json({ token: 7 }), next: "<h1>Next</h1>" },
    spec: async ({ tab }) => {
      const [response] = await Promise.all([tab.waitForResponse("/api"), tab.click("button")]);
      await tab.waitForText("Next");
      return await response.json();
    },
    value: { token: 7 },
  },
  {
    name: "a response is there before its body is, and binary bytes are exact",
    page: "",
    routes: () => {
      const rest = gate();
      async function* pieces() {
        yield BINARY;
        await rest.hold();
        yield BINARY;
      }
      return { api: () => body(ReadableStream.from(pieces()), "application/octet-stream")(), open: rest.open };
    },
    spec: async ({ tab }) => {
      await tab.evaluate(() => void fetch("api").then((response) => response.arrayBuffer()));
      const response = await tab.waitForResponse("/api");
      await tab.evaluate(() => void fetch("open"));
      return [...await response.bytes()];
    },
    value: [...BINARY, ...BINARY],
  },
  {
    name: "json() of what is not JSON fails, and an empty body is empty",
    page: "",
    routes: { words: text("<p>not json"), empty: () => new Response(null, { status: 204 }) },
    spec: async ({ tab, failure }) => {
      await tab.evaluate(() => void (fetch("words"), fetch("empty")));
      const [words, empty] = [await tab.waitForResponse("/words"), await tab.waitForResponse("/empty")];
      return [await failure(words.json()), await empty.text()];
    },
    value: [/JSON/, ""],
    check: (spec) => assertLike(responseTo(spec, "/empty"), having({ status: 204, body: having({ size: 0 }) })),
  },
  {
    name: "a wait that misses shows the responses that did come",
    page: "",
    routes: { "api/sessions": text("") },
    spec: async ({ tab, soon }) => {
      await tab.evaluate(() => fetch("api/sessions").then(() => {}));
      await tab.waitForResponse("/api/login", soon);
    },
    fails: all(/\/api\/login/, /api\/sessions/),
  },
  {
    name: "on, once, off and waitForEvent deliver responses, console lines and page errors",
    ...counting,
    spec: async ({ tab }) => {
      const seen = { on: 0, once: 0 };
      const listener = (response) => seen.on += Number(response.url().endsWith("/count"));
      tab.on("response", listener);
      tab.once("console", () => seen.once++);
      const round = () =>
        Promise.all([
          tab.waitForEvent("console").then((line) => line.text()),
          tab.waitForEvent("pageerror").then((error) => error.message),
          tab.waitForResponse("/count").then((response) => response.json()),
          tab.evaluate(() => {
            console.log("line");
            const script = document.createElement("script");
            script.text = "throw new Error('boom')";
            document.body.append(script);
            fetch("api/count");
          }).then(() => "done"),
        ]);
      await round();
      await round();
      tab.off("response", listener);
      return [await round(), seen];
    },
    value: [["line", /boom/, 3, "done"], { on: 2, once: 1 }],
  },
]);
