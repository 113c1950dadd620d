/** Pieces of a value, as a diff, a code frame or a parser's complaint leaves them in text for people. */
import type { HiddenValue } from "./hidden_value.ts";
import { ANY_PLACEHOLDER, placeholder } from "./placeholders.ts";

const PIECE_CHARS = 10;
const LINE_CHARS = 6;

export class Fragments {
  readonly #pieces = new Map<string, string>();
  readonly #shortLines = new Map<string, string>();

  constructor(values: readonly HiddenValue[]) {
    for (const { name, value } of values) {
      for (const line of value.split("\n").map((each) => each.trim())) {
        if (line.length >= LINE_CHARS && line.length < PIECE_CHARS && line !== value) this.#shortLines.set(line, name);
        for (const text of [line, JSON.stringify(line).slice(1, -1)]) {
          for (let at = 0; at + PIECE_CHARS <= text.length; at++) {
            this.#pieces.set(text.slice(at, at + PIECE_CHARS), name);
          }
        }
      }
    }
  }

  scrub(text: string): string {
    const between = text.split(new RegExp(`(${ANY_PLACEHOLDER.source})`));
    return between.map((part, index) => index % 2 ? part : this.#scrubPart(part)).join("");
  }

  #scrubPart(text: string): string {
    let [result, end] = ["", 0];
    for (let at = 0; at + PIECE_CHARS <= text.length; at++) {
      const name = this.#pieces.get(text.slice(at, at + PIECE_CHARS));
      if (!name) continue;
      if (at >= end) result += text.slice(end, at) + placeholder(name);
      end = at + PIECE_CHARS;
    }
    result += text.slice(end);
    for (const [line, name] of this.#shortLines) result = result.replaceAll(line, placeholder(name));
    return result;
  }
}
