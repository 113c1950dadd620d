import assert from "node:assert/strict";
import { eventually } from "../support/expect.ts";
import { descendantsOf, signalAll } from "../support/processes.ts";

/** WebKit's later processes are spares, and it aborts if one dies while it starts. */
export async function killPage() {
  const all = descendantsOf(Deno.pid);
  const numberOf = ({ command }) => Number(/WebKitWebProcess (\d+)/.exec(command)?.[1]);
  const oldest = all.filter(numberOf).sort((a, b) => numberOf(a) - numberOf(b)).slice(0, 1);
  const pages = [...oldest, ...all.filter(({ command }) => command.includes("--type=renderer"))];
  assert.notDeepEqual(pages, []);
  signalAll(pages);
  await eventually(() => assert(!descendantsOf(Deno.pid).some(({ pid }) => pages.some((page) => page.pid === pid))));
}
