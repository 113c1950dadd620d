/** Deciding what becomes of a request before it leaves the browser. */
import type { Answerer, ExchangeDetails } from "./control.ts";

export interface HeldRequest {
  method: string;
  url: string;
  type: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body?: Uint8Array;
  /** Where it comes from, if the driver can tell. */
  source?: {
    targetId: string;
    frameId?: string;
    isRedirect: boolean;
    isServiceWorker?: boolean;
    exchange(): Promise<object | undefined>;
  };
  /** For one that we send ourselves. */
  transport?: { ignoresCertificate?: boolean; proxy?: string; onDetails?(details: Partial<ExchangeDetails>): void };
}

export interface Reply {
  status: number;
  statusText?: string;
  /** With lower-case names. Repeated values are joined by line feeds. */
  headers: Record<string, string>;
  body: Uint8Array;
}

/** What arrived of a response before its connection broke. */
export interface BrokenReply extends Reply {
  isChunked: boolean;
}

export type Answer =
  | { kind: "fulfill"; by: Answerer; reply: Reply }
  /**
   * `code` is one of Playwright's, such as "failed" or "timedout". A driver that can send the request to `breaksAt`
   * unseen does so, and the page gets `partial` before the failure.
   */
  | { kind: "abort"; by: Answerer; code: string; partial?: BrokenReply; breaksAt?: string }
  | { kind: "continue"; changes?: Partial<HeldRequest> };

/** Never rejects. It stays pending for a request that is to get no answer. */
export type Interceptor = (request: HeldRequest) => Promise<Answer>;

export const ABORT_CODES = [
  "Failed",
  "Aborted",
  "TimedOut",
  "AccessDenied",
  "ConnectionClosed",
  "ConnectionReset",
  "ConnectionRefused",
  "ConnectionAborted",
  "ConnectionFailed",
  "NameNotResolved",
  "InternetDisconnected",
  "AddressUnreachable",
  "BlockedByClient",
  "BlockedByResponse",
] as const;

/** One pair for each value. */
export function headerPairs(headers: Record<string, string>): [string, string][] {
  return Object.entries(headers).flatMap(([name, joined]) =>
    joined.split("\n").map((value): [string, string] => [name, value])
  );
}

export function joinHeaders(pairs: Iterable<readonly [string, string]>): Record<string, string> {
  const joined = new Map<string, string>();
  for (const [given, value] of pairs) {
    const name = given.toLowerCase();
    joined.set(name, joined.has(name) ? `${joined.get(name)}\n${value}` : value);
  }
  return Object.fromEntries(joined);
}

/** Headers about how a body travelled, which are wrong for one that is handed over whole and decoded. */
const TRANSPORT = /^(:|(content-(encoding|length)|transfer-encoding|connection|keep-alive)$)/;

export function withoutTransport(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !TRANSPORT.test(name)));
}

const OF_THE_BODY = /^content-(encoding|language|length|location|type)$/;

/** The request to which a redirect leads, if `reply` is one. */
export function redirectOf(
  request: HeldRequest,
  { status, headers }: Pick<Reply, "status" | "headers">,
): HeldRequest | undefined {
  const url = [301, 302, 303, 307, 308].includes(status) && headers.location &&
    URL.parse(headers.location, request.url)?.href;
  if (!url) return undefined;
  const { authorization: _authorization, cookie: _cookie, host: _host, ...harmless } = request.headers;
  const isSameOrigin = new URL(url).origin === new URL(request.url).origin;
  const next = { ...request, url, headers: isSameOrigin ? request.headers : harmless };
  const becomesGet = status === 303 ? request.method !== "HEAD" : status < 303 && request.method === "POST";
  if (!becomesGet) return next;
  const bodiless = Object.entries(next.headers).filter(([name]) => !OF_THE_BODY.test(name));
  return { ...next, method: "GET", headers: Object.fromEntries(bodiless), body: undefined };
}

export const MAX_REDIRECTS = 20;
export const REDIRECT_BODY = { missing: "redirect", reason: "browsers do not read the body of a redirect" } as const;
