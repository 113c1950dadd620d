/**
 * Decodes a file as people save it: UTF-8, or UTF-16 in either byte order, with or without a byte order mark.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(decodeText(new Uint8Array([0xff, 0xfe, 0x68, 0, 0x69, 0])), "hi");
 * ```
 */
export function decodeText(bytes: Uint8Array): string {
  const [a, b, c, d] = bytes;
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return new TextDecoder("utf-16le").decode(bytes);
  if ((a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d)) return new TextDecoder("utf-16be").decode(bytes);
  return new TextDecoder().decode(bytes);
}

/** Shortens `text` to at most `limit` characters, marking the cut. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`;
}

/** `text` in double quotes, on one line, short enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(clip(text, 200));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The text of `bytes`, unless they are binary: not UTF-8, or with a NUL. */
export function asText(bytes: Uint8Array | undefined): string | undefined {
  try {
    return bytes?.includes(0) ? undefined : bytes && new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
