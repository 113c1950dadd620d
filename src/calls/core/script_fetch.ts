/** Requests that we make for a script, outside the page. They are recorded, replayed and confined like the page's own. */
import { messageOf, TabspecError } from "../../base/errors.ts";
import { toBase64 } from "../../base/value_codec.ts";
import { headerAsText } from "../../network/header_bytes.ts";
import type { ExchangeDetails } from "../../tab/control.ts";
import { credentialsFor } from "../../tab/credentials.ts";
import type { Body, Cookie, Credentials, Exchange, ProxySettings } from "../../tab/driver.ts";
import { type HeldRequest, MAX_REDIRECTS, redirectOf, type Reply } from "../../tab/interception.ts";
import { loadFailure } from "../../tab/load_failure.ts";
import type { OnContext } from "./scope.ts";

const FIRST_RETRY_MS = 250;

type Login = Credentials & { send?: "always" | "unauthorized" };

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
  httpCredentials?: Login | Login[] | null;
  proxy?: ProxySettings;
}

function withLogin(request: HeldRequest, { username, password }: Login): HeldRequest {
  const authorization = `Basic ${toBase64(new TextEncoder().encode(`${username}:${password}`))}`;
  return { ...request, headers: { authorization, ...request.headers } };
}

/** Undefined if `url` goes round it. A host that is listed stands for its subdomains too. */
function proxyUrlFor(url: string, { server, bypass = "", username = "", password = "" }: ProxySettings) {
  const hosts = bypass.split(",").map((host) => host.trim().replace(/^\*?\.?/, "."));
  const { hostname, host } = new URL(url);
  if (hosts.some((listed) => `.${hostname}`.endsWith(listed) || `.${host}`.endsWith(listed))) return undefined;
  return Object.assign(new URL(server.includes("://") ? server : `http://${server}`), { username, password }).href;
}

/** With the system's code, which a message may lack. */
function describeFailure(error: Error & { code?: string }): string {
  const { code = "", message } = error;
  return message.includes(code) ? message : [code, message].filter(Boolean).join(": ");
}

/** One hop, as an exchange of the record. */
async function exchangeOnce(
  { network: { control, scriptTraffic }, progress }: OnContext,
  request: HeldRequest,
  { store, maxRetries = 0, ignoreHTTPSErrors, proxy }: FetchManner & { store: CookieStore },
): Promise<{ exchange: Exchange; reply: Reply }> {
  const { method, url, headers: requestHeaders, body: sent } = request;
  const { promise: body, resolve: finish } = Promise.withResolvers<Body>();
  const details: ExchangeDetails = { headersKnown: Promise.withResolvers(), timing: { startTime: Date.now() } };
  details.headersKnown.resolve();
  const exchange: Exchange = {
    ...{ method, url, type: "api", requestHeaders, requestBody: sent && Promise.resolve({ bytes: sent }) },
    ...{ isMainDocument: false, byBrowser: false, details, body },
  };
  scriptTraffic.emit("request", exchange);
  const transport: HeldRequest["transport"] = {
    ignoresCertificate: ignoreHTTPSErrors,
    proxy: proxy && proxyUrlFor(url, proxy),
    onDetails: (known) => Object.assign(details, known),
  };
  const attempt = async (retries: number): ReturnType<typeof control.fetch> => {
    const outgoing = await withCookies(store, { ...request, transport });
    exchange.sentHeaders = outgoing.headers;
    return await control.fetch(outgoing, progress.signal).catch(async (error) => {
      if (error.code !== "ECONNRESET" || retries >= maxRetries) throw error;
      await progress.sleep(FIRST_RETRY_MS * 2 ** retries);
      return attempt(retries + 1);
    });
  };
  const { reply, isReplayed } = await attempt(0).catch((error) => {
    finish({ missing: "failed", reason: messageOf(error) });
    progress.signal.throwIfAborted();
    throw error instanceof TabspecError ? error : loadFailure(describeFailure(error), url);
  });
  if (isReplayed) exchange.answeredBy = "replay";
  const { status, statusText = "", headers } = reply;
  exchange.response = { status, statusText, headers, fromServiceWorker: false };
  scriptTraffic.emit("response", exchange);
  finish({ bytes: reply.body });
  if (headers["set-cookie"]) await store.keep?.(url, headers["set-cookie"]);
  return { exchange, reply };
}

/** @param given What it leaves out is as in the context. @returns The last hop. */
export async function fetchForScript(scope: OnContext, asked: HeldRequest, given: FetchManner = {}): Promise<Exchange> {
  const { emulation: { ignoreHTTPSErrors, httpCredentials }, proxy } = scope.context;
  const manner = { ignoreHTTPSErrors, httpCredentials, proxy, store: browserCookies(scope), ...given };
  const { maxRedirects = MAX_REDIRECTS } = manner;
  const loginFor = ({ url }: HeldRequest) => credentialsFor<Login>(manner.httpCredentials, new URL(url).origin);
  scope.progress.obstacle = {
    reason: "the server has not answered",
    next: "Check that the server is running and responsive",
  };
  const eager = loginFor(asked);
  let request = eager?.send === "always" ? withLogin(asked, eager) : asked;
  for (let hops = 0; hops <= maxRedirects;) {
    const { exchange, reply: { status, headers } } = await exchangeOnce(scope, request, manner);
    const isChallenged = status === 401 && !("authorization" in request.headers) &&
      /^basic/i.test(headers["www-authenticate"] ?? "");
    const login = isChallenged && loginFor(request);
    const next = login ? withLogin(request, login) : maxRedirects > 0 &&
      redirectOf(request, { status, headers: { location: headerAsText(headers.location ?? "") } });
    if (!next) return exchange;
    if (!login) hops++;
    // The store now has newer cookies than those that the request came with.
    const { cookie: _, ...withoutCookie } = next.headers;
    request = headers["set-cookie"] && manner.store.keep ? { ...next, headers: withoutCookie } : next;
  }
  throw loadFailure("TOO_MANY_REDIRECTS", asked.url);
}
