/**
 * A value inside base64. What comes before it decides its alignment, and its length decides that of what follows. So
 * both neighbours are encoded anew, each by itself, and the result says nothing of the value.
 */
import { Buffer } from "node:buffer";
import { Needle, type Span } from "./needle.ts";

const ESCAPED = String.raw`%2[bBfF]|\\/|\\u002[bBfF]`;
const TAIL = new RegExp(String.raw`(?:[\w+/-]+|${ESCAPED})*(?:=|%3[dD]|\\u003[dD]){0,2}`, "y");
const HEADS = [2, 3].map((count) => new RegExp(String.raw`(?:${ESCAPED}|[\w+/-]){${count}}$`));
const LONGEST_HEAD = 18;

function decode(symbols: string): string {
  const plain = symbols.replace(/(?:%|\\u00)(..)/g, (_, code) => String.fromCharCode(parseInt(code, 16)));
  return Buffer.from(plain.replaceAll("\\", ""), "base64").toString("latin1");
}

export const toNeighbour = (binary: string): string => Buffer.from(binary, "latin1").toString("base64url");
export const fromNeighbour = decode;

export interface Base64Span extends Span {
  /** The bytes that share a group of four symbols with the value's first, and all those after its last. */
  before: string;
  after: string;
  style: string;
}

function styleOf(found: string, byteCount: number): string {
  if (found.includes("%")) return "base64escaped";
  if (found.endsWith("=")) return /[-_]/.test(found) ? "base64urlpadded" : "base64";
  const lacksPadding = byteCount % 3 !== 0 && !found.includes("\\");
  return /[-_]/.test(found) || (lacksPadding && !/[+/]/.test(found)) ? "base64url" : "base64";
}

export function inStyle(binary: string, style: string): string {
  if (style === "base64url") return toNeighbour(binary);
  const standard = btoa(binary);
  if (style === "base64urlpadded") return standard.replaceAll("+", "-").replaceAll("/", "_");
  return style === "base64escaped" ? encodeURIComponent(standard) : standard;
}

/** Finds `binary` where it begins `offset` bytes into a group of three. */
export class Base64Needle {
  readonly #needle: Needle;
  readonly #length: number;
  /** The symbols of the last, unfinished group that the value alone decides. */
  readonly #lastSymbols: string;

  constructor(binary: string, readonly offset: number) {
    this.#length = offset + binary.length;
    const symbols = btoa("\0".repeat(offset) + binary).slice(0, Math.floor(this.#length * 8 / 6));
    this.#needle = new Needle(symbols.slice(offset && offset + 1), "base64");
    this.#lastSymbols = symbols.slice(symbols.length - symbols.length % 4);
  }

  *findIn(text: string, cut?: RegExp): Generator<Base64Span> {
    for (const core of this.#needle.findIn(text, cut)) {
      const leading = text.slice(Math.max(0, core.start - LONGEST_HEAD), core.start);
      const head = HEADS[this.offset - 1]?.exec(leading)?.[0] ?? "";
      TAIL.lastIndex = core.end;
      const tail = core.isCut ? "" : TAIL.exec(text)![0];
      const [start, end] = [core.start - head.length, core.end + tail.length];
      const after = decode(this.#lastSymbols + tail).slice(this.#length % 3);
      const style = styleOf(text.slice(start, end), this.#length + after.length);
      yield { start, end, isCut: core.isCut, before: decode(head).slice(0, this.offset), after, style };
    }
  }
}
