import assert from "node:assert/strict";
import { Stage } from "./testing.ts";

const STATE = ".local/state/cmux";

Deno.test("the option comes before the variables, which must agree", async () => {
  await using stage = new Stage();
  const [a, b] = [stage.listen({}, "a.sock"), stage.listen({}, "b.sock")];
  const env = { CMUX_SOCKET_PATH: a, CMUX_SOCKET: b };
  assert.equal((await stage.connect({ socket: b, env })).address, b);
  assert.equal((await stage.connect({ env: { CMUX_SOCKET_PATH: a, CMUX_SOCKET: a } })).address, a);
  assert.equal((await stage.connect({ env: { CMUX_SOCKET_PATH: "", CMUX_SOCKET: b } })).address, b);
  await assert.rejects(stage.connect({ env }), { name: "EnvironmentError", next: /Unset CMUX_SOCKET/ });
});

Deno.test("a given path gets no fallback", async () => {
  await using stage = new Stage();
  stage.listen({}, `${STATE}/cmux.sock`);
  await assert.rejects(stage.connect({ socket: `${stage.home}/gone.sock` }), { name: "NoCmuxError" });
});

Deno.test("the usual places are tried in order", async () => {
  await using stage = new Stage();
  await assert.rejects(stage.connect(), { name: "NoCmuxError", next: /socketControlMode/ });
  stage.writeFile(`${STATE}/last-socket-path`, `${stage.home}/first.sock\n`);
  stage.writeFile("tmp/cmux-last-socket-path", `${stage.home}/second.sock`);
  const names = [
    `${STATE}/cmux.sock`,
    "first.sock",
    "second.sock",
    "tmp/cmux.sock",
    `${STATE}/cmux-${Deno.uid()}.sock`,
    `tmp/cmux-${Deno.uid()}.sock`,
    "tmp/cmux-nightly.sock",
  ];
  for (const name of names.toReversed()) {
    const path = stage.listen({}, name);
    assert.equal((await stage.connect()).address, path);
  }
});

Deno.test("a dead socket is passed over, but a denial is not", async () => {
  await using stage = new Stage();
  const alive = stage.listen({}, "tmp/cmux-nightly.sock");
  // Closing a listener removes its file, unless the file has moved.
  const listener = Deno.listen({ transport: "unix", path: `${stage.home}/dying.sock` });
  Deno.renameSync(listener.addr.path, `${stage.tmp}/cmux.sock`);
  listener.close();
  assert.equal((await stage.connect()).address, alive);
  stage.listen({ ping: ({ peer }) => peer.write("ERROR: Access denied") }, `${STATE}/cmux.sock`);
  await assert.rejects(stage.connect(), { name: "EnvironmentError" });
});

Deno.test("another user's socket is never contacted", async () => {
  await using stage = new Stage();
  stage.listen({}, "tmp/cmux.sock");
  await assert.rejects(stage.connect({ uid: Deno.uid()! + 1 }), (error: { log: string[] }) => {
    return error.log.includes(`${stage.tmp}/cmux.sock: belongs to another user`);
  });
  assert.equal(stage.peers.length, 0);
});
