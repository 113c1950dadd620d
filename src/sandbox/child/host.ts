/** Makes calls on the host, and answers the host's calls back. */
import type { AsyncLocalStorage } from "node:async_hooks";
import { encodeValue, type Fidelity, fromStored, type Json } from "../../base/value_codec.ts";
import type { CallSetting, OwnSelectors } from "../../protocol/expect.ts";
import type { HostMessage } from "../../protocol/messages.ts";
import type { Receiver, SpokenRemote } from "../../protocol/objects.ts";
import type { MemberTraits } from "../../protocol/traits.ts";
import { memberNamed, type Vocabulary } from "../../protocol/vocabulary.ts";
import { abortedError, takeSignal } from "./abort.ts";
import { isInBranch } from "./branches.ts";
import { track } from "./call_tracking.ts";
import { send } from "./channel.ts";
import { isLeftover } from "./leftovers.ts";
import { nodeBuffer, nodeBuiltin } from "./node_builtins.ts";
import { captureSite, failAt, stackOf } from "./stack.ts";

type Sort = Pick<Receiver, "kind" | "dialect">;
type Callback = (...args: unknown[]) => unknown;

const NativePromise = Promise;
const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (fn: unknown) => string;

/** Our objects that stand for something of the host's. */
export const receivers: WeakMap<object, Receiver> = new WeakMap();

const shownSources = new WeakMap<object, string>();

/** Marks a function of ours as made for one of the script's, whose source the record then shows in its place. */
export function standIn(original: unknown, wrapper: Callback): Callback {
  shownSources.set(wrapper, typeof original === "function" ? sourceOf(original) : String(original));
  return wrapper;
}

/** Only a URL's text or the URL itself comes from the host. */
function patternTest(pattern: URLPattern): Callback {
  const { protocol, hostname, port, pathname, search, hash } = pattern;
  const description = `URLPattern(${JSON.stringify({ protocol, hostname, port, pathname, search, hash })})`;
  return standIn(description, (url) => pattern.test(`${url}`));
}

function carriable(thrown: unknown): unknown {
  return thrown instanceof Error || Object(thrown) !== thrown ? thrown : Deno.inspect(thrown);
}

export function toBuffer(value: unknown): unknown {
  return value instanceof Uint8Array ? nodeBuffer().from(value.buffer, value.byteOffset, value.length) : value;
}

/** What an assertion needs of its call. */
interface CallExtras extends Pick<CallSetting, "defaultTimeout"> {
  name?: string;
  /** Takes the call's error, and may throw another or none. */
  recover?(error: unknown): void;
  /** An argument whose own calls are part of this one. */
  encloses?: Callback;
}

export class Host {
  readonly #pending = new Map<number, { site: Error; resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #callbacks: Callback[] = [];
  readonly #callbackIds = new WeakMap<object, number>();
  selectors: OwnSelectors | undefined;
  /** Completes a call's arguments from a config. With undefined, the call is not made. */
  prepare: ((member: string, args: unknown[]) => unknown[] | undefined) | undefined;
  readonly #enclosingCalls = new WeakMap<Callback, number>();
  /** Follows a function across its awaits, to tell its calls from those made beside it. Loaded on first use. */
  #enclosing: AsyncLocalStorage<number> | undefined;
  #nextId = 0;

  /** @param adopt Makes the script's object for one of the host's. */
  constructor(readonly vocabulary: Vocabulary, readonly adopt: (remote: SpokenRemote) => unknown) {}

  #callsOf({ dialect, kind }: Sort): Record<string, MemberTraits> | undefined {
    return this.vocabulary.dialects[dialect]!.members[kind];
  }

  /** The calls that an object of this sort shows as members. */
  membersOf(sort: Sort): string[] {
    return Object.entries(this.#callsOf(sort) ?? {}).filter(([, { isInternal }]) => !isInternal).map(([name]) => name);
  }

  /**
   * @param on A promise stands for a handle that is on its way.
   * @param finish Shapes the result for the script.
   */
  call(
    on: Receiver | Promise<unknown>,
    member: string,
    given: unknown[],
    finish?: (value: unknown) => unknown,
    { recover, encloses, defaultTimeout, ...extras }: CallExtras = {},
  ): Promise<unknown> {
    if (isLeftover()) return new NativePromise(() => {});
    const id = this.#nextId++;
    const site = captureSite();
    const prepared = this.prepare ? this.prepare(member, given) : given;
    if (!prepared) return NativePromise.resolve();
    const { args, signal } = takeSignal(prepared);
    const sort: Sort = "kind" in on ? on : { kind: "handle", dialect: "script" };
    const { kind } = sort;
    const { effect = "reads", needsAwait, givesBuffer, fidelity } = memberNamed(this.#callsOf(sort), member) ?? {};
    const shape = finish ?? (givesBuffer ? toBuffer : undefined);
    const name = extras.name ?? (kind === "global" ? member : `${kind}.${member}`);
    if (encloses) this.#enclosingCalls.set(encloses, id);
    const within = this.#enclosing?.getStore();
    const setting: CallSetting = {
      ...within !== undefined && { within },
      ...defaultTimeout !== undefined && { defaultTimeout },
      ...isInBranch() && { inBranch: true },
      ...this.selectors && { selectors: this.selectors },
    };
    const begin = (receiver: unknown, ready: unknown[]) =>
      new NativePromise((resolve, reject) => {
        let encoded: Record<string, string>;
        if (signal?.aborted) return reject(abortedError(signal, site, name, effect));
        try {
          encoded = {
            on: this.#encode({ ...receiver as Receiver, ...setting }, "locator"),
            args: this.#encode(ready, "arguments", fidelity),
          };
        } catch (error) {
          return reject(failAt(site, "TypeError", `Cannot call ${name}: ${(error as Error).message}`));
        }
        const fail = (error: Error) => reject(signal?.aborted ? abortedError(signal, site, name, effect) : error);
        this.#pending.set(id, { site, resolve: (value) => resolve(shape ? shape(value) : value), reject: fail });
        send({ type: "call", id, member, at: stackOf(site) }, encoded);
        signal?.addEventListener("abort", () =>
          this.#pending.has(id) && send({ type: "abort", id, reason: "it was aborted" }));
      });

    // A forgotten await on an argument does no harm: we wait for it.
    let hasPromise = on instanceof NativePromise;
    for (let i = 0; i < args.length; i++) hasPromise ||= args[i] instanceof NativePromise;
    const work = hasPromise
      ? NativePromise.all([on, ...args]).then(([ready, ...rest]) =>
        begin(receivers.get(ready as object) ?? ready, rest)
      )
      : begin(on, args);
    if (needsAwait === "never") return work;
    // Only a wait cares, and each message wakes the host.
    const onAwaited = effect === "waits" ? () => send({ type: "awaited", id }) : undefined;
    return track({ name, site, onAwaited, effect, needsAwait }, recover ? work.catch(recover) : work);
  }

  decode(stored: Json | undefined): unknown {
    return fromStored(stored, (_, remote) => this.adopt(remote as SpokenRemote));
  }

  /** The calls under way will never settle, so whatever awaits them goes no further. */
  dropCalls(): void {
    this.#pending.clear();
  }

  onMessage(message: HostMessage): void {
    if (message.type === "result") this.#onResult(message);
    else if (message.type === "invoke") this.#onInvoke(message);
  }

  #onResult({ id, value, error }: Extract<HostMessage, { type: "result" }>): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (!pending) return;
    if (!error) return pending.resolve(this.decode(value));
    const { name, message, matcherResult } = error;
    const result = matcherResult &&
      { matcherResult: { ...fromStored(matcherResult, () => undefined) as object, message } };
    pending.reject(Object.assign(failAt(pending.site, name, message), result));
  }

  async #onInvoke({ id, fn, args, forValue }: Extract<HostMessage, { type: "invoke" }>): Promise<void> {
    try {
      const callback = this.#callbacks[fn]!;
      const invoke = () => callback(...this.decode(args) as unknown[]);
      const within = this.#enclosingCalls.get(callback);
      if (within !== undefined) this.#enclosing ??= new (nodeBuiltin("node:async_hooks").AsyncLocalStorage)();
      const value = await (within === undefined ? invoke() : this.#enclosing!.run(within, invoke));
      send({ type: "return", id }, { value: forValue ? this.#encode({ value }, "result", "exact") : `${!!value}` });
    } catch (error) {
      if (forValue) {
        send({ type: "return", id }, { value: this.#encode({ thrown: carriable(error) }, "error", "exact") });
      } else send({ type: "return", id, error: `${error}` });
    }
  }

  #encode(value: unknown, name: string, fidelity?: Fidelity): string {
    return encodeValue(
      value,
      (part) => {
        const receiver = receivers.get(part);
        if (receiver) return { type: "receiver", value: receiver };
        if (typeof part !== "function" && !(part instanceof URLPattern)) return undefined;
        const callback = typeof part === "function" ? part as Callback : patternTest(part);
        if (!this.#callbackIds.has(part)) {
          this.#callbackIds.set(part, this.#callbacks.length);
          this.#callbacks[this.#callbacks.length] = callback;
        }
        const source = shownSources.get(callback) ?? sourceOf(callback);
        return { type: "function", value: { source, id: this.#callbackIds.get(part) } };
      },
      name,
      fidelity,
    );
  }
}
