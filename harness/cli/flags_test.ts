import assert from "node:assert/strict";
import { findBrowser } from "../../src/install/find_browser.ts";
import { runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate, html, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const CONFIG = {
  site: "public",
  siteMounts: { "/vendor": "libs/widget" },
  params: { kept: "config", replaced: "config" },
  viewport: { width: 500, height: 400, deviceScaleFactor: 2 },
  screenshotDir: "shots",
  actionTimeout: 321,
};
const FILES = {
  "public/index.html": `<title>Site</title><script type=module src=/vendor/widget.js></script>`,
  "libs/widget/widget.js": "document.title += ' with widget'",
  ...specFiles({
    look: `await tab.goto("/");
      return { title: await tab.waitForFunction("document.title"), params: { ...params } };`,
    miss: `await tab.goto("/");\nawait tab.click("#absent");`,
  }),
};

Deno.test("the keys of tabspec.json are honoured", async (t) => {
  using project = createProject({ ...FILES, "tabspec.json": CONFIG });
  project.write(specFiles({
    shot: `await tab.goto("/"); const { width, height, dest } = await tab.screenshot({ timeout: 0 });
      return [width, height, dest];`,
  }));
  const run = await runSpecs(project, [], { cwd: project.path("specs") });
  await t.step("site, siteMounts and params", () => {
    assertPassed(run.spec("look"), { title: "Site with widget", params: CONFIG.params });
    const served = run.spec("look").files.filter(({ use, missing }) => use === "served" && !missing);
    assert.deepEqual(served.map(({ path }) => path).sort(), ["libs/widget/widget.js", "public/index.html"]);
  });
  await t.step("viewport and screenshotDir", () => {
    assertPassed(run.spec("shot"), [1000, 800, /shots\/.*\.png$/]);
    assert(project.has(run.spec("shot").screenshots[0].saved));
  });
  await t.step("actionTimeout", () => assertFailed(run.spec("miss"), /321 ?ms/));
});

Deno.test("flags win over the config", async (t) => {
  await using server = startServer({ "/": html("<title>Elsewhere</title>") });
  using project = createProject({ ...FILES, "tabspec.json": { ...CONFIG, siteMounts: undefined } });
  const flags = ["--base-url", server.origin, "--action-timeout=123", "--param", "replaced=a=b", "--param", "empty="];
  const run = await runSpecs(project, [...flags, "--driver", "headless", "--no-browser-sandbox"]);
  await t.step(
    "--base-url and --param",
    () =>
      assertPassed(run.spec("look"), { title: "Elsewhere", params: { kept: "config", replaced: "a=b", empty: "" } }),
  );
  await t.step("--action-timeout", () => assertFailed(run.spec("miss"), /123 ?ms/));
});

Deno.test("--site is relative to the current folder", async () => {
  using project = createProject(FILES);
  const run = await runSpecs(project, ["--site", "../public", "look.spec.ts"], { cwd: project.path("specs") });
  assertPassed(run.spec("look"), { title: "Site", params: {} });
});

Deno.test("a relative URL without a base URL says how to give one", async () => {
  using project = createProject(specFiles({ a: `await tab.goto("/login.html")` }));
  assertFailed((await runSpecs(project)).spec("a"), /--base-url|--site/);
});

Deno.test("--workers runs that many specs at a time", async () => {
  // Nobody gets an answer until all four have asked.
  const barrier = gate();
  let waiting = 0;
  await using server = startServer({ "/": () => (++waiting === 4 && barrier.open(), barrier.hold()) });
  const spec = `await tab.goto("/")`;
  using project = createProject(specFiles({ a: spec, b: spec, c: spec, d: spec }));
  assertExit(await runSpecs(project, ["--workers", "4", "--base-url", server.origin]), 0);
});

Deno.test("--workers 1 runs specs one after another, in order", async () => {
  await using server = startServer({ "/start": text("start"), "/end": text("end") });
  const spec = `await tab.goto("/start"); await wait(100); await tab.goto("/end");`;
  using project = createProject(specFiles({ a: spec, b: spec }));
  assertExit(await runSpecs(project, ["--workers", "1", "--base-url", server.origin]), 0);
  assert.deepEqual(server.requests.filter((path) => path in server.routes), ["/start", "/end", "/start", "/end"]);
});

Deno.test("--browser names the executable, and wins over TABSPEC_BROWSER", async () => {
  using project = createProject({
    ...specFiles({ a: "return await browser.version()" }),
    "wrapper.sh": `#!/bin/sh\necho used >> "$0.log"\nexec "${(await findBrowser({ headed: false })).path}" "$@"\n`,
  });
  Deno.chmodSync(project.path("wrapper.sh"), 0o755);
  const run = await runSpecs(project, ["--browser", "./wrapper.sh"], { env: { TABSPEC_BROWSER: project.path("no") } });
  assertPassed(run.spec("a"), /\d+\.\d+/);
  assert.match(project.read("wrapper.sh.log"), /used/);
});

Deno.test("--headed drives a browser with a window", async () => {
  using project = createProject(specFiles({
    a: `await tab.goto("data:text/html,<input><button onclick='document.title = event.isTrusted'>Go</button>");
      await tab.type("input", "x");
      await tab.click("button");
      return [await tab.title(), await tab.evaluate("[innerWidth, /Headless/.test(navigator.userAgent)]")];`,
  }));
  const wrap = (argv) => Deno.build.os === "linux" ? ["xvfb-run", "--auto-servernum", ...argv] : argv;
  assertPassed((await runSpecs(project, ["--headed"], { wrap })).spec("a"), ["true", [1280, false]]);
});
