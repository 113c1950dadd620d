import { decodeValue } from "../../base/value_codec.ts";
import type { Cursors, Line, Stream } from "../../page/cmux/wire.ts";
import { lineSchema } from "./replies.ts";

const CONFIRMED_DOCUMENTS = 8;

export function parseLine(text: string): Line[] {
  try {
    return [lineSchema.parse(decodeValue(text))];
  } catch {
    // The page has broken something that the hook relies on. That costs one line, not the spec.
    return [];
  }
}

/** Puts pages' logs back together from pieces that overlap and arrive in any order. Each line comes out once. */
export class Inbox {
  readonly #logs = new Map<string, { length: number; rest: string }>();

  get cursors(): Cursors {
    return Object.fromEntries([...this.#logs].slice(-CONFIRMED_DOCUMENTS).map(([doc, { length }]) => [doc, length]));
  }

  take({ doc, start, text }: Stream): Line[] {
    const log = this.#logs.get(doc) ?? { length: start, rest: "" };
    this.#logs.set(doc, log);
    const fresh = start <= log.length ? text.slice(log.length - start) : "";
    log.length += fresh.length;
    const parts = fresh.split("\n");
    parts[0] = log.rest + parts[0];
    log.rest = parts.pop()!;
    return parts.flatMap(parseLine);
  }
}
