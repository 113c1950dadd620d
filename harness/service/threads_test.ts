import assert from "node:assert/strict";
import { assertNoLeak } from "../secrets/leaks.ts";
import { assertLike, eventually, having } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startGates } from "./gate.ts";
import { startService } from "./server.ts";

const KEY = "Zq7-walnut-Kx93-harbour";
const text = (delta) => ({ type: "text", delta });
const thinking = (delta) => ({ type: "thinking", delta });
const THINKING_END = { type: "thinking_end" };
const callStart = (callId) => ({ type: "call_start", callId });
const callDelta = (callId, delta) => ({ type: "call_delta", callId, delta });
const callEnd = (callId) => ({ type: "call_end", callId });
const lines = (events) => events.map((event) => JSON.stringify(event)).join("\n");

Deno.test("threads over HTTP", async ({ step }) => {
  using project = createProject({ "a.txt": "alpha", "b.txt": "beta" });
  await using site = startGates();
  const args = [...site.args, "--secret", "KEY", "--workers", "1", "--max-queue", "64"];
  await using service = await startService(project, args, { env: { KEY } });
  const { call, get, start, ended } = service;
  const turnOf = async (id) => (await get(`/api/threads/${id}`)).turns.at(-1);
  const arrived = (id, rows) => eventually(async () => assertLike((await turnOf(id)).rows, rows));
  const sendWhole = async (id, body) => {
    await call("POST", `/api/threads/${id}/turn`, body);
    return await turnOf(id);
  };

  await step("thinking forms blocks, split by text or by a call outside them", async () => {
    const { status, rows } = await sendWhole(
      "blocks",
      lines([
        ...[THINKING_END, thinking(""), thinking("a"), callStart("in"), callEnd("in"), thinking("b"), THINKING_END],
        ...[text(""), thinking("c"), THINKING_END, callStart("out"), callDelta("out", "1"), callEnd("out")],
        ...[thinking("d"), text("e"), text("f"), THINKING_END, thinking("g"), THINKING_END, THINKING_END],
      ]),
    );
    assert.equal(status, "ended");
    assert.deepEqual(rows, [
      { type: "thinking", text: "abc" },
      { type: "call", callId: "in", text: "", ended: true, block: 0, runs: [] },
      { type: "call", callId: "out", text: "1", ended: true, runs: [] },
      { type: "thinking", text: "d" },
      { type: "text", text: "ef" },
      { type: "thinking", text: "g" },
    ]);
  });

  await step("a line may be split anywhere, and a secret over any deltas", async () => {
    const turn = await service.turn("split");
    const bytes = new TextEncoder().encode(`${lines([text("é"), text("😀 ")])}\r\n`);
    turn.write(bytes.subarray(0, -7));
    await arrived("split", [{ type: "text", text: "é" }]);
    turn.write(bytes.subarray(-7), text(KEY.slice(0, 8)));
    await arrived("split", [{ type: "text", text: "é😀 __redacted.KEY__" }]);
    turn.write(...[...`${KEY.slice(8)} ${service.token}`].map(text));
    assert.deepEqual(await turn.end(), { turn: 0, status: "ended" });
    await arrived("split", [{ type: "text", text: "é😀 __redacted.KEY__ __redacted.TABSPEC_TOKEN__" }]);
    assertNoLeak([KEY, service.token, turn.capability], "", [project.path(".tabspec")]);
  });

  await step("a bad line or a limit breaks the turn off, and keeps what had arrived", async () => {
    const faults = [
      ["{", /^Line 2: .*not JSON/],
      [lines([{ type: "shout" }]), /^Line 2: .*"type"/],
      [lines([callDelta("x", "1")]), /no call "x" is open/],
      [lines([callStart("x"), callStart("x")]), /^Line 3: .*has been used/],
      [lines([text("x".repeat(2 << 20))]), /^Line 2: a line is over/],
      [lines(Array.from({ length: 5 }, () => thinking(" ".repeat(900_000)))), /4000000 characters/],
      [lines(Array.from({ length: 2000 }, (_, i) => callStart(`${i}`))), /2000 rows/],
    ];
    for (const [i, [fault, error]] of faults.entries()) {
      const { body } = await call("POST", `/api/threads/bad-${i}/turn`, `${lines([text("kept")])}\n${fault}`);
      assertLike(JSON.parse(body.trim().split("\n").at(-1)), { turn: 0, status: "broken", error });
      assertLike(await turnOf(`bad-${i}`), having({ status: "broken", rows: having({ 0: having({ text: "kept" }) }) }));
    }
    assert.equal((await call("GET", "/api/threads/unknown")).status, 404);
    assert.equal((await call("GET", "/api/threads/blocks/turn")).status, 405);
  });

  await step("a 65th live turn is refused until one has ended", async () => {
    const turns = await Promise.all(Array.from({ length: 64 }, (_, i) => service.turn(`live-${i}`)));
    const another = () => call("POST", "/api/threads/live-64/turn", lines([text("mine")]));
    assertLike(await another(), having({ status: 429, body: having({ error: /64 are live/ }) }));
    await turns.pop().end();
    assert.equal((await another()).status, 200);
    await Promise.all(turns.map((turn) => turn.end()));
  });

  await step("a thread over 16 MiB takes no more turns or runs, and can still be read", async () => {
    const large = lines(Array.from({ length: 4 }, () => text("word ".repeat(180_000))));
    for (let i = 0; i < 5; i++) assert.equal((await call("POST", "/api/threads/large/turn", large)).status, 200);
    const refusal = having({ status: 409, body: having({ error: /over the limit of 16 MiB/ }) });
    assertLike(await call("POST", "/api/threads/large/turn", lines([text("more")])), refusal);
    assertLike(await call("POST", "/api/runs", { code: "1", thread: "large" }), refusal);
    assert.deepEqual((await get("/api/threads/large")).turns.map(({ status }) => status), Array(5).fill("ended"));
  });

  await step("an agent's run is anchored, uses early reads, and stays after the turn", async () => {
    const changes = await service.events("/api/events");
    await changes.next();
    const turn = await service.turn("main");
    assert.deepEqual((await changes.next()).value, { event: "change", data: { kind: "thread", id: "main" } });
    await changes.return();
    const token = turn.capability;
    assert.deepEqual(await get("/api/threads/main/capability"), { turn: 0, capability: token });
    assert.equal((await call("POST", "/api/threads/main/turn", "")).status, 409);

    // Only the announced text names b.txt, so its read in the record shows where speculation began.
    turn.write(
      text("Look"),
      callStart("c1"),
      callDelta("c1", `await read("a.t`),
      callDelta("c1", `xt"); read("b.txt")`),
    );
    turn.write(callEnd("c1"), callStart("c2"), callDelta("c2", `read("b.txt")`));
    await arrived("main", having({ 2: having({ text: `read("b.txt")` }) }));
    const gate = site.gate();
    const code = `display(await read("a.txt")); ${gate.code} display("done");`;
    const id = await start({ code, callId: "c1", tab: "t" }, { token });

    const elsewhere = await call("POST", "/api/runs", { code: "1", thread: "blocks" }, { token });
    assert.equal(elsewhere.status, 403);
    const closed = [`GET /api/runs/${id}`, `DELETE /api/runs/${id}`, "GET /api/runs", "GET /api/threads/main"];
    for (const request of [...closed, "POST /api/threads/new/turn", "GET /api/events", "GET /api/tools"]) {
      assert.equal((await call(...request.split(" "), undefined, { token })).status, 401, request);
    }
    await turn.end();
    assert.equal((await call("POST", "/api/runs", { code: "1" }, { token })).status, 401);
    assertLike((await turnOf("main")).rows[1].runs, [having({ id, status: "running" })]);

    gate.open();
    const { origin, record } = await ended(id);
    assert.deepEqual(origin, { turn: 0, row: 1 });
    assertLike(record.specs[0].reads, [
      having({ path: "a.txt", speculation: "committed" }),
      having({ path: "b.txt", speculation: "discarded", unused: true }),
    ]);
    const { rows } = await turnOf("main");
    assertLike(rows[1].runs, [having({ id, status: "passed", output: "alpha\ndone\n" })]);
    assertLike(rows[2], having({ runs: [], reads: [having({ path: "b.txt", size: 4, speculation: "discarded" })] }));
  });

  // From here on one run holds the only worker, so that the others need no tab.
  await start({ code: site.gate().code, thread: "main", tab: "t" });
  const originOf = async (thread, callId) =>
    (await get(`/api/runs/${await start({ code: "1", thread, callId })}`)).origin;

  await step("an id that is unknown, another thread's or an ended turn's gives no anchor", async () => {
    assert.equal(await originOf("main", "c1"), undefined);
    const [turn, other] = [await service.turn("main"), await service.turn("other")];
    other.write(callStart("theirs"));
    await arrived("other", [having({ callId: "theirs" })]);
    const origins = await Promise.all(["unknown", "theirs", "c1"].map((callId) => originOf("main", callId)));
    assert.deepEqual(origins, [undefined, undefined, undefined]);
    await Promise.all([turn.end(), other.end()]);
  });

  /** Of one more than may wait, the first answer is the refusal, and shows that the others are waiting. */
  const crowd = async (thread, callId) => {
    const answers = Array.from({ length: 17 }, () => call("POST", "/api/runs", { code: "1", thread, callId }));
    const isFull = (await Promise.race(answers)).status === 429;
    const cancelled = async () => {
      const taken = (await Promise.all(answers)).filter(({ status }) => status === 202);
      return await Promise.all(taken.map(async ({ body }) => (await call("DELETE", `/api/runs/${body.id}`)).body));
    };
    return { isFull, cancelled };
  };

  // On a busy machine the wait may run out first, so these two try again.
  await step("dispatches that overtake their call wait for it, up to a limit", async () => {
    const turn = await service.turn("overtaken");
    let row = -1;
    await eventually(async () => {
      const { isFull, cancelled } = await crowd("overtaken", `call-${++row}`);
      turn.write(callStart(`call-${row}`));
      const origins = (await cancelled()).map(({ origin }) => origin);
      assert.deepEqual([isFull, origins], [true, Array(16).fill({ turn: 0, row })]);
    }, 120_000);
    await turn.end();
  });

  await step("a turn that is cut keeps what arrived, and releases its waiters", async () => {
    await eventually(async () => {
      const id = `cut-${crypto.randomUUID()}`;
      const turn = await service.turn(id);
      turn.write(text("so far"), callStart("half"), callDelta("half", "await ta"));
      await arrived(id, [having({ text: "so far" }), having({ text: "await ta", ended: false })]);
      const sent = Date.now();
      const { isFull, cancelled } = await crowd(id, "never");
      await turn.cut();
      const runs = await cancelled();
      assertLike(await turnOf(id), having({ status: "broken", error: /connection/, rows: having({ length: 2 }) }));
      assert.equal((await call("POST", "/api/runs", { code: "1" }, { token: turn.capability })).status, 401);
      assert(isFull && runs.every(({ origin, startedAt }) => !origin && Date.parse(startedAt) < sent + 2000));
    }, 120_000);
  });

  await step("Node's fetch gets the capability while it is still sending", async () => {
    const script = new URL("./node_host.js", import.meta.url).pathname;
    const { stdout, stderr } = await new Deno.Command("node", { args: [script, service.origin, service.token] })
      .output();
    assert.equal(new TextDecoder().decode(stdout), "202 ended\n", new TextDecoder().decode(stderr));
    assertLike((await turnOf("node")).rows[0].runs, [having({ origin: { turn: 0, row: 0 } })]);
  });
});
