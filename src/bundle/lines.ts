import { lastIndexUpTo } from "../base/sorted.ts";

/** Converts between offsets and 1-based positions, with the line breaks that V8 and source maps count. */
export class Lines {
  readonly #starts = [0];
  readonly #length: number;

  constructor(text: string) {
    this.#length = text.length;
    for (const found of text.matchAll(/\r\n|[\n\r\u2028\u2029]/g)) this.#starts.push(found.index + found[0].length);
  }

  offsetOf(line: number, column: number): number | undefined {
    const start = this.#starts[line - 1];
    if (start === undefined || column < 1) return undefined;
    return Math.min(start + column - 1, (this.#starts[line] ?? this.#length + 1) - 1);
  }

  positionOf(offset: number): { line: number; column: number } {
    const index = Math.max(0, lastIndexUpTo(this.#starts, offset, (start) => start));
    return { line: index + 1, column: offset - (this.#starts[index] ?? 0) + 1 };
  }
}
