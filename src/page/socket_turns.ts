/** Keeps what a page does with a socket in order: while a Blob is being read, the rest waits behind it. */
export class Turns {
  #waiting: Promise<void> | undefined;

  get isWaiting(): boolean {
    return !!this.#waiting;
  }

  /** Calls `use` at once, unless `value` or an earlier one is still to come. */
  take<Value>(value: Value | Promise<Value>, use: (value: Value) => void): void {
    if (!this.#waiting && !(value instanceof Promise)) return use(value);
    const done = this.#waiting = Promise.all([value, this.#waiting]).then(([ready]) => use(ready)).catch(reportError)
      .finally(() => {
        if (this.#waiting === done) this.#waiting = undefined;
      });
  }
}

/** Bytes are copied at once, since the page may fill its buffer again. */
export function payloadOf(data: unknown): string | Uint8Array | Promise<Uint8Array> {
  if (data instanceof Blob) return data.arrayBuffer().then((buffer) => new Uint8Array(buffer));
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
  return data instanceof ArrayBuffer ? new Uint8Array(data).slice() : `${data}`.toWellFormed();
}
