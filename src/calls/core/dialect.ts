/** What a dialect gives the core, which then needs no more to know which one is speaking. */
import type { TabspecError } from "../../base/errors.ts";
import type { Context } from "../../browser/context.ts";
import type { Dialog, DialogAnswer } from "../../page/dialog_policy.ts";
import type { Listen, Stack } from "../../protocol/messages.ts";
import type { Kind, Receiver } from "../../protocol/objects.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Call, Calls, Traits } from "./call.ts";
import type { SelectorSyntax } from "./places.ts";
import type { Remotes } from "./remotes.ts";
import type { OnTab, Scopes } from "./scope.ts";

export interface Member<Scope = never> extends Call<Scope> {
  /** Its first argument says which element is meant. */
  takesSelector?: true;
  /** What that is when it is left out. */
  defaultSelector?: string;
}

/** The same calls, with a selector before their own arguments. */
export function bySelector(calls: Calls<OnTab>): Record<string, Member<OnTab>> {
  return Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, { ...call, takesSelector: true }]));
}

/** Something that has happened in a tab. */
export interface Occurrence {
  /** Makes what the script gets. */
  hand(): unknown;
  url?: string;
  popup?: Tab;
}

/** Subscribes to one event. @returns A function that ends that. */
export type EventSource<Of = Tab> = (of: Of, remotes: Remotes, emit: (occurrence: Occurrence) => void) => () => void;

/** The way from one tab's dialogs to the script's listeners. */
export interface DialogLink {
  context: Context;
  tab: Tab;
  ask(dialog: Dialog): Promise<DialogAnswer | undefined>;
  /** Ends the spec for something that is not a call, and so cannot be caught. */
  fail(error: TabspecError, at: Stack): void;
  signal(): AbortSignal;
}

export interface Dialect {
  members: { [kind in Kind]?: Record<string, Member<Scopes[kind]>> };
  selectors: SelectorSyntax;
  /** What scripts can listen for, besides dialogs. */
  events: Record<string, EventSource>;
  contextEvents?: Record<string, EventSource<Context>>;
  /** Lines for the end of a failed call's message. */
  remarkOn?(
    call: Traits & { name: string; receiver: Receiver; selector?: string },
    message: string,
  ): string | undefined;
  /** @returns What takes each change of a tab's dialog listeners. */
  dialogListeners(link: DialogLink): (change: Listen) => void;
  /** The limit that the script has set beforehand for such a call, if it has. 0 means none. */
  presetTimeout?(call: Traits, on: { context?: Context; tab?: Tab }): number | undefined;
}
