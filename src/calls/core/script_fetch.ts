/** Requests that we make for a script, outside the page. They are recorded, replayed and confined like the page's own. */
import { messageOf, TabspecError } from "../../base/errors.ts";
import { toBase64 } from "../../base/value_codec.ts";
import type { Body, Cookie, Credentials, Exchange, ProxySettings } from "../../tab/driver.ts";
import { type HeldRequest, MAX_REDIRECTS, redirectOf } from "../../tab/interception.ts";
import { loadFailure } from "../../tab/load_failure.ts";
import type { Handed } from "./remotes.ts";
import type { OnContext } from "./scope.ts";

const RESET = /reset|hang up|closed before message/i;

export interface CookieStore {
  cookiesFor(url: string): Promise<Cookie[]>;
  /** @param header Set-Cookie values, one on each line. */
  keep?(url: string, header: string): Promise<void>;
}

export function browserCookies({ context, progress }: OnContext): CookieStore {
  // cmux keeps the cookies of other sites to itself.
  return { cookiesFor: (url) => context.driver.cookies(progress, [url]).catch(() => []) };
}

async function withCookies(store: CookieStore, request: HeldRequest): Promise<HeldRequest> {
  if (request.headers.cookie) return request;
  const cookie = (await store.cookiesFor(request.url)).map(({ name, value }) => `${name}=${value}`).join("; ");
  return cookie ? { ...request, headers: { ...request.headers, cookie } } : request;
}

export interface FetchManner {
  store?: CookieStore;
  /** With 0, a redirect is the answer. */
  maxRedirects?: number;
  /** How often to try again when the connection is reset. */
  maxRetries?: number;
  ignoreHTTPSErrors?: boolean;
  httpCredentials?: Credentials & { send?: "always" | "unauthorized" } | null;
  proxy?: ProxySettings;
}

function authorizationFor({ httpCredentials }: FetchManner, url: string): { authorization: string } | undefined {
  const { username, password, origin = new URL(url).origin } = httpCredentials ?? {};
  if (username === undefined || origin.toLowerCase() !== new URL(url).origin) return undefined;
  return { authorization: `Basic ${toBase64(new TextEncoder().encode(`${username}:${password}`))}` };
}

function proxyUrlOf({ server, username = "", password = "" }: ProxySettings): string {
  return Object.assign(new URL(server.includes("://") ? server : `http://${server}`), { username, password }).href;
}

/** @param given What it leaves out is as in the context. */
export async function fetchForScript(scope: OnContext, asked: HeldRequest, given: FetchManner = {}): Promise<Handed> {
  const { emulation: { ignoreHTTPSErrors, httpCredentials }, proxy } = scope.context;
  const manner: FetchManner = { ignoreHTTPSErrors, httpCredentials, proxy, ...given };
  const { store = browserCookies(scope), maxRedirects = MAX_REDIRECTS } = manner;
  let retries = manner.maxRetries ?? 0;
  const transport = { ignoresCertificate: manner.ignoreHTTPSErrors, proxy: manner.proxy && proxyUrlOf(manner.proxy) };
  const isEager = manner.httpCredentials?.send === "always";
  const first = {
    ...asked,
    transport,
    headers: { ...isEager && authorizationFor(manner, asked.url), ...asked.headers },
  };
  const { network: { control, scriptTraffic }, progress, remotes } = scope;
  progress.obstacle = {
    reason: "the server has not answered",
    next: "Check that the server is running and responsive",
  };
  const attempt = (request: HeldRequest): ReturnType<typeof control.fetch> =>
    control.fetch(request, progress.signal).catch((error) =>
      RESET.test(`${error} ${error.cause}`) && retries-- > 0 ? attempt(request) : Promise.reject(error)
    );
  for (let request: HeldRequest = first, hops = 0; hops <= maxRedirects; hops++) {
    const { method, url, headers, body: sent } = request;
    const { promise: body, resolve: finish } = Promise.withResolvers<Body>();
    const requestBody = sent && Promise.resolve({ bytes: sent });
    const exchange: Exchange = {
      method,
      url,
      type: "api",
      requestHeaders: headers,
      requestBody,
      isMainDocument: false,
      byBrowser: false,
      body,
    };
    scriptTraffic.emit("request", exchange);
    const outgoing = await withCookies(store, request);
    exchange.sentHeaders = outgoing.headers;
    const { reply, isReplayed } = await attempt(outgoing).catch(
      (error) => {
        finish({ missing: "failed", reason: messageOf(error) });
        progress.signal.throwIfAborted();
        throw error instanceof TabspecError ? error : loadFailure(messageOf(error.cause ?? error), url);
      },
    );
    if (isReplayed) exchange.answeredBy = "replay";
    exchange.response = {
      status: reply.status,
      statusText: reply.statusText ?? "",
      headers: reply.headers,
      fromServiceWorker: false,
    };
    scriptTraffic.emit("response", exchange);
    finish({ bytes: reply.body });
    if (reply.headers["set-cookie"]) await store.keep?.(url, reply.headers["set-cookie"]);
    const challenged = reply.status === 401 && !headers.authorization &&
      /^basic/i.test(reply.headers["www-authenticate"] ?? "");
    const authorization = challenged && authorizationFor(manner, url);
    if (authorization) hops--;
    const next = authorization
      ? { ...request, headers: { ...headers, ...authorization } }
      : maxRedirects > 0 && redirectOf(request, reply);
    if (!next) return await remotes.handResponse(exchange);
    request = next;
  }
  throw loadFailure("TOO_MANY_REDIRECTS", first.url);
}
