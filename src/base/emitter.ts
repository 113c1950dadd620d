/** Typed events, delivered at once and in the order of subscription. */
export class Emitter<Events> {
  readonly #listeners = new Map<keyof Events, Set<(event: never) => void>>();

  /** @returns A function that ends the subscription. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** Passes on the events that `other` has listeners for now. @returns A function that ends that. */
  relayTo(other: Emitter<Events>): () => void {
    const stops = [...other.#listeners.keys()].map((name) => this.on(name, (event) => other.emit(name, event)));
    return () => stops.forEach((stop) => stop());
  }

  has(name: keyof Events): boolean {
    return !!this.#listeners.get(name)?.size;
  }

  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    for (const listener of this.#listeners.get(name) ?? []) listener(event as never);
  }
}

/** Wakes whoever waits for some state to change. */
export class Changes {
  #next: PromiseWithResolvers<void> | undefined;

  next(): Promise<void> {
    return (this.#next ??= Promise.withResolvers()).promise;
  }

  notify(): void {
    this.#next?.resolve();
    this.#next = undefined;
  }
}
