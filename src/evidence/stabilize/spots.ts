/** Where two versions of a text differ, and which of those places hold a value of one kind. */
import { diffArrays } from "diff";
import { VOLATILE } from "../volatile.ts";

export interface Spot {
  /** Where the value starts in the first version. */
  at: number;
  values: [string, string];
  /** A regular expression for such values. */
  shape: string;
  /** A time or a UUID is known by its looks. Only what stands before any other value tells it from a price or a name. */
  isKnownKind: boolean;
}

export interface Spots {
  spots: Spot[];
  /** The first difference that is no such value. */
  other?: [string, string];
}

const TIMES = [
  String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?`,
  String.raw`\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d \w+`,
  String.raw`\d\d?:\d\d(?::\d\d)?(?:\.\d+)?`,
];
const SHAPES = [
  ...TIMES,
  String.raw`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`,
  String.raw`1\d{9}(?:\d{3})?(?:\.\d+)?\b`,
  String.raw`0\.\d{10,}`,
  String.raw`\d+(?:\.\d+)?[nµm]?s\b`,
];
const NUMBER = String.raw`\d+(?:\.\d+)?`;
const TOKEN = new RegExp(
  [...TIMES, RegExp.escape(VOLATILE), String.raw`[\w+/%.µ-]+`, String.raw`\s+`, "[^]"].join("|"),
  "g",
);
/** A word is cut down to the part that differs: first at slashes, as in a path, and then at any mark. */
const EDGES = [/(?<=\/)|(?=\/)/, /(?<=[._-])|(?=[._-])/];
const MAX_EDITS = 2000;
const CONTEXT_TOKENS = 8;

function isAll(shape: string, values: string[]): boolean {
  return values.every((value) => new RegExp(`^(?:${shape})$`).test(value));
}

/** For a token or an id. Words, such as "sunny" and "rainy", are content and get none. */
function randomShape(values: [string, string], isInPath: boolean): string | undefined {
  const [least, most] = values.map(({ length }) => length).sort((a, b) => a - b) as [number, number];
  const isRandom = values.some((value) => /\d/.test(value) || /([a-z][A-Z].*){3}/.test(value));
  if (!isRandom || least < 4 || !isAll(String.raw`[\w+/%.-]+`, values)) return undefined;
  if (least === most && least >= 8 && isAll("[0-9a-f]+", values)) return `[0-9a-f]{${least}}`;
  const marks = `${isInPath ? "" : "+/"}%${values.join("").includes(".") ? "." : ""}-`;
  return String.raw`[\w${marks}]{${Math.max(least - 4, 4)},${most + 4}}`;
}

function spotOf(at: number, values: [string, string]): Spot | undefined {
  let isInPath = false;
  for (const edge of [...EDGES, undefined]) {
    const known = [...SHAPES, NUMBER].find((shape) => isAll(shape, values));
    if (known) return { at, values, shape: known, isKnownKind: known !== NUMBER };
    if (!edge) break;
    const [left, right] = values.map((value) => value.split(edge)) as [string[], string[]];
    const dropIfSame = (take: (parts: string[]) => string | undefined, end: number) => {
      const isSame = left.length > 1 && right.length > 1 && left.at(end) === right.at(end);
      const dropped = isSame && take(right) && take(left);
      isInPath ||= dropped === "/";
      return dropped;
    };
    for (let dropped; (dropped = dropIfSame((parts) => parts.shift(), 0));) at += dropped.length;
    while (dropIfSame((parts) => parts.pop(), -1));
    values = [left.join(""), right.join("")];
  }
  const shape = randomShape(values, isInPath);
  return shape ? { at, values, shape, isKnownKind: false } : undefined;
}

export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** Stretches of tokens that stand for each other, with where the left one starts. */
function* changedStretches(left: string[], right: string[]): Generator<[number, string[], string[]]> {
  const changes = diffArrays(left, right, { maxEditLength: MAX_EDITS });
  if (!changes) return yield [0, left, right];
  for (let i = 0, index = 0; i < changes.length; i++) {
    const { added, removed, value } = changes[i]!;
    if (added) yield [index, [], value];
    else if (removed) yield [index, value, changes[i + 1]?.added ? changes[++i]!.value : []];
    if (!added) index += value.length;
  }
}

export function spotsIn(a: string, b: string): Spots {
  const [left, right] = [tokensOf(a), tokensOf(b)];
  let length = 0;
  const offsets = left.map((token) => (length += token.length) - token.length);
  const found: Spots = { spots: [] };
  const lineOf = (at: number) => a.lastIndexOf("\n", at);
  const unlike = new Set<number>();
  const noteOther = (index: number, sides: string[][]) => {
    unlike.add(lineOf(offsets[index] ?? a.length));
    const before = left.slice(Math.max(index - CONTEXT_TOKENS, 0), index).join("");
    found.other ??= sides.map((tokens) => (before + tokens.join("")).trim()) as [string, string];
  };
  const stretches = left.length === right.length ? [[0, left, right] as const] : changedStretches(left, right);
  for (const [start, then, now] of stretches) {
    if (then.length !== now.length) noteOther(start, [then, now]);
    else {
      for (const [i, token] of then.entries()) {
        const spot = token === now[i] ? null : spotOf(offsets[start + i]!, [token, now[i]!]);
        if (spot) found.spots.push(spot);
        else if (spot === undefined) noteOther(start + i, [[token], [now[i]!]]);
      }
    }
  }
  // Where a line has other content, words stand opposite each other by chance.
  return { ...found, spots: found.spots.filter(({ at, isKnownKind }) => isKnownKind || !unlike.has(lineOf(at))) };
}
