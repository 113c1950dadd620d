/** Makes calls on the host, and answers the host's calls back. */
import { encodeValue, fromStored, type Json } from "../../base/value_codec.ts";
import type { HostMessage, Receiver, Remote } from "../messages.ts";
import { track } from "./call_tracking.ts";
import { send } from "./channel.ts";
import { captureSite, failAt, stackOf } from "./stack.ts";

type Callback = (...args: unknown[]) => unknown;

const NativePromise = Promise;
const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (fn: unknown) => string;

/** Our objects that stand for something of the host's. */
export const receivers: WeakMap<object, Receiver> = new WeakMap();

export class Host {
  readonly #pending = new Map<number, { site: Error; resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #callbacks: Callback[] = [];
  #nextId = 0;

  /** @param adopt Makes the script's object for one of the host's. */
  constructor(readonly adopt: (remote: Remote) => unknown) {}

  /**
   * @param on A promise stands for a handle that is on its way.
   * @param finish Shapes the result for the script.
   */
  call(
    on: Receiver | Promise<unknown>,
    member: string,
    args: unknown[],
    finish?: (value: unknown) => unknown,
  ): Promise<unknown> {
    const id = this.#nextId++;
    const site = captureSite();
    const kind = "kind" in on ? on.kind : "handle";
    const name = kind === "global" ? member : `${kind}.${member}`;
    const begin = (receiver: unknown, ready: unknown[]) =>
      new NativePromise((resolve, reject) => {
        let encoded: Record<string, string>;
        try {
          encoded = { on: this.#encode(receiver, "locator"), args: this.#encode(ready, "arguments") };
        } catch (error) {
          return reject(failAt(site, "TypeError", `Cannot call ${name}: ${(error as Error).message}`));
        }
        this.#pending.set(id, { site, resolve: (value) => resolve(finish ? finish(value) : value), reject });
        send({ type: "call", id, member, at: stackOf(site) }, encoded);
      });

    // A forgotten await on an argument does no harm: we wait for it.
    let hasPromise = on instanceof NativePromise;
    for (let i = 0; i < args.length; i++) hasPromise ||= args[i] instanceof NativePromise;
    const work = hasPromise
      ? NativePromise.all([on, ...args]).then(([ready, ...rest]) =>
        begin(receivers.get(ready as object) ?? ready, rest)
      )
      : begin(on, args);
    return track({ name, site, onAwaited: () => send({ type: "awaited", id }) }, work);
  }

  decode(stored: Json | undefined): unknown {
    return fromStored(stored, (_, remote) => this.adopt(remote as Remote));
  }

  onResult({ id, value, error }: Extract<HostMessage, { type: "result" }>): void {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) pending?.reject(failAt(pending.site, error.name, error.message));
    else pending?.resolve(this.decode(value));
  }

  async onInvoke({ id, fn, args }: Extract<HostMessage, { type: "invoke" }>): Promise<void> {
    try {
      const value = await this.#callbacks[fn]!(...this.decode(args) as unknown[]);
      send({ type: "return", id, value: !!value });
    } catch (error) {
      send({ type: "return", id, error: `${error}` });
    }
  }

  #encode(value: unknown, name: string): string {
    return encodeValue(value, (part) => {
      const receiver = receivers.get(part);
      if (receiver) return { type: "receiver", value: receiver };
      if (typeof part !== "function") return undefined;
      this.#callbacks[this.#callbacks.length] = part as Callback;
      return { type: "function", value: { source: sourceOf(part), id: this.#callbacks.length - 1 } };
    }, name);
  }
}
