/** Joins a script's process to its browser: calls one way, and results, state and events the other. */
import * as z from "zod";
import { explain, messageOf, type SourcePosition, TabspecError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { fromStored, type Json } from "../../base/value_codec.ts";
import { SUPPLIES_CALL } from "../../protocol/expect.ts";
import type { HostMessage, ScriptMessage, Stack } from "../../protocol/messages.ts";
import { type DialectName, GLOBAL } from "../../protocol/objects.ts";
import { memberNamed } from "../../protocol/vocabulary.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Dialect, Member } from "./dialect.ts";
import { EnclosedCalls } from "./enclosed_calls.ts";
import { Listeners, type ScriptLine } from "./listeners.ts";
import { performCall } from "./pipeline.ts";
import { Places } from "./places.ts";
import { receiverSchema, ScriptObject, settingSchema } from "./receivers.ts";
import { Remotes } from "./remotes.ts";
import type { CallNotes, SpecScope } from "./scope.ts";
import { expectSupplies } from "./supplies.ts";

const functionSchema = z.object({ source: z.string(), id: z.number() });
const outcomeSchema = z.object({ value: z.unknown().optional(), thrown: z.unknown().optional() }).default({});

type CallMessage = Extract<ScriptMessage, { type: "call" }>;

export interface RunningCall {
  at: Stack;
  /** Resolves when the call has ended, with its error if it failed. */
  ended: Promise<TabspecError | undefined>;
}

interface Performing {
  notes: CallNotes & { remarkOn?(message: string): string | undefined };
  awaited: Promise<void>;
  siblings: EnclosedCalls | undefined;
  defaultTimeout: number | undefined;
  inBranch: true | undefined;
  /** Aborted by the script's own signal. */
  stop: AbortSignal;
}

export interface BridgeOptions extends Omit<ScriptLine, "ask"> {
  dialects: Record<DialectName, Dialect>;
  locate(at: Stack): SourcePosition | undefined;
}

export class Bridge {
  readonly remotes: Remotes;
  readonly running: Map<number, RunningCall & { onAwaited(): void; stop: AbortController }> = new Map();
  /** Where the script last made a call. */
  lastAt: Stack = [];
  readonly #places: Places;
  readonly #listeners: Listeners;
  readonly #subscriptions = new DisposableStack();
  readonly #questions = new Map<number, PromiseWithResolvers<unknown>>();
  /** By the id of the call that they are part of. */
  readonly #enclosed = new Map<number, EnclosedCalls>();
  #nextQuestion = 0;

  /** @param spec It may be changed between calls, as for the next script on the same tab. */
  constructor(public spec: SpecScope, readonly options: BridgeOptions) {
    const { browser } = spec;
    this.remotes = new Remotes(browser);
    this.#places = new Places(this.remotes, (name) => options.dialects[name].selectors);
    const line = { ...options, ask: (make: (id: number) => HostMessage) => this.#ask(make) };
    this.#listeners = this.#subscriptions.use(new Listeners(this.remotes, options.dialects, line));
    for (const tab of browser.tabs) this.#keepInformed(tab);
    this.#subscriptions.defer(browser.events.on("tab", (tab) => this.#keepInformed(tab)()));
  }

  /** Tells the script of each change to what it can ask of `tab` without waiting. @returns What tells it. */
  #keepInformed(tab: Tab): () => void {
    const sendState = () => this.options.send({ type: "state", state: this.remotes.stateOf(tab) });
    for (const name of ["framesChanged", "workersChanged", "viewportChanged", "closed"] as const) {
      this.#subscriptions.defer(tab.driver.events.on(name, sendState));
    }
    return sendState;
  }

  /** Takes those of a script's messages that are about calls and listeners. */
  take(message: ScriptMessage): void {
    if (message.type === "call") this.#onCall(message);
    else if (message.type === "awaited") this.running.get(message.id)?.onAwaited();
    else if (message.type === "abort") this.running.get(message.id)?.stop.abort(new TabspecError(message.reason));
    else if (message.type === "listen") this.#listeners.update(message);
    else if (message.type === "return") {
      const question = this.#questions.get(message.id);
      this.#questions.delete(message.id);
      if (message.error === undefined) question?.resolve(message.value);
      else question?.reject(new TabspecError(`the predicate threw ${message.error}`));
    }
  }

  #onCall(message: CallMessage): void {
    const { id, on, member, at } = message;
    const { send } = this.options;
    if (member === SUPPLIES_CALL) return send({ type: "result", id, value: expectSupplies(this.spec.actionTimeoutMs) });
    const { promise: awaited, resolve: onAwaited } = Promise.withResolvers<void>();
    this.lastAt = at;
    const [notes, stop] = [{} as Performing["notes"], new AbortController()];
    const { within, defaultTimeout, inBranch, selectors } = settingSchema.safeParse(on).data ?? {};
    this.remotes.selectors = selectors;
    const siblings = within === undefined ? undefined : this.#enclosed.get(within);
    const ended = this.#perform(message, { notes, awaited, siblings, defaultTimeout, inBranch, stop: stop.signal })
      .then(
        (value) => void send({ type: "result", id, value }),
        async (thrown) => {
          const cause = thrown instanceof z.ZodError ? z.prettifyError(thrown) : messageOf(thrown);
          const error = thrown instanceof TabspecError ? thrown : new TabspecError(`Cannot call ${member}: ${cause}`);
          if (notes.reword) error.message = notes.reword(error.message);
          await this.#enclosed.get(id)?.cutOff();
          const name = error.name === "TabspecError" ? "Error" : error.name;
          const message = [explain(error), ...[notes.remarkOn?.(error.message) ?? []].flat()].join("\n");
          const matcherResult = notes.matcherResult && !this.options.signal().aborted
            ? this.remotes.forRecord(await notes.matcherResult())
            : undefined;
          send({ type: "result", id, error: { name, message, matcherResult } });
          return error;
        },
      ).finally(() => this.running.delete(id));
    this.running.set(id, { at, onAwaited, ended, stop });
    siblings?.add(ended);
  }

  async #perform(
    { id, on, member: key, args, at }: CallMessage,
    { notes, awaited, siblings, defaultTimeout, inBranch, stop }: Performing,
  ): Promise<Json> {
    const signal = siblings?.signal ?? this.options.signal();
    if (signal.aborted) throw new TabspecError(`Cannot call ${key}: ${messageOf(signal.reason)}`);
    const receiver = receiverSchema.parse(this.#decode(on, GLOBAL.dialect));
    const dialect = this.options.dialects[receiver.dialect];
    const member = memberNamed<Member>(dialect.members[receiver.kind], key);
    const name = member?.name ?? (receiver.kind === "global" ? key : `${receiver.kind}.${key}`);
    if (!member) throw new TabspecError(`Cannot call ${name}: there is no such call`);
    if (member.enclosesCalls) this.#enclosed.set(id, new EnclosedCalls(notes, signal));

    const given = z.array(z.unknown()).parse(this.#decode(args, receiver.dialect));
    const selector = member.takesSelector && typeof given[0] === "string" ? given[0] : undefined;
    notes.remarkOn = (message) => dialect.remarkOn?.({ ...member, name, receiver, selector }, message);
    using progress = new Progress(signal);
    stop.onabort = () => progress.abort(stop.reason);
    return await performCall({
      ...this.spec,
      actionTimeoutMs: defaultTimeout ?? this.spec.actionTimeoutMs,
      remotes: this.remotes,
      places: this.#places,
      ...{ dialect, member, name, receiver, progress, awaited, notes, inBranch },
      given,
      position: this.options.locate(at),
      origin: () => this.options.locate(at.toReversed()),
      enclosing: siblings?.outer,
    }) as Json;
  }

  #ask(make: (id: number) => HostMessage): Promise<unknown> {
    const [id, question] = [this.#nextQuestion++, Promise.withResolvers<unknown>()];
    this.#questions.set(id, question);
    this.options.send(make(id));
    return question.promise;
  }

  /** Lets go of whatever waits for a script that has ended. */
  close(): void {
    this.#subscriptions.dispose();
    for (const question of this.#questions.values()) question.resolve(undefined);
  }

  /** @param dialect That of the objects which a function among them is called with. */
  #decode(stored: Json, dialect: DialectName): unknown {
    return fromStored(stored, (type, value) => {
      if (type === "receiver") return new ScriptObject(receiverSchema.parse(value));
      const { source, id: fn } = functionSchema.parse(value);
      const invoke = (args: unknown[], forValue?: true) =>
        this.#ask((id) => ({
          type: "invoke",
          id,
          fn,
          args: this.remotes.forScript(args, dialect, forValue && "exact"),
          forValue,
        }));
      const call = async (...args: unknown[]) =>
        outcomeSchema.parse(this.#decode(await invoke(args, true) as Json, dialect));
      return new ScriptFunction(source, (...args) => invoke(args), { id: fn, call });
    });
  }
}
