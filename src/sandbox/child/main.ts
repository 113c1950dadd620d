/** The process in which one script runs. It starts before it is needed, and the host ends it. */
import type { HostMessage } from "../messages.ts";
import { ASSERTS } from "./assertions.ts";
import { findAbandonedCall } from "./call_tracking.ts";
import { listen, send } from "./channel.ts";
import { fetchLibraryFor } from "./expect/library.ts";
import { makeExpect } from "./expect/mod.ts";
import { expectState } from "./expect/state.ts";
import { nodeBuiltin } from "./node_builtins.ts";
import { ScriptObjects } from "./objects.ts";
import { captureConsole, encodeResult } from "./output.ts";
import { makeScope } from "./scope.ts";
import { BUNDLE_NAME, captureSite, failAt, stackOf } from "./stack.ts";
import { timersDrained, trackTimers } from "./timers.ts";
import { nextTurn } from "./turn.ts";

type Main = (scope: object) => Promise<unknown>;

const { exit, inspect } = Deno;
const evaluateGlobally = eval;

let hasEnded = false;

function describe(thrown: unknown): { name: string; message: string } {
  if (!(thrown instanceof Error)) return { name: "Error", message: `The script threw ${inspect(thrown)}` };
  const cause = thrown.cause instanceof Error ? `\nCaused by: ${thrown.cause.message}` : "";
  return { name: `${thrown.name}`, message: `${thrown.message}${cause}` };
}

function fail(thrown: unknown, remark = ""): void {
  end(expectState().failure(thrown), remark);
}

function end(thrown: unknown, remark = ""): void {
  if (hasEnded) return;
  hasEnded = true;
  const { name, message } = describe(thrown);
  send({ type: "failed", error: { name, message: message + remark, at: stackOf(thrown) } });
}

/** Tests that are only registered would never run, and the spec would pass. */
function refuseTestRunner(): never {
  throw new Error(
    "Cannot register a test: the file itself is the spec\nNext: Write the test's steps at the top level, with await",
  );
}

function builtin(name: string, scope: object): unknown {
  if (name === "node:test") refuseTestRunner();
  const found = name === "tabspec" ? { ...scope, test: refuseTestRunner } : ASSERTS[name] ?? nodeBuiltin(name);
  if (!found) throw new Error(`Cannot import "${name}": Deno has no such built-in module`);
  return found;
}

async function run(objects: ScriptObjects, message: Extract<HostMessage, { type: "run" }>): Promise<void> {
  const scope: Record<string, unknown> = { ...makeScope(objects, message), expect: makeExpect(objects.host) };
  Object.assign(globalThis, scope);
  Object.assign(console, { assert: scope.assert });
  let main: Main | undefined;
  const glue = { register: (found: Main) => main = found, builtin: (name: string) => builtin(name, scope) };
  try {
    await fetchLibraryFor(message.code, objects.host);
    await evaluateGlobally(
      `(async function (__tabspec) { "use strict";\n${message.code}\n})\n//# sourceURL=${BUNDLE_NAME}`,
    )(glue);
    const value = encodeResult(await main!(scope));
    // A rejection on the last line is reported only once the event loop turns.
    for (let timers: Promise<void> | undefined;; await timers) {
      await nextTurn();
      const abandoned = findAbandonedCall();
      if (abandoned) throw abandoned;
      if (!(timers = timersDrained())) break;
    }
    if (Deno.exitCode) throw new Error(`The script set its exit code to ${Deno.exitCode}`);
    if (expectState().softErrors.length) end(expectState().failure());
    if (!hasEnded) send({ type: "passed" }, { value });
    hasEnded = true;
  } catch (error) {
    fail(error);
  }
}

// These reach the disk without a permission, and would carry state from one spec to the next.
for (const name of ["localStorage", "sessionStorage", "caches"]) Reflect.deleteProperty(globalThis, name);
captureConsole();
trackTimers();
Object.defineProperty(Deno, "test", { value: refuseTestRunner });
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  fail(event.reason, "\n(An unhandled rejection: the promise was never awaited.)");
});
addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error);
});
addEventListener("unload", () => {
  fail(
    failAt(
      captureSite(),
      "Error",
      "The script called exit() before its end\nNext: Use return to pass, or throw to fail",
    ),
  );
});

let objects: ScriptObjects | undefined;
await listen((message) => {
  if (message.type === "run") objects = new ScriptObjects(message.vocabulary);
  if (message.type === "run" || message.type === "state") objects?.onState(message.state);
  if (message.type === "run") run(objects!, message);
  else if (message.type === "result") objects?.host.onResult(message);
  else if (message.type === "invoke") objects?.host.onInvoke(message);
  else if (message.type === "event") objects?.onEvent(message);
});
hasEnded = true;
exit(0);
