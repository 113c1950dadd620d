import assert from "node:assert/strict";
import fc from "fast-check";
import * as z from "zod";
import { Progress } from "../../../base/progress.ts";
import { encodedLength } from "./mod.ts";
import { answer, call, fail, Stage } from "./testing.ts";

const MB = 1024 * 1024;

Deno.test("text goes out as ASCII, and comes back whole wherever the reply is split", async () => {
  await using stage = new Stage();
  const client = await stage.start({
    async handle({ peer, id, params }) {
      const bytes = new TextEncoder().encode(`${JSON.stringify({ result: params.text, ok: true, id })}\n`);
      const cuts = (params.cuts as number[]).map((cut) => cut % bytes.length).sort((a, b) => a - b);
      for (const [index, cut] of [0, ...cuts].entries()) {
        // Gives the client a turn to read the last piece on its own.
        await new Promise((resolve) => setTimeout(resolve));
        await peer.write(bytes.subarray(cut, cuts[index]));
      }
    },
  });
  const cuts = fc.array(fc.nat(), { maxLength: 6 });
  const property = fc.asyncProperty(fc.string({ unit: "binary" }), cuts, async (some, cuts) => {
    const text = `é\r\n${some}\u2028😀`;
    assert.equal(await call(client, "echo", { cuts, text }), text);
    const { line } = stage.received.at(-1)!;
    assert.match(line, /^[ -\x7f]+$/);
    assert.equal(/"text":"(.*)"\}\}$/.exec(line)![1]!.length, encodedLength(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  assert.equal(stage.peers.length, 1);
});

Deno.test("requests and replies may have many megabytes", async () => {
  await using stage = new Stage();
  const client = await stage.start({ handle: (request) => answer(request, `${request.params.text}é`.repeat(4)) });
  const text = "x".repeat(5 * MB);
  assert.ok(await call(client, "echo", { text }) === `${text}é`.repeat(4));
});

Deno.test("a reply over the limit is refused, and not asked for again", async () => {
  await using stage = new Stage();
  const client = await stage.start({ handle: (request) => answer(request, "x".repeat(2000)) }, {
    limits: { maxReplyBytes: 1000 },
  });
  await assert.rejects(call(client, "read", {}, { repeatable: true }), /LostReplyError.*over 1000 bytes/);
  assert.equal(stage.count("read"), 1);
});

Deno.test("a failure keeps cmux's code, message and data, with or without an id", async () => {
  await using stage = new Stage();
  const client = await stage.start({
    handle: (request) => fail(request.params.bare ? { ...request, id: undefined } : request, request.method, [1]),
  });
  const expected = { name: "CmuxError", code: "not_found", message: "Said not_found", data: [1] };
  await assert.rejects(call(client, "not_found"), expected);
  await assert.rejects(call(client, "encode_error", { bare: true }), { code: "encode_error" });
  assert.equal(stage.peers.length, 1);
});

Deno.test("a result of the wrong shape names the method and the field", async () => {
  await using stage = new Stage();
  const client = await stage.start({ handle: (request) => answer(request, { url: 1 }) });
  const request = client.request(new Progress(), "browser.url.get", {}, z.object({ url: z.string() }));
  await assert.rejects(request, /reply to browser.url.get: result.url: .*expected string/);
});

Deno.test("a switched-off browser is an environment error, in both of its forms", async () => {
  await using stage = new Stage();
  const client = await stage.start({
    handle: (request) =>
      request.params.url ? answer(request, { browser_disabled: true }) : fail(request, "browser_disabled"),
  });
  for (const params of [{}, { url: "about:blank" }]) {
    await assert.rejects(call(client, "browser.open_split", params), { name: "EnvironmentError", next: /Browser/ });
  }
});

const LOSSES = {
  "a close": "",
  "half a line": '{"ok": tr',
  "garbage": "<html>\n",
  "JSON that is no reply": "[1]\n",
  "another request's reply": '{"id": "other", "ok": true, "result": {}}\n',
};
for (const [name, text] of Object.entries(LOSSES)) {
  Deno.test(`after ${name}, only a repeatable request is sent again`, async () => {
    await using stage = new Stage();
    const client = await stage.start({
      async handle(request) {
        if (request.method !== "hopeless" && stage.count(request.method) > 1) return answer(request, "second");
        await request.peer.write(new TextEncoder().encode(text));
        if (!text.endsWith("\n")) request.peer.close();
      },
    });
    await assert.rejects(call(client, "click"), { name: "LostReplyError" });
    assert.equal(await call(client, "read", {}, { repeatable: true }), "second");
    await assert.rejects(call(client, "hopeless", {}, { repeatable: true }), { name: "LostReplyError" });
    assert.deepEqual(["click", "read", "hopeless"].map((method) => stage.count(method)), [1, 2, 3]);
  });
}

Deno.test("a long wait blocks nothing, and its reply reaches no one after an abort", async () => {
  await using stage = new Stage();
  const arrived = Promise.withResolvers<() => Promise<void>>();
  const client = await stage.start({
    handle: (request) =>
      request.method === "wait" ? arrived.resolve(() => answer(request, "late")) : answer(request, "quick"),
  });
  const controller = new AbortController();
  const waiting = call(client, "wait", {}, { signal: controller.signal, repeatable: true });
  const answerLate = await arrived.promise;
  assert.equal(await call(client, "read"), "quick");
  controller.abort(new Error("stop"));
  await assert.rejects(waiting, /stop/);
  await answerLate();
  await stage.peers[0]!.closed;
  assert.equal(await call(client, "read"), "quick");
  await assert.rejects(call(client, "click", {}, { signal: controller.signal }), /stop/);
  assert.deepEqual([stage.count("wait"), stage.count("click"), stage.peers.length], [1, 0, 2]);
});

Deno.test("a request that meets an idle close goes out once, on a new connection", async () => {
  await using stage = new Stage();
  const client = await stage.start({});
  for (let round = 1; round <= 20; round++) {
    const peer = stage.peers.at(-1)!;
    // The client has either noticed the close by now, or finds out as it writes.
    await (round % 2 ? peer.socket.closeWrite().then(() => peer.closed) : peer.close());
    if (round % 2 === 0) await new Promise((resolve) => setTimeout(resolve));
    await call(client, "click");
    assert.equal(stage.count("click"), round);
  }
});

Deno.test("a request that was cut off part way goes out again", async () => {
  await using stage = new Stage();
  const client = await stage.start({
    async ping(request) {
      await answer(request, { pong: true });
      if (request.peer.index > 0) return;
      await request.peer.socket.read(new Uint8Array(10));
      request.peer.close();
    },
  });
  await call(client, "fill", { text: "x".repeat(2 * MB) });
  // An outsider's first line must be small.
  assert.deepEqual(stage.received.map(({ method }) => method), ["system.ping", "system.ping", "fill"]);
});

Deno.test("a connection that has been idle for long is not reused", async () => {
  await using stage = new Stage();
  const client = await stage.start({}, { limits: { idleMs: 0 } });
  await call(client, "click");
  await stage.peers[0]!.closed;
  assert.equal(stage.received.at(-1)!.peer.index, 1);
});

Deno.test("a busy cmux is asked again after the time that it names", async () => {
  await using stage = new Stage();
  const times: number[] = [];
  const client = await stage.start({
    async handle(request) {
      const turn = times.push(performance.now());
      if (turn === 1) return fail(request, "rate_limited", { retry_after_ms: 30 });
      if (turn === 3) return answer(request, "done");
      await fail({ ...request, id: null }, "overloaded", { retryable: true, retry_after_ms: 30 });
      request.peer.close();
    },
  });
  assert.equal(await call(client, "click"), "done");
  assert.ok(times[2]! - times[0]! >= 55);
});

Deno.test("a refusal that comes before the first request is understood", async () => {
  await using stage = new Stage();
  await stage.start({
    async greet(peer) {
      if (peer.index > 3) return;
      await peer.write({ ok: false, error: { code: "overloaded", message: "Full", data: { retry_after_ms: 1 } } });
      peer.close();
    },
  });
  assert.equal(stage.peers.length, 5);
});

Deno.test("retries end when cmux stays busy, says not to, or may have acted", async () => {
  await using stage = new Stage();
  const client = await stage.start({ handle: (request) => fail(request, request.method, request.params) }, {
    limits: { busyMs: 25 },
  });
  await assert.rejects(call(client, "overloaded", { retry_after_ms: 10 }), {
    name: "EnvironmentError",
    next: /32 connections/,
  });
  await assert.rejects(call(client, "rate_limited", { retry_after_ms: 10, retryable: false }));
  await assert.rejects(call(client, "timeout", { retry_after_ms: 10 }));
  assert.deepEqual(["overloaded", "rate_limited", "timeout"].map((method) => stage.count(method)), [3, 1, 1]);
});

Deno.test("a command that cmux's main thread was too busy for is sent again only if that is safe", async () => {
  await using stage = new Stage();
  const client = await stage.start({
    handle: (request) => stage.count(request.method) > 1 ? answer(request) : fail(request, "timeout", request.params),
  });
  await call(client, "never ran", { retryable: true });
  await call(client, "read", { retryable: false }, { repeatable: true });
  await assert.rejects(call(client, "may have run", { retryable: false }), { code: "timeout" });
  await assert.rejects(call(client, "wait", { timeout_ms: 1 }, { repeatable: true }), { code: "timeout" });
});

Deno.test("requests beyond the budget of connections wait their turn", async () => {
  await using stage = new Stage();
  const full = Promise.withResolvers<void>();
  const client = await stage.start({
    async handle(request) {
      if (stage.count("read") === 3) full.resolve();
      await full.promise;
      await answer(request);
    },
  }, { limits: { connections: 3 } });
  await Promise.all(Array.from({ length: 20 }, () => call(client, "read")));
  assert.equal(stage.peers.length, 3);
});

Deno.test("when cmux leaves new connections in its queue, requests share the one that it serves", async () => {
  await using stage = new Stage();
  const client = await stage.start({ greet: (peer) => peer.index > 0 && peer.closed });
  await Promise.all(Array.from({ length: 20 }, () => call(client, "click")));
  assert.equal(stage.count("click"), 20);
  assert.equal(client.mayStand, false);
});

Deno.test("closing the client ends the requests under way and refuses new ones", async () => {
  await using stage = new Stage();
  const arrived = Promise.withResolvers();
  const client = await stage.start({ handle: arrived.resolve });
  const waiting = assert.rejects(call(client, "wait", {}, { repeatable: true }), /client is closed/);
  await arrived.promise;
  await client[Symbol.asyncDispose]();
  await waiting;
  await assert.rejects(call(client, "click"), /client is closed/);
  await stage.peers[0]!.closed;
  assert.equal(stage.peers.length, 1);
});

Deno.test("closing the client ends a request that cmux has stopped reading", async () => {
  await using stage = new Stage();
  const stalled = Promise.withResolvers<void>();
  const client = await stage.start({
    async ping(request) {
      await answer(request, { pong: true });
      await request.peer.socket.read(new Uint8Array(10));
      stalled.resolve();
      await request.peer.closed;
    },
  });
  const sending = assert.rejects(call(client, "fill", { text: "x".repeat(2 * MB) }), /client is closed/);
  await stalled.promise;
  await client[Symbol.asyncDispose]();
  await sending;
});
