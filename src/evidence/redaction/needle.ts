/** Finds a value however each of its characters is escaped. Encoders differ in which ones they escape, and how. */
import { utf8 } from "./encodings.ts";

/** The ways to write one character, or one run of white space. */
type Unit = RegExp[];

export interface Span {
  start: number;
  end: number;
  /** Only the value's beginning is there. */
  isCut: boolean;
}

/** Fewer characters than this say little of a value, and occur by chance. */
const MIN_CUT_UNITS = 4;
const ENTITIES: Record<string, string> = {
  "&": "amp",
  "<": "lt",
  ">": "gt",
  '"': "quot",
  "'": "apos",
  "\xa0": "nbsp",
};
const CONTROLS: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f" };
const BACKSLASH = String.raw`(?:\\|%5[cC])`;
/** Where `inspect` and assert's diff break a string after a line feed. */
const LINE_JOINT = String.raw`['"\x60] \+\n[-+ ]*['"\x60]`;

function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, "0").replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
}

function spellingsOf(char: string): string[] {
  const code = char.codePointAt(0)!;
  const percent = [...utf8(char)].map((byte) => `%(?:25){0,2}${hex(byte.charCodeAt(0), 2)}`).join("");
  const escapes = [
    percent,
    char.split("").map((half) => `${BACKSLASH}{1,2}u${hex(half.charCodeAt(0), 4)}`).join(""),
    `&(?:amp;)?(?:#0*${code}|#[xX]0*${hex(code, 1)}${ENTITIES[char] ? `|${ENTITIES[char]}` : ""});`,
  ];
  const raw = RegExp.escape(char);
  if (code < 0x100) escapes.push(String.raw`\\x${hex(code, 2)}`);
  if (ENTITIES[char]) escapes.push(String.raw`\\u0026${ENTITIES[char]};`);
  if (code > 0x7f) escapes.push(RegExp.escape(utf8(char)));
  else if (CONTROLS[char]) escapes.push(`${BACKSLASH}{1,2}${CONTROLS[char]}`);
  else if (char === "\\") return [raw, `${BACKSLASH}{2}`, `${BACKSLASH}{4}`, escapes.join("|")];
  else if (/[^a-z0-9]/i.test(char)) escapes.push(`${BACKSLASH}{1,3}(?:${raw}|${percent})`);
  // Apart, since an escape may begin with the very character that it stands for.
  return [raw, escapes.join("|")];
}

/** Pages and forms fold white space, change line ends or drop them. */
function spellingsOfSpace(run: string): string[] {
  const any = [...new Set(`${run} \r\n`)].flatMap(spellingsOf).join("|");
  const times = `{${run.includes("\n") ? 0 : 1},${2 * run.length + 40}}`;
  return [`(?:${any}|${LINE_JOINT})${times}`, `(?:${any}|\\+)${times}`, `(?:${any}|\\+){${run.length}}`];
}

function spellingsOfBase64(symbol: string): string[] {
  const same = { "+": "+- ", "/": "/_" }[symbol];
  // Mail and PEM wrap their lines.
  return [String.raw`(?:\r?\n|(?:\\r)?\\n)?(?:${same ? [...same].flatMap(spellingsOf).join("|") : symbol})`];
}

const units = new Map<string, Unit>();

function unitOf(part: string, kind: NeedleKind): Unit {
  const key = `${kind} ${part}`;
  if (!units.has(key)) {
    const spell = kind === "base64" ? spellingsOfBase64 : /^\s/.test(part) ? spellingsOfSpace : spellingsOf;
    const sources = kind === "exact" ? [RegExp.escape(part)] : spell(part);
    units.set(key, sources.map((source) => new RegExp(source, "y")));
  }
  return units.get(key)!;
}

type NeedleKind = "text" | "base64" | "exact";

/** One expression for the whole of a long key would be too large to compile, so only its beginning is one. */
export class Needle {
  readonly #units: Unit[];
  readonly #beginning: RegExp;

  constructor(value: string, kind: NeedleKind) {
    const parts = kind === "text" ? value.match(/\s+|\S/gu)! : value.split("");
    this.#units = parts.map((part) => unitOf(part, kind));
    const first = this.#units.slice(0, MIN_CUT_UNITS).map((unit) => `(?:${unit.map((way) => way.source).join("|")})`);
    this.#beginning = new RegExp(kind === "base64" ? `(?![\\r\\n]|\\\\[rn])${first.join("")}` : first.join(""), "g");
  }

  /** @param cut A sticky expression for what follows where a text was cut. */
  *findIn(text: string, cut?: RegExp): Generator<Span> {
    for (let from = 0;;) {
      this.#beginning.lastIndex = from;
      const start = this.#beginning.exec(text)?.index;
      if (start === undefined) return;
      const span = this.#follow(text, start, cut);
      if (span) yield span;
      from = span?.end ?? start + 1;
    }
  }

  #follow(text: string, start: number, cut: RegExp | undefined): Span | undefined {
    let ends = [start];
    let cutSpan: Span | undefined;
    for (const [count, unit] of this.#units.entries()) {
      const next = new Set<number>();
      for (const at of ends) {
        for (const way of unit) {
          way.lastIndex = at;
          if (way.test(text)) next.add(way.lastIndex);
        }
        if (!cut || count < MIN_CUT_UNITS) continue;
        cut.lastIndex = at;
        if (cut.test(text)) cutSpan = { start, end: cut.lastIndex, isCut: true };
      }
      if (!next.size) return cutSpan;
      ends = [...next];
    }
    return { start, end: Math.max(...ends), isCut: false };
  }
}
