/** Opens HAR files: ours, Chrome's and Playwright's. */
import * as z from "zod";
import { messageOf, UsageError } from "../../base/errors.ts";
import { decodeFile } from "../../base/text.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import { type BrokenReply, joinHeaders, redirectOf, type Reply, withoutTransport } from "../../tab/interception.ts";
import type { OpenReply } from "../stream_server.ts";
import { cueSchema } from "./cues.ts";
import { abortCodeOf, isBrokenTransfer } from "./failures.ts";
import type { Ignored, KeyedRequest } from "./request_key.ts";
import { readSocket, type RecordedSocket, SOCKET_FIELDS } from "./socket_entries.ts";

/** The version of what we add to HAR 1.2, under `_tabspec`. */
export const RECORDING_FORMAT = 1;

/** Tools differ in whether they leave out what they do not know, or write null. */
function orElse<Schema extends z.ZodType>(schema: Schema, absent: z.input<Schema>) {
  return z.preprocess((value) => value ?? absent, schema);
}

const pairs = orElse(
  z.array(z.object({ name: z.string(), value: orElse(z.union([z.string(), z.number()]).transform(String), "") })),
  [],
);
const content = {
  mimeType: z.string().nullish(),
  text: z.string().nullish(),
  /** Playwright may keep a body in a file beside the HAR. */
  _file: z.string().nullish(),
};

const responseSchema = z.object({
  status: z.number().nullable().transform((status) => status ?? 0),
  statusText: orElse(z.string(), ""),
  headers: pairs,
  redirectURL: z.string().nullish(),
  content: orElse(z.object({ ...content, size: z.number().nullish(), encoding: z.string().nullish() }), {}),
  /** Why it failed: Chrome's field and ours, and Playwright's. Other tools have other things there. */
  _error: z.string().catch(""),
  _failureText: z.string().catch(""),
});

const entrySchema = z.object({
  startedDateTime: z.string().nullish(),
  request: z.object({
    method: z.string(),
    url: z.string(),
    headers: pairs,
    postData: z.object({ ...content, _encoding: z.string().nullish(), params: pairs }).nullish(),
  }),
  response: responseSchema.nullish().transform((response) => response ?? responseSchema.parse({ status: 0 })),
  _resourceType: z.string().nullish(),
  _unfinished: z.boolean().nullish(),
  _missing: z.string().nullish(),
  _eventCues: z.record(z.string(), cueSchema).optional(),
  ...SOCKET_FIELDS,
});

const harSchema = z.object({
  log: z.object({
    entries: z.array(entrySchema),
    _tabspec: z.object({
      baseUrl: z.url().optional(),
      ignoreParams: z.array(z.string()).default([]),
      ignoreFields: z.array(z.string()).default([]),
      readsRace: z.boolean().optional(),
      hasAllSockets: z.boolean().optional(),
    }).optional(),
  }),
});

export interface RecordedExchange {
  request: KeyedRequest;
  requestHeaders: Record<string, string>;
  isDocument: boolean;
  outcome:
    | { kind: "reply"; reply: Reply | OpenReply }
    | { kind: "broken"; reply: BrokenReply }
    | { kind: "failed"; code: string }
    /** It was still waiting when the recording ended. */
    | { kind: "unanswered" }
    | { kind: "unknown"; reason: string };
}

export interface Recording {
  exchanges: RecordedExchange[];
  sockets: RecordedSocket[];
  /** Whoever made it saw every WebSocket, so one that it lacks is a miss. */
  hasAllSockets?: boolean;
  isOurs: boolean;
  baseUrl: string | undefined;
  /** What was left out when it was recorded. */
  ignored: Ignored;
  /** Its pages were still loading when the spec moved on, so timing decides how much of it a replay asks for. */
  readsRace?: boolean;
}

type Entry = z.infer<typeof entrySchema>;
type ReadAttachment = (name: string) => Uint8Array;

function bytesOf(
  { text, _file }: { text?: string | null; _file?: string | null },
  encoding: string | null | undefined,
  readAttachment: ReadAttachment,
): Uint8Array | undefined {
  if (_file) return readAttachment(_file);
  if (typeof text !== "string") return undefined;
  return encoding === "base64" ? fromBase64(text) : new TextEncoder().encode(text);
}

function headersOf(list: Entry["request"]["headers"]): Record<string, string> {
  return withoutTransport(joinHeaders(list.map(({ name, value }) => [name, value])));
}

function requestOf(
  { request: { method, url, headers, postData } }: Entry,
  readAttachment: ReadAttachment,
): KeyedRequest {
  const form = postData?.params.length && !postData.text && !postData._file &&
    new URLSearchParams(postData.params.map(({ name, value }) => [name, value]));
  const body = form
    ? new TextEncoder().encode(`${form}`)
    : postData && bytesOf(postData, postData._encoding, readAttachment);
  return {
    method,
    url,
    contentType: headersOf(headers)["content-type"] ?? postData?.mimeType ?? "",
    body: body ?? undefined,
  };
}

function outcomeOf(entry: Entry, isOurs: boolean, readAttachment: ReadAttachment): RecordedExchange["outcome"] {
  const { status, statusText, content, redirectURL } = entry.response;
  if (entry._missing) return { kind: "unknown", reason: entry._missing };
  const error = entry.response._error || entry.response._failureText;
  if (status < 200 || status > 599) {
    return entry._unfinished ? { kind: "unanswered" } : { kind: "failed", code: abortCodeOf(error) };
  }
  const headers = headersOf(entry.response.headers);
  if (redirectURL) headers.location ??= redirectURL;
  if (content.mimeType?.includes("/") && !isOurs) headers["content-type"] ??= content.mimeType;
  // A replayed stream ends, and its page would connect again and get every event twice.
  const isKeptOpen = entry._unfinished && entry._resourceType === "eventsource";
  const text = isKeptOpen && !content.encoding ? `retry: ${2 ** 31 - 1}\n\n${content.text ?? ""}` : content.text;
  const body = bytesOf({ ...content, text }, content.encoding, readAttachment);
  // Other tools store text decoded, whatever encoding it came in.
  if (!isOurs && content.text && !content.encoding && headers["content-type"]) {
    const type = headers["content-type"].replace(/charset=(?!"?utf-?8)[^;]+/i, "charset=utf-8");
    const isUndeclared = /^text\/|javascript/.test(type) && !/charset=/i.test(type) && /[^\0-\x7f]/.test(content.text);
    headers["content-type"] = isUndeclared ? `${type}; charset=utf-8` : type;
  }
  if (isBrokenTransfer(error) && entry._resourceType !== "eventsource") {
    const isChunked = error.includes("CHUNKED");
    return { kind: "broken", reply: { status, statusText, headers, body: body ?? new Uint8Array(), isChunked } };
  }
  if (isKeptOpen && entry._eventCues && body && !content.encoding) {
    // What was put before its events has the first place.
    const cues = Object.fromEntries(Object.entries(entry._eventCues).map(([place, cue]) => [Number(place) + 1, cue]));
    return { kind: "reply", reply: { status, statusText, headers, body, cues } };
  }
  // The browser that recorded this had the body in its cache. Ours has not.
  if (status === 304 && !isOurs) {
    return body?.length
      ? { kind: "reply", reply: { status: 200, statusText: "OK", headers, body } }
      : { kind: "unknown", reason: "it came from the browser's cache" };
  }
  const needsBody = (content.size ?? 0) > 0 && !headers.location && entry.request.method !== "HEAD";
  if (!body && needsBody) return { kind: "unknown", reason: "the file was saved without content" };
  return { kind: "reply", reply: { status, statusText, headers, body: body ?? new Uint8Array() } };
}

/** Playwright leaves out the body that a 307 or 308 has the browser send again. */
function carryBodies(exchanges: RecordedExchange[]): void {
  const resent = new Map<string, Uint8Array>();
  for (const { request, outcome } of exchanges) {
    const key = `${request.method} ${request.url}`;
    if (!request.body?.length) request.body = resent.get(key);
    resent.delete(key);
    if (outcome.kind !== "reply" || outcome.reply.status < 307 || !request.body) continue;
    const next = redirectOf({ ...request, type: "", headers: {} }, outcome.reply);
    if (next) resent.set(`${next.method} ${next.url}`, request.body);
  }
}

/** @throws {UsageError} If it is not a HAR file that we can use. */
export function readHar(name: string, bytes: Uint8Array, readAttachment: ReadAttachment): Recording {
  const refuse = (cause: string, next = "Record it again, or export it from the browser's network panel") =>
    new UsageError(`Cannot replay ${name}: ${cause}`, { next });
  if (bytes[0] === 0x50 && bytes[1] === 0x4b) throw refuse("it is a zip archive", "Unpack it, and name that folder");
  const text = decodeFile(bytes, ({ cause, next }) => refuse(cause, next));
  let raw: { log?: { _tabspec?: { format?: unknown } } } | null;
  try {
    raw = JSON.parse(text);
  } catch (error) {
    throw refuse(`it is not JSON (${messageOf(error)})`);
  }
  const format = raw?.log?._tabspec?.format;
  if (typeof format === "number" && format > RECORDING_FORMAT) {
    throw refuse("its format is newer than this tabspec", "Update tabspec");
  }
  const { data, error } = harSchema.safeParse(raw);
  if (!data) {
    throw refuse(`it is not HAR (at ${error.issues[0]!.path.join(".") || "its top"}: ${error.issues[0]!.message})`);
  }

  const { entries, _tabspec: ours } = data.log;
  const timeOf = ({ startedDateTime }: Entry) => Date.parse(startedDateTime ?? "") || 0;
  const exchanges = entries.filter(({ request: { url } }) => /^https?:/.test(url) && URL.canParse(url))
    .sort((a, b) => timeOf(a) - timeOf(b))
    .map((entry) => {
      try {
        return {
          request: requestOf(entry, readAttachment),
          requestHeaders: headersOf(entry.request.headers),
          isDocument: entry._resourceType
            ? entry._resourceType === "document"
            : !!entry.response.content.mimeType?.includes("html"),
          outcome: outcomeOf(entry, !!ours, readAttachment),
        };
      } catch (error) {
        throw refuse(`a body of ${entry.request.url} cannot be read (${messageOf(error)})`);
      }
    });
  if (!ours) carryBodies(exchanges);
  const sockets = entries.filter(({ request: { url } }) => /^wss?:/.test(url) && URL.canParse(url))
    // Another tool may list a socket without its frames.
    .filter((entry) => entry._webSocketMessages).sort((a, b) => timeOf(a) - timeOf(b)).map((entry) => {
      try {
        return readSocket(entry);
      } catch (error) {
        throw refuse(`a frame of ${entry.request.url} cannot be read (${messageOf(error)})`);
      }
    });
  return {
    exchanges,
    sockets,
    hasAllSockets: ours?.hasAllSockets,
    isOurs: !!ours,
    baseUrl: ours?.baseUrl,
    ignored: { params: ours?.ignoreParams ?? [], fields: ours?.ignoreFields ?? [] },
    readsRace: ours?.readsRace,
  };
}
