/** Calls about one document, which tabs and frames have in every dialect. */
import * as z from "zod";
import { waitForFunction } from "../../../tab/evaluation.ts";
import { LOAD_STATES } from "../../../tab/navigation.ts";
import { ScriptFunction } from "../../../tab/page_function.ts";
import { type Call, type Calls, onSpec, onTab } from "../call.ts";
import { anything, code, isPlainObject, milliseconds, onlyTime, options } from "../parameters.ts";
import { Handed } from "../remotes.ts";
import type { CallScope, OnTab } from "../scope.ts";
import { toPageArguments } from "./evaluation.ts";

export const FRAME_MS = 16;

export const pause: Call<CallScope> = onSpec({
  effect: "waits",
  defaultTimeout: "none",
  verb: "wait",
  parameters: { ms: milliseconds },
  run: ({ progress }, { ms }) => progress.sleep(ms),
});

const OPTION_KEY = /^(timeout(Ms)?|polling)$/;
const TAKES_NOTHING = /^\s*(async\s*)?(function[^(]*)?\(\s*\)/;

function isOptions(value: unknown): boolean {
  return isPlainObject(value) && Object.keys(value).every((key) => OPTION_KEY.test(key));
}

/** Playwright's order is `(fn, arg, options)`. */
function withOptionsFirst(args: unknown[]): unknown[] {
  const [fn, second, third] = args;
  if (args.length > 3 || isOptions(second)) return args;
  const isGiven = second !== undefined && second !== null;
  if (!isGiven) return isOptions(third) && Object.keys(third!).length ? [fn, third, second] : args;
  // If nothing could take it as an argument, it is options with a mistake.
  return fn instanceof ScriptFunction && !TAKES_NOTHING.test(fn.source) ? [fn, third, second] : args;
}

/** @param isBoxed The value comes in an object with `jsonValue()`. */
export function waitingForFunction({ isBoxed }: { isBoxed: boolean }): Call<OnTab> {
  const polling = z.union([milliseconds, z.enum(["raf", "mutation"])]).optional();
  return onTab({
    effect: "waits",
    about: "pageData",
    verb: "wait for",
    parameters: {
      fn: code,
      options: z.preprocess((given) => given ?? undefined, options({ polling })),
      "...args": anything,
    },
    rearrange: withOptionsFirst,
    async run(scope, { fn, options: { polling }, args }) {
      const pageCall = { frameId: scope.frameId, code: fn, args: await toPageArguments(scope, args) };
      const intervalMs = typeof polling === "string" ? FRAME_MS : polling;
      const value = await waitForFunction(scope.tab, scope.progress, pageCall, { intervalMs });
      return isBoxed ? new Handed({ kind: "boxed", value }, value) : value;
    },
  });
}

export const ON_DOCUMENT: Calls<OnTab> = {
  title: onTab({
    effect: "reads",
    verb: "read the title",
    run: ({ tab, progress, frameId }) => tab.elements.inFrame(progress, frameId, "title"),
  }),
  content: onTab({
    effect: "reads",
    verb: "read the page",
    run: ({ tab, progress, frameId }) => tab.elements.inFrame(progress, frameId, "content"),
  }),
  waitForLoadState: onTab({
    effect: "waits",
    defaultTimeout: "navigation",
    verb: "wait for",
    parameters: { state: z.enum(LOAD_STATES).default("load"), options: onlyTime },
    run: ({ tab, progress, frameId }, { state }) => tab.navigation.waitForState(progress, frameId, state),
  }),
  waitForTimeout: pause,
};
