/** The script's own async functions that its top level has called without `await`, while they run. */
import { captureSite, failAt, siteOfSource } from "./stack.ts";

type AsyncFunction = (...args: unknown[]) => Promise<unknown>;

/** Such a function, like one without a name, holds the steps. Another may be meant to wait in the background. */
const HOLDS_STEPS = /^(main|run|$)/i;

const running = new Set<{ name: string; site: Error; fn: AsyncFunction }>();

/** @param name Empty for a function that is called where it is written. */
export function watchFloatingCall(name: string, fn: AsyncFunction): AsyncFunction {
  return async (...args) => {
    const call = { name, site: captureSite(), fn };
    running.add(call);
    try {
      return await fn(...args);
    } finally {
      running.delete(call);
    }
  };
}

export function forgetFloatingCalls(): void {
  running.clear();
}

/** @param hasLeftCalls The script has left a call behind, which any of these functions would explain. */
export function findFloatingCall(subject: string, hasLeftCalls: boolean): Error | undefined {
  const call = running.values().find(({ name }) => hasLeftCalls || HOLDS_STEPS.test(name));
  if (!call) return undefined;
  // A source map may not have the call's place. The function's own comes next.
  call.site.stack += siteOfSource(call.fn).stack!;
  return failAt(
    call.site,
    "NotAwaitedError",
    `${call.name ? `${call.name}()` : "An async function"} was called without await, so the ${subject} ended while ` +
      `it ran\nNext: Write await ${call.name || "(async () => { … })"}()`,
  );
}
