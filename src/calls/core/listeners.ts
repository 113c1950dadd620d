/** Sends the events of tabs, contexts and handed objects to the script, for as long as it listens. */
import * as z from "zod";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { fromStored } from "../../base/value_codec.ts";
import type { HostMessage, Listen } from "../../protocol/messages.ts";
import type { DialectName, Owner } from "../../protocol/objects.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Dialect, DialogLink, EventSource } from "./dialect.ts";
import type { Remotes } from "./remotes.ts";

const dialogAnswerSchema = z.object({ accepted: z.boolean(), promptText: z.string().optional() }).optional();

export interface ScriptLine extends Pick<DialogLink, "fail" | "signal"> {
  send(message: HostMessage): void;
  /** Sends the message that `make` gives for an id, and waits for the script's answer. */
  ask(make: (id: number) => HostMessage): Promise<unknown>;
}

interface Heard {
  owner: Owner;
  event: string;
  dialect: DialectName;
}

/** A tab's dialog listeners, and those of its context. */
interface DialogListeners {
  apply(change: Listen): void;
  latest: Map<Owner["kind"], Listen>;
}

export class Listeners implements Disposable {
  readonly #subscriptions = new Map<string, () => void>();
  readonly #dialogs = new Map<string, DialogListeners>();
  /** While an event's object is being made, later ones wait behind it. */
  #queue: Promise<unknown> | undefined;

  constructor(readonly remotes: Remotes, readonly dialects: Record<DialectName, Dialect>, readonly line: ScriptLine) {
    this.#subscriptions.set(
      "objects",
      remotes.events.on(
        "object",
        ({ id, value, ...heard }) => this.#send({ ...heard, owner: { kind: "object", id } }, value),
      ),
    );
  }

  update(change: Listen): void {
    const key = `${change.dialect} ${change.owner.kind} ${change.owner.id} ${change.event}`;
    try {
      this.#subscriptions.get(key)?.();
      this.#subscriptions.delete(key);
      const stop = change.event === "dialog" ? this.#updateDialogs(change) : change.isOn && this.#subscribe(change);
      if (stop) this.#subscriptions.set(key, stop);
    } catch (error) {
      const next = error instanceof TabspecError ? error.next : undefined;
      this.line.fail(new TabspecError(`Cannot listen for "${change.event}": ${messageOf(error)}`, { next }), change.at);
    }
  }

  #message({ owner, event, dialect }: Heard, value: unknown, id?: number): HostMessage {
    return { type: "event", id, owner, event, dialect, value: this.remotes.forScript(value, dialect) };
  }

  #send(heard: Heard, value: unknown): void {
    const send = (ready: unknown) => this.line.send(this.#message(heard, ready));
    if (!this.#queue && !(value instanceof Promise)) return send(value);
    // An object that cannot be made belongs to a page that has gone.
    const sent = this.#queue = Promise.all([value, this.#queue]).then(([ready]) => send(ready), () => {}).finally(
      () => {
        if (this.#queue === sent) this.#queue = undefined;
      },
    );
  }

  #subscribe(change: Listen): () => void {
    const { remotes } = this;
    const listen = <Of>(sources: Record<string, EventSource<Of>>, of: Of) => {
      if (!Object.hasOwn(sources, change.event)) throw new TabspecError("there is no such event");
      return sources[change.event]!(of, remotes, ({ hand }) => this.#send(change, hand()));
    };
    const [{ events, contextEvents = {} }, { kind, id }] = [this.dialects[change.dialect], change.owner];
    return kind === "tab" ? listen(events, remotes.tab(id)) : listen(contextEvents, remotes.context(id));
  }

  /** @returns What ends a context's interest in its later tabs. */
  #updateDialogs(change: Listen): (() => void) | undefined {
    const { kind, id } = change.owner;
    if (kind === "tab") return void this.#updateDialogsOf(this.remotes.tab(id), change);
    const context = this.remotes.context(id);
    for (const tab of context.openTabs) if (!context.isEmpty) this.#updateDialogsOf(tab, change);
    return context.events.on("page", (tab) => this.#updateDialogsOf(tab, change));
  }

  #updateDialogsOf(tab: Tab, change: Listen): void {
    const { browser } = this.remotes;
    const heard: Heard = { ...change, owner: { kind: "tab", id: browser.tabs.indexOf(tab) } };
    const key = `${change.dialect} ${heard.owner.id}`;
    const listeners = this.#dialogs.get(key) ?? {
      latest: new Map<Owner["kind"], Listen>(),
      apply: this.dialects[change.dialect].dialogListeners({
        ...this.line,
        context: browser.contextOf(tab),
        tab,
        ask: async (dialog) =>
          dialogAnswerSchema.parse(fromStored(await this.line.ask((id) => this.#message(heard, dialog, id)))),
      }),
    };
    this.#dialogs.set(key, listeners);
    const all = [...listeners.latest.set(change.owner.kind, change).values()];
    listeners.apply({
      ...change,
      isOn: all.some(({ isOn }) => isOn),
      sources: all.flatMap(({ sources = [] }) => sources),
    });
  }

  [Symbol.dispose](): void {
    for (const stop of this.#subscriptions.values()) stop();
  }
}
