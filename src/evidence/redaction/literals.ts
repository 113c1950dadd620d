/** A password that is too common to look for everywhere can still be found on the line that typed it. */
import type { SpecRecord } from "../record.ts";
import { fromBinary, toBinary, utf8 } from "./encodings.ts";
import type { HiddenPiece } from "./pieces.ts";
import { PASSWORD } from "./placeholders.ts";

/** The texts that went into password fields, by the index of their step. */
export type TypedTexts = ReadonlyMap<number, string>;

function typedIn(file: string | undefined, { steps }: SpecRecord, typed: TypedTexts): [line: number, text: string][] {
  const found = [...typed].flatMap(([index, text]): [number, string][] => {
    const step = steps[index];
    return step?.line && step.file === file && text ? [[step.line, text]] : [];
  });
  // A line in a loop types its text many times, and has it once.
  return [...new Map(found.map((each) => [each.join(), each])).values()];
}

/** The last one, since a selector or a label before it may be the same word. */
export function hideLiteral(line: string, text: string): string {
  const literal = new RegExp(`^(.*(["'\`]))${RegExp.escape(text)}(?=\\2)`, "s");
  return line.replace(literal, `$1${PASSWORD}`);
}

/** Fewer literals than this may be the same as a secret's pieces by chance. */
const MIN_SPELLING = 3;

/** For code that spells a secret out, key by key or in parts. */
export function hideSpelling(code: string, pieces: Iterable<HiddenPiece>): string {
  const standIns = new Map([...pieces].map(({ given, standIn }) => [given, standIn]));
  if (!standIns.size) return code;
  const literal = new RegExp(`(["'\`])(${[...standIns.keys()].map(RegExp.escape).join("|")})\\1`, "g");
  const found = new Set([...code.matchAll(literal)].map(([, , given]) => given));
  if (found.size < Math.min(MIN_SPELLING, standIns.size)) return code;
  return code.replace(literal, (_, mark, given) => mark + standIns.get(given) + mark);
}

/** @returns `source` itself if nothing changes. */
export function hideInSource(source: Uint8Array, record: SpecRecord, typed: TypedTexts, file: string): Uint8Array {
  if (!typed.size) return source;
  const binary = toBinary(source);
  const lines = binary.split("\n");
  for (const [line, text] of typedIn(file, record, typed)) {
    if (lines[line - 1]) lines[line - 1] = hideLiteral(lines[line - 1]!, utf8(text));
  }
  return lines.join("\n") === binary ? source : fromBinary(lines.join("\n"));
}

export function hideInCodeFrame(record: SpecRecord, typed: TypedTexts): void {
  const { error } = record;
  if (!error?.codeFrame) return;
  for (const [line, text] of typedIn(error.file, record, typed)) {
    error.codeFrame = error.codeFrame.replace(new RegExp(`^[> ]+${line} \\|.*`, "m"), (row) => hideLiteral(row, text));
  }
}
