/** What a page has logged, thrown and asked for so far. */
import * as z from "zod";
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { options } from "../core/parameters.ts";
import type { Handed, Remotes } from "../core/remotes.ts";
import type { OnTab } from "../core/scope.ts";
import { handError, handMessage, isPages } from "./event_sources.ts";

const KEPT_LINES = 200;
const KEPT_REQUESTS = 100;

type List = keyof Tab["beforeDocument"];

/** How long each list was when it was last cleared. */
const cleared = new WeakMap<Tab, Partial<Record<List, number>>>();

function listing<Name extends List>(
  list: Name,
  hand: (remotes: Remotes, tab: Tab, item: Tab[Name]["all"][number]["item"]) => Handed,
): Call<OnTab> {
  return onTab({
    effect: "reads",
    verb: "read the page's history",
    parameters: { options: options({ filter: z.enum(["all", "since-navigation"]).optional() }) },
    async run({ tab, remotes, progress }, { options: { filter } }) {
      await tab.driver.refresh(progress);
      const start = Math.max(cleared.get(tab)?.[list] ?? 0, filter === "all" ? 0 : tab.beforeDocument[list]);
      return tab[list].all.slice(start).slice(-KEPT_LINES).map(({ item }) => hand(remotes, tab, item));
    },
  });
}

function clearing(list: List): Call<OnTab> {
  return onTab({
    effect: "sets",
    verb: "clear the page's history",
    run: ({ tab }) => void cleared.set(tab, { ...cleared.get(tab), [list]: tab[list].all.length }),
  });
}

export const HISTORY: Calls<OnTab> = {
  consoleMessages: listing("consoleLines", handMessage),
  pageErrors: listing("pageErrors", (_remotes, _tab, error) => handError(error)),
  clearConsoleMessages: clearing("consoleLines"),
  clearPageErrors: clearing("pageErrors"),
  requests: onTab({
    effect: "reads",
    verb: "read the page's history",
    run: ({ tab, remotes }) =>
      Promise.all(tab.traffic.all.filter(isPages).slice(-KEPT_REQUESTS).map((each) => remotes.handRequest(each))),
  }),
};
