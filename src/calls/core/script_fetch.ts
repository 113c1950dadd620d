/** Requests that we make for a script, outside the page. They are recorded, replayed and confined like the page's own. */
import { messageOf, TabspecError } from "../../base/errors.ts";
import type { Body, Cookie, Exchange } from "../../tab/driver.ts";
import { type HeldRequest, MAX_REDIRECTS, redirectOf } from "../../tab/interception.ts";
import { loadFailure } from "../../tab/load_failure.ts";
import type { Handed } from "./remotes.ts";
import type { OnContext } from "./scope.ts";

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

/** @param maxRedirects With 0, a redirect is the answer. */
export async function fetchForScript(
  scope: OnContext,
  first: HeldRequest,
  store: CookieStore = browserCookies(scope),
  maxRedirects = MAX_REDIRECTS,
): Promise<Handed> {
  const { network: { control, scriptTraffic }, progress, remotes } = scope;
  progress.obstacle = {
    reason: "the server has not answered",
    next: "Check that the server is running and responsive",
  };
  for (let request = first, hops = 0; hops <= maxRedirects; hops++) {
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
    const { reply, isReplayed } = await control.fetch(outgoing, progress.signal).catch(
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
    const next = maxRedirects > 0 && redirectOf(request, reply);
    if (!next) return await remotes.handResponse(exchange);
    request = next;
  }
  throw loadFailure("TOO_MANY_REDIRECTS", first.url);
}
