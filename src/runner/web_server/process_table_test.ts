import assert from "node:assert/strict";
import { Family, listProcesses } from "./process_table.ts";

const process = (pid, { parent = 1, group = pid, start = 0, isMarked = false } = {}) => (
  { pid, parent, group, identity: `${pid} ${start}`, isMarked }
);
const pids = (processes) => processes.map(({ pid }) => pid).sort();

Deno.test("a family keeps those that leave it, and not those that are given their ids", () => {
  const family = new Family();
  const [leader, worker, daemon] = [process(10), process(11, { group: 10 }), process(12, { parent: 10 })];
  assert.deepEqual(pids(family.find([leader, worker, daemon, process(20)], 10)), [10, 11, 12]);
  assert.deepEqual(pids(family.find([worker, process(12), process(13, { group: 10 })])), [11, 12, 13]);

  const strangers = [process(11, { group: 10, start: 9 }), process(12, { start: 9 }), process(14, { parent: 12 })];
  assert.deepEqual(pids(family.find([...strangers, process(15, { isMarked: true })])), [15]);
});

Deno.test("the table tells a process by when it started", () => {
  const find = () => listProcesses("NO_SUCH_MARK=1").find(({ pid }) => pid === Deno.pid);
  assert.equal(find().parent, Deno.ppid);
  assert.match(find().identity, new RegExp(`^${Deno.pid} .*[1-9]`));
  assert.equal(find().identity, find().identity);
});
