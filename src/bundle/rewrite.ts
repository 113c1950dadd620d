import type { SourcePosition } from "../base/errors.ts";
import { lastIndexUpTo } from "../base/sorted.ts";
import { Lines } from "./lines.ts";
import type { Source } from "./types.ts";

export interface Span {
  start: number;
  end: number;
}

/** Glue, or a stretch of the source. */
export type Piece = string | Span;

/** Replaces a span, which may be empty, with `text`. */
export interface Edit extends Span {
  text: string;
}

/** The pieces of `span` once `edits` are made. An edit inside another one is dropped. */
export function applyEdits(span: Span, edits: readonly Edit[]): Piece[] {
  const pieces: Piece[] = [];
  let done = span.start;
  const isInsertion = (edit: Edit) => Number(edit.start === edit.end);
  const inOrder = edits.toSorted((a, b) => a.start - b.start || isInsertion(b) - isInsertion(a) || b.end - a.end);
  for (const { start, end, text } of inOrder) {
    if (start < done) continue;
    pieces.push({ start: done, end: start }, text);
    done = end;
  }
  return [...pieces, { start: done, end: span.end }];
}

/** Text that is put together from a source and glue, and knows where each character came from. */
export class Rewrite {
  readonly source: Source;
  readonly text: string;
  readonly #copies: (Span & { at: number })[] = [];
  #lines?: { before: Lines; after: Lines };

  constructor(source: Source, pieces: readonly Piece[] = [{ start: 0, end: source.text.length }]) {
    this.source = source;
    let text = "";
    for (const piece of pieces) {
      if (typeof piece !== "string") this.#copies.push({ start: piece.start, end: piece.end, at: text.length });
      text += typeof piece === "string" ? piece : source.text.slice(piece.start, piece.end);
    }
    this.text = text;
  }

  /** The source's position for a 1-based position in `text`; undefined for glue. */
  locate(line: number, column: number): SourcePosition | undefined {
    const { before, after } = this.#lines ??= { before: new Lines(this.source.text), after: new Lines(this.text) };
    const offset = after.offsetOf(line, column);
    if (offset === undefined) return undefined;
    const copy = this.#copies[lastIndexUpTo(this.#copies, offset, ({ at }) => at)];
    if (!copy || offset >= copy.at + copy.end - copy.start) return undefined;
    return { file: this.source.name, ...before.positionOf(copy.start + offset - copy.at) };
  }
}
