/** Ways to make a call of Playwright's from one of the script's. */
import type { Call } from "../definition.ts";

export function pick(calls: Record<string, Call>, names: string): Record<string, Call> {
  return Object.fromEntries(names.split(" ").map((name) => [name, calls[name]!]));
}

/** The same work, under other parameters. */
export function reshape(
  base: Call,
  parameters: Call["parameters"],
  convert: (args: Record<string, unknown>) => Record<string, unknown> = (args) => args,
): Call {
  return { ...base, parameters, rearrange: undefined, run: (context, args) => base.run(context, convert(args)) };
}

export function withoutResult(base: Call): Call {
  return { ...base, run: async (context, args) => void await base.run(context, args) };
}
