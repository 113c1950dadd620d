/** Ways to make a call of Playwright's from one that the dialects share. */
import * as z from "zod";
import type { Parameters } from "../core/arguments.ts";
import type { Call } from "../core/call.ts";
import { flag, type onlyTime, options } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import type { Manner } from "../core/shared/evaluation.ts";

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

/** With `noWaitAfter`, the call ends with its input. @param neverWaits In a suite it always does, as Playwright's. */
export function mayNotWait(base: Call<OnTab>, neverWaits = false): Call<OnTab> {
  const given = base.parameters.options as typeof onlyTime;
  return {
    ...base,
    parameters: { ...base.parameters, options: options({ ...given.unwrap().shape, noWaitAfter: flag }) },
    run(scope, args) {
      scope.progress.ignoresNavigation = !!(args.options as { noWaitAfter?: boolean }).noWaitAfter ||
        (neverWaits && !!scope.endsAtCommit);
      return base.run(scope, args);
    },
  };
}

export function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess((given) => given === null ? [] : [given].flat(), z.array(item));
}

export const MANNER: Manner = { isExact: true, takesDetached: true };
