import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { all, assertExit, assertLike, not } from "../support/expect.ts";
import { LIVE_SPECS, liveProject } from "../support/live.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const volatile = [
  "[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{24,32}",
  { type: "document", pattern: "(?<=<time>)[^<]+" },
  { url: "/api/notices", param: "_" },
  { url: "/api/notices", json: "meta.servedAt" },
];
const notesOf = ({ record }) => record.specs.map(({ cached, cacheNote }) => cached || cacheNote);
const isUnsafe = (line) => !/^(GET|HEAD) /.test(line);

Deno.test("behind a live server", async (t) => {
  const { about, board, write } = LIVE_SPECS;
  using project = liveProject(specFiles({ about, again: about, board, write }), { volatile });
  await using _server = await project.start();
  const run = (...args) => runSpecs(project, ["--cache", ...args]);
  const reading = ["--grep-invert", "write"];
  assertExit(await run(), 0);

  await t.step("--cache asks each distinct safe request once, and runs a spec that wrote", async () => {
    project.takeRequests();
    assert.deepEqual(notesOf(await run(...reading)), [true, true, true]);
    const asked = project.takeRequests().map((line) => line.replace(/\?.*/, "")).sort();
    // webServer asks for /about too, before the run and after it.
    assert.deepEqual(
      asked,
      [
        "/",
        "/about",
        "/about",
        "/about",
        "/api/notices",
        "/api/status",
        "/api/weather",
        "/public/board.js",
        "/public/style.css",
      ]
        .map((path) => `GET ${path}`),
    );
    assert.match(
      (await run()).spec("write").cacheNote,
      /^Never reused: it sent POST .*sign-in, and serverInputs is not set/,
    );
  });
  await t.step("verify says what it did not check, and --live checks it by safe requests", async () => {
    project.takeRequests();
    const plain = await cli(project, ["verify"]);
    assertExit(plain, 0);
    assertLike(plain.stdout, all(not(/holds/), /Not checked: the answers to \d+ requests .* --live/));
    assert.deepEqual(project.takeRequests(), []);
    const live = await cli(project, ["verify", "--live"]);
    assertExit(live, 0);
    assert.match(live.stdout, /Not checked: part of specs\/write.spec.ts, since it sent POST/);
    assert.deepEqual(project.takeRequests().filter(isUnsafe), []);
    await run(...reading);
    assert.match((await cli(project, ["verify", "--live"])).stdout, /The evidence holds .*\d+ live requests/);
  });
  await t.step("a changed answer makes verify --live fail, and runs the specs that got it", async () => {
    project.changeContent({ weather: "Hail" });
    const result = await cli(project, ["verify", "--live"]);
    assertExit(result, 1);
    assert.match(result.stdout, /stale GET .*\/api\/weather: has changed \[specs\/board.spec.ts\]/);
    const list = await cli(project, ["run", "--list", "--cache", ...reading]);
    assertLike(
      list.output,
      all(
        /about.spec.ts \(cached\)\n/,
        /board.spec.ts\n +Not reused: GET .*weather has changed/,
        /1 would run, 2 would be/,
      ),
    );
    assertLike(notesOf(await run(...reading)), [true, true, /^Not reused: GET .*\/api\/weather has changed/]);
  });
  await t.step("under serverInputs a spec that wrote is reused, and its writes are not sent again", async () => {
    const config = JSON.parse(project.read("tabspec.json"));
    project.write({ "tabspec.json": { ...config, serverInputs: ["app/*.js", "app/*.json"] } });
    const write = async () => notesOf(await run("specs/write.spec.ts"));
    await write();
    project.takeRequests();
    assert.deepEqual(await write(), [true]);
    assert.deepEqual(project.takeRequests().filter(isUnsafe), []);
    project.changeContent({ status: "Closed" });
    assertLike(await write(), [/app\/content.json has changed \(serverInputs\)/]);
    project.write({ "app/public/notes.js": `${project.read("app/public/notes.js")}\nvoid 0;` });
    assertLike(await write(), [/notes.js has changed/]);

    project.write({ "tabspec.json": { ...config, serverInputs: ["sever/**"] } });
    const mistyped = await cli(project, ["run", "--cache"]);
    assertExit(mistyped, 2);
    assert.match(mistyped.stderr, /"sever\/\*\*" matches no file/);
  });
});

Deno.test("a request is asked again with the cookie that an earlier answer sets today", async () => {
  let [session, greeting] = ["", "Hello"];
  await using server = startServer({
    "/": () => html("", { headers: { "set-cookie": `id=${session = crypto.randomUUID()}; HttpOnly` } })(),
    "/me": ({ headers }) => text(headers.get("cookie") === `id=${session}` ? greeting : "Who?")(),
  });
  using project = createProject(
    specFiles({ me: `await tab.goto("/"); await tab.goto("/me"); assert.equal(await tab.text("pre"), "Hello")` }),
  );
  const run = () => runSpecs(project, ["--cache", "--base-url", server.origin]);
  await run();
  assert.deepEqual(notesOf(await run()), [true]);
  greeting = "Goodbye";
  assertExit(await run(), 1);
});

Deno.test("a module's tests are reused one by one, unless they may share state", async () => {
  const module = (top, first) =>
    `import { expect, test } from "tabspec"; ${top}
    test("a", async ({ page }) => { ${first}; await page.goto("/a.html") });
    test("b", ({ page }) => page.goto("/b.html"));`;
  using project = createProject({
    "tabspec.json": { site: "public", cache: true },
    "public/a.html": "a",
    "public/b.html": "b",
    ...specFiles({
      apart: module("const NAME = 'x';", "expect(NAME).toBe('x')"),
      tied: module("let count = 0;", "count++"),
    }),
  });
  assertExit(await runSpecs(project), 0);
  project.write({ "public/b.html": "new" });
  assertLike(notesOf(await runSpecs(project)), [
    true,
    /b.html has changed/,
    /goes together with .* > b, since a test may change count \(specs\/tied.spec.ts:2\)/,
    /b.html has changed/,
  ]);
});
