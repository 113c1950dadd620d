import assert from "node:assert/strict";
import { Progress } from "../base/progress.ts";
import { ActionClock, Arrivals } from "./arrivals.ts";
import { isPending } from "./testing.ts";

function setUp(supersedes?) {
  const clock = new ActionClock();
  const arrivals = new Arrivals(clock, supersedes);
  const wait = (options = {}) => arrivals.wait(new Progress(), { key: "any", awaited: Promise.resolve(), ...options });
  return { clock, arrivals, wait };
}

Deno.test("a wait straight after an action takes what that action caused, and nothing older", async () => {
  const { clock, arrivals, wait } = setUp();
  arrivals.add("older");
  clock.beginAction();
  arrivals.add("caused");
  assert.equal(await wait(), "caused");
  assert(await isPending(wait()));
});

Deno.test("a wait that is held across an action takes only what came after it was set up", async () => {
  const { clock, arrivals, wait } = setUp();
  arrivals.add("before");
  const { promise: awaited, resolve } = Promise.withResolvers();
  const held = wait({ awaited });
  clock.beginAction();
  resolve();
  assert(await isPending(held));
  arrivals.add("after");
  assert.equal(await held, "after");
});

Deno.test("equal waits take one arrival each, and different waits may share one", async () => {
  const { arrivals, wait } = setUp();
  const waits = [wait(), wait(), wait({ key: "other" })];
  arrivals.add("first");
  arrivals.add("second");
  assert.deepEqual(await Promise.all(waits), ["first", "second", "first"]);
});

Deno.test("equal waits with slow predicates still take one arrival each", async () => {
  const { arrivals, wait } = setUp();
  const matches = (item) => Promise.resolve(item % 2 === 0);
  const waits = [wait({ matches }), wait({ matches })];
  for (const item of [1, 2, 3, 4]) arrivals.add(item);
  assert.deepEqual(await Promise.all(waits), [2, 4]);
});

Deno.test("what is still under way from before the action counts, unless the same thing has begun again", async () => {
  for (const [later, expected] of [["/price", "/search?a"], ["/search?ab", "/search?ab"]]) {
    const { clock, arrivals, wait } = setUp((a, b) => a.split("?")[0] === b.split("?")[0]);
    const earlier = arrivals.begin("/search?a");
    clock.beginAction();
    const again = arrivals.begin(later);
    const waiting = wait();
    assert(await isPending(waiting));
    arrivals.ready(earlier);
    arrivals.ready(again);
    assert.equal(await waiting, expected);
  }
});

Deno.test("a flood of arrivals keeps the latest, in bounded memory", async () => {
  const { arrivals, wait } = setUp();
  for (let i = 1; i <= 50_000; i++) arrivals.add(i);
  assert(arrivals.all.length <= 20_000);
  assert.equal(await wait({ matches: (item) => item === 50_000 }), 50_000);
});
