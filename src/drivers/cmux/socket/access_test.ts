import assert from "node:assert/strict";
import { inspect } from "node:util";
import { answer, call, fail, type Script, Stage } from "./testing.ts";

const PASSWORD_FILE = ".local/state/cmux/socket-control-password";

function passwordMode(password: string): Script {
  const admitted = new Set();
  return {
    ping: (request) => admitted.has(request.peer) ? answer(request, { pong: true }) : fail(request, "auth_required"),
    handle(request) {
      if (request.method === "auth.login") {
        if (request.params.password !== password) return fail(request, "auth_failed", request.params);
        admitted.add(request.peer);
      }
      return admitted.has(request.peer) ? answer(request) : fail(request, "auth_required");
    },
  };
}

Deno.test("every connection logs in, with the variable before the file", async () => {
  await using stage = new Stage();
  const socket = stage.listen(passwordMode("sésame ouvre"));
  stage.writeFile(PASSWORD_FILE, "sésame ouvre\n");
  const client = await stage.connect({ socket, limits: { idleMs: 0 } });
  for (const method of ["a", "b"]) await call(client, method);
  assert.equal(stage.count("auth.login"), 3);

  await assert.rejects(stage.connect({ socket, env: { CMUX_SOCKET_PASSWORD: "hunter2" } }), (error) => {
    assert.match(inspect(error), /EnvironmentError: .*refused the password from CMUX_SOCKET_PASSWORD/);
    return !inspect(error, { depth: 9 }).includes("hunter2");
  });
});

Deno.test("a missing password names the variable and the setting", async () => {
  await using stage = new Stage();
  const next = /CMUX_SOCKET_PASSWORD.*socketControlMode/;
  await assert.rejects(stage.start(passwordMode("x")), { name: "EnvironmentError", next });
});

Deno.test("a cmux with no password set says so, and one with no login needs none", async () => {
  await using stage = new Stage();
  let code = "auth_unconfigured";
  const options = { socket: stage.listen({ handle: (r) => fail(r, code) }), env: { CMUX_SOCKET_PASSWORD: "x" } };
  await assert.rejects(stage.connect(options), /has none set/);
  code = "method_not_found";
  await stage.connect(options);
});

Deno.test("the capability prefixes every line", async () => {
  await using stage = new Stage();
  await call(await stage.start({}, { env: { CMUX_SOCKET_CAPABILITY: "v1.abc", CMUX_SOCKET_PASSWORD: "x" } }), "a");
  assert.deepEqual(stage.received.map(({ line }) => line.split("{")[0]), Array(3).fill("_cmux_capability_v1 v1.abc "));
});

Deno.test("a denial in any language names the setting", async () => {
  await using stage = new Stage();
  const starting = stage.start({ ping: ({ peer }) => peer.write("ERROR: アクセス拒否").then(() => peer.close()) });
  await assert.rejects(starting, { name: "EnvironmentError", message: /アクセス拒否/, next: /"automation"/ });
  assert.equal(stage.peers.length, 1);
});

Deno.test("a peer that echoes us gets no secret into a message", async () => {
  for (const variable of ["CMUX_SOCKET_PASSWORD", "CMUX_SOCKET_CAPABILITY"]) {
    for (const start of ["", "ERROR: Unknown command "]) {
      await using stage = new Stage();
      const echo: Script["ping"] = ({ peer, line }) => peer.write(start + line);
      await assert.rejects(stage.start({ ping: echo, handle: echo }, { env: { [variable]: "hunter2" } }), (error) => {
        assert.match(String(error), /^(Environment|NotSent)Error/);
        return !inspect(error, { depth: 9 }).includes("hunter2");
      });
    }
  }
});

Deno.test("silence at the ping or at the login is an environment error", async () => {
  for (const env of [{}, { CMUX_SOCKET_PASSWORD: "x" }]) {
    await using stage = new Stage();
    const starting = stage.start({ ping() {}, handle() {} }, { env, limits: { connectMs: 50 } });
    await assert.rejects(starting, { name: "EnvironmentError", message: /no answer after 50 ms/ });
  }
});
