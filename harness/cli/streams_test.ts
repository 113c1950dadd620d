import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { cli, TABSPEC } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

/** Runs a command with all its streams non-blocking: Node makes its own so as it opens them, and the command shares them. */
const SHARE =
  `const child = require("child_process").spawn(process.argv[1], process.argv.slice(2), { stdio: "inherit" });
  for (const name of ["stdin", "stdout", "stderr"]) process[name]._handle.setBlocking(false);
  child.on("exit", process.exit);`;
const CARRIERS = { socket: `"$@"`, pipe: `cat | "$@" | cat` };
/** Numbered, so that a part that is lost or repeated shows. */
const LINES = `Array.from({ length: 6000 }, (_, i) => i + " é".repeat(i % 50)).join("\\n")`;

function start(project, carrier, args) {
  return spawn("/bin/sh", ["-c", carrier, "sh", "node", "-e", SHARE, TABSPEC, ...args], { cwd: project.root });
}

/** Takes its time, so that the stream fills up. */
async function readSlowly(stream, isEnough = () => false) {
  let text = "";
  for await (const piece of stream.setEncoding("utf8")) {
    if (isEnough(text += piece)) break;
    await delay(30);
  }
  return text;
}

for (const [name, carrier] of Object.entries(CARRIERS)) {
  Deno.test(`a script comes in and its whole report goes out through a non-blocking ${name}`, async () => {
    using project = createProject();
    const child = start(project, carrier, ["run", "-", "--reporter", "json"]);
    const closed = once(child, "close");
    child.stdin.write(`console.log(${LINES});\n`);
    await delay(500);
    child.stdin.end(`return "end";`);
    const [stdout, stderr] = await Promise.all([readSlowly(child.stdout), readSlowly(child.stderr)]);
    assertExit({ code: (await closed)[0], output: stderr }, 0);
    const [spec] = JSON.parse(stdout).specs;
    assert.deepEqual([spec.value, spec.displays.map(({ text }) => text).join()], ["end", eval(LINES)]);
  });
}

Deno.test("a long error goes out whole through a non-blocking standard error", async () => {
  using project = createProject();
  const command = "x".repeat(100_000);
  const child = start(project, `"$@" 2>&1 | { sleep 1; cat; }`, [command]);
  const closed = once(child, "close");
  assert.match(await readSlowly(child.stdout), /^Unknown command "x{100000}"\nNext: .*\n$/);
  await closed;
});

Deno.test("MCP answers whole through non-blocking streams", async () => {
  using project = createProject();
  const child = start(project, CARRIERS.socket, ["mcp"]);
  const closed = once(child, "close");
  const ids = Array.from({ length: 80 }, (_, i) => i);
  for (const id of ids) child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/list" })}\n`);
  const text = await readSlowly(child.stdout, (soFar) => soFar.split("\n").length > ids.length);
  child.stdin.end();
  assert.deepEqual(text.trim().split("\n").map((line) => JSON.parse(line).id), ids);
  assert.equal((await closed)[0], 0);
});

Deno.test("output that cannot be written is an error of the environment", async () => {
  using project = createProject();
  const wrap = (argv) => ["/bin/sh", "-c", `exec "$@" 1< tabspec.json`, "sh", ...argv];
  const result = await cli(project, ["init"], { wrap });
  assertExit(result, 3);
  assert.match(result.stderr, /Cannot write to standard output/);
});
