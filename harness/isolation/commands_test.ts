/** When a tab is kept and when it is not, through `run` and `test`. */
import assert from "node:assert/strict";
import { IMPORT, suiteProject } from "../suite/project.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { readRunFolder } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";

const seatings = (specs) => specs.map(({ isolation }) => isolation && (isolation.reason ?? isolation.tab));

Deno.test("a spec that fails or hangs gives up its tab, and a retry has a fresh context", async () => {
  using project = createProject({
    "site/index.html": "<h1>Home</h1>",
    ...specFiles({
      a: `await tab.goto("/");`,
      b: `await tab.goto("/"); throw new Error("meant to fail");`,
      c: `await tab.goto("/"); await tab.evaluate(() => void setTimeout(() => { while (true); }));`,
      d: `await tab.goto("/");`,
      e: `await tab.goto("/");`,
    }),
  });
  const { record, spec } = await runSpecs(project, ["--site", "site", "--workers", "1", "--retries", "1"]);
  assert.deepEqual(record.specs.map(({ status }) => status), ["passed", "failed", "passed", "passed", "passed"]);
  assert.deepEqual(seatings(spec("b").attempts), ["reset"]);
  assert.deepEqual(seatings(record.specs), [
    "fresh",
    undefined,
    "it did not pass, or closed its context",
    "its page did not stop",
    "reset",
  ]);
});

Deno.test("the blank page is as new after specs that never left it", async () => {
  await using server = startServer({ "/": () => new Response("Framed") });
  const framing =
    `expect(await page.evaluate("[history.length, typeof soil, location.href]")).toEqual([1, "undefined", "about:blank"]);
    await page.setContent('<iframe src="${server.origin}"></iframe>');
    await expect(page.frameLocator("iframe").locator("body")).toHaveText("Framed");`;
  const soils = ["", `await page.goto("about:blank");`, `await page.evaluate("location.hash = 'soil'");`];
  const specs = soils.flatMap((soil) => [`${soil} await page.evaluate("soil = 1");`, framing]);
  using project = createProject(specFiles({ ...specs }));
  const result = await runSpecs(project, ["--workers", "1"]);
  assertExit(result, 0);
  assert.deepEqual(seatings(result.record.specs).filter((_, i) => i % 2), [
    "reset",
    "its blank page had left the history",
    "reset",
  ]);
});

Deno.test("a spec that does not compile takes nothing from the next", async () => {
  const fine = `await tab.goto("/"); await tab.click("h1");`;
  const specs = specFiles({ a: fine, b: "await tab.goto(", c: fine, d: fine });
  using project = createProject({ "site/index.html": "<h1>Home</h1>", ...specs });
  const { record } = await runSpecs(project, ["--site", "site", "--workers", "1"]);
  assert.deepEqual(record.specs.map(({ status }) => status), ["passed", "failed", "passed", "passed"]);
  assert.equal(record.specs[3].isolation.tab, "reset");
});

Deno.test("beside a page that several tests share, each test's responses belong to its own page", async () => {
  using project = createProject({
    "site/index.html": "",
    ...specFiles({
      a: `${IMPORT} test.beforeAll(({ browser }) => browser.newPage());
        for (const title of ["1", "2"]) {
          test(title, async ({ page }) => expect((await page.goto("/")).frame()).toBe(page.mainFrame()));
        }`,
    }),
  });
  const result = await runSpecs(project, ["--site", "site", "--workers", "1"]);
  assertExit(result, 0);
  assert.deepEqual(seatings(result.record.specs), ["fresh", "reset"]);
});

Deno.test("a renderer is renewed before it has grown far", async () => {
  const hoard = `await tab.goto("/"); await tab.evaluate(() => {
    self.hoard = Array.from({ length: 256 }, () => new Uint8Array(2 ** 20));
  });`;
  using project = createProject({ "site/index.html": "", ...specFiles({ a: hoard, b: `await tab.goto("/");` }) });
  const { record } = await runSpecs(project, ["--site", "site", "--workers", "1"]);
  assert.deepEqual(seatings(record.specs), ["fresh", "its renderer had grown"]);
});

Deno.test("neither the selection nor the pointer of one spec reaches the next", async () => {
  using project = createProject(specFiles({
    a: `await page.setContent("<textarea>Selected</textarea>"); await page.locator("textarea").dblclick();`,
    b: `await page.setContent("<textarea onmousemove='this.value += event.movementX'></textarea>");
      await page.locator("textarea").click({ button: "middle" });
      await expect(page.locator("textarea")).toHaveValue("0");`,
  }));
  const result = await runSpecs(project, ["--workers", "1"]);
  assertExit(result, 0);
  assert.deepEqual(seatings(result.record.specs), ["fresh", "reset"]);
});

Deno.test("a suite's worker keeps its tab from file to file, and every test gets a changed script", async () => {
  let version = 0;
  await using server = startServer({
    "/": () => new Response('<script src="/app.js"></script>', { headers: { "content-type": "text/html" } }),
    "/app.js": () => new Response(`self.version = ${++version}`, { headers: { "cache-control": "max-age=600" } }),
  });
  const test = (title, more = "") =>
    `test("${title}", async ({ page, context }) => {
      await page.goto("${server.origin}"); console.log(await page.evaluate("version")); ${more}
    });`;
  using project = suiteProject({
    "playwright.config.ts": `export default { workers: 1 }`,
    "a.spec.ts": `${IMPORT} ${test("1")}`,
    "b.spec.ts": `${IMPORT} ${test("2", "await context.newCDPSession(page);")} ${test("3")}`,
  });
  const expected = {
    reset: ["fresh", "reset", "it had a protocol session of its own"],
    fresh: [undefined, undefined, undefined],
  };
  for (const [mode, tabs] of Object.entries(expected)) {
    version = 0;
    assertExit(await cli(project, ["test", "--isolation", mode, "--out", mode]), 0);
    const { specs } = readRunFolder(project.path(mode)).record;
    assert.deepEqual(seatings(specs), tabs);
    assert.deepEqual(specs.map(({ displays }) => displays[0].text), ["1", "2", "3"]);
  }
});

Deno.test("--isolation reset is refused where it cannot be honoured", async () => {
  using project = createProject(specFiles({ a: "" }));
  const refusals = [
    [["--headed"], /--isolation reset with --headed/],
    [["--affected"], /--isolation reset with --affected/],
    [["--connect", "http://127.0.0.1:1"], /--isolation reset with --connect/],
    [["--driver", "cmux"], /--isolation with the cmux driver/],
  ];
  for (const [flags, message] of refusals) {
    const result = await cli(project, ["run", "--isolation", "reset", ...flags]);
    assertExit(result, 2);
    assert.match(result.stderr, message);
  }
});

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
