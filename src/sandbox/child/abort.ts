/** The `signal` option, which any call's options may have. */
import type { Effect } from "../../protocol/traits.ts";
import { failAt } from "./stack.ts";

const { hasOwn } = Object;

/** Only its effect crosses to the host. */
export function takeSignal(args: unknown[]): { args: unknown[]; signal?: AbortSignal } {
  const last = args[args.length - 1] as { signal?: unknown } | undefined;
  if (!last || !hasOwn(last, "signal") || !(last.signal instanceof AbortSignal)) return { args };
  const { signal, ...options } = last;
  return { args: [...args.slice(0, -1), options], signal: signal as AbortSignal };
}

/** An assertion that is aborted has failed, like any other. */
export function abortedError({ reason }: AbortSignal, site: Error, name: string, effect: Effect): Error {
  const message = `${name}: ${
    reason instanceof Error ? reason.message : reason
  }\nThe operation was aborted by its signal`;
  return Object.assign(failAt(site, effect === "asserts" ? "Error" : "AbortError", message), { cause: reason });
}
