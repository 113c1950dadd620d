import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { answer, call, fail, type Script, Stage } from "./testing.ts";

const TOKEN = "00ff10ab";
const ENV = { CMUX_RELAY_ID: "r1", CMUX_RELAY_TOKEN: TOKEN };

function relay(handle: NonNullable<Script["handle"]> = answer): Script {
  return {
    async greet(peer) {
      const nonce = crypto.randomUUID().replaceAll("-", "");
      await peer.write({ protocol: "cmux-relay-auth", version: 1, relay_id: "r1", nonce });
      const mac = createHmac("sha256", new Uint8Array([0, 255, 16, 171]))
        .update(["relay_id=r1", `nonce=${nonce}`, "version=1"].join("\n")).digest("hex");
      const proof = JSON.parse(await peer.read() ?? "{}");
      const ok = proof.mac === mac && proof.relay_id === "r1";
      await peer.write({ ok });
      if (!ok) peer.close();
    },
    ping: (request) => answer(request, { pong: true }).then(() => request.peer.close()),
    async handle(request) {
      await handle(request);
      request.peer.close();
    },
  };
}

Deno.test("each request shakes hands anew, with no capability and no login", async () => {
  await using stage = new Stage();
  const env = { ...ENV, CMUX_SOCKET_CAPABILITY: "cap", CMUX_SOCKET_PASSWORD: "x" };
  const client = await stage.connect({ socket: `localhost:${stage.listenOnTcp(relay())}`, env });
  await call(client, "a");
  await call(client, "b");
  assert.ok(client.isRelay);
  const seen = stage.received.map(({ line, method, peer }) => `${peer.index} ${line[0]} ${method}`);
  assert.deepEqual(seen, ["0 { system.ping", "1 { a", "2 { b"]);
});

Deno.test("the relay's address and credentials may come from files", async () => {
  await using stage = new Stage();
  const port = stage.listenOnTcp(relay());
  stage.writeFile(".cmux/socket_addr", `127.0.0.1:${port}\n`);
  await assert.rejects(stage.connect(), { name: "EnvironmentError", next: /CMUX_RELAY_TOKEN/ });
  stage.writeFile(`.cmux/relay/${port}.auth`, JSON.stringify({ relay_id: "r1", relay_token: TOKEN }));
  assert.equal((await stage.connect()).address, `127.0.0.1:${port}`);
});

Deno.test("a failed handshake says what was wrong", async () => {
  await using stage = new Stage();
  const connect = (script: Script, env = {}, limits = {}) =>
    stage.connect({ socket: `127.0.0.1:${stage.listenOnTcp(script)}`, env: { ...ENV, ...env }, limits });
  await assert.rejects(connect(relay(), { CMUX_RELAY_TOKEN: "abcd" }), /EnvironmentError.*refused the token$/);
  await assert.rejects(connect(relay(), { CMUX_RELAY_TOKEN: "xyz" }), /token in hex$/);
  await assert.rejects(connect(relay(), { CMUX_RELAY_ID: "r2" }), /another relay/);
  await assert.rejects(connect({ greet: (peer) => peer.write("hello") }), /greeting/);
  await assert.rejects(connect({}, {}, { connectMs: 50 }), /no answer/);
  assert.equal(stage.received.length, 0);
});

Deno.test("the relay's refusals are told apart", async () => {
  await using stage = new Stage();
  const port = stage.listenOnTcp(relay((r) => r.method === "slow" ? r.peer.write({ ok: false }) : fail(r, r.method)));
  const client = await stage.connect({ socket: `127.0.0.1:${port}`, env: ENV });
  await assert.rejects(call(client, "remote_relay_denied"), /EnvironmentError.*\(remote_relay_denied\)/);
  await assert.rejects(call(client, "auth_required"), { next: /cannot pass the relay/ });
  await assert.rejects(call(client, "slow"), /LostReplyError.*relay gave up/);
  await assert.rejects(call(client, "big", { text: "é".repeat(3000) }), /the relay takes at most 16128/);
  assert.deepEqual([stage.count("slow"), stage.count("big")], [1, 0]);
});
