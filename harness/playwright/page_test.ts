/** What a module's page does that has no counterpart in Playwright to compare with. */
import assert from "node:assert/strict";
import { selectTargets } from "../conformance/targets.ts";
import { assertNoLeak } from "../secrets/leaks.ts";
import { runSpecs } from "../support/cli.ts";
import { assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startServer } from "../support/server.ts";

const IMPORT = 'import { expect, test } from "tabspec";';
const [SESSION, TOKEN] = ["qzkw81nvx7d0e3mjh5", "pl4v9xw2rrk6b8ytc1"];

const ROUTES = {
  "/": () =>
    new Response(`<p>a</p><p>b</p><a href="/me" download>Get</a><button onclick="prompt('Who?')">Ask</button>`, {
      headers: { "content-type": "text/html" },
    }),
  "/login": () =>
    new Response(null, { status: 303, headers: { location: "/me", "set-cookie": `id=${SESSION}; HttpOnly` } }),
  "/logout": () => new Response("", { headers: { "set-cookie": "id=; Max-Age=0" } }),
  "/me": ({ headers }) => new Response(headers.get("cookie") === `id=${SESSION}` ? "Ada" : "nobody"),
  "/echo": async (request) =>
    Response.json([request.method, request.headers.get("content-type"), await request.text()]),
};

const SPECS = {
  state: `${IMPORT}
    const who = async (request) => (await request.get("/me")).text();
    test("saves", async ({ page, request }) => {
      expect(await (await request.post("/login", { form: { user: "ada" } })).text()).toBe("Ada");
      expect([await who(request), await who(page.request)]).toEqual(["Ada", "nobody"]);
      expect(await (await request.put("/echo", { data: { a: 1 } })).json()).toEqual(["PUT", "application/json", '{"a":1}']);
      await page.request.post("/login");
      await page.goto("/");
      await page.context().storageState({ path: "saved.json" });
      await page.request.get("/logout");
      expect(await page.context().cookies()).toEqual([]);
    });
    test.describe(() => {
      test.use({ storageState: "saved.json" });
      test("loads", async ({ page, request }) => {
        await page.goto("/");
        expect([await who(request), await page.evaluate(async () => (await fetch("/me")).text())]).toEqual(["Ada", "Ada"]);
        const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
        expect(await read(await download.path())).toBe("Ada");
      });
    });
    test.describe(() => {
      test.use({ storageState: ({}, use) => read.json("given.json").then(use) });
      test("seeds", async ({ tab, context }) => {
        await tab.goto("/");
        expect((await context.storageState()).origins[0].localStorage[0].value.length).toBe(${TOKEN.length});
        expect([await tab.locator("p").text(), await tab.count("text/a")]).toEqual(["a", 1]);
      });
    });`,
  lacks: `${IMPORT}
    test("names", async ({ page, context, browserName }) => {
      console.log(browserName);
      expect(() => context.tracing).toThrow(/Use tabspec report/);
      await expect(page.content({ includeShadow: true })).rejects.toThrow(/too many arguments/);
    });
    test("more", ({ browser }) => browser.newPage());
    test("unanswered", async ({ page }) => {
      await page.goto("/");
      const opened = page.waitForEvent("dialog");
      const clicked = page.click("button", { timeout: 0 });
      const dialog = await opened;
      await expect(page.textContent("p", { timeout: 600 })).rejects.toThrow(/a prompt dialog is still open/);
      await Promise.all([dialog.dismiss(), clicked]);
    });
    test("prompt", async ({ page }) => {
      await page.goto("/");
      page.on("dialog", (dialog) => dialog.accept(dialog.message()));
      await page.click("button");
    });
    test.describe(() => {
      test.use({ locale: "fr" });
      test("locale", async ({ page }) => expect(await page.evaluate("navigator.language")).toBe("fr"));
    });`,
};

for (const target of selectTargets().filter(({ name }) => name !== "chromium-host-0.64")) {
  Deno.test(`${target.name}: a login is kept out of the record, and what is lacking is named`, async () => {
    await using server = startServer(ROUTES);
    const given = { origins: [{ origin: server.origin, localStorage: [{ name: "token", value: TOKEN }] }] };
    using project = createProject({ ...specFiles(SPECS), "given.json": given });
    await using host = await target.setUp?.(project);
    const run = await runSpecs(project, ["--base-url", server.origin, ...target.args, ...host?.args ?? []]);
    const test = (file, title) => run.spec(`specs/${file}.spec.ts > ${title}`);

    for (const title of ["saves", "loads", "seeds"]) assertPassed(test("state", title));
    assert.equal(JSON.parse(project.read("saved.json")).cookies[0].value, SESSION);
    assertNoLeak([SESSION, TOKEN], run.output, [project.out]);

    const isCmux = !!target.setUp && target.name !== "connected";
    assertPassed(test("lacks", "names"));
    assert.equal(test("lacks", "names").displays[0].text, isCmux ? "webkit" : "chromium");
    for (const title of ["unanswered", "prompt"]) assertPassed(test("lacks", title));
    if (!isCmux) return ["locale", "more"].forEach((title) => assertPassed(test("lacks", title)));
    assertFailed(test("lacks", "locale"), /cmux does not support locale/);
    assertFailed(test("lacks", "more"), /cmux does not support more pages or contexts/);
  });
}

Deno.test("without profiles, a storage state leaves the user's localStorage alone", async () => {
  const [target] = selectTargets("chromium-host-0.64");
  const seeding = (origin) =>
    `${IMPORT}
    test.use({ storageState: ({ baseURL }, use) => use({ origins: [{ origin: ${origin}, localStorage: [{ name: "a", value: "1" }] }] }) });
    test("seeds", async ({ page }) => {
      await page.goto("/");
      expect(await page.evaluate("localStorage.a")).toBe("1");
    });`;
  await using server = startServer(ROUTES);
  using project = createProject({
    ...specFiles({ ours: seeding("baseURL"), theirs: seeding(JSON.stringify(server.origin)) }),
    "site/index.html": "<p>Home</p>",
  });
  await using host = await target.setUp(project);
  const run = await runSpecs(project, ["--site", "site", ...target.args, ...host.args]);
  assertPassed(run.spec("specs/ours.spec.ts > seeds"));
  assertFailed(run.spec("specs/theirs.spec.ts > seeds"), /may be the user's own/);
});
