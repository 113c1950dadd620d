/** The HAR file of `recordHar`. Unlike a recording it keeps all headers, and times, and may have its bodies beside it. */
import { identify } from "../../base/digest.ts";
import { VERSION } from "../../base/version.ts";
import type { ReadBlob } from "../../evidence/canonical.ts";
import { headerPairs } from "../../tab/interception.ts";
import { OriginMap } from "../origin_map.ts";
import type { Archived } from "./archive_log.ts";
import { RECORDING_FORMAT } from "./read_har.ts";
import { StandIns, type Traffic } from "./stand_ins.ts";
import { encode, errorOf, shortfallOf, trafficOf } from "./write_har.ts";

export interface ArchiveOptions {
  content: "omit" | "embed" | "attach";
  /** `minimal` has only what a replay needs. */
  mode: "full" | "minimal";
  baseUrl: string | undefined;
  keepsTokens: boolean;
  readBlob: ReadBlob;
}

export interface Archive {
  har: Uint8Array;
  /** Bodies, by the name under which `har` refers to them. */
  attachments: Map<string, Uint8Array>;
}

/** Never one of code, which a spec may not write. */
const EXTENSION = /^\w+\/(html|css|json|xml|png|jpeg|gif|webp|svg|pdf|woff2?)\b/;

function listOf(pairs: Iterable<[string, string]>): { name: string; value: string }[] {
  return [...pairs].map(([name, value]) => ({ name, value }));
}

function cookiesIn(texts: string[]): { name: string; value: string }[] {
  return listOf(texts.flatMap((text) => {
    const [, name, value] = /^\s*([^=;]*)=([^;]*)/.exec(text) ?? [];
    return name ? [[name, value!] as [string, string]] : [];
  }));
}

/** In milliseconds, and -1 for a phase that did not take place or is not known. */
function timingsOf(timing: Record<string, number> = {}): Record<string, number> {
  const span = (from: string, to: string) =>
    timing[from]! >= 0 && timing[to]! >= timing[from]! ? timing[to]! - timing[from]! : -1;
  return {
    dns: span("domainLookupStart", "domainLookupEnd"),
    connect: span("connectStart", "connectEnd"),
    ssl: span("secureConnectionStart", "connectEnd"),
    send: 0,
    wait: Math.max(0, span("requestStart", "responseStart")),
    receive: Math.max(0, span("responseStart", "responseEnd")),
  };
}

function entryOf(
  { exchange, entry, beganAt }: Archived,
  { method, url, requestHeaders, sent, headers, body }: Traffic,
  isFull: boolean,
  keep: (bytes: Uint8Array, mimeType: string) => { text?: string; encoding?: string; _file?: string },
) {
  const details = isFull ? exchange.details : undefined;
  const timings = timingsOf(details?.timing);
  const { ssl: _, ...phases } = timings;
  const httpVersion = exchange.details?.protocol?.toUpperCase().replace(/^H(\d)$/, "HTTP/$1.0") ?? "HTTP/1.1";
  const [sentType = "", mimeType = "x-unknown"] = [requestHeaders["content-type"], headers["content-type"]];
  const { encoding: _encoding, ...postData } = sent ? keep(sent, sentType) : {};
  return {
    startedDateTime: new Date(beganAt).toISOString(),
    time: Object.values(phases).reduce((sum, ms) => sum + Math.max(0, ms), 0),
    request: {
      ...{ method, url, httpVersion, headersSize: -1, bodySize: sent?.length ?? 0 },
      cookies: cookiesIn(isFull ? requestHeaders.cookie?.split(";") ?? [] : []),
      headers: listOf(headerPairs(requestHeaders)),
      queryString: listOf(new URL(url).searchParams),
      postData: sent && { mimeType: sentType, ...postData, _encoding },
    },
    response: {
      ...{ status: entry.status, statusText: entry.statusText, httpVersion, headersSize: -1, bodySize: body.length },
      cookies: cookiesIn(isFull ? headers["set-cookie"]?.split("\n") ?? [] : []),
      headers: listOf(headerPairs(headers)),
      content: { size: body.length, mimeType, ...body.length > 0 && keep(body, mimeType) },
      redirectURL: headers.location && entry.status >= 300 ? URL.parse(headers.location, url)?.href ?? "" : "",
      _transferSize: details?.allBytes,
      _error: errorOf(entry),
    },
    cache: {},
    timings,
    serverIPAddress: details?.serverAddr?.ipAddress,
    _serverPort: details?.serverAddr?.port,
    _securityDetails: details?.securityDetails,
    _resourceType: entry.type,
    ...shortfallOf(entry),
  };
}

export async function writeArchive(all: Archived[], options: ArchiveOptions): Promise<Archive> {
  const { content, mode, baseUrl, keepsTokens } = options;
  const attachments = new Map<string, Uint8Array>();
  const keep = (bytes: Uint8Array, mimeType: string) => {
    if (content !== "attach") return content === "embed" ? encode(bytes) : {};
    const _file = `${identify(bytes).digest.slice("sha256:".length)}.${EXTENSION.exec(mimeType)?.[1] ?? "dat"}`;
    attachments.set(_file, bytes);
    return { _file };
  };
  const unmoved = new OriginMap(undefined, undefined);
  const traffic = await Promise.all(all.map(({ entry }) => trafficOf(entry, unmoved, options)));
  const standIns = keepsTokens ? undefined : new StandIns(traffic);
  const log = {
    version: "1.2",
    creator: { name: "tabspec", version: VERSION },
    _tabspec: { format: RECORDING_FORMAT, baseUrl },
    entries: traffic.map((each, i) => entryOf(all[i]!, standIns?.apply(each) ?? each, mode === "full", keep)),
  };
  return { har: new TextEncoder().encode(`${JSON.stringify({ log }, null, 2)}\n`), attachments };
}
