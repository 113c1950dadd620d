/** Requests and file choosers, noted from a script's first action on, so that "click, then wait" finds them. */
import { Arrivals } from "../../tab/arrivals.ts";
import type { DriverEvents, Exchange } from "../../tab/driver.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Member } from "../core/dialect.ts";
import type { OnTab } from "../core/scope.ts";
import { holdFileChoosers, isPages } from "../playwright/event_sources.ts";

interface Watch {
  requests: Arrivals<Exchange>;
  choosers: Arrivals<DriverEvents["fileChooser"]>;
}

const watches = new WeakMap<Tab, Watch>();

export function watchOf(tab: Tab): Watch {
  if (watches.has(tab)) return watches.get(tab)!;
  const { clock, driver } = tab;
  const watch: Watch = { requests: new Arrivals(clock), choosers: new Arrivals(clock) };
  driver.events.on("request", (sent) => isPages(sent) && watch.requests.add(sent));
  driver.events.on("fileChooser", (chooser) => watch.choosers.add(chooser));
  // A tab of the user's keeps its choosers, except while a script waits for one.
  if (driver.control && !driver.isBorrowed) holdFileChoosers(tab, 1);
  watches.set(tab, watch);
  return watch;
}

/** The same calls, of which those that act begin the watch. */
export function watching<Scope extends OnTab>(calls: Record<string, Member<Scope>>): Record<string, Member<Scope>> {
  const wrap = (call: Member<Scope>): Member<Scope> =>
    call.effect === "acts" ? { ...call, run: (scope, args) => (watchOf(scope.tab), call.run(scope, args)) } : call;
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, wrap(call)]));
}
