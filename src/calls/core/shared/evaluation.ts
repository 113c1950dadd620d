/** Running a script's function in the page: on a document or on elements, and with elements among its arguments. */
import { TabspecError } from "../../../base/errors.ts";
import { ElementArgument, evaluate, type HeldValue, type PageCall } from "../../../tab/evaluation.ts";
import { ScriptFunction } from "../../../tab/page_function.ts";
import type { ElementRef } from "../../../tab/target.ts";
import { type Call, onTab } from "../call.ts";
import { anything, code } from "../parameters.ts";
import { ScriptObject } from "../receivers.ts";
import type { OnTab } from "../scope.ts";

/** How a dialect treats what it gives the page and what the page gives back. */
export type Manner = Pick<PageCall, "isExact" | "takesDetached">;

export async function readyValue({ remotes, progress }: OnTab, id: number): Promise<HeldValue> {
  const { value, isDisposed, prepare } = remotes.value(id);
  if (isDisposed) throw new TabspecError("the handle has been disposed");
  await prepare?.(progress);
  return value;
}

/**
 * The arguments of a page function, with handles and locators turned into what they stand for.
 *
 * @param expose Turns the script's functions among them into something that can be sent.
 */
export async function toPageArguments(
  scope: OnTab,
  args: unknown[],
  expose = (fn: ScriptFunction): unknown => fn,
): Promise<unknown[]> {
  const copies = new Map<object, object>();
  const convert = async (value: unknown): Promise<unknown> => {
    if (value instanceof ScriptFunction) return expose(value);
    if (value instanceof ScriptObject && value.receiver.kind === "value") return readyValue(scope, value.receiver.id);
    if (value instanceof ScriptObject) {
      const place = scope.places.ofElement(value);
      if (place?.tab !== scope.tab) throw new TabspecError("only this tab's handles can be passed to its page");
      return new ElementArgument(await findElement({ ...scope, target: place.target }));
    }
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    if (Array.isArray(value) && !value.some((item) => typeof item === "object")) return value;
    if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return value;
    const copy = Array.isArray(value) ? [] : {};
    copies.set(value, copy);
    const parts = await Promise.all(Object.entries(value).map(async ([key, part]) => [key, await convert(part)]));
    // Assignment would run the setter of `__proto__`.
    return Object.defineProperties(copy, Object.getOwnPropertyDescriptors(Object.fromEntries(parts)));
  };
  return await convert(args) as unknown[];
}

export async function findElement({ tab, progress, target }: OnTab): Promise<ElementRef> {
  const { frameId, value } = await tab.elements.on(progress, target, "waitForState", "attached");
  return { frameId, key: value! };
}

export function evaluatingInDocument(): Call<OnTab> {
  return onTab({
    effect: "acts",
    about: "pageData",
    isLong: true,
    defaultTimeout: "none",
    verb: "evaluate",
    parameters: { fn: code, "...args": anything },
    async run(scope, { fn, args }) {
      const { tab, progress, frameId } = scope;
      return await evaluate(tab, progress, { frameId, code: fn, args: await toPageArguments(scope, args) });
    },
  });
}

export function evaluatingOn(which: "first" | "all"): Call<OnTab> {
  return onTab({
    effect: "acts",
    about: "pageData",
    verb: "evaluate on",
    parameters: { fn: code, "...args": anything },
    async run(scope, { fn, args }) {
      const { tab, progress, target } = scope;
      const { frameId, value } = which === "all"
        ? await tab.elements.on(progress, target, "keys")
        : await tab.elements.on(progress, target, "waitForState", "attached");
      const wrap = (key: string) => new ElementArgument({ frameId, key });
      const all = [Array.isArray(value) ? value.map(wrap) : wrap(value!), ...await toPageArguments(scope, args)];
      return await evaluate(tab, progress, { frameId, code: fn, args: all });
    },
  });
}
