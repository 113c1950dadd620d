/** `request` and `page.request`, against a server that shows what travelled. */
import assert from "node:assert/strict";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { runSpecs } from "../support/cli.ts";
import { assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startPlainServer } from "./plain_servers.ts";

const PACKERS = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };
const queryOf = ({ url }) => new URLSearchParams(url.split("?")[1]);

function routes() {
  let resets = 0;
  const hung = Promise.withResolvers();
  return {
    "/raw": ({ socket }) => socket.end("HTTP/1.1 200 Fine\r\nX-One: a\r\nx-two: b\r\nx-ONE: c\r\n\r\n"),
    "/utf8": ({ socket }) => socket.end("HTTP/1.1 302 Found\r\nLocation: /echo?q=é\r\nContent-Length: 0\r\n\r\n"),
    "/packed"(response, request) {
      const { as, body } = Object.fromEntries(queryOf(request));
      response.writeHead(200, { "content-encoding": as }).end(body ?? PACKERS[as]("Unpacked"));
    },
    "/cookies": (response, request) => response.setHeader("set-cookie", queryOf(request).getAll("set")).end(),
    "/flaky"(response) {
      if (++resets > 2) return response.end(`Try ${resets}`);
      response.writeHead(200, { "content-length": 9 }).write("half", () => response.socket.destroy());
    },
    "/hang": () => hung.resolve(),
    "/once-hung": (response) => hung.promise.then(() => response.end()),
    "/gone": (response) => response.writeHead(410).end("Sold out"),
    "/private": (response, { headers: { authorization } }) =>
      authorization
        ? response.end(atob(authorization.slice(6)))
        : response.writeHead(401, { "www-authenticate": 'Basic realm="shop"' }).end(),
  };
}

const SPEC = `import { expect, test } from "tabspec";
  import { Readable } from "node:stream";
  const seen = async (response) => (await response).json();

  test("a response has its headers as they came, its timing and its address", async ({ request, baseURL }) => {
    const response = await request.get("/raw");
    expect(response.headersArray().map(({ name, value }) => name + value)).toEqual(["X-Onea", "x-twob", "x-ONEc"]);
    expect([response.headers()["x-one"], response.statusText()]).toEqual(["a, c", "Fine"]);
    const { startTime, requestStart, responseStart, responseEnd } = response.timing();
    expect(startTime > 0 && 0 <= requestStart && requestStart <= responseStart && responseStart <= responseEnd).toBe(true);
    expect(await response.serverAddr()).toEqual({ ipAddress: "127.0.0.1", port: Number(new URL(baseURL).port) });
  });

  test("bodies are decoded, may be empty, and must be valid", async ({ request }) => {
    for (const as of ["gzip", "deflate", "br"]) {
      const response = await request.get("/packed", { params: { as, body: undefined } });
      expect([await response.text(), response.headers()["content-encoding"]]).toEqual(["Unpacked", as]);
      expect(await (await request.get("/packed", { params: { as, body: "" } })).text()).toBe("");
      await expect(request.get("/packed", { params: { as, body: "Hello, plain text" } })).rejects.toThrow("not valid " + as);
    }
  });

  test("headers go out as they were written, over the browser's", async ({ page }) => {
    const userAgent = await page.evaluate(() => navigator.userAgent);
    expect((await seen(page.request.get("/echo"))).headers).toMatchObject({ "user-agent": userAgent, accept: "*/*" });
    const headers = { "if-none-match": "v1", "accept-encoding": "br", "content-encoding": "identity", host: "shop.test" };
    expect((await seen(page.request.post("/echo", { headers, data: "a" }))).headers).toMatchObject(headers);
  });

  test("a redirect is read as UTF-8, and drops a POST's content", async ({ request }) => {
    const { method, url, headers } = await seen(request.post("/utf8", { data: { a: 1 } }));
    expect([method, url, headers["content-type"]]).toEqual(["GET", "/echo?q=%C3%A9", undefined]);
  });

  test("a stream is sent as a file, and a function is refused", async ({ request }) => {
    const list = Object.assign(Readable.from(["[1,", "2]"]), { path: "data/list.json" });
    const { headers, body } = await seen(request.post("/echo", { multipart: { list, count: 2, none: undefined } }));
    const form = await new Response(body, { headers }).formData();
    const file = form.get("list");
    expect([[...form.keys()], file.name, file.type, await file.text()])
      .toEqual([["list", "count"], "list.json", "application/json", "[1,2]"]);
    await expect(request.post("/echo", { data: () => 1 })).rejects.toThrow("expected text, bytes or JSON");
  });

  test("a reset is tried again only if asked, and a bad status is explained", async ({ request }) => {
    await expect(request.get("/flaky")).rejects.toThrow("the server closed the connection");
    expect(await (await request.get("/flaky", { maxRetries: 1 })).text()).toBe("Try 3");
    await expect(request.get("/gone", { failOnStatusCode: true })).rejects.toThrow(/410 Gone[^]*Sold out/);
  });

  test("cookies that a response sets are kept in order, but for those that a browser drops", async ({ page }) => {
    const set = (...all) => page.request.get("/cookies", { params: new URLSearchParams(all.map((one) => ["set", one])) });
    await set("z=1", "open=1; SameSite=None", "a=2", "old=3", "m=4");
    await set("old=; Expires=Wed, 01 Jan 1000 00:00:00 GMT");
    expect((await seen(page.request.get("/echo"))).headers.cookie).toBe("z=1; a=2; m=4");
  });

  test("a client's cookies can be added, read and cleared", async ({ request, page, context, baseURL }) => {
    const names = async (holder, urls) => (await holder.cookies(urls)).map(({ name }) => name);
    await request.addCookies([{ name: "a", value: "1", url: baseURL }, { name: "b", value: "2", domain: "shop.test", path: "/" }]);
    await page.request.addCookies([{ name: "shared", value: "3", url: baseURL }]);
    expect([await names(request), await names(request, baseURL), await names(context)]).toEqual([["a", "b"], ["a"], ["shared"]]);
    expect((await seen(request.get("/echo"))).headers.cookie).toBe("a=1");
    await request.clearCookies({ name: /^a/ });
    await page.request.clearCookies();
    expect([await names(request), await names(page.request)]).toEqual([["b"], []]);
  });

  test("dispose drops bodies, ends requests and refuses later ones", async ({ request, page, browser }) => {
    const [first, second] = [await request.get("/echo"), await request.get("/echo")];
    await first.dispose();
    await expect(first.text()).rejects.toThrow("Response has been disposed");
    expect((await second.json()).method).toBe("GET");
    const hanging = request.get("/hang").catch(({ message }) => message);
    await page.request.get("/once-hung");
    await request.dispose({ reason: "enough" });
    expect(await hanging).toContain("disposed of: enough");
    await expect(second.text()).rejects.toThrow("Response has been disposed");
    await expect(request.get("/echo")).rejects.toThrow("disposed of: enough");

    const context = await browser.newContext();
    await context.close();
    await expect(context.request.get("/echo")).rejects.toThrow("the context was closed");
  });

  test("of a list of credentials, the first that fits is used", async ({ page, context, baseURL }) => {
    await context.setHTTPCredentials([
      { username: "other", password: "1", origin: "http://shop.test" },
      { username: "ada", password: "2", origin: new URL(baseURL).origin, send: "always" },
      { username: "anyone", password: "3" },
    ]);
    expect(await (await page.goto("/private")).text()).toBe("ada:2");
    expect((await seen(page.request.get("/echo"))).headers.authorization).toBe("Basic " + btoa("ada:2"));
  })`;

Deno.test("API requests", async (t) => {
  await using server = await startPlainServer(routes());
  using project = createProject({ "tabspec.json": { baseUrl: server.origin }, ...specFiles({ api: SPEC }) });
  const { record: { specs } } = await runSpecs(project, []);
  for (const spec of specs) await t.step(spec.id.split(" > ").at(-1), () => assertPassed(spec));
  assert.equal(specs.length, 10);
});
