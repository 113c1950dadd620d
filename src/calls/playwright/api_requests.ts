/** The `request` fixture, which has cookies of its own, and `page.request`, which shares the browser's. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import type { Exchange } from "../../tab/driver.ts";
import type { HeldRequest } from "../../tab/interception.ts";
import { type Call, type Calls, onContext } from "../core/call.ts";
import { flag, options } from "../core/parameters.ts";
import type { OnContext, OnRoute } from "../core/scope.ts";
import { browserCookies, fetchForScript } from "../core/script_fetch.ts";
import { fetchingRoute, headers, ON_ROUTE } from "../core/shared/routes.ts";
import { concealHeaders } from "./conceal.ts";
import { cookieCalls } from "./cookie_calls.ts";
import { bodyOf, CONTENT, fields } from "./request_bodies.ts";
import { clientOf, openClientOf } from "./request_client.ts";
import type { RequestJar } from "./request_jar.ts";
import { sharedCookies } from "./shared_cookies.ts";
import { browserState, loadState, savingState } from "./storage_state.ts";
import { admitProxy, applyingUse, headersOf } from "./use_options.ts";

const fetchOptions = options({
  method: z.string().optional(),
  params: z.union([z.string(), fields]).optional(),
  headers: headers.optional(),
  ...CONTENT,
  failOnStatusCode: flag,
  maxRedirects: z.number().int().nonnegative().optional(),
  maxRetries: z.number().int().nonnegative().optional(),
  ignoreHTTPSErrors: flag,
});
type FetchOptions = z.output<typeof fetchOptions>;

async function contextHeaders({ context: { driver, extraHeaders, emulation }, progress }: OnContext) {
  const userAgent = emulation.userAgent ?? (driver.control && await progress.race(driver.control.userAgent()));
  return { ...userAgent && { "user-agent": userAgent }, ...extraHeaders };
}

async function requestFor(
  scope: OnContext,
  jar: RequestJar | undefined,
  given: string,
  options: FetchOptions,
): Promise<HeldRequest> {
  const url = URL.parse(given, (jar ?? scope.context).baseUrl);
  if (!url) throw new TabspecError("it is not a whole URL", { next: "Write one, or set a base URL" });
  for (const [name, value] of new URLSearchParams(options.params)) url.searchParams.append(name, value);
  const asked: Record<string, string> = { ...jar?.headers ?? await contextHeaders(scope), ...options.headers };
  const content = await bodyOf(options, asked["content-type"]);
  return {
    method: options.method?.toUpperCase() ?? "GET",
    url: scope.network.destinationOf(url).href,
    type: "api",
    headers: { ...content && { "content-type": content.type }, ...asked },
    body: content?.body,
  };
}

async function checkStatus({ response, body }: Exchange): Promise<void> {
  const { status, statusText } = response!;
  if (status < 400) return;
  const arrived = await body;
  const said = "bytes" in arrived && new TextDecoder().decode(arrived.bytes).trim();
  throw new TabspecError(`the server answered with status ${status} ${statusText}`.trim(), {
    log: said ? [`its body was ${clip(said.replace(/\s+/g, " "), 1000)}`] : [],
  });
}

function fetching(method?: string): Call<OnContext> {
  return onContext({
    effect: "acts",
    isLong: true,
    verb: method ?? "fetch",
    conceal: concealHeaders,
    parameters: { url: z.string(), options: fetchOptions },
    async run(scope, { url, options }) {
      const client = openClientOf(scope);
      const { jar, ended } = client;
      const abort = () => scope.progress.abort(new TabspecError(ended.reason));
      ended.addEventListener("abort", abort);
      try {
        const request = await requestFor(scope, jar, url, { ...options, method: method ?? options.method });
        const { maxRedirects, maxRetries, ignoreHTTPSErrors, failOnStatusCode } = options;
        const exchange = await fetchForScript(scope, request, {
          ...{ ...jar?.manner, store: jar ?? sharedCookies(scope), maxRedirects, maxRetries },
          ...ignoreHTTPSErrors && { ignoreHTTPSErrors },
        });
        if (failOnStatusCode) await checkStatus(exchange);
        client.own(exchange);
        return await scope.remotes.handResponse(exchange);
      } finally {
        ended.removeEventListener("abort", abort);
      }
    },
  });
}

export const ON_PAGES_ROUTE: Calls<OnRoute> = {
  ...ON_ROUTE,
  // cmux takes no cookies for other sites, and a route may fetch from any.
  fetch: fetchingRoute((scope) => scope.context.driver.control ? sharedCookies(scope) : browserCookies(scope)),
};

export const ON_REQUEST: Calls<OnContext> = {
  ...Object.fromEntries(
    ["get", "head", "post", "put", "patch", "delete"].map((name) => [name, fetching(name.toUpperCase())]),
  ),
  fetch: fetching(),
  ...cookieCalls((scope) => openClientOf(scope).jar?.holder ?? scope.context.driver),
  storageState: savingState((scope, withDatabases) => openClientOf(scope).jar ?? browserState(scope, withDatabases)),
  dispose: onContext({
    effect: "sets",
    isStep: false,
    needsAwait: "never",
    verb: "dispose of",
    parameters: { options: options({ reason: z.string().optional() }) },
    run: (scope, { options: { reason } }) =>
      clientOf(scope).end(`the request context was disposed of${reason ? `: ${reason}` : ""}`),
  }),
  "internal.use": applyingUse(async (scope, use) => {
    const jar = clientOf(scope).jar!;
    jar.baseUrl = use.baseURL ?? jar.baseUrl;
    jar.headers = headersOf(use);
    const { ignoreHTTPSErrors = scope.ignoresCertificates, httpCredentials, proxy } = use;
    if (proxy) admitProxy(scope);
    jar.manner = { ignoreHTTPSErrors, httpCredentials, proxy };
    if (!use.storageState) return;
    const { cookies, origins } = await loadState(scope, use.storageState);
    jar.add(cookies);
    jar.origins = origins;
  }),
};
