import assert from "node:assert/strict";
import { assertNoLeak } from "../secrets/leaks.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { all, assertExit, assertFailed, assertLike, assertPassed, having } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startChat, TOKEN } from "./chat.ts";

const SECRET = "violet-Anchor-93-tundra";
const OPTIONS = { env: { WORD: SECRET } };

const module = (body) =>
  `import { expect, test } from "tabspec";
  test("t", async ({ page }) => {
    const lines = page.locator("li");
    const opening = page.waitForEvent("websocket");
    await page.goto("/");
    expect((await opening).url()).toMatch(/^ws:.*chat$/);
    await expect(lines).toHaveText(["open chat.v1", "welcome"]);
    ${body}
  })`;

const TALK = `
  await page.evaluate((word) => say(word), secret("WORD"));
  await expect(lines.last()).toHaveText("heard " + secret("WORD"));
  await page.waitForFunction("window.pongs > 2");
  await page.evaluate(() => socket.send(new Blob([new Uint8Array([0, 200, 255])])));
  await expect(lines.last()).toHaveText("bytes 255,200,0");
  await page.waitForFunction("window.pongs > 4");
  expect(await lines.count()).toBe(4);
  await page.evaluate(() => fetch("/announce", { method: "POST" }));
  await expect(lines.last()).toHaveText("news");
  await page.evaluate(() => say("bye"));
  await expect(lines.last()).toHaveText("closed 4001 done");`;

Deno.test("a WebSocket is recorded, and replayed with its server down", async (t) => {
  using project = createProject(specFiles({ talk: module(TALK) }));
  const run = (...args) => runSpecs(project, ["--secret", "WORD", ...args], OPTIONS);
  const recording = () => `rec/${[...Deno.readDirSync(project.path("rec"))][0].name}`;
  let live;
  {
    await using chat = startChat();
    const record = () => run("--base-url", chat.origin, "--record", "rec", "--ignore-field", "nonce");
    assertExit(live = await record(), 0);
    const first = project.read(recording());

    await t.step("its frames are in the record, and no secret or token is in the recording", async () => {
      const [socket] = live.record.specs[0].sockets;
      assertLike(socket, having({ protocol: "chat.v1", closed: having({ by: "server", code: 4001, reason: "done" }) }));
      const frames = JSON.parse(Deno.readTextFileSync(`${project.out}/blobs/${socket.frames.digest.slice(7)}`));
      assert.equal(frames.length, socket.sent + socket.received);
      assert.deepEqual(frames.filter(({ opcode }) => opcode === 2).map(({ data }) => data), ["AMj/", "/8gA"]);
      assertNoLeak([SECRET], live.output, [project.out, project.path("rec")]);
      assertNoLeak([TOKEN], live.output, [project.path("rec")]);
      assertExit(await cli(project, ["verify", project.out], OPTIONS), 0);
      Deno.writeTextFileSync(`${project.out}/blobs/${socket.frames.digest.slice(7)}`, "[]");
      assert.match((await cli(project, ["verify", project.out], OPTIONS)).output, /the WebSocket ws:/);
    });

    await t.step("more heartbeats change neither the recording nor the traffic's digest", async () => {
      project.write(specFiles({ talk: module(TALK.replace("pongs > 4", "pongs > 12")) }));
      const again = await record();
      assertExit(again, 0);
      assert.equal(again.record.specs[0].digests.network, live.record.specs[0].digests.network);
      assert.equal(project.read(recording()), first);
    });
  }

  await t.step("each frame comes when it is due, and one that the recording lacks is a miss", async () => {
    project.write(specFiles({
      other: module(`await page.evaluate(() => say("hello"))`),
      twice: module(`await page.evaluate(() => [1, 2].map(() => socket.send(new Uint8Array([0, 200, 255]))))`),
      elsewhere: module(`await page.evaluate(() => void new WebSocket("/other"))`),
      worker: module(`await page.evaluate((url) => new Promise((done) => {
        const code = "new WebSocket('" + url + "chat').onclose = () => postMessage(0)";
        new Worker(URL.createObjectURL(new Blob([code]))).onmessage = done;
      }), page.url())`),
      blank: `await tab.evaluate((url) => new Promise((done) => new WebSocket(url).onmessage = () => done()), "${
        live.record.specs[0].sockets[0].url
      }")`,
      routed: module(`await page.routeWebSocket("/chat", (ws) => {
          ws.connectToServer().onMessage((message) => ws.send(String(message).replace("welcome", "hello")));
        });
        await page.reload();
        await expect(lines).toHaveText(["open chat.v1", "hello"]);`),
    }));
    const replay = await run("--replay", "rec");
    const spec = (name) => replay.spec(`specs/${name}.spec.ts > t`);
    assertPassed(spec("talk"));
    assert.equal(spec("talk").sockets[0].answeredBy, "replay");
    assertPassed(spec("routed"));
    assertPassed(replay.spec("blank"));
    assertFailed(spec("other"), all(/the WebSocket ws:.* the frame .*hello.* is not in the recording/, /Nearest/));
    assertFailed(spec("twice"), /the frame of 3 bytes was recorded 1 time, and this is one more/);
    assertFailed(spec("elsewhere"), /WebSocket ws:\S+\/other .* it is not in the recording/);
    assertFailed(spec("worker"), /a worker opened it/);
  });

  await t.step("without sockets, a new recording misses and an old one only blocks", async () => {
    const { log } = JSON.parse(project.read(recording()));
    const entries = log.entries.filter(({ _webSocketMessages }) => !_webSocketMessages);
    project.write({
      "new.har": { log: { ...log, entries } },
      "old.har": { log: { ...log, entries, _tabspec: { ...log._tabspec, hasAllSockets: undefined } } },
      ...specFiles({ alone: `await tab.goto("/"); await expect(tab.locator("li")).toHaveText("closed 1006")` }),
    });
    assertFailed((await run("specs/alone.spec.ts", "--replay", "new.har")).spec("alone"), /not in the recording/);
    const old = (await run("specs/alone.spec.ts", "--replay", "old.har")).spec("alone");
    assertPassed(old);
    assert.match(old.notes.join(), /has no WebSocket ws:\S+chat, so it was blocked/);
  });
});

Deno.test("a route's connection to a server is confined by --allow-host", async () => {
  await using chat = startChat();
  await using other = startChat("localhost");
  using project = createProject(specFiles({
    stray: `import { expect, test } from "tabspec";
    test("t", async ({ page }) => {
      await page.routeWebSocket(/chat/, (ws) => ws.connectToServer());
      await page.goto("/blank");
      const code = (url) => new Promise((done) => new WebSocket(url, "chat.v1").onclose = ({ code }) => done(code));
      expect(await page.evaluate(code, "${other.origin}/chat")).toBe(1006);
    })`,
  }));
  const [spec] = (await runSpecs(project, ["--base-url", chat.origin, "--allow-host", "*.localhost"])).record.specs;
  assertPassed(spec);
  assert.deepEqual(spec.sockets.map(({ answeredBy }) => answeredBy), ["route", "allowHosts"]);
  assert.deepEqual(other.requests, []);
});
