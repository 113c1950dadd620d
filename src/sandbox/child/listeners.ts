/** A script's event listeners. */
import { encodeValue } from "../../base/value_codec.ts";
import type { Dialog, DialogAnswer } from "../../page/dialog_policy.ts";
import type { DialectName, Owner } from "../../protocol/objects.ts";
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

function refuseAnswer(): never {
  throw new Error("Cannot answer the dialog: it has been answered\nNext: Answer it once, inside the listener");
}

function dialogObject(
  { type, message, defaultValue }: Dialog,
  reply: (answer: DialogAnswer) => unknown,
  more?: object,
): object {
  return closedObject("dialog", {
    type: () => type,
    message: () => message,
    defaultValue: () => defaultValue,
    accept: (text?: unknown) => reply({ accepted: true, promptText: text === undefined ? text : String(text) }),
    dismiss: () => reply({ accepted: false }),
    ...more,
  });
}

export class Listeners {
  #lastDialog: { facts: Dialog; dialog: object } | undefined;
  /** For each event, its listeners and whether each is for one time only. */
  readonly #byEvent = new Map<string, Map<Listener, boolean>>();
  /** Makes what the host tells into what listeners get. */
  shape: ((event: string, value: unknown) => unknown) | undefined;
  /** Events that are emitted here, in place of what the host tells. */
  readonly muted: Set<string> = new Set();
  /** The calls of listeners that have not ended. */
  readonly running: Set<{ event: string; ended: Promise<unknown>; ignoresErrors?: boolean }> = new Set();

  constructor(
    readonly owner: Owner,
    readonly dialect: DialectName,
    readonly known: readonly string[] | "any",
    readonly dialogs: DialogManner,
  ) {}

  /** The host hears of the first listener and the last, and of each that may change a dialog's answer. */
  #announce(event: string, isEdge: boolean): void {
    const listeners = [...this.#byEvent.get(event)!.keys()];
    const sources = this.dialogs.isForecast && event === "dialog" ? listeners.map(sourceOf) : undefined;
    const { kind, id } = this.owner;
    // The host tells of all that happens to an object that it has handed out.
    if ((!isEdge && !sources) || kind === "object") return;
    send({
      type: "listen",
      owner: { kind, id: id as number },
      dialect: this.dialect,
      event,
      isOn: listeners.length > 0,
      at: stackOf(captureSite()),
      ...sources && { sources },
    });
  }

  add(event: string, listener: Listener, once: boolean, isFirst = false): void {
    if (this.known !== "any" && !this.known.includes(event)) {
      throw new TypeError(
        `Cannot listen for "${event}": there is no such event\nNext: Use one of ${this.known.join(", ")}`,
      );
    }
    if (typeof listener !== "function") {
      throw new TypeError(`Cannot listen for "${event}": the listener is not a function`);
    }
    const earlier = this.#byEvent.get(event) ?? [];
    const listeners = new Map(isFirst ? [[listener, once], ...earlier] : earlier).set(listener, once);
    this.#byEvent.set(event, listeners);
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
  emit(event: string, told: unknown): Promise<unknown> {
    const value = this.shape ? this.shape(event, told) : told;
    return Promise.all([...this.#byEvent.get(event) ?? []].map(async ([listener, once]) => {
      if (once) this.remove(event, listener);
      const call = { event, ended: Promise.try(listener, value), ignoresErrors: false };
      this.running.add(call);
      await call.ended.catch((error) => call.ignoresErrors || Promise.reject(error)).finally(() =>
        this.running.delete(call)
      );
    }));
  }

  /** The object for a dialog that has closed, which is the one that listeners had while it was open. */
  answered(facts: Dialog, more: object): object {
    const { facts: asked, dialog } = this.#lastDialog ?? {};
    const isSame = asked?.type === facts.type && asked.message === facts.message;
    return isSame ? dialog! : dialogObject(facts, refuseAnswer, more);
  }

  /** Lets its listeners, and those of its context, answer a dialog. @param more Members that the dialect adds. */
  async askAbout(
    facts: Dialog,
    id: number,
    context: Listeners,
    more?: object,
  ): Promise<void> {
    const staysOpen = this.dialogs.staysOpen && [context, this].some((each) => each.#byEvent.get("dialog")?.size);
    let isAnswered = false;
    const reply = (answer?: DialogAnswer) => {
      if (isAnswered) refuseAnswer();
      isAnswered = true;
      send({ type: "return", id }, { value: encodeValue(answer) });
      return Promise.resolve();
    };
    const dialog = dialogObject(facts, reply, more);
    this.#lastDialog = { facts, dialog };
    await Promise.all([context, this].map((each) => each.emit("dialog", dialog)));
    // A listener may have passed the dialog on by resolving a promise.
    await nextTurn();
    if (!isAnswered && !staysOpen) reply();
  }
}
