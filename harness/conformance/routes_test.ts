import assert from "node:assert/strict";
import { all } from "../support/expect.ts";
import { echo, json, text } from "../support/routes.ts";
import { conformance } from "./suite.ts";

const calls = `<script>
  const get = (url, init) => fetch(url, init).then(async (r) => [r.status, await r.text()], () => "failed");
  const xhr = (url, type = "", body) => new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", url);
    request.responseType = type;
    request.onload = () => resolve([request.status, request.response, request.getResponseHeader("x-stub")]);
    request.onerror = () => resolve("failed");
    request.send(body);
  });
</script>`;

conformance("routes", [
  {
    name: "routes stub, abort and change fetch and XHR calls, latest first",
    page: calls,
    files: { "data/stub.json": '{"from":"file"}' },
    routes: { real: json({ real: true }), echo, once: text("server") },
    spec: async ({ tab, page, other }) => {
      await page.route(
        "**/stub",
        (route) => route.fulfill({ status: 201, json: { a: 1 }, headers: { "x-stub": "y" } }),
      );
      await tab.route("/file", { path: "data/stub.json" });
      await tab.route(/gone$/, "abort");
      await tab.route((url) => url.pathname.endsWith("/echo"), (route, request) => {
        route.continue({ postData: `${request.postData()}, second` });
      });
      await page.route("**/echo", (route) => route.fallback({ postData: `${route.request().postData()}, first` }));
      await page.route("**/real", async (route) => {
        const response = await route.fetch();
        await route.fulfill({ response, json: { ...await response.json(), added: 1 } });
      });
      await page.route("**/once", (route) => route.fulfill({ body: "stub" }), { times: 1 });
      const seen = await tab.evaluate(async (other) => [
        await get("stub"),
        await xhr("stub", "json"),
        await get(`${other}stub`, { method: "PUT", headers: { "x-needs": "preflight" } }),
        await get("file"),
        await get("gone"),
        await xhr("gone"),
        JSON.parse((await get("echo", { method: "POST", body: "page" }))[1]).body,
        (await xhr("echo", "json", "page"))[1].body,
        await get("real"),
        [await get("once"), await get("once")],
      ], other);
      await page.unroute("**/stub");
      await tab.reload();
      return [...seen, await tab.evaluate(async () => [(await get("stub"))[0], await get("gone")])];
    },
    value: [
      [201, '{"a":1}'],
      [201, { a: 1 }, "y"],
      [201, '{"a":1}'],
      [200, '{"from":"file"}'],
      "failed",
      "failed",
      "page, first, second",
      "page, first, second",
      [200, '{"real":true,"added":1}'],
      [[200, "stub"], [200, "server"]],
      [404, "failed"],
    ],
    check(spec, run) {
      const stubbed = spec.responses.find(({ url }) => url.endsWith("/stub"));
      assert.deepEqual([stubbed.answeredBy, run.blobText(stubbed.body)], ["route", '{"a":1}']);
      assert.equal(spec.responses.find(({ url }) => url.endsWith("/gone")).answeredBy, "route");
      assert.deepEqual(spec.steps.filter(({ call }) => call.startsWith("route.")), []);
    },
  },
  {
    name: "a route answers a document and its subresources",
    spec: async ({ tab, here }) => {
      await tab.route("/made-up", { contentType: "text/html", body: '<script src="title.js"></script>' });
      await tab.route("/title.js", { contentType: "text/javascript", body: 'document.title = "Stubbed"' });
      await tab.goto(`${here}made-up`);
      return await tab.title();
    },
    value: "Stubbed",
  },
  {
    name: "a route handler that throws fails the spec",
    page: calls,
    spec: async ({ tab }) => {
      await tab.route("/api", () => assert.fail("wrong request"));
      await tab.evaluate(() => get("api"));
    },
    fails: all(/Cannot route GET .*\/api/, /wrong request/),
  },
  {
    name: "a timeout names the request that a route handler has left unanswered",
    page: calls,
    spec: async ({ tab }) => {
      const asked = Promise.withResolvers();
      await tab.route("/answered", (route) => route.fulfill({ body: "yes" }));
      await tab.route("/forgotten", () => asked.resolve());
      await tab.evaluate(() => get("answered").then(() => void get("forgotten")));
      await asked.promise;
      await tab.waitForSelector("#loaded", { timeout: 100 });
    },
    fails: /timed out[^]*\nA route handler was still holding GET \S+\/forgotten\. /,
  },
]);
