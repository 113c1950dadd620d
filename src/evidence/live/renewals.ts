/** Volatile values that an answer gave and a later request used, such as a token or a hashed file name. */
import { diffArrays } from "diff";
import type { Canonicalizer } from "../canonical.ts";

const BETWEEN_VALUES = /[\s"'`<>()[\]{},;&?\\]+/;
const WORD_EDGE = /([^\w-])/;
/** A shorter value may be in a request by chance. */
const DISTINCTIVE_CHARS = 8;

function* replacements(then: string[], now: string[]): Generator<[string, string]> {
  if (then.length === now.length) {
    for (const [i, old] of then.entries()) if (old !== now[i]) yield [old, now[i]!];
    return;
  }
  const changes = diffArrays(then, now);
  for (const [i, { removed, value }] of changes.entries()) {
    const next = changes[i + 1];
    if (removed && next?.added && next.count === value.length) yield* replacements(value, next.value);
  }
}

/** Without the words that both start and end with, since a page spells a URL otherwise than the request does. */
function differingParts(old: string, fresh: string): [string, string] {
  const [then, now] = [old.split(WORD_EDGE), fresh.split(WORD_EDGE)];
  while (then.length > 1 && now.length > 1 && then[0] === now[0]) then.shift(), now.shift();
  while (then.length > 1 && now.length > 1 && then.at(-1) === now.at(-1)) then.pop(), now.pop();
  return [then.join(""), now.join("")];
}

export class Renewals {
  readonly #values = new Map<string, string>();

  constructor(readonly canonical: Canonicalizer) {}

  /** Takes two texts that are the same after `volatile`. */
  learn(then: string, now: string): void {
    if (then === now) return;
    const [left, right] = [then.split("\n"), now.split("\n")];
    // To cut a whole page into values would take far longer.
    const texts = left.length === right.length ? replacements(left, right) : [[then, now] as const];
    for (const [before, after] of texts) {
      for (const pair of replacements(before.split(BETWEEN_VALUES), after.split(BETWEEN_VALUES))) {
        const [old, fresh] = differingParts(...pair);
        if (old && !this.#values.has(old)) this.#values.set(old, fresh);
      }
    }
  }

  /** A URL or a header as a page would send it today. */
  apply(text: string): string {
    let result = text;
    for (const [old, fresh] of this.#values) {
      const spell = result.includes(old) ? String : encodeURIComponent;
      if (!result.includes(spell(old))) continue;
      const whole = new RegExp(`(?<![A-Za-z\\d])${RegExp.escape(spell(old))}(?![A-Za-z\\d])`, "g");
      const renewed = result.replace(whole, () => spell(fresh));
      if (old.length >= DISTINCTIVE_CHARS || this.canonical.text(renewed) === this.canonical.text(result)) {
        result = renewed;
      }
    }
    return result;
  }
}
