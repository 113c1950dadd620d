/** The REPL's wire, cells and sessions, which no engine has a part in. */
import assert from "node:assert/strict";
import { descendantsOf } from "../support/processes.ts";
import { connect } from "./client.ts";
import { replOf } from "./repl_client.ts";

export const CELL_CASES = {
  async "declarations persist, and the last expression is printed"({ repl }) {
    const first = await repl.send(`const { a, b: [c] } = await { a: 1, b: [2] }; let d; console.warn("x", { a }); f()
      function f() { return a + c }
      class K {}`);
    assert.deepEqual({ ...first, duration_ms: 0 }, {
      ok: true,
      output: [{ level: "warn", text: "x { a: 1 }" }],
      session: "test",
      duration_ms: 0,
    });
    assert.deepEqual(await repl.lines("const a = 5; [f(), d, typeof K]"), ["[ 7, undefined, 'function' ]"]);
    assert.deepEqual(await repl.lines(`"only text"`), ["only text"]);
    assert.deepEqual(await repl.lines("Promise.resolve(3) // awaited"), ["3"]);
  },

  async "a failing cell is a successful reply"({ repl, client }) {
    assert.equal(await repl.error("throw new TypeError('no')"), "TypeError: no");
    assert.match(await repl.error("return 1"), /^SyntaxError: /);
    assert.match(await repl.error("snapshot()"), /snapshot is not imitated/);
    assert.equal((await client.error("browser.repl.eval", {})).code, "invalid_params");
    assert.equal((await client.error("browser.repl.reset", {})).code, "invalid_params");
    const elsewhere = { code: "1", workspace_id: crypto.randomUUID() };
    assert.equal((await client.error("browser.repl.eval", elsewhere)).code, "not_found");
    const stray = "setTimeout(() => { throw new Error('late') }); Promise.reject(new Error('lost')); await sleep(20)";
    assert.deepEqual((await repl.lines(stray)).sort(), ["Error: late", "Error: lost"]);
  },

  async "cells have none of the host's globals, and files only in their folders"({ repl, host }) {
    const names = "[typeof Deno, typeof process, typeof require, typeof postMessage, typeof page.route].join()";
    assert.deepEqual(await repl.lines(names), [Array(5).fill("undefined").join()]);
    const cwd = host.project.path("cells");
    Deno.mkdirSync(cwd);
    Deno.symlinkSync(host.project.path("."), `${cwd}/up`);
    const inCwd = { session: "files", cwd };
    await repl.lines(`await fs.promises.writeFile("a.txt", Buffer.from("aGk=", "base64"))`, inCwd);
    assert.equal(Deno.readTextFileSync(`${cwd}/a.txt`), "hi");
    for (const path of ["../b.txt", "up/b.txt"]) {
      assert.match(await repl.error(`fs.writeFileSync("${path}", "")`, inCwd), /EACCES/);
    }
  },

  async "sessions are named or end with their cell, and are listed and reset"({ repl, client }) {
    assert.equal((await repl.send("const once = 1", { session: undefined })).session, null);
    assert.match(await repl.error("once", { session: undefined }), /^ReferenceError/);
    await repl.lines("const kept = 1", { session: "other" });
    const { sessions } = await client.ok("browser.repl.list");
    assert.deepEqual(Object.keys(sessions.find(({ session }) => session === "other")), [
      "session",
      "cwd",
      "idle_seconds",
    ]);
    for (const existed of [true, false]) {
      assert.deepEqual(await client.ok("browser.repl.reset", { session: "other" }), { session: "other", existed });
    }
  },

  async "cells take turns, and one that times out leaves its work running"({ repl, host }) {
    using second = await connect(host.socket);
    await repl.lines("const order = []");
    await Promise.all(
      [repl, replOf(second)].map((one) => one.lines("order.push('in'); await sleep(20); order.push('out')")),
    );
    assert.deepEqual(await repl.lines("order.join()"), ["in,out,in,out"]);
    const code = "console.log('early'); const work = sleep(200).then(() => console.log('late')); await work";
    const { ok, error, output } = await repl.send(code, { timeout_ms: 50 });
    assert.deepEqual([ok, error, output[0].text], [false, "Error: The cell timed out after 50 ms", "early"]);
    assert.deepEqual(await repl.lines("await work; 'done'"), ["done"]);
  },

  async "a cell that loops holds up nobody else"({ repl, host }) {
    using second = await connect(host.socket);
    const looping = replOf(second, { session: "loop" });
    const workers = () => descendantsOf(Deno.pid).filter(({ command }) => command.includes("host_repl_worker")).length;
    const before = workers();
    await looping.lines("1");
    assert.equal(workers(), before + 1);
    const stuck = looping.error("for (;;);", { timeout_ms: 50 });
    assert.deepEqual(await repl.lines("2"), ["2"]);
    assert.match(await stuck, /timed out.*lost its variables/);
    assert.equal(workers(), before);
    assert.deepEqual(await looping.lines("3"), ["3"]);
  },

  async "long output goes to a file"({ repl }) {
    const lines = await repl.lines("for (let i = 0; i < 2000; i++) console.log(`line ${i}`)", { max_output: 5000 });
    const file = lines.find((line) => line.startsWith("# output continues in ")).slice(22);
    assert.equal(Deno.readTextFileSync(file).split("\n").length, 2001);
    assert.match(lines.at(-2), /^# … last lines:\nline \d+\n[^]*line 1999$/);
    assert.match(lines.at(-1), /^# output truncated: /);
    assert(lines.join("\n").length <= 5000);
    assert.equal((await repl.lines("'x'.repeat(3e6)", { max_output: 0 }))[0].length, 3e6);
  },
};
