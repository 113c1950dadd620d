/** The ways in which servers write a value, by name, so that it can be written the same way again. */
import { Buffer } from "node:buffer";

/** Bytes as a string with one character for each, in which binary data can be searched like text. */
export function toBinary(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
}

export function fromBinary(binary: string): Uint8Array {
  return new Uint8Array(Buffer.from(binary, "latin1"));
}

export function utf8(text: string): string {
  return Buffer.from(text).toString("latin1");
}

type Encode = (value: string) => string;

const hex = (char: string, width: number) => char.charCodeAt(0).toString(16).padStart(width, "0");
const json: Encode = (value) => JSON.stringify(value).slice(1, -1);
const jsonEscaping = (chars: RegExp): Encode => (value) => json(value).replace(chars, (char) => `\\u${hex(char, 4)}`);
const ascii = jsonEscaping(/[\u007f-\uffff]/g);
const url: Encode = (value) => encodeURIComponent(value.toWellFormed());
const strictUrl: Encode = (value) => url(value).replace(/[!'()*]/g, (char) => `%${hex(char, 2).toUpperCase()}`);
const form: Encode = (value) => new URLSearchParams({ v: value }).toString().slice(2);
const lower = (encode: Encode): Encode => (value) => encode(value).replace(/%../g, (code) => code.toLowerCase());
const html = (quote: string, apostrophe: string): Encode => (value) =>
  value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', quote)
    .replaceAll("'", apostrophe);

const AS_TEXT: Record<string, Encode> = {
  "": (value) => value,
  json,
  jsonascii: ascii,
  jsonupper: (value) => ascii(value).replace(/(?<=\\u)[0-9a-f]{4}/g, (code) => code.toUpperCase()),
  jsonslash: (value) => ascii(value).replaceAll("/", "\\/"),
  jsonhtml: jsonEscaping(/[<>&]/g),
  jsontwice: (value) => json(json(value)),
  url,
  urllower: lower(url),
  urlstrict: strictUrl,
  urlpath: (value) => encodeURI(value.toWellFormed()),
  urltwice: (value) => url(url(value)),
  urljson: (value) => url(json(value)),
  form,
  formlower: lower(form),
  formstrict: (value) => strictUrl(value).replaceAll("%20", "+"),
  html: html("&quot;", "&#39;"),
  htmlhex: html("&quot;", "&#x27;"),
  htmlpadded: html("&quot;", "&#039;"),
  htmlnumeric: html("&#34;", "&#39;"),
  htmlattribute: html("&quot;", "'"),
  htmltext: html('"', "'"),
  xml: html("&quot;", "&apos;"),
  crlf: (value) => value.replace(/\r?\n/g, "\r\n"),
};

/** Each gives bytes, as {@link toBinary} does. */
const ENCODINGS = new Map<string, Encode>([
  ...Object.entries(AS_TEXT).map(([tag, encode]): [string, Encode] => [tag, (value) => utf8(encode(value))]),
  ["latin1", (value) => /[\u0100-\uffff]/.test(value) ? utf8(value) : value],
  ["utf16", (value) => Buffer.from(value, "utf16le").toString("latin1")],
  ["hex", (value) => Buffer.from(value).toString("hex")],
]);

export function encode(value: string, tag: string): string {
  return (ENCODINGS.get(tag) ?? utf8)(value);
}

/** The encoding that makes `found` of `value`, or else one that its reader will decode to the same. */
export function tagOf(value: string, found: string): string {
  for (const [tag, encode] of ENCODINGS) if (encode(value) === found) return tag;
  const marks = [["url", /%[0-9a-f]{2}/i], ["html", /&#?\w+;/], ["json", /\\./]] as const;
  return marks.find(([, mark]) => mark.test(found))?.[0] ?? "";
}
