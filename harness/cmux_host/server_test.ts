/** Framing, login and limits, with no engine behind the socket. */
import assert from "node:assert/strict";
import { dialectOf } from "../../src/cmux_host/dialect.ts";
import { serve } from "../../src/cmux_host/server.ts";
import { TIMING } from "../../src/cmux_host/timing.ts";
import { createProject } from "../support/project.ts";
import { connect } from "./client.ts";

async function start(options = {}, dispatch = (method) => ({ method })) {
  const owned = new AsyncDisposableStack();
  const path = owned.use(createProject()).path("a.sock");
  owned.use(serve(path, dispatch, { dialect: dialectOf("latest"), timing: TIMING, ...options }));
  const connectMore = (count) => Array.fromAsync({ length: count }, async () => owned.use(await connect(path)));
  return { ...owned.use(await connect(path)), path, connectMore, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

Deno.test("the host's envelope and text lines", async () => {
  await using client = await start();
  assert.equal(await client.say("\n \nping"), "PONG");
  assert.match(await client.say("auth x"), /^ERROR: Unknown command 'auth'/);
  assert.equal(await client.say("{"), '{"ok":false,"error":{"code":"parse_error","message":"Invalid JSON"}}');
  assert.match(await client.say('{"id":[1]}'), /^{"id":\[1\].*invalid_request/);
  const reply = await client.say('_cmux_capability_v1 token {"method":"a","params":3}');
  assert.deepEqual(JSON.parse(reply), { id: null, ok: true, result: { method: "a" } });
});

Deno.test("CR LF is never answered, and an idle connection is closed", async () => {
  await using client = await start({ timing: { ...TIMING, idle: 200 } });
  await client.write('{"method":"a"}\r\n');
  assert.equal(await client.line(), null);
});

Deno.test("a slow request holds up those behind it, and does not count as idling", async () => {
  const dispatch = (method) => method === "slow" ? new Promise((resolve) => setTimeout(resolve, 400, {})) : {};
  await using client = await start({ timing: { ...TIMING, idle: 200 } }, dispatch);
  await client.write('{"id":1,"method":"slow"}\n{"id":2,"method":"quick"}\n');
  assert.deepEqual([JSON.parse(await client.line()).id, JSON.parse(await client.line()).id], [1, 2]);
});

Deno.test("with a password, nothing is served before the login", async () => {
  await using client = await start({ password: "sesame" });
  assert.equal((await client.error("a")).code, "auth_required");
  assert.match(await client.say("ping"), /^ERROR: Authentication required/);
  assert.equal(await client.say("auth wrong"), "ERROR: Invalid password");
  assert.equal((await client.error("auth.login", { password: "wrong" })).code, "auth_failed");
  assert.deepEqual(await client.ok("auth.login", { password: "sesame" }), { authenticated: true });
  await client.ok("a");
});

Deno.test("32 connections are served and 64 queue, and the next is told that the host is overloaded", async () => {
  await using first = await start();
  const leaver = await connect(first.path);
  const served = await first.connectMore(30);
  assert.equal(await served.at(-1).say("ping"), "PONG");
  const [queued] = await first.connectMore(64);
  let hasLeft = false;
  const answer = queued.say("ping").then((line) => [line, hasLeft]);

  const [refused] = await first.connectMore(1);
  const { code, data } = JSON.parse(await refused.line()).error;
  assert.deepEqual([code, data.retryable, data.reason, await refused.line()], ["overloaded", true, "queue_full", null]);
  assert.equal(await first.say("ping"), "PONG");
  hasLeft = true;
  leaver[Symbol.dispose]();
  assert.deepEqual(await answer, ["PONG", true]);
});

Deno.test("what the 33rd connection gets in the end depends on the release", async () => {
  for (
    const [name, expected] of [["0.64.22", /^PONG$/], ["0.64.23", /^null$/], ["0.65.0", /overloaded.*queue_timeout/]]
  ) {
    await using first = await start({ dialect: dialectOf(name), timing: { ...TIMING, queue: 20 } });
    const last = (await first.connectMore(32)).at(-1);
    assert.match(String(await (name === "0.64.22" ? last.say("ping") : last.line())), expected);
  }
});

Deno.test("lists are limited for each connection, and browser methods are not", async () => {
  await using client = await start();
  const burst = async (method) => {
    await client.write(`{"method":"${method}"}\n`.repeat(100));
    return Array.fromAsync({ length: 100 }, async () => JSON.parse(await client.line()).error);
  };
  const errors = await burst("surface.list");
  const { code, data } = errors.find(Boolean);
  assert.deepEqual([errors.findIndex(Boolean) >= 9, code, data.retry_after_ms > 0], [true, "rate_limited", true]);
  assert.equal((await burst("browser.eval")).find(Boolean), undefined);
  const [other] = await client.connectMore(1);
  assert.equal((await other.sendOnce("surface.list")).ok, true);
  await client.ok("surface.list");
});
