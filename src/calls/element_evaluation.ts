/** Running a script's function on elements, and with elements among its arguments. */
import { TabspecError } from "../base/errors.ts";
import { ElementArgument, evaluate } from "../tab/evaluation.ts";
import type { ScriptFunction } from "../tab/page_function.ts";
import type { ElementRef } from "../tab/target.ts";
import { type Call, call, type CallContext } from "./definition.ts";
import { placeOf } from "./locators.ts";
import { anything, code } from "./parameters.ts";
import { ScriptObject } from "./receivers.ts";

/** The arguments of a page function, with handles and locators turned into their elements. */
export async function toPageArguments(context: CallContext, args: unknown[]): Promise<unknown[]> {
  const convert = async (value: unknown): Promise<unknown> => {
    if (value instanceof ScriptObject) {
      const { tab, target } = placeOf(context.remotes, value.receiver);
      if (tab !== context.tab || !target.steps.length) {
        throw new TabspecError("only this tab's handles can be passed to its page");
      }
      return new ElementArgument(await findElement({ ...context, target }));
    }
    if (Array.isArray(value)) {
      return value.some((item) => typeof item === "object") ? Promise.all(value.map(convert)) : value;
    }
    if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return value;
    return Object.fromEntries(
      await Promise.all(Object.entries(value).map(async ([key, part]) => [key, await convert(part)])),
    );
  };
  return await convert(args) as unknown[];
}

export async function findElement({ tab, progress, target }: CallContext): Promise<ElementRef> {
  const { frameId, value } = await tab.elements.on(progress, target, "waitForState", "attached");
  return { frameId, key: value! };
}

async function evaluateOn(context: CallContext, which: "first" | "all", fn: ScriptFunction | string, args: unknown[]) {
  const { tab, progress, target } = context;
  const { frameId, value } = which === "all"
    ? await tab.elements.on(progress, target, "keys")
    : await tab.elements.on(progress, target, "waitForState", "attached");
  const wrap = (key: string) => new ElementArgument({ frameId, key });
  const subject = Array.isArray(value) ? value.map(wrap) : wrap(value!);
  const all = [subject, ...await toPageArguments(context, args)];
  return evaluate(tab, progress, { frameId, code: fn, args: all, isPlaywright: context.isPlaywright });
}

export function evaluating(which: "first" | "all"): Call {
  return call(
    "action",
    "evaluate on",
    { fn: code, "...args": anything },
    (context, { fn, args }) => evaluateOn(context, which, fn, args),
  );
}
