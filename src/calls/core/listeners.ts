/** Sends a tab's events to the script, for as long as it listens. */
import * as z from "zod";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { fromStored } from "../../base/value_codec.ts";
import type { HostMessage, Listen } from "../../protocol/messages.ts";
import type { DialectName } from "../../protocol/objects.ts";
import type { Dialect, DialogLink } from "./dialect.ts";
import type { Remotes } from "./remotes.ts";

const dialogAnswerSchema = z.object({ accepted: z.boolean(), promptText: z.string().optional() }).optional();

export interface ScriptLine extends Pick<DialogLink, "fail" | "signal"> {
  send(message: HostMessage): void;
  /** Sends the message that `make` gives for an id, and waits for the script's answer. */
  ask(make: (id: number) => HostMessage): Promise<unknown>;
}

export class Listeners implements Disposable {
  readonly #subscriptions = new Map<string, () => void>();
  readonly #dialogs = new Map<string, (change: Listen) => void>();

  constructor(readonly remotes: Remotes, readonly dialects: Record<DialectName, Dialect>, readonly line: ScriptLine) {}

  update(change: Listen): void {
    const key = `${change.dialect} ${change.tab} ${change.event}`;
    try {
      if (change.event === "dialog") return this.#dialogListeners(key, change)(change);
      this.#subscriptions.get(key)?.();
      if (change.isOn) this.#subscriptions.set(key, this.#subscribe(change));
    } catch (error) {
      const next = error instanceof TabspecError ? error.next : undefined;
      this.line.fail(new TabspecError(`Cannot listen for "${change.event}": ${messageOf(error)}`, { next }), change.at);
    }
  }

  #message({ tab, event, dialect }: Listen, value: unknown, id?: number): HostMessage {
    return { type: "event", id, tab, event, dialect, value: this.remotes.forScript(value, dialect) };
  }

  #subscribe(change: Listen): () => void {
    const { events } = this.dialects[change.dialect];
    if (!Object.hasOwn(events, change.event)) throw new TabspecError("there is no such event");
    const send = (value: unknown) => this.line.send(this.#message(change, value));
    return events[change.event]!(this.remotes.tab(change.tab), this.remotes, ({ hand }) => {
      const value = hand();
      if (value instanceof Promise) value.then(send);
      else send(value);
    });
  }

  #dialogListeners(key: string, change: Listen): (change: Listen) => void {
    const tab = this.remotes.tab(change.tab);
    const listeners = this.#dialogs.get(key) ?? this.dialects[change.dialect].dialogListeners({
      ...this.line,
      context: this.remotes.browser.contextOf(tab),
      tab,
      ask: async (dialog) =>
        dialogAnswerSchema.parse(fromStored(await this.line.ask((id) => this.#message(change, dialog, id)))),
    });
    this.#dialogs.set(key, listeners);
    return listeners;
  }

  [Symbol.dispose](): void {
    for (const stop of this.#subscriptions.values()) stop();
  }
}
