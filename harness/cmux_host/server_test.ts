/** Framing and login, with no engine behind the socket. */
import assert from "node:assert/strict";
import { serve } from "../../src/cmux_host/server.ts";
import { TIMING } from "../../src/cmux_host/timing.ts";
import { createProject } from "../support/project.ts";
import { connect } from "./client.ts";

async function start(options = {}, dispatch = (method) => ({ method })) {
  const owned = new AsyncDisposableStack();
  const path = owned.use(createProject()).path("a.sock");
  owned.use(serve(path, dispatch, { decodesLines: true, timing: TIMING, ...options }));
  return { ...owned.use(await connect(path)), [Symbol.asyncDispose]: () => owned.disposeAsync() };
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
