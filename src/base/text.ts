import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding-browser.js";

/**
 * What to assume where no byte order mark says. The manual promises UTF-16 without one, which the Encoding Standard
 * leaves to the caller. The libraries that guess it also misread short files, or valid UTF-8 with a control character.
 */
function unmarkedEncoding([a, b, c, d]: Uint8Array): string {
  if (a && b === 0 && c && d === 0) return "utf-16le";
  return a === 0 && b && c === 0 && d ? "utf-16be" : "utf-8";
}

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
  return legacyHookDecode(bytes, unmarkedEncoding(bytes));
}

/** Decodes an HTTP body. As in a browser, a byte order mark outranks the charset of its `contentType`. */
export function decodeBody(bytes: Uint8Array, contentType = ""): string {
  const [, charset = ""] = /charset="?([\w-]+)/i.exec(contentType) ?? [];
  return legacyHookDecode(bytes, normalizeEncoding(charset) ?? unmarkedEncoding(bytes));
}

/** As {@link decodeText}, with every line ended by LF, so that a checkout's line ends change no result. */
export function decodeLines(bytes: Uint8Array): string {
  return decodeText(bytes).replace(/\r\n?/g, "\n");
}

function isUnicode(bytes: Uint8Array): boolean {
  try {
    new TextDecoder(getBOMEncoding(bytes) ?? unmarkedEncoding(bytes), { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

export interface Misreading {
  cause: string;
  next: string;
  /** In the text of {@link decodeLines}. */
  offset: number;
}

/**
 * As {@link decodeLines}, but refuses a file in another encoding, such as Windows-1252, rather than misread it.
 *
 * @param refuse Makes the error to throw.
 */
export function decodeFile(bytes: Uint8Array, refuse: (misreading: Misreading) => Error): string {
  const text = decodeLines(bytes);
  const offset = text.indexOf("\ufffd");
  if (offset < 0 || isUnicode(bytes)) return text;
  const line = text.slice(0, offset).split("\n").length;
  throw refuse({ cause: `line ${line} is neither UTF-8 nor UTF-16`, next: "Save the file as UTF-8", offset });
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
