/** What the dialects' events and waits for them have in common. */
import type * as z from "zod";
import { unsupported } from "../../../tab/capabilities.ts";
import { ScriptFunction } from "../../../tab/page_function.ts";
import { type Call, declarer } from "../call.ts";
import type { EventSource } from "../dialect.ts";
import { options, scriptFunction } from "../parameters.ts";
import { Handed } from "../remotes.ts";

/** How long a popup may stay blank before we take it that it is meant to. */
export const POPUP_PATIENCE_MS = 500;

export function handConsoleLine({ level, text }: { level: string; text: string }): Handed {
  return new Handed({ kind: "console", level, text }, text);
}

export function toPageError(text: string): Error {
  const [, name = "Error", message = text] = /^(\w*Error): (.*)$/s.exec(text) ?? [];
  return Object.assign(new Error(message), { name });
}

export const SOURCES = {
  popup(tab, remotes, emit) {
    if (tab.driver.lacks.has("popups")) throw unsupported("popups");
    return tab.events.on("popup", (popup) => emit({ popup, hand: () => remotes.handTab(popup, "page") }));
  },
  download: (tab, remotes, emit) =>
    tab.driver.events.on("download", (file) => emit({ hand: () => remotes.handDownload(file, tab) })),
  pageerror: ({ driver }, _, emit) =>
    driver.events.on("pageError", ({ message }) => emit({ hand: () => toPageError(message) })),
} satisfies Record<string, EventSource>;

/** `waitForEvent(event, predicate | options)`. */
export function waitingForEvent<Scope, Name extends string>(
  event: z.ZodType<Name>,
  wait: (scope: Scope, event: Name, predicate?: ScriptFunction) => unknown,
): Call<Scope> {
  return declarer<Scope>()({
    effect: "waits",
    verb: "wait for the event",
    parameters: { event, options: options({ predicate: scriptFunction.optional() }) },
    rearrange: (
      [event, second, ...rest],
    ) => [event, second instanceof ScriptFunction ? { predicate: second } : second, ...rest],
    run: (scope, { event, options }) => wait(scope, event, options.predicate),
  });
}
