import assert from "node:assert/strict";
import { WATCHDOG } from "./cleanup.ts";

const CLEANUP = JSON.stringify(import.meta.resolve("./cleanup.ts"));

/** A detached process that says "alive" once its input ends. */
function startBystander() {
  const args = ["-c", "read line; echo alive"];
  return new Deno.Command("/bin/sh", { args, stdin: "piped", stdout: "piped", detached: true }).spawn();
}

async function isAlive(bystander) {
  await bystander.stdin.close();
  return (await bystander.output()).success;
}

Deno.test("a group's id is not signalled once its leader has exited and another process has it", async () => {
  const heir = startBystander();
  const code = `const group = new (await import(${CLEANUP})).ProcessGroup(${heir.pid}, Promise.resolve());
    await new Promise((resolve) => setTimeout(resolve));
    group.kill();`;
  assert((await new Deno.Command(Deno.execPath(), { args: ["eval", code] }).output()).success);
  assert(await isAlive(heir));
});

Deno.test("the watchdog ends a listed group, but not one that was dropped or whose leader is of another age", async () => {
  const [listed, dropped, heir] = [startBystander(), startBystander(), startBystander()];
  // As if it had been told of an earlier process with that id.
  const args = ["-c", WATCHDOG.replace("groups=;", `groups=${heir.pid}:1;`)];
  const watchdog = new Deno.Command("/bin/sh", { args, stdin: "piped" }).spawn();
  await new Blob([`add ${dropped.pid}\nadd ${listed.pid}\ndrop ${dropped.pid}\n`]).stream().pipeTo(watchdog.stdin);
  await watchdog.status;
  assert.deepEqual(await Promise.all([listed, dropped, heir].map(isAlive)), [false, true, true]);
});

Deno.test("the watchdog removes its own folder, whatever is in the name of TMPDIR", async () => {
  const home = Deno.makeTempDirSync();
  const [neighbour, tmp] = [`${home}/a`, `${home}/a\n \\c*`];
  for (const folder of [neighbour, tmp]) Deno.mkdirSync(folder);
  const args = ["eval", `(await import(${CLEANUP})).makeScratchFolder("test")`];
  assert((await new Deno.Command(Deno.execPath(), { args, env: { TMPDIR: tmp } }).output()).success);
  for (let looks = 0; [...Deno.readDirSync(tmp)].length; looks++) {
    assert(looks < 1000, "The folder is still there");
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  assert(Deno.statSync(neighbour).isDirectory);
  Deno.removeSync(home, { recursive: true });
});
