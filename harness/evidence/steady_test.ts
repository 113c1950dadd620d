import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { all, assertExit, assertLike, not } from "../support/expect.ts";
import { LIVE_SPECS, liveProject } from "../support/live.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html, json, silence, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const digestsOf = ({ record }) => Object.fromEntries(record.specs.map(({ id, digests }) => [id, digests]));

Deno.test("timing alone changes no digest, and the traffic stays in the record", async () => {
  let turn = 0;
  const asked = {};
  const pending = (name) => () => json((asked[name] = (asked[name] ?? 0) + 1) > 1 + 2 * turn ? "done" : "pending")();
  // Each run has the other of two requests answered first.
  let first;
  const racing = (name) => async () => {
    if (name !== "ab"[turn]) await first.promise;
    else setTimeout(first.resolve, 50);
    return text(name)();
  };
  const poller = (how) =>
    html(
      `<body><script>const ask = async () => (await fetch("/${how}/job")).json(); const done = () => document.body.append("Done");
      ${
        how === "interval"
          ? `const id = setInterval(async () => await ask() === "done" && (clearInterval(id), done()), 30)`
          : ""
      }
      ${how === "timeout" ? `(async function poll() { await ask() === "done" ? done() : setTimeout(poll, 5) })()` : ""}
      ${how === "loop" ? `(async () => { while (await ask() !== "done"); done() })()` : ""}</script>`,
    );
  const hows = ["interval", "timeout", "loop"];
  await using server = startServer({
    ...Object.fromEntries(hows.flatMap((how) => [[`/${how}`, poller(how)], [`/${how}/job`, pending(how)]])),
    "/job": pending("api"),
    "/": html("<a href=/end>End</a>"),
    "/end": html("The end"),
    "/a": racing("a"),
    "/b": racing("b"),
    "/sometimes": () => turn ? silence() : text("in time")(),
    "/beacon": text(""),
  });
  using project = createProject(specFiles({
    ...Object.fromEntries(hows.map((how) => [how, `await tab.goto("/${how}"); await tab.waitForText("Done")`])),
    api: `import { expect, test } from "tabspec";
      test("t", ({ request }) => expect.poll(async () => (await request.get("/job")).json(), { intervals: [1] }).toBe("done"))`,
    branches: `await tab.goto("/");
      const get = async (name) => { await tab.evaluate((name) => fetch(name).then((r) => r.text()), name); return await tab.evaluate((name) => name, name) };
      return await Promise.all([get("a"), get("b")])`,
    leaving: `await tab.goto("/");
      await tab.evaluate(() => { onpagehide = () => navigator.sendBeacon("/beacon", performance.now()); fetch("/sometimes") });
      await tab.goto("/end")`,
  }));
  const runs = [];
  for (turn of [0, 1]) {
    first = Promise.withResolvers();
    for (const name in asked) delete asked[name];
    runs.push(await runSpecs(project, ["--base-url", server.origin]));
    assertExit(runs[turn], 0);
  }
  assert.deepEqual(digestsOf(runs[1]), digestsOf(runs[0]));
  assert.deepEqual(runs.map((run) => run.spec("loop").responses.filter(({ url }) => url.endsWith("job")).length), [
    2,
    4,
  ]);
});

Deno.test("how often a page asks by its own plain code is behaviour", async () => {
  let times = 2;
  await using server = startServer({
    "/": html(""),
    "/times": () => json(times)(),
    "/data": text("same"),
    "/loop": html(`<body><script type=module>
      for (let n = await (await fetch("/times")).json(); n--;) await (await fetch("/data")).text();
      document.body.append("Done")</script>`),
  });
  using project = createProject({
    "tabspec.json": { baseUrl: server.origin, volatile: [{ url: "/times", counts: "never" }] },
    ...specFiles({ loop: `await tab.goto("/loop"); await tab.waitForText("Done")` }),
  });
  const before = await runSpecs(project);
  times = 3;
  assert.notEqual((await runSpecs(project)).spec("loop").digests.network, before.spec("loop").digests.network);
});

Deno.test("replays of one recording agree with no configuration", async () => {
  using project = liveProject(specFiles(LIVE_SPECS));
  assertExit(await runSpecs(project, ["--record", "recordings"]), 0);
  const replay = async () => {
    const run = await runSpecs(project, ["--replay", "recordings"]);
    assertExit(run, 0);
    return digestsOf(run);
  };
  const first = await replay();
  assert.deepEqual([await replay(), await replay()], [first, first]);
});

Deno.test("stabilize finds what varies in a live application", async (t) => {
  using project = liveProject(specFiles(LIVE_SPECS));
  const config = `// Ours.\n${project.read("tabspec.json")}`.replaceAll("\n", "\r\n");
  project.write({ "tabspec.json": `\ufeff${config}` });
  const runInto = async (out) => assertExit(await cli(project, ["run", "--out", out]), 0);

  await t.step("before, diff folds the noise", async () => {
    await runInto("one");
    await runInto("two");
    const { stdout } = await cli(project, ["diff", "one", "two"]);
    assertLike(stdout, all(/1 the same, 3 different \(3 only in what looks volatile\)/, not(/csrf/)));
    assert.match((await cli(project, ["diff", "one", "two", "--all"])).stdout, /csrf-token/);
  });
  await t.step("it proposes rules with samples, and says that it writes to the application", async () => {
    const result = await cli(project, ["stabilize", "specs/board.spec.ts", "--runs", "2"]);
    assertExit(result, 0);
    assertLike(
      result.output,
      all(
        /Whatever they write/,
        /\{"url":"\/api\/notices","param":"_"\}\n +\d{13}\n +\d{13}\n/,
        /"json":"meta.servedAt"/,
        /"header":"x-csrf-token"/,
        /csrf-token.*\[0-9a-f\]\{32\}/,
        /Add --write/,
      ),
    );
    assert.equal(project.read("tabspec.json").replace("\ufeff", ""), config);
    assert.match((await cli(project, ["verify"])).stdout, /^Verifying two/);
  });
  await t.step("with --write, later runs have one digest", async () => {
    assertExit(await cli(project, ["stabilize", "--write"]), 0);
    assertLike(project.read("tabspec.json"), all(/^\/\/ Ours.\r\n/, not(/[^\r]\n/)));
    await runInto("one");
    await runInto("two");
    assertExit(await cli(project, ["diff", "one", "two"]), 0);
  });
  await t.step("a real change beside a volatile value still shows", async () => {
    project.changeContent({ edition: "winter" });
    await runInto("two");
    const result = await cli(project, ["diff", "one", "two"]);
    assertExit(result, 1);
    assert.match(result.stdout, /\+.*requestId: "\{volatile\}", edition: "winter"/);
  });
});

Deno.test("stabilize finds a race that plain runs always win, and lets it off only in the spec that has it", async () => {
  await using server = startServer({
    "/": html(
      `<body><script>setTimeout(async () => document.body.append(await (await fetch("/news")).text()), 300)</script>
      <img src=/logo>`,
    ),
    "/logo": text(""),
    "/news": text("All quiet"),
  });
  using project = createProject({
    "tabspec.json": { baseUrl: server.origin },
    ...specFiles({ hasty: `await tab.goto("/")`, waiting: `await tab.goto("/"); await tab.waitForText("All quiet")` }),
  });
  assertExit(await cli(project, ["stabilize", "--write", "--runs", "2"]), 0);
  assert.deepEqual(JSON.parse(project.read("tabspec.json")).volatile, [
    { url: "/news", spec: "specs/hasty.spec.ts", counts: "never" },
  ]);
});

Deno.test("a navigation that its own repeat overtook is not replayed as a failure", async () => {
  let asked = 0;
  const firstAsked = Promise.withResolvers();
  await using server = startServer({
    "/": html(`<button onclick="location = '/found'; fetch('/go').then(() => location = '/found')">Search</button>`),
    "/go": () => firstAsked.promise.then(text("")),
    "/found": () => asked++ ? html("Found")() : (firstAsked.resolve(), silence()),
  });
  using project = createProject({
    "tabspec.json": { baseUrl: server.origin },
    ...specFiles({
      search: `await tab.goto("/"); await tab.evaluate(() => document.querySelector("button").click());
        await tab.waitForText("Found")`,
    }),
  });
  assertExit(await runSpecs(project, ["--record", "recordings"]), 0);
  assertExit(await runSpecs(project, ["--replay", "recordings"]), 0);
});

Deno.test("stabilize says what it could not settle, and proposes nothing for it", async () => {
  let count = 0;
  await using server = startServer({ "/": () => html(`<p>It is ${["sunny", "rainy"][count++ % 2]}`)() });
  using project = createProject(specFiles({ weather: `await tab.goto("/")`, broken: `assert(false, "No luck")` }));
  const result = await cli(project, ["stabilize", "--write", "--base-url", server.origin]);
  assertExit(result, 1);
  assertLike(result.stdout, all(/Not settled/, /is sunny\n.*is rainy/, /broken.spec.ts\n +its verdict[^]*No luck/));
  assert.equal(project.read("tabspec.json"), "{}");
  assertExit(await cli(project, ["stabilize", "--runs", "1"]), 2);
});
