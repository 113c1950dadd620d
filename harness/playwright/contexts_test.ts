import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed } from "../support/expect.ts";
import { assertNoLeak } from "../secrets/leaks.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const IMPORT = 'import { expect, test } from "tabspec";';
const PASSWORD = "open-sesame-7Qx";

Deno.test("a further context is recorded, replayed, confined and redacted like the first", async () => {
  const isKnown = (request) => request.headers.get("authorization") === `Basic ${btoa(`ada:${PASSWORD}`)}`;
  await using server = startServer({
    "/": html("<title>Open</title>"),
    "/private": (request) =>
      isKnown(request) ? text("Inside")() : new Response("", { status: 401, headers: { "www-authenticate": "Basic" } }),
  });
  await using elsewhere = startServer({ "/": html("Elsewhere") });
  using project = createProject({
    "tabspec.json": { baseUrl: server.origin },
    "password.txt": PASSWORD,
    ...specFiles({
      second: `${IMPORT} test("t", async ({ browser }) => {
        const context = await browser.newContext({ httpCredentials: { username: "ada", password: await read("password.txt") } });
        for (const page of [await context.newPage(), await context.newPage()]) await page.goto("/");
        expect(await (await context.pages()[1].goto("/private")).text()).toBe("Inside");
        expect(await (await context.request.get("/private")).text()).toBe("Inside");
      })`,
      stray: `${IMPORT} test("t", async ({ browser }) => (await browser.newPage()).goto("${elsewhere.origin}"))`,
      proxied: `${IMPORT} test("t", ({ browser }) => browser.newContext({ proxy: { server: "${elsewhere.origin}" } }))`,
    }),
  });
  const live = await runSpecs(project, ["specs/second.spec.ts", "--record", "recordings"]);
  assertExit(live, 0);
  assert.equal(live.record.specs[0].responses.filter(({ url }) => url === `${server.origin}/`).length, 2);
  assertNoLeak([PASSWORD], live.output, [project.out, `${project.root}/recordings`]);
  assertExit(await runSpecs(project, ["specs/second.spec.ts", "--replay", "recordings"]), 0);

  const confined = await runSpecs(project, ["--allow-host", new URL(server.origin).host, "--grep-invert", "second"]);
  assertFailed(confined.spec("specs/stray.spec.ts > t"), /the request was blocked/);
  assertFailed(confined.spec("specs/proxied.spec.ts > t"), /a proxy would go round/);
});

Deno.test("routeFromHAR answers from a recording, and aborts the rest", async () => {
  await using server = startServer({ "/": html("<title>Recorded</title>") });
  using project = createProject({
    "tabspec.json": { baseUrl: server.origin },
    ...specFiles({ home: `await tab.goto("/")` }),
  });
  assertExit(await runSpecs(project, ["--record", "recordings"]), 0);
  const [{ name }] = Deno.readDirSync(`${project.root}/recordings`);
  project.write(specFiles({
    home: `${IMPORT} test("t", async ({ page }) => {
      await page.routeFromHAR("recordings/${name}");
      await page.goto("/");
      await expect(page).toHaveTitle("Recorded");
      await expect(page.goto("/other")).rejects.toThrow("ERR_FAILED");
    })`,
  }));
  const run = await runSpecs(project, ["--base-url", "http://127.0.0.1:1999"]);
  assertPassed(run.record.specs[0]);
});

Deno.test("toMatchSnapshot writes a baseline once, and a difference fails the spec without an await", async () => {
  const saying = (words) => specFiles({ note: `expect("One\\n${words}").toMatchSnapshot("note.txt")` });
  using project = createProject(saying("two"));
  const run = async () => (await runSpecs(project, [], { env: { CI: "" } })).record.specs[0];
  assertFailed(await run(), /there was no baseline/);
  assertPassed(await run());
  project.write(saying("three"));
  assertFailed(await run(), /line 2 differs from its baseline\nExpected: "two"\nReceived: "three"/);
});

Deno.test("a route is asked once, and the headers that it set follow a redirect", async () => {
  await using server = startServer({
    "/old": () => new Response(null, { status: 302, headers: { location: "/new" } }),
    "/new": (request) => text(`${request.headers.get("x-team")}`)(),
  });
  using project = createProject(specFiles({
    hop: `${IMPORT} test("t", async ({ page }) => {
      let asked = 0;
      await page.route("**", (route, request) => (asked++, route.continue({ headers: { ...request.headers(), "x-team": "red" } })));
      expect([await (await page.goto("/old")).text(), asked]).toEqual(["red", 1]);
    })`,
  }));
  assertPassed((await runSpecs(project, ["--base-url", server.origin])).record.specs[0]);
});
