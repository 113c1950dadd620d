import { type Session, timeoutError } from "./session.ts";

type Listener = (value: never) => unknown;
type Predicate = (value: never) => boolean | Promise<boolean>;

/** The event methods of a page. */
export abstract class Listeners {
  #entries: { event: string; listener: Listener; isOnce: boolean }[] = [];

  abstract readonly _session: Pick<Session<never>, "bridge" | "timeouts">;

  protected abstract _onListenersChanged(): void;

  #add(event: string, listener: Listener, isOnce: boolean): this {
    this.#entries.push({ event, listener, isOnce });
    this._session.bridge.ifTimedOut(() => this.off(event, listener));
    this._onListenersChanged();
    return this;
  }

  on(event: string, listener: Listener): this {
    return this.#add(event, listener, false);
  }

  once(event: string, listener: Listener): this {
    return this.#add(event, listener, true);
  }

  off(event: string, listener: Listener): this {
    this.#entries = this.#entries.filter((entry) => entry.event !== event || entry.listener !== listener);
    this._onListenersChanged();
    return this;
  }

  removeAllListeners(event?: string): this {
    this.#entries = this.#entries.filter((entry) => event && entry.event !== event);
    this._onListenersChanged();
    return this;
  }

  listenerCount(event: string): number {
    return this.#entries.filter((entry) => entry.event === event).length;
  }

  /** @returns Whether anyone listened. What a listener throws is printed as an unhandled rejection. */
  emit(event: string, value: unknown): boolean {
    const entries = this.#entries.filter((entry) => entry.event === event);
    for (const { listener, isOnce } of entries) {
      if (isOnce) this.off(event, listener);
      new Promise((resolve) => resolve(listener(value as never)));
    }
    return entries.length > 0;
  }

  waitForEvent(event: string, options: Predicate | { predicate?: Predicate; timeout?: number } = {}): Promise<unknown> {
    const { predicate, timeout = this._session.timeouts.action } = typeof options === "function"
      ? { predicate: options }
      : options;
    const { promise, resolve, reject } = Promise.withResolvers();
    const hear = (value: never) => {
      new Promise((decide) => decide(!predicate || predicate(value))).then((isIt) => isIt && resolve(value), reject);
    };
    const onClose = () => event === "close" || reject(new Error("Target page, context or browser has been closed"));
    const timer = timeout
      ? setTimeout(() => reject(timeoutError(`page.waitForEvent("${event}")`, timeout)), timeout)
      : undefined;
    this.on(event, hear).on("close", onClose);
    return promise.finally(() => {
      clearTimeout(timer);
      this.off(event, hear).off("close", onClose);
    });
  }
}
