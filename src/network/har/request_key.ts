/** What makes two requests the same to a recording. */
import { identify } from "../../base/digest.ts";
import { isNestedOver } from "../../base/json_depth.ts";
import { LIMITS } from "../../base/limits.ts";
import { asText } from "../../base/text.ts";
import { canonicalText } from "../../base/canonical_json.ts";
import { fromBinary, toBinary } from "../../evidence/redaction/encodings.ts";
import { withoutTags } from "../../evidence/redaction/placeholders.ts";

export interface Ignored {
  /** Names in a query or a form. */
  params: readonly string[];
  /** A name matches at any depth. With dots it is a path from the top, which passes through arrays. */
  fields: readonly string[];
}

export interface KeyedRequest {
  method: string;
  url: string;
  contentType: string;
  body: Uint8Array | undefined;
}

export interface RequestKey {
  method: string;
  /** The URL up to its query. */
  place: string;
  query: [string, string][];
  body:
    | { kind: "none" }
    | { kind: "json"; value: unknown }
    | { kind: "form"; pairs: [string, string][] }
    | { kind: "text" | "bytes"; text: string };
}

export const FIXED_BOUNDARY = "----tabspec";

export function boundaryOf(contentType: string): string | undefined {
  return /^multipart\/.*boundary="?([^";]+)/i.exec(contentType)?.[1];
}

/** A form's boundary is random. */
export function withFixedBoundary(bytes: Uint8Array, contentType: string, fixed = FIXED_BOUNDARY): Uint8Array {
  const boundary = boundaryOf(contentType);
  return boundary ? fromBinary(toBinary(bytes).replaceAll(boundary, fixed)) : bytes;
}

export function isForm(contentType: string): boolean {
  return /x-www-form-urlencoded/i.test(contentType);
}

export function withoutFields(value: unknown, fields: readonly string[], path = ""): unknown {
  if (typeof value !== "object" || value === null || !fields.length) return value;
  if (Array.isArray(value)) return value.map((item) => withoutFields(item, fields, path));
  return Object.fromEntries(
    Object.entries(value).filter(([name]) => !fields.includes(name) && !fields.includes(path + name))
      .map(([name, part]) => [name, withoutFields(part, fields, `${path}${name}.`)]),
  );
}

/** An object or an array, whatever the content type says: pages often send JSON as plain text. */
export function parseJsonBody(text: string | undefined): object | undefined {
  if (!text || !/^\s*[[{]/.test(text)) return undefined;
  try {
    // Ids of over 53 bits would all round to the same number, and 1e999 to one that JSON lacks.
    const exact = (_: string, value: unknown, context?: { source?: string }) =>
      typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? `${context?.source}n` : value;
    const json = JSON.parse(text, /\d{16}|\d[eE]\+?\d{3,}\s*[,\]}]/.test(text) ? exact : undefined);
    // One that is too deep to walk is compared as text.
    return isNestedOver(json, LIMITS.valueDepth) ? undefined : json;
  } catch {
    return undefined;
  }
}

function pairsOf(text: string, ignored: readonly string[]): [string, string][] {
  const params = new URLSearchParams(text);
  params.sort();
  return [...params].filter(([name]) => !ignored.includes(name));
}

function bodyKey({ contentType, body }: KeyedRequest, ignored: Ignored): RequestKey["body"] {
  if (!body?.length) return { kind: "none" };
  const bytes = fromBinary(withoutTags(toBinary(withFixedBoundary(body, contentType))));
  const text = asText(bytes);
  if (text === undefined) return { kind: "bytes", text: identify(bytes).digest };
  const json = parseJsonBody(text);
  if (json) return { kind: "json", value: withoutFields(json, ignored.fields) };
  return isForm(contentType)
    ? { kind: "form", pairs: pairsOf(text, [...ignored.params, ...ignored.fields]) }
    : { kind: "text", text };
}

export function keyOf(request: KeyedRequest, ignored: Ignored): RequestKey {
  const { origin, pathname, search } = new URL(withoutTags(request.url));
  return {
    method: request.method.toUpperCase(),
    place: origin + pathname,
    query: pairsOf(search, ignored.params),
    body: bodyKey(request, ignored),
  };
}

export function keyText(key: RequestKey): string {
  return canonicalText(key);
}
