/** What a page's routes may change, and what its requests then say of themselves. */
import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startPlainServer } from "./plain_servers.ts";

const serving = (type, body) => (response) => response.writeHead(200, { "content-type": type }).end(body);
const redirecting = (location, headers) => (response) => response.writeHead(302, { location, ...headers }).end();

function routes() {
  let count = 0;
  return {
    "/": serving("text/html", "<p>Home"),
    "/first": redirecting("/second", { "set-cookie": "hop=1" }),
    "/second": redirecting("/echo", { "set-cookie": "hop=2" }),
    "/raw": ({ socket }) => socket.end("HTTP/1.1 200 OK\r\nX-One: a\r\nx-ONE: b\r\n\r\nRaw"),
    "/count": (response) => response.writeHead(200, { "cache-control": "max-age=600" }).end(`${++count}`),
    "/endless": (response) => response.writeHead(200, { "content-type": "text/plain" }).write("More to come"),
    "/framed": serving("text/html", `<iframe src="/working"></iframe>`),
    "/working": serving("text/html", `<script>new Worker("/worker.js")</script>`),
    "/worker.js": serving("text/javascript", `fetch("/echo?worker")`),
    "/sw.js": serving(
      "text/javascript",
      `onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => event.respondWith(fetch("/echo?behind"))`,
    ),
    "/private": (response, { headers: { authorization } }) =>
      authorization
        ? response.writeHead(200, { "x-step": "inside" }).end()
        : response.writeHead(401, { "www-authenticate": 'Basic realm="shop"', "x-step": "outside" }).end(),
  };
}

const SPEC = `import { expect, test } from "tabspec";
  const fetched = (page, url, init) => page.evaluate(async ([url, init]) => (await fetch(url, init)).text(), [url, init]);
  test.beforeEach(({ page }) => page.goto("/"));

  test("a route cannot change the headers that are the browser's", async ({ page, context, baseURL }) => {
    const setCookie = (value) => context.addCookies([{ name: "id", value, url: baseURL }]);
    await setCookie("old");
    await page.route("/echo", async (route, request) => {
      await setCookie("new");
      await route.continue({ headers: { ...request.headers(), cookie: "id=forged", host: "shop.test", mine: "1" } });
    });
    const { headers } = JSON.parse(await fetched(page, "/echo"));
    expect(headers).toMatchObject({ cookie: "id=new", host: new URL(baseURL).host, mine: "1" });
  });

  test("a request shows what a route has changed", async ({ page }) => {
    await page.route("/asked", (route) =>
      route.continue({ url: "/echo", method: "PUT", postData: "", headers: { added: "1" } }));
    const [response] = await Promise.all([
      page.waitForEvent("response"),
      fetched(page, "/asked", { method: "POST", body: "first", headers: { dropped: "1" } }),
    ]);
    const request = response.request();
    expect([request.url(), response.url()].map((url) => new URL(url).pathname)).toEqual(["/echo", "/echo"]);
    expect([request.method(), request.postData(), request.headers().added, request.headers().dropped])
      .toEqual(["PUT", "", "1", undefined]);
  });

  test("the hops of a redirect are linked, end in order, and have their own headers", async ({ page }) => {
    const heard = [];
    // The first page's own request may be reported as finished only after its load.
    for (const event of ["request", "requestfinished"]) page.on(event, (it) => it.url().endsWith("/") || heard.push(event));
    await page.route("/first", (route, request) => route.continue({ headers: { ...request.headers(), added: "1" } }));
    const last = await page.goto("/first");
    await last.finished();
    expect(heard).toEqual(Array(3).fill(["request", "requestfinished"]).flat());
    expect(last.request().headers().added).toBe("1");
    const second = last.request().redirectedFrom();
    expect(await second.headerValue("cookie")).toBe("hop=1");
    expect(await (await second.response()).headerValue("set-cookie")).toBe("hop=2");
  });

  test("a request leads to the next hop without a listener", async ({ page }) => {
    const [first] = await Promise.all([page.waitForResponse("/first"), fetched(page, "/first")]);
    expect(first.request().redirectedTo().redirectedTo().url()).toMatch(/echo$/);
  });

  test("route.fetch() keeps the cookies that a redirect sets", async ({ page, context, baseURL }) => {
    await context.addCookies([{ name: "hop", value: "0", url: baseURL }]);
    await page.route("/first", async (route) => route.fulfill({ response: await route.fetch() }));
    for (const url of ["/first", "/echo"]) expect(JSON.parse(await fetched(page, url)).headers.cookie).toBe("hop=2");
  });

  test("a response after a challenge has its own headers", async ({ page, context }) => {
    await context.setHTTPCredentials({ username: "ada", password: "sesame" });
    expect(await (await page.goto("/private")).headerValue("x-step")).toBe("inside");
  });

  test("the HTTP cache is off while a route is set", async ({ page }) => {
    const twice = async () => [await fetched(page, "/count"), await fetched(page, "/count")];
    expect(await twice()).toEqual(["1", "1"]);
    await page.route("/other", (route) => route.abort());
    expect(await twice()).toEqual(["2", "3"]);
    await page.unroute("/other");
    expect(new Set(await twice()).size).toBe(1);
  });

  test("a service worker's requests are its context's, and not the page's", async ({ page, context }) => {
    await page.evaluate(() => new Promise((resolve) => {
      navigator.serviceWorker.oncontrollerchange = () => resolve();
      navigator.serviceWorker.register("/sw.js");
    }));
    await page.route("**/*", (route) => route.fulfill({ body: "From the page's route" }));
    await context.route("**/*", (route) => route.fulfill({ body: "From the context's route" }));
    const [response, , text] = await Promise.all([
      page.waitForEvent("response"),
      context.waitForEvent("request", (request) => request.url().endsWith("?behind")),
      fetched(page, "/front"),
    ]);
    expect([response.fromServiceWorker(), text]).toEqual([true, "From the context's route"]);
  });

  test("a worker's request is from its frame", async ({ page }) => {
    const [request] = await Promise.all([page.waitForRequest(/echo.worker/), page.goto("/framed")]);
    expect(request.frame()).toBe(page.frames()[1]);
  });

  test("headers are joined whatever their case, and an empty stub has none", async ({ page }) => {
    expect((await page.goto("/raw")).headers()["x-one"]).toBe("a, b");
    await page.route("/stub", (route) => route.fulfill({ status: 201 }));
    expect((await page.goto("/stub")).headers()).toEqual({});
  });

  test("a failure has the browser's own text, and a broken glob is refused", async ({ page, baseURL }) => {
    const elsewhere = new URL("/echo", baseURL).href.replace("127.0.0.1", "localhost");
    const [request] = await Promise.all([page.waitForEvent("requestfailed"), fetched(page, elsewhere).catch(() => {})]);
    expect(request.failure()).toEqual({ errorText: "net::ERR_FAILED" });
    await expect(page.route("/a{b", () => {})).rejects.toThrow("unmatched '{'");
  });

  test("finished() fails when the page closes first", async ({ page }) => {
    const [response] = await Promise.all([page.waitForResponse("/endless"), page.evaluate(() => void fetch("/endless"))]);
    const ending = response.finished().catch(({ message }) => message);
    await page.close();
    expect(await ending).toContain("the tab was closed");
  })`;

Deno.test("routes and requests of a page", async (t) => {
  await using server = await startPlainServer(routes());
  using project = createProject({ "tabspec.json": { baseUrl: server.origin }, ...specFiles({ routes: SPEC }) });
  const { record: { specs } } = await runSpecs(project, []);
  for (const spec of specs) await t.step(spec.id.split(" > ").at(-1), () => assertPassed(spec));
  assert.equal(specs.length, 12);
  const named = (words) => specs.find(({ id }) => id.includes(words));
  assert.match(JSON.stringify(named("cannot change").notes), /cannot change the header \\"cookie/);
  const cookiesSet = named("hops of a redirect").responses.flatMap(({ url, headers }) =>
    headers["set-cookie"] ? [new URL(url).pathname] : []
  );
  assert.deepEqual(cookiesSet, ["/first", "/second"]);
});
