/** `assert`, with guards against the mistakes that make an assertion pass whatever the page does. */
import { receivers } from "./host.ts";
import { nodeBuiltin } from "./node_builtins.ts";

function check(condition: unknown, message?: string | Error): void {
  const refuse = (what: string, next: string) => new TypeError(`Cannot assert ${what}\nNext: ${next}`);
  if (condition instanceof Promise) {
    throw refuse("a promise, which is always truthy: it was never awaited", "Put await before it");
  }
  if (typeof condition === "function") throw refuse("a function, which is always truthy", "Call it");
  if (receivers.get(condition as object)?.kind === "locator") {
    throw refuse("a locator, which is always truthy", "Assert what it finds, as with await locator.isVisible()");
  }
  if (condition) return;
  if (message instanceof Error) throw message;
  const { AssertionError } = nodeBuiltin("node:assert");
  throw new AssertionError({
    message: message ?? `Assertion failed: the value is ${Deno.inspect(condition)}`,
    actual: condition,
  });
}

/** Node's module is loaded on first use: most passing specs never need it. */
function guarded(name: "node:assert" | "node:assert/strict"): typeof check {
  return new Proxy(check, {
    get(target, key) {
      if (key === "ok") return check;
      return key === "strict"
        ? ASSERTS["node:assert/strict"]
        : Reflect.get(key in target ? target : nodeBuiltin(name)!, key);
    },
    has: (target, key) => key in target || key in nodeBuiltin(name)!,
    // A bundled import copies the members.
    ownKeys: (target) => [...new Set([...Reflect.ownKeys(target), ...Object.keys(nodeBuiltin(name)!)])],
    getOwnPropertyDescriptor: (target, key) =>
      Reflect.getOwnPropertyDescriptor(target, key) ?? Reflect.getOwnPropertyDescriptor(nodeBuiltin(name)!, key),
  });
}

export const ASSERTS: Record<string, typeof check> = {
  "node:assert": guarded("node:assert"),
  "node:assert/strict": guarded("node:assert/strict"),
};
