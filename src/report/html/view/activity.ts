/** The tabs of a spec's card: its steps, its requests and its console. */
import type { Side } from "../model.ts";
import { columns } from "./columns.ts";
import type { Child } from "./dom.ts";
import type { PageEvent } from "./events.ts";
import { consoleEntries, type LogEntry, logView, networkEntries } from "./logs.ts";
import { type Tab, tabs } from "./tabs.ts";
import { timeline } from "./timeline.ts";

/** @param events For each side. @param parting The first step at which the sides differ. */
export function activity(sides: Side[], events: Map<number | undefined, PageEvent[]>[], parting?: number): Child {
  const toStep = (index: number) => {
    view.show("Steps", timeline(sides, events, parting, index));
    const line = view.element.querySelector<HTMLElement>(".sought summary");
    line?.focus();
    line?.scrollIntoView({ block: "center" });
  };
  const log = (name: string, what: string, entriesOf: (side: Side) => LogEntry[]): Tab => {
    const entries = sides.map(entriesOf);
    const build = () => columns(sides, (_, i) => logView(what, entries[i]!, toStep));
    return { name, count: entries.flat().length, build };
  };
  const steps = Math.max(...sides.map(({ spec }) => spec.steps.length));
  const all = [
    { name: "Steps", count: steps, build: () => timeline(sides, events, parting) },
    log("Network", "requests", networkEntries),
    log("Console", "console lines", consoleEntries),
  ];
  const view = tabs("What happened", all);
  return all.some(({ count }) => count) && view.element;
}
