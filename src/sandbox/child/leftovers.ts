/** Tells code that a failed or stopped script left behind from that of the scripts that follow it in this process. */
import type { AsyncLocalStorage } from "node:async_hooks";
import { nodeBuiltin } from "./node_builtins.ts";

/** Follows a script across its awaits. Loaded on first use. */
let origins: AsyncLocalStorage<object> | undefined;
const disowned = new WeakSet<object>();

export function runAs<T>(script: object, work: () => T): T {
  origins ??= new (nodeBuiltin("node:async_hooks").AsyncLocalStorage)();
  return origins!.run(script, work);
}

export function disown(script: object): void {
  disowned.add(script);
}

/** Whether the code that is running now goes on from a script that has been disowned. */
export function isLeftover(): boolean {
  const script = origins?.getStore();
  return !!script && disowned.has(script);
}
