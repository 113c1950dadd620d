/** A script's event listeners. */
import { encodeValue } from "../../base/value_codec.ts";
import type { Dialog, DialogAnswer } from "../../page/dialog_policy.ts";
import type { Dialect, PageEventName as EventName } from "../messages.ts";
import { send } from "./channel.ts";
import { captureSite, stackOf } from "./stack.ts";
import { nextTurn } from "./turn.ts";
import { closedObject } from "./unknown_member.ts";

const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (fn: unknown) => string;

type Listener = (value: unknown) => unknown;

export class Listeners {
  /** For each event, its listeners and whether each is for one time only. */
  readonly #byEvent = new Map<string, Map<Listener, boolean>>();

  constructor(readonly tab: number, readonly known: readonly string[], readonly dialect: Dialect) {}

  /** The host hears of the first listener and the last, and of each that may change a dialog's answer. */
  #announce(event: EventName, isEdge: boolean): void {
    const listeners = [...this.#byEvent.get(event)!.keys()];
    const { playwright } = this.dialect;
    const sources = playwright && event === "dialog" ? listeners.map(sourceOf) : undefined;
    if (!isEdge && !sources) return;
    const message = {
      type: "listen",
      tab: this.tab,
      event,
      isOn: listeners.length > 0,
      at: stackOf(captureSite()),
    } as const;
    send({ ...message, ...playwright && { playwright }, ...sources && { sources } });
  }

  add(event: EventName, listener: Listener, once: boolean): void {
    if (!this.known.includes(event)) {
      throw new TypeError(
        `Cannot listen for "${event}": there is no such event\nNext: Use ${
          `${event}` === "filechooser"
            ? "setInputFiles() on the file input, even if it is hidden"
            : `one of ${this.known.join(", ")}`
        }`,
      );
    }
    if (typeof listener !== "function") {
      throw new TypeError(`Cannot listen for "${event}": the listener is not a function`);
    }
    const listeners = this.#byEvent.get(event) ?? new Map();
    this.#byEvent.set(event, listeners.set(listener, once));
    this.#announce(event, listeners.size === 1);
  }

  remove(event: EventName, listener: Listener): void {
    const listeners = this.#byEvent.get(event);
    if (listeners?.delete(listener)) this.#announce(event, !listeners.size);
  }

  removeAll(only?: EventName): void {
    for (const [event, listeners] of this.#byEvent) {
      if ((only ?? event) === event) {
        for (const listener of listeners.keys()) this.remove(event as EventName, listener);
      }
    }
  }

  /** A listener that throws is a floating rejection, and fails the spec. */
  emit(event: EventName, value: unknown): Promise<unknown> {
    return Promise.all([...this.#byEvent.get(event) ?? []].map(async ([listener, once]) => {
      if (once) this.remove(event, listener);
      await listener(value);
    }));
  }

  /** Lets the listeners answer a dialog. If they do not, the host's policy does, except on a module's page. */
  async askAbout({ type, message, defaultValue }: Dialog, id: number): Promise<void> {
    const staysOpen = this.dialect.playwright && this.#byEvent.get("dialog")?.size;
    let isAnswered = false;
    const reply = (answer?: DialogAnswer) => {
      if (isAnswered) {
        throw new Error("Cannot answer the dialog: it has been answered\nNext: Answer it once, inside the listener");
      }
      isAnswered = true;
      send({ type: "return", id }, { value: encodeValue(answer) });
      return Promise.resolve();
    };
    await this.emit(
      "dialog",
      closedObject("dialog", {
        type: () => type,
        message: () => message,
        defaultValue: () => defaultValue,
        accept: (text?: unknown) => reply({ accepted: true, promptText: text === undefined ? text : String(text) }),
        dismiss: () => reply({ accepted: false }),
      }),
    );
    // A listener may have passed the dialog on by resolving a promise.
    await nextTurn();
    if (!isAnswered && !staysOpen) reply();
  }
}
