import { type Explanation, TabspecError } from "../base/errors.ts";
import { decodeFile, decodeLines } from "../base/text.ts";
import { Lines } from "./lines.ts";
import type { Source } from "./types.ts";

/** A spec, or something that it imports, cannot be turned into code. */
export class BundleError extends TabspecError {
  override name = "BundleError";
  /** Text of the file at `position`, for the code frame. */
  source?: string;

  constructor(message: string, explanation: Explanation & { source?: string } = {}) {
    super(message, explanation);
    this.source = explanation.source;
  }
}

export function errorAt(source: Source, offset: number, explanation: { message: string; next?: string }): BundleError {
  const position = { file: source.name, ...new Lines(source.text).positionOf(offset) };
  return new BundleError(explanation.message, { position, source: source.text, next: explanation.next });
}

/** One of the user's own files, as text. @throws {BundleError} If it would be misread. */
export function decodeSource(name: string, bytes: Uint8Array): Source {
  const text = decodeFile(
    bytes,
    ({ cause, next, offset }) =>
      errorAt({ name, text: decodeLines(bytes) }, offset, { message: `Cannot read ${name}: ${cause}`, next }),
  );
  return { name, text };
}

/** Why an import fails. The message is the reason alone: whoever catches it knows the specifier and the line. */
export class ImportFailure extends TabspecError {}

/** Nothing is there. A package may expect that of an optional dependency. */
export class ImportMissing extends ImportFailure {}
