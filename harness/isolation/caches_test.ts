/** What a page asks for must not depend on other workers, or on the renderer's age. */
import assert from "node:assert/strict";
import { IMPORT } from "../suite/project.ts";
import { runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { seatings } from "./site.ts";

const SITE = {
  "index.html": "<link rel=stylesheet href=a.css><script></script><img src=held.png>",
  "a.css": "p {}",
};
const serveSite = () =>
  startServer({
    "/": () => new Response(SITE["index.html"], { headers: { "content-type": "text/html" } }),
    "/a.css": () => new Response(SITE["a.css"], { headers: { "content-type": "text/css" } }),
  });
/** It names a style sheet twice, and the second comes from the renderer's memory. */
const loadingTwice = (between) =>
  `await page.route("**/held.png", () => {});
  await page.goto("/", { waitUntil: "domcontentloaded" });
  ${between}
  await page.addStyleTag({ url: "a.css" });`;

for (const source of ["a served site", "a live server"]) {
  Deno.test(`the reset of a tab on ${source} leaves the other workers' memory caches alone`, async () => {
    const afterReset = Promise.withResolvers();
    const loaded = Promise.withResolvers();
    await using live = serveSite();
    await using signals = startServer({
      "/loaded": () => (loaded.resolve(), afterReset.promise.then(() => new Response())),
      "/is-loaded": () => loaded.promise.then(() => new Response()),
      "/reset": () => (afterReset.resolve(), new Response()),
    });
    const signal = (name) => `await page.request.get("${signals.origin}/${name}");`;
    using project = createProject({
      ...Object.fromEntries(Object.entries(SITE).map(([name, text]) => [`site/${name}`, text])),
      ...specFiles({
        a: loadingTwice(signal("loaded")),
        b: `await tab.goto("/a.css"); ${signal("is-loaded")}`,
        c: signal("reset"),
      }),
    });
    const flags = source === "a served site" ? ["--site", "site"] : ["--base-url", live.origin];
    const run = await runSpecs(project, [...flags, "--workers", "2"]);
    assertExit(run, 0);
    assert.equal(run.spec("c").isolation.tab, "reset");
    assert.equal(run.spec("a").responses.filter(({ url }) => url.endsWith("a.css")).length, 1);
  });
}

Deno.test("a tab that used the HTTP cache is given up while a page that tests share is open", async () => {
  await using live = serveSite();
  using project = createProject(specFiles({
    a: `${IMPORT} test.beforeAll(({ browser }) => browser.newPage());
      for (const title of ["1", "2"]) test(title, ({ page }) => page.goto("/a.css"));`,
  }));
  const result = await runSpecs(project, ["--base-url", live.origin, "--workers", "1"]);
  assertExit(result, 0);
  assert.deepEqual(seatings(result.record.specs), ["fresh", "it used the HTTP cache while another context was open"]);
});

Deno.test("a spec's second context is in its worker's browser, and has ended before the reset", async () => {
  await using live = serveSite();
  const sharing = (text) =>
    `${IMPORT} test("shares the clipboard", async ({ page, browser }) => {
      const other = await browser.newPage();
      for (const each of [page, other]) await each.goto("/a.css");
      for (const each of [page, other]) await each.context().grantPermissions(["clipboard-read", "clipboard-write"]);
      await page.evaluate("navigator.clipboard.writeText('${text}')");
      expect(await other.evaluate("navigator.clipboard.readText()")).toBe("${text}");
      await page.evaluate("navigator.clipboard.writeText('')");
    });`;
  using project = createProject(specFiles({ a: sharing("a"), b: sharing("b"), c: sharing("c"), d: sharing("d") }));
  const result = await runSpecs(project, ["--base-url", live.origin, "--workers", "2"]);
  assertExit(result, 0);
  assert.deepEqual(seatings(result.record.specs).filter((why) => /another context/.test(why)), []);
});

const CACHING = {
  "for ten minutes": [{ "cache-control": "max-age=600" }, 200],
  "until they change": [{ "cache-control": "no-cache" }, 304],
  "until they change, with a length on the 304": [{ "cache-control": "no-cache" }, 304, { "content-length": "0" }],
};
for (const [how, [caching, again, more]] of Object.entries(CACHING)) {
  Deno.test(`a garbage collection changes no digest of files that are kept ${how}`, async () => {
    const headers = { ...caching, etag: '"1"' };
    const file = (type, text) => (request) =>
      request.headers.has("if-none-match")
        ? new Response(null, { status: 304, headers: { ...headers, ...more } })
        : new Response(text, { headers: { ...headers, "content-type": type } });
    await using server = startServer({
      "/": file(
        "text/html",
        "<link rel=stylesheet href=a.css><script src=a.js></script><script src=empty.js></script>",
      ),
      "/other": file("text/html", "<p>"),
      "/a.css": file("text/css", "p {}"),
      "/a.js": file("text/javascript", "1"),
      "/empty.js": file("text/javascript", ""),
    });
    const visits = (between) =>
      `${IMPORT} test("visits", async ({ page }) => {
        await page.goto("/"); await page.goto("/other"); ${between} await page.goto("/");
      });`;
    using project = createProject(specFiles({ a: visits(""), b: visits("await page.requestGC();") }));
    const result = await runSpecs(project, ["--base-url", server.origin]);
    assertExit(result, 0);
    const [kept, collected] = result.record.specs;
    assert.deepEqual(collected.responses.slice(-3).map(({ status }) => status), [again, again, again]);
    assert.equal(collected.digests.network, kept.digests.network);
  });
}
