/** Turns a spec's record into HAR 1.2, with nothing in it that would differ the next time. */
import { asText } from "../../base/text.ts";
import { toBase64 } from "../../base/value_codec.ts";
import type { ReadBlob } from "../../evidence/canonical.ts";
import { type BodyRecord, type ResponseRecord, type SpecRecord, wasCutOff } from "../../evidence/record.ts";
import { withCredentials } from "../../evidence/redaction/headers.ts";
import { isAsset } from "../../tab/assets.ts";
import { headerPairs, withoutTransport } from "../../tab/interception.ts";
import { OriginMap } from "../origin_map.ts";
import { isEventStream } from "../stream_copy.ts";
import type { Cue } from "./cues.ts";
import { abortCodeOf, isBrokenTransfer } from "./failures.ts";
import { RECORDING_FORMAT } from "./read_har.ts";
import {
  boundaryOf,
  FIXED_BOUNDARY,
  type Ignored,
  isForm,
  parseJsonBody,
  withFixedBoundary,
  withoutFields,
} from "./request_key.ts";
import type { SocketFields } from "./socket_entries.ts";
import { ANY_GIVEN, StandIns, type Traffic } from "./stand_ins.ts";
import type { CueFinder } from "./write_cues.ts";
import {
  cueFinderFor,
  inOrder,
  momentsOf,
  withoutHeartbeats,
  writeSockets,
  type WrittenSocket,
} from "./write_sockets.ts";

const EPOCH = new Date(0);
const KEPT_REQUEST_HEADERS = /^(accept|authorization|content-type|range)$/;
/** Times, trace ids and what a CDN says of its own state. */
const PASSING_RESPONSE_HEADERS = new RegExp(
  "^(date|age|expires|last-modified|via|alt-svc|nel|report-to|reporting-endpoints|server-timing|trace(parent|state|response)|cf-.*|" +
    "x-(cache.*|served-by|timer|runtime|varnish|vercel-.*|amz-.*|amzn-.*|envoy-.*|.*-time)|.*(request|trace|correlation)-?id|" +
    ".*ratelimit.*)$",
);

export interface HarOptions {
  /** What stands for the record's base URL. */
  baseUrl: string | undefined;
  ignored: Ignored;
  readBlob: ReadBlob;
  /** As with `--no-redact`. */
  keepsTokens?: boolean;
}

function listOf(headers: Record<string, string>, isKept = (_name: string) => true): { name: string; value: string }[] {
  return headerPairs(headers).filter(([name]) => isKept(name)).sort(([a], [b]) => a < b ? -1 : a > b ? 1 : 0)
    .map(([name, value]) => ({ name, value }));
}

/** Keeps the spelling of all the other pairs. */
function withoutPairs(text: string, names: readonly string[]): string {
  return text.split("&").filter((pair) => !names.includes([...new URLSearchParams(pair).keys()][0]!)).join("&");
}

function steadyUrl(url: string, { params }: Ignored): string {
  const [, place, query] = /^([^?#]*)(?:\?([^#]*))?/.exec(url)!;
  const kept = query && withoutPairs(query, params);
  return kept || query === "" ? `${place}?${kept}` : place!;
}

function steadyBody(bytes: Uint8Array, contentType: string, { params, fields }: Ignored): Uint8Array {
  if (boundaryOf(contentType)) return withFixedBoundary(bytes, contentType);
  const text = asText(bytes);
  const json = fields.length ? parseJsonBody(text) : undefined;
  const kept = json && JSON.stringify(withoutFields(json, fields));
  if (kept && kept !== JSON.stringify(json)) return new TextEncoder().encode(kept);
  return text && !json && isForm(contentType)
    ? new TextEncoder().encode(withoutPairs(text, [...params, ...fields]))
    : bytes;
}

/** A date that has passed deletes a cookie. Any other would be in the past some day. */
function steadyCookies(headers: Record<string, string>): Record<string, string> {
  const cookies = headers["set-cookie"]?.replace(
    /; *expires=([^;\n]*)/gi,
    (_, date) => Date.parse(date) < Date.now() ? `; Expires=${EPOCH.toUTCString()}` : "",
  );
  return cookies ? { ...headers, "set-cookie": cookies } : headers;
}

export function encode(bytes: Uint8Array): { text: string; encoding?: "base64" } {
  // Decoding would drop a byte order mark.
  const text = bytes[0] === 0xef && bytes[1] === 0xbb ? undefined : asText(bytes);
  return text === undefined ? { text: toBase64(bytes), encoding: "base64" } : { text };
}

export function shortfallOf(exchange: ResponseRecord): { _unfinished?: true; _missing?: string } {
  const { type, headers, body } = exchange;
  if (wasCutOff(exchange)) return { _unfinished: true };
  if (!("missing" in body) || body.missing === "failed") return {};
  if (body.missing === "incomplete") {
    const isUnseen = type === "fetch" && isEventStream(headers["content-type"]) && !body.partial;
    return isUnseen ? { _missing: "the driver could not read this event stream" } : { _unfinished: true };
  }
  return body.missing === "redirect" && headers.location ? {} : { _missing: body.reason };
}

/** Only what can be replayed, since other reasons may hold what differs from run to run. */
export function errorOf({ status, body }: ResponseRecord): string | undefined {
  if (!("missing" in body)) return undefined;
  return (status ? isBrokenTransfer(body.reason) : abortCodeOf(body.reason) !== "failed") ? body.reason : undefined;
}

export async function trafficOf(
  exchange: ResponseRecord,
  map: OriginMap,
  { readBlob }: Pick<HarOptions, "readBlob">,
): Promise<Traffic> {
  const read = async (body: BodyRecord | undefined) => {
    const content = body && "missing" in body ? body.partial : body;
    return content && map.bytes(await readBlob(content.digest));
  };
  return {
    method: exchange.method,
    url: map.text(exchange.url),
    requestHeaders: withCredentials(exchange.requestHeaders),
    sent: await read(exchange.requestBody),
    status: exchange.status,
    headers: map.headers(withoutTransport(withCredentials(exchange.headers))),
    body: await read(exchange.body) ?? new Uint8Array(),
  };
}

/** From the cookies and headers that hold a token which the spec came with, a replay learns what it is now. */
function keptRequestHeaders({ cookie = "", referer: _, ...others }: Record<string, string>): Record<string, string> {
  const isGiven = (text: string) => text.search(ANY_GIVEN) >= 0;
  const all = { ...others, cookie: cookie.split("; ").filter(isGiven).sort().join("; ") };
  return Object.fromEntries(
    Object.entries(all).filter(([name, value]) => KEPT_REQUEST_HEADERS.test(name) || isGiven(value)),
  );
}

function entryOf(exchange: ResponseRecord, traffic: Traffic, ignored: Ignored) {
  const { requestHeaders, body } = traffic;
  const sentType = requestHeaders["content-type"] ?? "";
  const mimeType = sentType.replace(boundaryOf(sentType) ?? /(?!)/, FIXED_BOUNDARY);
  const sent = traffic.sent && steadyBody(traffic.sent, sentType, ignored);
  const postData = sent && encode(sent);
  const url = steadyUrl(traffic.url, ignored);
  const headers = steadyCookies(traffic.headers);
  // A driver may see only where a redirect ended.
  const status = exchange.status || (headers.location ? 303 : 0);
  const common = { httpVersion: "HTTP/1.1", cookies: [], headersSize: -1 };
  return {
    startedDateTime: EPOCH.toISOString(),
    time: 0,
    request: {
      method: exchange.method,
      url,
      ...common,
      headers: listOf(keptRequestHeaders({ ...requestHeaders, ...mimeType && { "content-type": mimeType } })),
      queryString: [...new URL(url).searchParams].map(([name, value]) => ({ name, value })),
      postData: postData && { mimeType, text: postData.text, _encoding: postData.encoding },
      bodySize: sent?.length ?? 0,
    },
    response: {
      status,
      statusText: exchange.statusText,
      ...common,
      headers: listOf(headers, (name) => !PASSING_RESPONSE_HEADERS.test(name)),
      content: { size: body.length, mimeType: headers["content-type"] ?? "x-unknown", ...encode(body) },
      redirectURL: headers.location && status >= 300 ? URL.parse(headers.location, url)?.href ?? "" : "",
      bodySize: body.length,
      _error: errorOf(exchange),
    },
    cache: {},
    timings: { send: 0, wait: 0, receive: 0 },
    _resourceType: exchange.type,
    ...shortfallOf(exchange),
  };
}

/** For an `EventSource` that was still open: what some of its events have followed, by their place. */
function eventCuesOf(exchange: ResponseRecord, finder: CueFinder): Record<number, Cue | undefined> | undefined {
  const { type, status, body, events = [] } = exchange;
  if (type !== "eventsource" || status !== 200 || !("missing" in body) || isBrokenTransfer(body.reason)) {
    return undefined;
  }
  return Object.fromEntries(events.map(({ at }, i) => [i, finder.newFor(exchange, at)]));
}

function socketEntryOf({ socket, handshake, ...fields }: WrittenSocket, ignored: Ignored) {
  const { protocol, error, closed, cut } = socket;
  const isOpened = protocol !== undefined;
  const entry = entryOf(
    {
      ...{ method: "GET", url: handshake.url, type: "websocket", requestHeaders: {}, headers: {} },
      ...isOpened ? { status: 101, statusText: "Switching Protocols" } : { status: 0, statusText: "" },
      body: socket.frames,
    },
    handshake,
    ignored,
  );
  // The browser's own words hold ports.
  if (error) entry.response._error = "net::ERR_FAILED";
  const isUnanswered = !isOpened && (closed?.by === "page" || !error);
  return { ...entry, ...fields, ...isUnanswered && { _unfinished: true as const }, _missing: cut };
}

/** Routes and service workers will answer again by themselves, and a replay answers preflights. */
function belongs({ url, type, byBrowser, answeredBy, fromServiceWorker }: ResponseRecord): boolean {
  return /^https?:/.test(url) && type !== "preflight" && !byBrowser && !answeredBy && !fromServiceWorker;
}

/** Whether the browser still has the body of a file that it took from its cache is chance. It is the one from before. */
function withCachedBodies(exchanges: ResponseRecord[]): ResponseRecord[] {
  const known = new Map<string, BodyRecord>();
  return exchanges.map((exchange) => {
    const { method, url, status, type, body } = exchange;
    if (method !== "GET" || /^(fetch|xhr|document)$/.test(type)) return exchange;
    const key = `${status} ${url}`;
    if (!("missing" in body)) known.set(key, body);
    return "missing" in body && body.missing === "lost" ? { ...exchange, body: known.get(key) ?? body } : exchange;
  });
}

/** A replay may leave a page sooner or later. So a request that was cut off must not take the place of a whole answer. */
function withoutCutOff(exchanges: ResponseRecord[]): ResponseRecord[] {
  const whole = new Set(
    exchanges.filter(({ method, body }) => method === "GET" && "digest" in body).map(({ url }) => url),
  );
  return exchanges.filter((each) => !(each.method === "GET" && whole.has(each.url) && wasCutOff(each)));
}

export async function writeHar(spec: SpecRecord, options: HarOptions): Promise<string> {
  const { baseUrl, ignored } = options;
  const map = new OriginMap(spec.baseUrl, baseUrl);
  const kept = withoutCutOff(spec.responses.filter(belongs));
  const exchanges = withCachedBodies(kept);
  const readsRace = spec.responses.some((each) => shortfallOf(each)._unfinished || (isAsset(each) && each.timing));
  const traffic = await Promise.all(exchanges.map((exchange) => trafficOf(exchange, map, options)));
  const seesAll = spec.coverage?.fetch === "full";
  const indexes = new Map(spec.responses.map((exchange, index) => [exchange, index]));
  const requests = kept.map((exchange, i) => ({ index: indexes.get(exchange)!, exchange, traffic: traffic[i]! }));
  const moments = await momentsOf(spec, map, options.readBlob);
  const standIns = options.keepsTokens ? undefined : new StandIns(inOrder(requests, moments));
  for (const each of [...requests, ...moments]) each.traffic = standIns?.apply(each.traffic) ?? each.traffic;
  const cues = cueFinderFor(requests, moments);
  const sockets = writeSockets(moments, cues, (sent) => steadyBody(sent, "", ignored));
  const entries = [
    ...requests.map(({ exchange, traffic }, i) => ({
      ...entryOf(exchanges[i]!, traffic, ignored),
      _eventCues: seesAll ? eventCuesOf(exchange, cues) : undefined,
    })),
    ...sockets.map((socket) => socketEntryOf(socket, ignored)),
  ];
  // Requests to different addresses race with each other. Those to one address keep their order, which a replay needs.
  const placeOf = ({ request }: typeof entries[number]) => request.url.split("?")[0]!;
  entries.sort((a, b) => placeOf(a) < placeOf(b) ? -1 : placeOf(a) > placeOf(b) ? 1 : 0);
  const log = {
    version: "1.2",
    // The recording's version, so that an upgrade of tabspec changes no file.
    creator: { name: "tabspec", version: `${RECORDING_FORMAT}` },
    _tabspec: {
      format: RECORDING_FORMAT,
      spec: spec.id,
      baseUrl,
      ignoreParams: ignored.params,
      ignoreFields: ignored.fields,
      readsRace: readsRace || undefined,
      hasAllSockets: seesAll || undefined,
    },
    entries,
  };
  return `${JSON.stringify({ log }, null, 2)}\n`;
}

/** Whether two recordings differ only in heartbeats, or in the order of unlike requests that a page sent at once. */
export function isSameRecording(one: string, other: string): boolean {
  const steady = (text: string) => {
    const { log } = JSON.parse(text) as { log: { entries: ({ request: unknown } & SocketFields)[] } };
    const keyed = log.entries.map((entry) => ({ key: JSON.stringify(entry.request), entry: withoutHeartbeats(entry) }));
    return JSON.stringify({ ...log, entries: keyed.sort((a, b) => a.key < b.key ? -1 : a.key > b.key ? 1 : 0) });
  };
  try {
    return one === other || steady(one) === steady(other);
  } catch {
    return false;
  }
}
