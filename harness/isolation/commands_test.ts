/** When a tab is kept and when it is not, through `run` and `test`. */
import assert from "node:assert/strict";
import { IMPORT, suiteProject } from "../suite/project.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { readRunFolder } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";
import { seatings } from "./site.ts";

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
  const soils = [
    "",
    `await page.goto("about:blank");`,
    `await page.evaluate("location.hash = 'soil'");`,
    `await page.evaluate("void location.replace('about:blank?soil')"); await page.waitForURL(/soil/);`,
  ];
  const specs = soils.flatMap((soil) => [`${soil} await page.evaluate("soil = 1");`, framing]);
  using project = createProject(specFiles({ ...specs }));
  const result = await runSpecs(project, ["--workers", "1"]);
  assertExit(result, 0);
  assert.deepEqual(seatings(result.record.specs).filter((_, i) => i % 2), [
    "reset",
    "reset",
    "reset",
    "its blank page had left the history",
  ]);
});

Deno.test("a test that sends the browser nothing leaves its tab alone, and any command ends that", async () => {
  await using server = startServer({ "/": () => new Response("Home") });
  const tests = [
    `({ request }) => request.get("/")`,
    `async ({ page }) => expect(await page.evaluate("performance.getEntriesByType('navigation')[0].type")).toBe("navigate")`,
    `() => {}`,
    `({ context }) => context.addCookies([{ name: "a", value: "1", url: "${server.origin}" }])`,
    `() => {}`,
    `async ({ context }) => expect(await context.cookies()).toEqual([])`,
  ];
  using project = createProject(specFiles({ a: IMPORT + tests.map((body, i) => `test("${i}", ${body});`).join("\n") }));
  const result = await runSpecs(project, ["--base-url", server.origin, "--workers", "1"]);
  assertExit(result, 0);
  assert.deepEqual(seatings(result.record.specs), ["fresh", ...Array(5).fill("reset")]);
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
  const icons = Array.from({ length: 120 }, (_, n) => `<img src="icon.svg?${n}">`).join("");
  using project = createProject({
    "site/index.html": "",
    "site/icons.html": icons,
    "site/icon.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    ...specFiles({ a: hoard, b: `await tab.goto("/icons.html");`, c: `await tab.goto("/");` }),
  });
  const { record } = await runSpecs(project, ["--site", "site", "--workers", "1"]);
  assert.deepEqual(seatings(record.specs), ["fresh", "its renderer had grown", "its renderer held over 100 documents"]);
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
