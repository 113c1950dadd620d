/** What the questions about a tab's history have in common. */
import * as z from "zod";
import type { Tab } from "../../../tab/tab.ts";
import { type Call, onTab } from "../../core/call.ts";
import type { OnTab } from "../../core/scope.ts";

export type List = "console" | "errors" | "requests";

export const READING = { effect: "reads", about: "history", verb: "read the tab's history" } as const;
export const limit = z.number().int().nonnegative().optional();
export const since = z.number().nonnegative().optional();

/** When each list was last cleared, by the tab's clock. */
const cleared = new WeakMap<Tab, { [list in List]?: number }>();

export function clearedAt(tab: Tab, list: List): number {
  return cleared.get(tab)?.[list] ?? 0;
}

export function clear(tab: Tab, ...lists: List[]): void {
  for (const list of lists) cleared.set(tab, { ...cleared.get(tab), [list]: tab.clock.tick() });
}

export function clearing(...lists: List[]): Call<OnTab> {
  return onTab({
    effect: "sets",
    verb: "clear the tab's history",
    async run({ tab, progress }) {
      await tab.driver.refresh(progress);
      clear(tab, ...lists);
    },
  });
}

export function newest<T>(items: T[], count = Infinity): T[] {
  return items.slice(Math.max(items.length - count, 0));
}

/** One value or a list of them, as a list. */
export function anyOf<Item extends z.ZodType>(item: Item) {
  return z.preprocess((given) => [given].flat(), z.array(item)).optional();
}

/** A string is a part of the text, in any case. */
export function hasText(text: string, wanted: string | RegExp = ""): boolean {
  return wanted instanceof RegExp ? text.search(wanted) >= 0 : text.toLowerCase().includes(wanted.toLowerCase());
}
