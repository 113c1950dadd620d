/** Waits for the events of a page or a context. A wait sees only what happens after it is set up. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import type { EventSource, Occurrence } from "../core/dialect.ts";
import { matcher, onlyTime } from "../core/parameters.ts";
import type { OnContext, OnTab } from "../core/scope.ts";
import { POPUP_PATIENCE_MS, waitingForEvent } from "../core/shared/events.ts";
import { CONTEXT_EVENTS, EVENTS } from "./event_sources.ts";
import { toRegExp } from "./url_glob.ts";

const MAX_LOGGED = 8;

async function waitFor<Of>(
  scope: OnContext,
  of: Of,
  source: EventSource<Of>,
  wanted: z.output<typeof matcher> | undefined,
): Promise<unknown> {
  const { progress, remotes } = scope;
  progress.obstacle = {
    reason: wanted === undefined ? "none came" : "none matched",
    next: "Set the wait up before the action that causes it" +
      (typeof wanted === "string" ? '. A string must match the whole URL, as "**/api/cart*" does' : ""),
  };
  const pattern = wanted === undefined || wanted instanceof ScriptFunction ? undefined : toRegExp(scope, wanted);
  const found = Promise.withResolvers<{ value: unknown; popup?: Tab }>();
  let [isOver, logged, turn] = [false, 0, Promise.resolve()];
  const consider = async ({ hand, url, popup }: Occurrence) => {
    if (isOver) return;
    if (url && logged++ < MAX_LOGGED) progress.log(`saw ${clip(url, 160)}`);
    if (pattern && url!.search(pattern) < 0) return;
    const value = await hand();
    if (wanted instanceof ScriptFunction && !await wanted.invoke(value)) return;
    isOver = true;
    found.resolve({ value, popup });
  };
  using subscriptions = new DisposableStack();
  subscriptions.defer(() => void (isOver = true));
  subscriptions.defer(source(of, remotes, (next) => turn = turn.then(() => consider(next)).catch(found.reject)));
  const { value, popup } = await progress.race(found.promise);
  if (popup?.opener) await popup.navigation.waitForFirstPage(progress, POPUP_PATIENCE_MS);
  return value;
}

function waitingForTraffic(event: "request" | "response"): Call<OnTab> {
  return onTab({
    effect: "waits",
    verb: `wait for the ${event}`,
    parameters: { url: matcher, options: onlyTime },
    run: (scope, { url }) => waitFor(scope, scope.tab, EVENTS[event], url),
  });
}

export const EVENT_WAITS: Calls<OnTab> = {
  waitForRequest: waitingForTraffic("request"),
  waitForResponse: waitingForTraffic("response"),
  // The script's side waits for a dialog itself, since it must go on to answer it.
  waitForEvent: {
    ...waitingForEvent(
      z.enum(Object.keys(EVENTS) as (keyof typeof EVENTS)[]),
      (scope: OnTab, event, predicate) => waitFor(scope, scope.tab, EVENTS[event], predicate),
    ),
    outlivesReceiver: ({ event }) => event === "close" || event === "crash",
  },
};

export const waitInContext: Call<OnContext> = waitingForEvent(
  z.enum(Object.keys(CONTEXT_EVENTS) as (keyof typeof CONTEXT_EVENTS)[]),
  async (scope: OnContext, event, predicate) => {
    using watching = new DisposableStack();
    const giveUp = () => scope.progress.abort(new TabspecError("the context was closed"));
    if (event !== "close") watching.defer(scope.context.events.on("closed", giveUp));
    return await waitFor(scope, scope.context, CONTEXT_EVENTS[event], predicate);
  },
);
