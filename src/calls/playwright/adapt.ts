/** Ways to make a call of Playwright's from one that the dialects share. */
import * as z from "zod";
import type { Parameters } from "../core/arguments.ts";
import type { Call } from "../core/call.ts";
import { code } from "../core/parameters.ts";

/** The same work, under other parameters. */
export function reshape<Scope>(
  base: Call<Scope>,
  parameters: Parameters,
  convert: (args: Record<string, unknown>) => Record<string, unknown> = (args) => args,
): Call<Scope> {
  return { ...base, parameters, rearrange: undefined, run: (scope, args) => base.run(scope, convert(args)) };
}

export function withoutResult<Scope>(base: Call<Scope>): Call<Scope> {
  return { ...base, run: async (scope, args) => void await base.run(scope, args) };
}

/** Playwright passes a page function one argument, and takes nothing after it but options. */
export function withOneArgument<Scope>(base: Call<Scope>, rest: Parameters = {}): Call<Scope> {
  return reshape(base, { fn: code, arg: z.unknown().optional(), ...rest }, (args) => ({ ...args, args: [args.arg] }));
}

/** A page function's result has a node's name in place of the node. */
export const MANNER = { namesNodes: true } as const;
