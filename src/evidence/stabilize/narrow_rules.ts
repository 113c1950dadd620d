/** The narrowest rules that cover what differs between two versions of a text. */
import { inOneOrder, jsonLiterals, jsonPathText, type PlacedRule, VOLATILE } from "../volatile.ts";
import { type Spot, spotsIn, tokensOf } from "./spots.ts";

export type Samples = [string, string];

export interface Narrowed {
  /** They do not say yet where they apply. */
  rules: { rule: PlacedRule; samples: Samples }[];
  /** The first difference that no rule should hide. */
  other?: Samples;
}

export type TextKind = "url" | "form" | "body" | "header" | "step";

/** A long word, or two short ones. */
const TELLING_ANCHOR = /\p{L}{8}|\p{L}{2}\P{L}+\p{L}{2}/u;
const MAX_ANCHOR_CHARS = 60;
const LONG_TOKEN_CHARS = 12;
const MAX_ITEM_KINDS = 12;

export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\r/g, "\\r").replace(/\n/g, "\\n").replace(/\t/g, "\\t");
}

function hidesOnlyWhatVaries(pattern: string, texts: Samples): boolean {
  const [then, now] = texts.map((text) => [...text.match(new RegExp(pattern, "g")) ?? []]) as [string[], string[]];
  return then.length === now.length && then.every((value, i) => value !== now[i]);
}

/** Anchors a value by the text before it, and takes more of that until no steady value matches too. */
function patternFor(spot: Spot, from: number, texts: Samples): string | undefined {
  const start = Math.max(from, spot.at - MAX_ANCHOR_CHARS);
  // What a rule has put there is not in the text that rules are given.
  const before = texts[0].slice(start, spot.at).split(VOLATILE).at(-1)!.replace(/^.*\{base\}/s, "");
  const tokens = tokensOf(before).slice(start > from ? 1 : 0);
  const isFromStart = tokens.join("").length === spot.at;
  const patterns = [];
  for (let count = 1; count <= tokens.length; count++) {
    const anchor = tokens.slice(-count).join("");
    if ((count === tokens.length ? /\p{L}/u : TELLING_ANCHOR).test(anchor)) {
      patterns.push(`(?<=${literally(anchor)})${spot.shape}`);
    }
  }
  const isLongToken = spot.values[0].length >= LONG_TOKEN_CHARS;
  if (!patterns.length && (spot.isKnownKind || (isFromStart && isLongToken))) {
    const anchor = `${isFromStart ? "^" : ""}${literally(tokens.join(""))}`;
    patterns.push(anchor.length > 1 ? `(?<=${anchor})${spot.shape}` : anchor + spot.shape);
  }
  return patterns.find((pattern) => hidesOnlyWhatVaries(pattern, texts)) ??
    (spot.isKnownKind ? patterns[0] : undefined);
}

/** The parameter whose whole value it is. */
function paramAt({ at, values: [value] }: Spot, text: string): string | undefined {
  const before = text.slice(Math.max(at - 200, 0), at);
  const [, inQuery, inParts] = /(?:^|[?&])([^?&=\s]+)=$|; name="([^"]+)"\r\n\r\n$/.exec(before) ?? [];
  if (!/^(=|%3D)*([&#\r]|$)/.test(text.slice(at + value.length, at + value.length + 8))) return undefined;
  return inQuery ? [...new URLSearchParams(inQuery).keys()][0] : inParts;
}

/** By where each starts, the JSON values that a path can name. */
function jsonValues(text: string): Map<number, { path: string; text: string }> {
  // A number that a rule has hidden already would keep it from parsing.
  const literals = jsonLiterals(text.replaceAll(VOLATILE, "1".repeat(VOLATILE.length))) ?? [];
  return new Map(literals.map(({ path, value, offset, length }) => {
    const quote = typeof value === "string" ? 1 : 0;
    return [offset + quote, { path: jsonPathText(path), text: text.slice(offset + quote, offset + length - quote) }];
  }));
}

function commonStart(texts: string[]): string {
  const [first, last] = [texts.toSorted()[0]!, texts.toSorted().at(-1)!];
  let length = 0;
  while (length < first.length && first[length] === last[length]) length++;
  return first.slice(0, length);
}

/** Elements or objects that a server gives in no fixed order, as when it walks a hash map. */
function orderRule(texts: Samples): Narrowed["rules"][number] | undefined {
  const parting = commonStart(texts).length;
  const tags = texts[0].slice(Math.max(parting - 1000, 0), parting).match(/(?<=<)[a-z][\w-]*/g) ?? [];
  const kinds = [...new Set(tags.reverse())].slice(0, MAX_ITEM_KINDS).map((tag) => [`<${tag}\\b`, `[^]*?</${tag}>`]);
  for (const [start, rest] of [...kinds, ["\\{", "[^{}]*\\}"]]) {
    const itemsBy = (pattern: string) => texts.map((text) => [...text.match(new RegExp(pattern, "g")) ?? []]);
    const [then, now] = itemsBy(start! + rest!) as [string[], string[]];
    const moved = then.filter((item, i) => item !== now[i]);
    if (moved.length < 2) continue;
    const anyOrder = literally(commonStart(moved).slice(0, MAX_ANCHOR_CHARS)) + rest!;
    const [a, b] = texts.map((text) => inOneOrder(text, new RegExp(anyOrder, "g"))) as Samples;
    const first = then.indexOf(moved[0]!);
    if (a === b) return { rule: { anyOrder }, samples: [then[first]!, now[first]!] };
  }
}

export function narrowRules(texts: Samples, kind: TextKind): Narrowed {
  const { spots, other } = spotsIn(...texts);
  const ofOrder = kind === "body" && other && orderRule(texts);
  if (ofOrder) return { rules: [ofOrder] };
  const found: Narrowed = { rules: [], other };
  const json = kind === "body" && spots.length ? jsonValues(texts[0]) : undefined;
  let from = 0;
  for (const spot of spots) {
    const { at, values: samples } = spot;
    const literal = json?.get(at);
    const param = kind === "url" || kind === "form" ? paramAt(spot, texts[0]) : undefined;
    const rule = literal?.text.replace(/=+$/, "") === samples[0]
      ? { json: literal.path }
      : param
      ? { param }
      : kind === "header" && texts[0] === samples[0]
      ? {}
      : { pattern: patternFor(spot, from, texts) };
    if ("pattern" in rule && !rule.pattern) found.other ??= samples;
    else found.rules.push({ rule, samples });
    from = at + samples[0].length;
  }
  return found;
}
