/** Writes a stored value as the JavaScript that it stands for. */
import type { Json } from "../../../base/value_codec.ts";

const LINE_CHARS = 80;
const MAX_DEPTH = 40;

type Fields = Record<string, Json>;

function isFields(value: Json | undefined): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The status of a response that a call gave. */
export function responseStatus(value: Json): Json | undefined {
  return isFields(value) && value.$type === "response" && isFields(value.value) ? value.value.status : undefined;
}

export function isUndefined(value: Json): boolean {
  return isFields(value) && value.$type === "undefined";
}

/** The digest of a value that was too large for the record. */
export function blobDigest(value: Json): string | undefined {
  return isFields(value) && value.$type === "blob" && isFields(value.value) ? String(value.value.digest) : undefined;
}

function group(open: string, parts: string[], close: string): string {
  const pad = open === "{" && parts.length ? " " : "";
  const line = `${open}${pad}${parts.join(", ")}${pad}${close}`;
  if (line.length <= LINE_CHARS && !line.includes("\n")) return line;
  return `${open}\n  ${parts.join(",\n").replaceAll("\n", "\n  ")}\n${close}`;
}

function formatFields(fields: Fields, depth: number): string {
  const name = (key: string) => /^[a-z_$][\w$]*$/i.test(key) ? key : JSON.stringify(key);
  return group("{", Object.entries(fields).map(([key, part]) => `${name(key)}: ${formatValue(part, depth + 1)}`), "}");
}

function formatTagged(type: string, value: Json, depth: number): string {
  if (type === "undefined") return type;
  if (typeof value === "string") {
    if (["number", "function", "handle", "locator", "frame"].includes(type)) return value;
    if (type === "bigint") return `${value}n`;
    if (type === "bytes") return `bytes(${Math.floor(value.replace(/=+$/, "").length * 3 / 4)})`;
  }
  if (isFields(value)) {
    if (type === "RegExp") return `/${value.source}/${value.flags}`;
    if (type === "blob") return `(${value.size} bytes of JSON)`;
  }
  if (type === "object" && Array.isArray(value) && isFields(value[0])) return formatFields(value[0], depth);
  return `${type}(${formatValue(value, depth + 1)})`;
}

/**
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(formatValue({ a: [{ $type: "number", value: "NaN" }], "b c": "d" }), '{ a: [NaN], "b c": "d" }');
 * ```
 */
export function formatValue(value: Json, depth = 0): string {
  if (depth > MAX_DEPTH) return "…";
  if (Array.isArray(value)) return group("[", value.map((item) => formatValue(item, depth + 1)), "]");
  if (!isFields(value)) return JSON.stringify(value);
  if (typeof value.$type === "string") return formatTagged(value.$type, value.value ?? null, depth);
  return formatFields(value, depth);
}
