/** What a tab has logged and thrown: as data under oh-my-pi's names, and as objects under Playwright's. */
import * as z from "zod";
import type { Arrival } from "../../../tab/arrivals.ts";
import type { DriverEvents } from "../../../tab/driver.ts";
import type { Tab } from "../../../tab/tab.ts";
import { type Calls, onTab } from "../../core/call.ts";
import { flag, options, pattern } from "../../core/parameters.ts";
import type { OnTab } from "../../core/scope.ts";
import { handConsoleLine, toPageError } from "../../core/shared/events.ts";
import { anyOf, clear, clearedAt, clearing, hasText, limit, newest, READING, since } from "./query.ts";

const LEVELS = ["log", "info", "warn", "error", "debug"] as const;
type Level = typeof LEVELS[number];

const level = anyOf(z.enum([...LEVELS, "warning"]).transform((given) => given === "warning" ? "warn" : given));
const text = pattern.optional();
const filter = z.enum(["all", "since-navigation"]).optional();

function levelOf({ level }: DriverEvents["console"]): Level {
  return level === "assert" ? "error" : LEVELS.find((known) => known === level) ?? "log";
}

function linesOf(tab: Tab, wanted: { level?: Level[]; text?: string | RegExp }, from = 0) {
  return tab.consoleLines.all.slice(from).filter(({ item, began }) =>
    began > clearedAt(tab, "console") && (wanted.level?.includes(levelOf(item)) ?? true) &&
    hasText(item.text, wanted.text)
  );
}

function thrownIn(tab: Tab, from = 0): Arrival<DriverEvents["pageError"]>[] {
  return tab.pageErrors.all.slice(from).filter(({ began }) => began > clearedAt(tab, "errors"));
}

function failedRequestsOf(tab: Tab) {
  return tab.requests.all.flatMap(({ failedSeq: seq, exchange: { method, url, response }, breakdown }) =>
    seq && seq > clearedAt(tab, "errors")
      ? { seq, type: "requestfailed", text: `${method} ${url}: ${breakdown?.reason ?? response?.status}` }
      : []
  );
}

function listing<Entry extends { seq: number }>(
  tab: Tab,
  all: Entry[],
  dropped: number,
  { since = 0, limit }: { since?: number; limit?: number },
) {
  return { entries: newest(all.filter(({ seq }) => seq > since), limit), nextSeq: tab.clock.tick(), dropped };
}

export const CONSOLE_HISTORY: Calls<OnTab> = {
  console: onTab({
    ...READING,
    parameters: { options: options({ level, text, since, limit, clear: flag }) },
    async run({ tab, progress }, { options }) {
      await tab.driver.refresh(progress);
      const all = linesOf(tab, options).map(({ began: seq, item }) => ({ seq, level: levelOf(item), text: item.text }));
      if (options.clear) clear(tab, "console");
      return listing(tab, all, tab.consoleLines.dropped, options);
    },
  }),
  errors: onTab({
    ...READING,
    parameters: { options: options({ text, since, limit, clear: flag }) },
    async run({ tab, progress }, { options }) {
      await tab.driver.refresh(progress);
      const thrown = thrownIn(tab).map((
        { began: seq, item: { message, stack } },
      ) => ({ seq, type: "pageerror", text: message, ...stack && { stack } }));
      const all = [...thrown, ...failedRequestsOf(tab)].filter(({ text }) => hasText(text, options.text));
      if (options.clear) clear(tab, "errors");
      return listing(tab, all.sort((a, b) => a.seq - b.seq), tab.pageErrors.dropped + tab.requests.dropped, options);
    },
  }),
  consoleMessages: onTab({
    ...READING,
    parameters: { options: options({ filter, level, text, limit }) },
    async run({ tab, progress }, { options }) {
      await tab.driver.refresh(progress);
      const lines = linesOf(tab, options, options.filter === "all" ? 0 : tab.beforeDocument.consoleLines);
      return newest(lines, options.limit).map(({ item }) => handConsoleLine(item));
    },
  }),
  pageErrors: onTab({
    ...READING,
    parameters: { options: options({ filter, text, limit }) },
    async run({ tab, progress }, { options }) {
      await tab.driver.refresh(progress);
      const messages = thrownIn(tab, options.filter === "all" ? 0 : tab.beforeDocument.pageErrors)
        .map(({ item }) => item.message).filter((message) => hasText(message, options.text));
      return newest(messages, options.limit).map(toPageError);
    },
  }),
  clearConsole: clearing("console", "errors"),
  clearConsoleMessages: clearing("console"),
  clearPageErrors: clearing("errors"),
};
