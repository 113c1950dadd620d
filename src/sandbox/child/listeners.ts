/** A script's event listeners. */
import { encodeValue } from "../../base/value_codec.ts";
import type { Dialog, DialogAnswer } from "../../page/dialog_policy.ts";
import type { DialectName } from "../../protocol/objects.ts";
import { send } from "./channel.ts";
import { captureSite, stackOf } from "./stack.ts";
import { nextTurn } from "./turn.ts";
import { closedObject } from "./unknown_member.ts";

const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (fn: unknown) => string;

type Listener = (value: unknown) => unknown;

/** How a dialect's listeners answer dialogs. */
export interface DialogManner {
  /** One that they leave unanswered stays open, rather than going to the host's policy. */
  staysOpen: boolean;
  /** The host reads their source, to answer beforehand where the driver must. */
  isForecast: boolean;
}

export class Listeners {
  /** For each event, its listeners and whether each is for one time only. */
  readonly #byEvent = new Map<string, Map<Listener, boolean>>();

  constructor(
    readonly owner: { tab: number; dialect: DialectName },
    readonly known: readonly string[],
    readonly dialogs: DialogManner,
  ) {}

  /** The host hears of the first listener and the last, and of each that may change a dialog's answer. */
  #announce(event: string, isEdge: boolean): void {
    const listeners = [...this.#byEvent.get(event)!.keys()];
    const sources = this.dialogs.isForecast && event === "dialog" ? listeners.map(sourceOf) : undefined;
    if (!isEdge && !sources) return;
    send({
      type: "listen",
      ...this.owner,
      event,
      isOn: listeners.length > 0,
      at: stackOf(captureSite()),
      ...sources && { sources },
    });
  }

  add(event: string, listener: Listener, once: boolean): void {
    if (!this.known.includes(event)) {
      throw new TypeError(
        `Cannot listen for "${event}": there is no such event\nNext: Use ${
          event === "filechooser"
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

  remove(event: string, listener: Listener): void {
    const listeners = this.#byEvent.get(event);
    if (listeners?.delete(listener)) this.#announce(event, !listeners.size);
  }

  removeAll(only?: string): void {
    for (const [event, listeners] of this.#byEvent) {
      if ((only ?? event) === event) {
        for (const listener of listeners.keys()) this.remove(event, listener);
      }
    }
  }

  /** A listener that throws is a floating rejection, and fails the spec. */
  emit(event: string, value: unknown): Promise<unknown> {
    return Promise.all([...this.#byEvent.get(event) ?? []].map(async ([listener, once]) => {
      if (once) this.remove(event, listener);
      await listener(value);
    }));
  }

  /** Lets the listeners answer a dialog. */
  async askAbout({ type, message, defaultValue }: Dialog, id: number): Promise<void> {
    const staysOpen = this.dialogs.staysOpen && this.#byEvent.get("dialog")?.size;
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
