/** The names that every script can use. */
import type { HostMessage } from "../messages.ts";
import { nodeBuiltin } from "./node_builtins.ts";
import type { ScriptObjects } from "./objects.ts";
import { display } from "./output.ts";

/** Loaded on first use: most passing specs never need it. */
function strictAssert(): typeof import("node:assert/strict") {
  return nodeBuiltin("node:assert/strict");
}

function check(condition: unknown, message?: string | Error): void {
  if (condition instanceof Promise) {
    throw new TypeError(
      "Cannot assert a promise, which is always truthy: it was never awaited\nNext: Put await before it",
    );
  }
  if (typeof condition === "function") {
    throw new TypeError("Cannot assert a function, which is always truthy\nNext: Call it");
  }
  if (condition) return;
  if (message instanceof Error) throw message;
  const { AssertionError } = strictAssert();
  throw new AssertionError({
    message: message ?? `Assertion failed: the value is ${Deno.inspect(condition)}`,
    actual: condition,
  });
}

const assert = new Proxy(check, {
  get: (target, key) => key === "ok" ? check : Reflect.get(key in target ? target : strictAssert(), key),
  has: (target, key) => key in target || key in strictAssert(),
});

export function makeScope(objects: ScriptObjects, run: Extract<HostMessage, { type: "run" }>): Record<string, unknown> {
  const global = (member: string) => (...args: unknown[]) => objects.host.call({ kind: "global" }, member, args);
  const { tab } = run.state;
  return {
    tab: objects.adopt({ kind: "tab", tab }),
    page: objects.adopt({ kind: "page", tab }),
    browser: objects.browser(run.endpoint),
    assert,
    wait: global("wait"),
    display,
    console,
    read: Object.assign(global("read"), { json: global("read.json"), bytes: global("read.bytes") }),
    params: run.params,
  };
}
