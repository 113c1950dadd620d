import assert from "node:assert/strict";
import { findBrowser } from "../../src/install/find_browser.ts";
import { cli, runSpecs, startCli } from "../support/cli.ts";
import { assertExit, assertLike, eventually } from "../support/expect.ts";
import { createProject, link, specFiles } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { SHOP } from "./shop.ts";

const namesIn = (folder) => [...Deno.readDirSync(folder)].map(({ name }) => `${folder}/${name}`).sort();

/** A browser that notes each of its starts. */
async function countedBrowser(project) {
  const { path } = await findBrowser({ headed: false });
  project.write({
    "../starts": "",
    "../browser": `#!/bin/sh\necho >> "${project.path("../starts")}"\nexec "${path}" "$@"\n`,
  });
  Deno.chmodSync(project.path("../browser"), 0o755);
  return { args: ["--browser", project.path("../browser")], starts: () => project.read("../starts").length };
}

Deno.test("a result is reused for as long as all its evidence holds", async (t) => {
  using project = createProject(SHOP);
  const browser = await countedBrowser(project);
  const run = (...args) => runSpecs(project, ["--cache", ...browser.args, ...args]);
  const first = await run();

  await t.step("a fully cached run starts no browser, and writes a whole run folder", async () => {
    for (const path of [project.out, project.path("shots")]) Deno.removeSync(path, { recursive: true });
    // A new time alone is no change.
    project.write({ "user.json": SHOP["user.json"] });
    const again = await run();
    assert.deepEqual([again.record.specs.map(({ cached }) => cached), browser.starts()], [[true, true], 1]);
    assert.equal(again.record.digest, first.record.digest);
    assert(project.has("shots/blank.png"));
    assertExit(await cli(project, ["verify", project.out]), 0);
  });

  const misses = {
    "a read that keeps its size and time": [/user.json has changed/, () => {
      const { atime, mtime } = Deno.statSync(project.path("user.json"));
      project.write({ "user.json": { name: "b" } });
      Deno.utimeSync(project.path("user.json"), atime, mtime);
    }],
    "a read that was missing": [/extra.txt now exists/, () => project.write({ "extra.txt": "x" })],
    "a served file that was missing": [/optional.js now exists/, () => project.write({ "public/optional.js": "" })],
    "an import that another file now shadows": [
      /no result/,
      () => project.write({ "helper.ts": `export const path = "/index.html";` }),
    ],
    "a damaged blob": [
      /damaged/,
      () => namesIn(project.path(".tabspec/cache/blobs")).forEach((file) => Deno.writeTextFileSync(file, "x")),
    ],
    "a damaged entry": [
      /no result/,
      () =>
        namesIn(project.path(".tabspec/cache/specs")).forEach((file) =>
          Deno.writeTextFileSync(file, Deno.readTextFileSync(file).replaceAll("Costs 100", "Costs 999"))
        ),
    ],
  };
  for (const [name, [reason, change]] of Object.entries(misses)) {
    await t.step(`${name} is a miss`, async () => {
      change();
      const { cached, cacheNote, status } = (await run("specs/shop.spec.ts")).spec("shop");
      assert.deepEqual([cached, status], [false, "passed"]);
      assert.match(cacheNote, reason);
    });
  }
  await t.step("params and settings are part of the evidence", async () => {
    const isCached = async (...args) => (await run("specs/shop.spec.ts", ...args)).spec("shop").cached;
    assert.deepEqual([await isCached(), await isCached("--param", "n=1"), await isCached("--seed", "1")], [
      true,
      false,
      false,
    ]);
  });
});

Deno.test("a spec that failed, wrote to a server, opened a socket or had permissions is never reused, and the run says why", async () => {
  await using server = startServer({ "/": html("live") });
  using project = createProject(specFiles({
    failing: "assert(false)",
    live: `await tab.goto("${server.origin}/"); await tab.evaluate(() => fetch("/", { method: "PUT" }).then(() => 1))`,
    shared:
      `await tab.goto("/"); return await tab.evaluate(() => new Promise((done) => new SharedWorker("shared.js").port.onmessage = () => done()))`,
    socket: `await tab.evaluate((url) => new Promise((done) => new WebSocket(url).onclose = () => done()), "${
      server.origin.replace("http", "ws")
    }/")`,
  }));
  project.write({
    "tabspec.json": { site: "public" },
    "public/index.html": "",
    "public/shared.js":
      `onconnect = ({ ports }) => fetch("${server.origin}/", { mode: "no-cors", method: "POST" }).then(() => ports[0].postMessage(1))`,
  });
  await runSpecs(project, ["--cache"]);
  const again = await runSpecs(project, ["--cache"]);
  assert.deepEqual(again.record.specs.map(({ cached }) => cached), [false, false, false, false]);
  assertLike(again.record.specs.map(({ cacheNote }) => cacheNote), [
    /^Not reused: no result/,
    /^Never reused: it sent PUT .*serverInputs is not set/,
    /^Never reused: it sent POST /,
    /^Never reused: it opened a WebSocket/,
  ]);

  project.write({ "tabspec.json": { permissions: { env: ["HOME"] } }, ...specFiles({ granted: "return 1" }) });
  assert.match(
    (await runSpecs(project, ["--cache", "--grep", "granted"])).stdout,
    /Never reused: it has extra permissions \(env\)/,
  );
});

Deno.test("a new folder, the site's icon, a link into a denied place and the time zone are evidence", async () => {
  using project = createProject({
    "tabspec.json": { site: "public", cache: true, approvals: { "private/**": "deny" } },
    "public/index.html": "",
    "open.txt": "same",
    "private/twin.txt": "same",
    "link.txt": link("open.txt"),
    ...specFiles({ folder: `await tab.goto("/docs")`, linked: `await read("link.txt")`, plain: "return 1" }),
  });
  const notes = async (options) =>
    (await runSpecs(project, [], options)).record.specs.map(({ cacheNote }) => cacheNote);
  project.write({ "public/favicon.ico": "one" });
  await notes();
  Deno.removeSync(project.path("link.txt"));
  project.write({ "public/docs/index.html": "", "link.txt": link("private/twin.txt") });
  assertLike(await notes(), [/docs now exists/, /needs approval/, undefined]);
  project.write({ "public/favicon.ico": "two" });
  assert.match((await notes()).at(-1), /favicon.ico has changed/);
  assert.match((await notes({ env: { TZ: "Pacific/Chatham" } })).at(-1), /no result/);
});

Deno.test("runs share the cache at once, and it and the old runs keep to their limits", async () => {
  const large = (n) => `return "${n}".repeat(40_000)`;
  using project = createProject({
    "tabspec.json": { cache: true, cacheLimit: 0.1, keepRuns: 2 },
    ...specFiles({ a: large(1), b: large(2), c: large(3) }),
  });
  for (const result of await Promise.all([1, 2, 3].map(() => cli(project, ["run", "--workers", "1"])))) {
    assertExit(result, 0);
  }
  assertExit(await cli(project, ["run"]), 0);
  const files = ["specs", "blobs"].flatMap((kind) => namesIn(project.path(`.tabspec/cache/${kind}`)));
  const size = files.reduce((sum, file) => sum + Deno.statSync(file).size, 0);
  assert(size > 40_000 && size <= 0.1 * 1024 * 1024, `The cache has ${size} bytes`);
  assert.equal(namesIn(project.path(".tabspec/runs")).length, 2);
  assertExit(await cli(project, ["verify"]), 0);
});

Deno.test("watch keeps one browser, and reruns just the specs whose evidence changed", async () => {
  const withWorkers = (workers) => ({ "tabspec.json": { ...SHOP["tabspec.json"], workers } });
  using project = createProject({ ...SHOP, ...withWorkers(3) });
  const browser = await countedBrowser(project);
  await using live = startCli(project, ["run", "--watch", ...browser.args]);
  let rounds = 0;
  const ranAfter = async (files) => {
    const from = live.seen.stdout.length;
    project.write(files);
    rounds++;
    await live.reach(eventually(() => assert.equal(live.seen.stderr.split("Watching for changes").length - 1, rounds)));
    await eventually(() => assert.match(live.seen.stdout.slice(from), /Run folder/));
    return live.seen.stdout.slice(from).match(/[✓✗] \S+/g).sort();
  };
  assert.deepEqual(await ranAfter({}), ["✓ specs/other.spec.ts", "✓ specs/shop.spec.ts"]);
  assert.deepEqual(await ranAfter({ ...withWorkers(4), "unrelated.txt": "x", "public/price.json": `{"cents":5}` }), [
    "✓ specs/shop.spec.ts",
  ]);
  assert.deepEqual(await ranAfter(specFiles({ new: `import { n } from "../later.ts"; return n` })), [
    "✗ specs/new.spec.ts",
  ]);
  assert.deepEqual(await ranAfter({ "later.ts": "export const n = 1" }), ["✓ specs/new.spec.ts"]);
  assert.deepEqual(await ranAfter({ "helper.ts": `export const path = "/index.html";` }), ["✓ specs/shop.spec.ts"]);
  assert((await ranAfter({ "public/favicon.ico": "new" })).includes("✓ specs/shop.spec.ts"));
  live.signal("SIGINT");
  assertExit(await live.done, 130);
  assert.equal(browser.starts(), 1);
});
