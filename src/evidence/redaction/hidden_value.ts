/** Replaces values by their placeholders wherever they occur, and puts them back. */
import { Base64Needle, type Base64Span, fromNeighbour, inStyle, toNeighbour } from "./base64.ts";
import { encode, tagOf } from "./encodings.ts";
import { Needle, type Span } from "./needle.ts";
import { ANY_PLACEHOLDER, placeholder } from "./placeholders.ts";

export interface Scrubbing {
  /** Say in each placeholder how its value was encoded. The text must be bytes, as from `toBinary`. */
  isTagged?: boolean;
  /** A sticky expression for what follows where a text was cut. A value's beginning goes too, if it ends there. */
  cut?: RegExp;
}

interface Finding {
  hidden: HiddenValue;
  span: Span | Base64Span;
  /** The encoding inside the base64. */
  inner?: string;
}

/** As in Basic credentials, by `btoa`, in a JWT, and by `btoa(encodeURIComponent(…))`. */
const INSIDE_BASE64 = ["", "latin1", "json", "url"];
const MAX_NESTING = 20;

export class HiddenValue {
  readonly #needles: Needle[];
  readonly #inBase64: { inner: string; needle: Base64Needle }[];

  constructor(readonly name: string, readonly value: string) {
    const exact = ["utf16", "hex"].map((tag) => new Needle(encode(value, tag), "exact"));
    this.#needles = [new Needle(value, "text"), ...exact];
    const distinct = new Map(INSIDE_BASE64.toReversed().map((inner) => [encode(value, inner), inner]));
    this.#inBase64 = [...distinct].flatMap(([binary, inner]) =>
      [0, 1, 2].map((offset) => ({ inner, needle: new Base64Needle(binary, offset) }))
    );
  }

  *findIn(text: string, cut?: RegExp): Generator<Finding> {
    for (const needle of this.#needles) for (const span of needle.findIn(text, cut)) yield { hidden: this, span };
    for (const { inner, needle } of this.#inBase64) {
      for (const span of needle.findIn(text, cut)) yield { hidden: this, span, inner };
    }
  }
}

export function scrub(text: string, values: readonly HiddenValue[], how: Scrubbing = {}, depth = 0): string {
  const findings = values.flatMap((hidden) => [...hidden.findIn(text, how.cut)]);
  if (!findings.length) return text;
  const standing = [...text.matchAll(ANY_PLACEHOLDER)];
  const isInPlaceholder = ({ start, end }: Span) =>
    standing.some((found) => found.index <= start && end <= found.index + found[0].length);

  const replacement = ({ hidden: { name, value }, span, inner }: Finding) => {
    if (!("before" in span)) {
      return placeholder(name, how.isTagged ? tagOf(value, text.slice(span.start, span.end)) : "");
    }
    const before = toNeighbour(span.before);
    const after = depth < MAX_NESTING ? toNeighbour(scrub(span.after, values, how, depth + 1)) : "";
    const tag = how.isTagged ? [span.style, before.length, after.length, inner].join("-") : "";
    return before + placeholder(name, tag) + after;
  };

  let [result, at] = ["", 0];
  for (const finding of findings.sort((a, b) => a.span.start - b.span.start || b.span.end - a.span.end)) {
    const { start, end } = finding.span;
    if (end <= at || isInPlaceholder(finding.span)) continue;
    result += text.slice(at, Math.max(at, start)) + replacement(finding);
    at = end;
  }
  return result + text.slice(at);
}

/** The reverse of a tagged {@link scrub}. A placeholder whose name is not in `values` stays. */
export function unscrub(binary: string, values: ReadonlyMap<string, string>): string {
  const names = [...values.keys()].sort((a, b) => b.length - a.length).join("|");
  const anyName = new RegExp(`__redacted(?:-([a-z0-9-]+))?\\.(${names})__`, "g");
  const unquoted = binary.replace(
    /"([-\d.]*__redacted-number\.([\w-]+?)__[-+\d.eE]*)"/g,
    (whole, number, name) => values.has(name) ? number : whole,
  );
  let [result, at] = ["", 0];
  for (const { 0: found, 1: tag = "", 2: name, index } of unquoted.matchAll(anyName)) {
    const [style, beforeLength, afterLength, inner = ""] = tag.split("-");
    const start = Math.max(at, index - (Number(beforeLength) || 0));
    result += unquoted.slice(at, start);
    at = index + found.length + (Number(afterLength) || 0);
    const value = values.get(name!)!;
    if (!tag.startsWith("base64")) result += encode(value, tag);
    else {
      const after = unscrub(fromNeighbour(unquoted.slice(index + found.length, at)), values);
      result += inStyle(fromNeighbour(unquoted.slice(start, index)) + encode(value, inner) + after, style!);
    }
  }
  return result + unquoted.slice(at);
}
