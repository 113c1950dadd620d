/** Joins a script's process to its tab: calls one way, and results, state and events the other. */
import * as z from "zod";
import { explain, messageOf, type SourcePosition, TabspecError } from "../base/errors.ts";
import { fromStored, type Json } from "../base/value_codec.ts";
import type { Dialog, DialogAnswer } from "../page/dialog_policy.ts";
import { SUPPLIES_CALL } from "../sandbox/expect_wire.ts";
import type { Dialect, EventName, HostMessage, ScriptMessage, Stack } from "../sandbox/messages.ts";
import { unsupported } from "../tab/capabilities.ts";
import { ScriptFunction } from "../tab/page_function.ts";
import type { Tab } from "../tab/tab.ts";
import type { CallNotes, SpecContext } from "./definition.ts";
import { handConsoleLine, toPageError } from "./event_calls.ts";
import { InnerCalls } from "./expect/inner_calls.ts";
import { expectSupplies } from "./expect/mod.ts";
import { RETRYING_CALLS } from "./expect/retrying.ts";
import { performCall } from "./perform.ts";
import { PageListeners } from "./playwright/page_listeners.ts";
import { receiverSchema, ScriptObject, settingSchema } from "./receivers.ts";

const functionSchema = z.object({ source: z.string(), id: z.number() });
const dialogAnswerSchema = z.object({ accepted: z.boolean(), promptText: z.string().optional() }).optional();

export interface RunningCall {
  at: Stack;
  /** Resolves when the call has ended, with its error if it failed. */
  ended: Promise<TabspecError | undefined>;
}

export interface BridgeOptions {
  send(message: HostMessage): void;
  locate(at: Stack): SourcePosition | undefined;
  /** Ends the spec for something that is not a call, and so cannot be caught. */
  fail(error: TabspecError, at: Stack): void;
  /** For the calls that begin now. */
  signal(): AbortSignal;
}

export class Bridge {
  readonly running: Map<number, RunningCall & { onAwaited(): void }> = new Map();
  /** Where the script last made a call. */
  lastAt: Stack = [];
  readonly #questions = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #listening = new Set<string>();
  /** By the id of the assertion that they are made in. */
  readonly #innerCalls = new Map<number, InnerCalls>();
  #nextQuestion = 0;

  readonly #pageListeners: PageListeners;

  constructor(readonly spec: SpecContext, readonly options: BridgeOptions) {
    spec.remotes.settings.baseUrl = spec.network.baseUrl;
    this.#pageListeners = new PageListeners(spec.remotes, options, (...about) => this.#askAbout(...about));
  }

  /** Makes `tab` known to the script, and keeps it so. */
  adopt(tab: Tab): void {
    const { remotes } = this.spec;
    const id = remotes.tabs.push(tab) - 1;
    const { events } = tab.driver;
    const sendState = () => this.options.send({ type: "state", state: remotes.stateOf(tab) });
    const emit = async (event: EventName, make: () => unknown) => {
      if (!this.#listening.has(`${id} ${event}`)) return;
      this.options.send({ type: "event", tab: id, event, value: remotes.forScript(await make()) });
    };
    if (id > 0) sendState();
    for (const name of ["framesChanged", "viewportChanged", "closed"] as const) events.on(name, sendState);
    events.on(
      "response",
      (exchange) => exchange.type === "preflight" || emit("response", () => remotes.handResponse(exchange)),
    );
    events.on("console", (line) => emit("console", () => handConsoleLine(line)));
    events.on("pageError", ({ message }) => emit("pageerror", () => toPageError(message)));
    events.on("download", (download) => emit("download", () => remotes.handDownload(download)));
    tab.events.on("popup", (popup) => {
      this.adopt(popup);
      emit("popup", () => remotes.handTab(popup, "page"));
    });
  }

  /** Takes those of a script's messages that are about calls and listeners. */
  take(message: ScriptMessage): void {
    if (message.type === "call") this.#onCall(message);
    else if (message.type === "awaited") this.running.get(message.id)?.onAwaited();
    else if (message.type === "listen") this.#onListen(message);
    else if (message.type === "return") {
      const question = this.#questions.get(message.id);
      this.#questions.delete(message.id);
      if (message.error === undefined) question?.resolve(message.value);
      else question?.reject(new TabspecError(`the predicate threw ${message.error}`));
    }
  }

  #onCall({ id, on, member, args, at }: Extract<ScriptMessage, { type: "call" }>): void {
    const { send, locate } = this.options;
    if (member === SUPPLIES_CALL) {
      return send({ type: "result", id, value: { ...expectSupplies(this.spec.actionTimeoutMs) } });
    }
    const { promise: awaited, resolve: onAwaited } = Promise.withResolvers<void>();
    this.lastAt = at;
    const notes: CallNotes = {};
    const { within, defaultTimeout } = settingSchema.safeParse(on).data ?? {};
    const siblings = within === undefined ? undefined : this.#innerCalls.get(within);
    const signal = siblings?.signal ?? this.options.signal();
    if (Object.hasOwn(RETRYING_CALLS, member)) this.#innerCalls.set(id, new InnerCalls(notes, signal));
    const spec: SpecContext = {
      ...this.spec,
      notes,
      recorder: siblings?.recorderFor(this.spec.recorder) ?? this.spec.recorder,
      actionTimeoutMs: defaultTimeout ?? this.spec.actionTimeoutMs,
    };
    const perform = async () => {
      try {
        if (signal.aborted) throw new TabspecError(`Cannot call ${member}: ${messageOf(signal.reason)}`);
        const receiver = receiverSchema.parse(this.#decode(on));
        const request = {
          receiver,
          member,
          args: z.array(z.unknown()).parse(this.#decode(args, receiver)),
          position: locate(at),
          awaited,
          signal,
        };
        send({ type: "result", id, value: await performCall(spec, request) });
      } catch (thrown) {
        const cause = thrown instanceof z.ZodError ? z.prettifyError(thrown) : messageOf(thrown);
        const error = thrown instanceof TabspecError ? thrown : new TabspecError(`Cannot call ${member}: ${cause}`);
        if (notes.reword) error.message = notes.reword(error.message);
        await this.#innerCalls.get(id)?.cutOff();
        send({
          type: "result",
          id,
          error: { name: error.name === "TabspecError" ? "Error" : error.name, message: explain(error) },
        });
        return error;
      }
    };
    const ended = perform().finally(() => this.running.delete(id));
    this.running.set(id, { at, onAwaited, ended });
    siblings?.add(ended);
  }

  async #askAbout(dialog: Dialog, tab: number, { playwright }: Dialect): Promise<DialogAnswer | undefined> {
    const value = this.spec.remotes.forScript(dialog);
    const answer = await this.#ask((id) => ({ type: "event", id, tab, event: "dialog", value, playwright }));
    return dialogAnswerSchema.parse(fromStored(answer));
  }

  #onListen(message: Extract<ScriptMessage, { type: "listen" }>): void {
    const { tab: id, event, isOn, at } = message;
    try {
      if (message.playwright) return this.#pageListeners.update(message);
      if (isOn) this.#listening.add(`${id} ${event}`);
      else this.#listening.delete(`${id} ${event}`);
      const { driver } = this.spec.remotes.tab(id);
      if (event === "popup" && driver.lacks.has("popups")) throw unsupported("popups");
      if (event === "dialog") driver.handleDialogs(isOn ? (dialog) => this.#askAbout(dialog, id, {}) : undefined);
    } catch (error) {
      const next = error instanceof TabspecError ? error.next : undefined;
      this.options.fail(new TabspecError(`Cannot listen for "${event}": ${messageOf(error)}`, { next }), at);
    }
  }

  #ask(make: (id: number) => HostMessage): Promise<unknown> {
    const [id, question] = [this.#nextQuestion++, Promise.withResolvers<unknown>()];
    this.#questions.set(id, question);
    this.options.send(make(id));
    return question.promise;
  }

  /** Lets go of whatever waits for a script that has ended. */
  close(): void {
    for (const question of this.#questions.values()) question.resolve(undefined);
  }

  #decode(stored: Json, dialect?: Dialect): unknown {
    return fromStored(stored, (type, value) => {
      if (type === "receiver") return new ScriptObject(receiverSchema.parse(value));
      const { source, id: fn } = functionSchema.parse(value);
      return new ScriptFunction(
        source,
        (...args) => this.#ask((id) => ({ type: "invoke", id, fn, args: this.spec.remotes.forScript(args, dialect) })),
      );
    });
  }
}
