const LINE_FEED = 10;

export class LineTooLongError extends Error {
  override name = "LineTooLongError";
}

/**
 * Cuts a byte stream into lines at each LF, however the bytes were split on the way.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const splitter = new LineSplitter(100);
 * assert.deepEqual(splitter.push(new TextEncoder().encode("a\nb")), ["a"]);
 * assert.deepEqual(splitter.push(new TextEncoder().encode("c\n")), ["bc"]);
 * ```
 */
export class LineSplitter {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #rest = "";
  #restBytes = 0;

  constructor(readonly maxBytes: number) {}

  /** @throws {LineTooLongError} */
  push(chunk: Uint8Array): string[] {
    const lines: string[] = [];
    for (let start = 0; start < chunk.length;) {
      const found = chunk.indexOf(LINE_FEED, start);
      const end = found < 0 ? chunk.length : found;
      this.#restBytes += end - start;
      if (this.#restBytes > this.maxBytes) throw new LineTooLongError(`a line is over ${this.maxBytes} bytes long`);
      this.#rest += this.#decoder.decode(chunk.subarray(start, end), { stream: found < 0 });
      if (found < 0) break;
      lines.push(this.#rest);
      [this.#rest, this.#restBytes, start] = ["", 0, end + 1];
    }
    return lines;
  }
}
