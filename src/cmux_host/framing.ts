import { LineTooLongError } from "../base/lines.ts";

const PIECE_BYTES = 4095;
const MAX_LINE_CHARS = 16 * 1024 * 1024;

/**
 * Cuts input into lines as cmux does, with its faults: CR LF ends no line, and older releases drop each piece of input
 * that is not UTF-8 by itself.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const framer = new Framer(true);
 * assert.deepEqual(framer.push(new TextEncoder().encode("a\r\nb\nc")), ["a\r\nb"]);
 * ```
 */
export class Framer {
  readonly #decoder: TextDecoder;
  #line = "";
  #afterReturn = false;

  constructor(readonly decodesLines: boolean) {
    this.#decoder = new TextDecoder("utf-8", { fatal: !decodesLines, ignoreBOM: true });
  }

  /** @throws {LineTooLongError} */
  push(bytes: Uint8Array): string[] {
    const lines: string[] = [];
    for (const [index, part] of this.#decode(bytes).split("\n").entries()) {
      if (index > 0) {
        if (!this.#afterReturn) lines.push(this.#line);
        this.#line = this.#afterReturn ? `${this.#line}\n` : "";
        this.#afterReturn = false;
      }
      this.#line += part;
      if (part) this.#afterReturn = part.endsWith("\r");
      if (this.decodesLines && this.#line.length > MAX_LINE_CHARS) throw new LineTooLongError("a line is over 16 MiB");
    }
    return lines;
  }

  #decode(bytes: Uint8Array): string {
    if (this.decodesLines) return this.#decoder.decode(bytes, { stream: true });
    let text = "";
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      try {
        text += this.#decoder.decode(bytes.subarray(start, start + PIECE_BYTES));
      } catch { /* Dropped without a word, as in cmux. */ }
    }
    return text;
  }
}
