/** Stubbing, changing and aborting a spec's requests. */
import { lookup } from "mrmime";
import * as z from "zod";
import { messageOf, TabspecError } from "../../../base/errors.ts";
import { clip } from "../../../base/text.ts";
import type { Decision, Route } from "../../../browser/routes.ts";
import { ABORT_CODES, type HeldRequest, joinHeaders, type Reply, withoutTransport } from "../../../tab/interception.ts";
import type { Tab } from "../../../tab/tab.ts";
import { ScriptFunction } from "../../../tab/page_function.ts";
import { matchesUrl } from "../../../tab/url_match.ts";
import { type Call, type Calls, onRoute, onTabOrContext } from "../call.ts";
import { readFile } from "../files.ts";
import { matcher, options, scriptFunction, text } from "../parameters.ts";
import { ScriptObject } from "../receivers.ts";
import { Handed } from "../remotes.ts";
import type { OnRoute, OnTabOrContext } from "../scope.ts";
import { browserCookies, type CookieStore, fetchForScript } from "../script_fetch.ts";
import { resolveUrl } from "../urls.ts";
import { CarriedHeaders, exchangeOf } from "./carried_headers.ts";
import { keepingForbidden } from "./forbidden_headers.ts";

const encode = (text: string) => new TextEncoder().encode(text);

export const headers = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~:-]+$/), text.optional())
  .transform((given) =>
    joinHeaders(Object.entries(given).flatMap(([name, value]) => value === undefined ? [] : [[name, value]]))
  );
const bytes = z.union([z.string().transform(encode), z.instanceof(Uint8Array)], "expected a string or bytes");

const stub = z.strictObject({
  status: z.number().int().min(200).max(599).optional(),
  headers: headers.optional(),
  contentType: z.string().optional(),
  body: bytes.optional(),
  json: z.unknown().optional(),
  path: z.string().optional(),
  response: z.instanceof(ScriptObject, { error: "expected what route.fetch() gave" }).optional(),
}).refine(
  ({ body, json, path }) => [body, json, path].filter((one) => one !== undefined).length < 2,
  "expected only one of body, json and path",
);

const CHANGES = {
  url: z.string().optional(),
  method: z.string().optional(),
  headers: headers.optional(),
  postData: z.union([bytes, z.looseObject({}), z.array(z.unknown()), z.number()]).optional(),
};
const changeOptions = options(CHANGES);
const count = z.number().int().nonnegative().optional();
/** The browser sets these, and a page cannot. A request that is let go keeps them as they were. */
const BROWSERS_OWN = /^(accept-(charset|encoding)|connection|content-length|host|origin|proxy-.*|sec-.*)$/;

async function toReply(scope: OnTabOrContext, given: z.output<typeof stub>): Promise<Reply> {
  const { json, path, response } = given;
  if (response && response.receiver.kind !== "response") throw new TabspecError("response is not a response");
  const base = response && "id" in response.receiver ? scope.remotes.exchange(response.receiver.id) : undefined;
  const own = json !== undefined
    ? encode(JSON.stringify(json))
    : path
    ? await readFile(scope, path, "read")
    : given.body;
  const body = own ? { bytes: own } : await base?.body ?? { bytes: new Uint8Array() };
  if ("missing" in body) throw new TabspecError(`the response's body is not available: ${body.reason}`);
  const headers = withoutTransport(given.headers ?? base?.response?.headers ?? {});
  const type = given.contentType ?? headers["content-type"] ??
    (json !== undefined ? "application/json" : path && lookup(path));
  return {
    status: given.status ?? base?.response?.status ?? 200,
    headers: type ? { ...headers, "content-type": type } : headers,
    body: body.bytes,
  };
}

function toChanges(scope: OnTabOrContext, given: z.output<typeof changeOptions>): Partial<HeldRequest> | undefined {
  const url = given.url && resolveUrl(scope, given.url).href;
  if (url && !url.startsWith("http")) throw new TabspecError("a request can be sent only to an http or https URL");
  const changes = Object.entries({
    url,
    method: given.method?.toUpperCase(),
    headers: given.headers,
    body: !given.postData || given.postData instanceof Uint8Array
      ? given.postData
      : encode(JSON.stringify(given.postData)),
  })
    .filter(([, value]) => value !== undefined);
  return changes.length ? Object.fromEntries(changes) : undefined;
}

async function askHandler(
  { remotes, context }: OnTabOrContext,
  route: Route,
  handler: ScriptFunction,
  request: HeldRequest,
): Promise<Decision> {
  const exchange = await exchangeOf(request);
  const { promise, resolve, reject } = Promise.withResolvers<Decision>();
  const running = handler.invoke(...remotes.handRoute(context, request, resolve, exchange)).catch((error) => {
    if (route.ignoresErrors || route.tab?.closed.aborted) return;
    const cause = messageOf(error).replace("the predicate threw", "its handler threw");
    reject(new TabspecError(`Cannot route ${request.method} ${clip(request.url, 200)}: ${cause}`));
  }).finally(() => route.running.delete(running));
  route.running.add(running);
  return await promise;
}

/** Whether a request is from `tab` or one of its popups. A driver that cannot tell has only one. */
function isFrom({ context }: OnTabOrContext, tab: Tab, { source }: HeldRequest): boolean {
  let sender = context.tabs.find(({ driver }) => driver.targetId === source?.targetId);
  while (sender && sender !== tab) sender = sender.opener;
  return !source || !!sender;
}

type Pattern = z.output<typeof matcher>;

function nameOf(pattern: Pattern): string {
  return pattern instanceof ScriptFunction ? pattern.source : String(pattern);
}

export const handlerOrAnswer = z.union(
  [scriptFunction, z.literal("abort"), stub],
  'expected a function, "abort" or { status, json, body, … }',
);

export interface RoutingManner {
  /** Turns a pattern of the dialect's into one for `matchesUrl`. */
  read?(scope: OnTabOrContext, pattern: Pattern): Pattern;
  /** What `unroute` knows a handler by, if not its text. */
  identify?(handler: ScriptFunction): string;
  /** Where a redirect leads is not routed, and gets the same changes to its headers. The request shows what was changed. */
  skipsRedirects?: boolean;
  /** A route of a tab does not get what a service worker asks for. */
  skipsServiceWorkers?: boolean;
  /** It cannot change the headers that a page cannot set. */
  keepsForbiddenHeaders?: boolean;
  bypassesCache?: boolean;
}

type Conduct = Omit<RoutingManner, "read" | "identify">;

/** @returns It, in force at once, so that a call which follows without an await meets it. */
export function addRoute(
  scope: OnTabOrContext,
  url: Pattern,
  { decide, handler, timesLeft, ...conduct }: Pick<Route, "decide" | "handler" | "timesLeft"> & Conduct,
): Route {
  const { tab, remotes, receiver, recorder } = scope;
  const { skipsRedirects, skipsServiceWorkers, keepsForbiddenHeaders, bypassesCache } = conduct;
  const redirects = new CarriedHeaders((exchange, request) => remotes.showChanged(exchange, request, receiver.dialect));
  const note = (name: string) => recorder.note(`A route cannot change the header "${name}", so it stayed as it was`);
  const ask: Route["decide"] = keepsForbiddenHeaders
    ? async (request) => keepingForbidden(request, await decide(request), note)
    : decide;
  const route: Route = {
    ...{ handler, timesLeft, bypassesCache },
    ...{ tab, owner: tab ? "tab" : "context", pattern: nameOf(url), running: new Set() },
    decide: skipsRedirects ? (request) => redirects.decide(request, ask) : ask,
    async matches(request) {
      if (tab && (!isFrom(scope, tab, request) || skipsServiceWorkers && request.source?.isServiceWorker)) return false;
      if (skipsRedirects && request.source?.isRedirect) return await redirects.follows(request);
      const href = request.url;
      return url instanceof ScriptFunction
        ? !!await url.invoke(new Handed({ kind: "url", href }, href))
        : matchesUrl(url, href);
    },
  };
  scope.context.routes.add(route);
  return route;
}

/** Turns the HTTP cache off or on, as the context's routes now need it. */
async function settleCache({ context: { driver, routes }, progress }: OnTabOrContext): Promise<void> {
  const isOff = routes.inOrder.some(({ bypassesCache }) => bypassesCache);
  if (driver.control) await progress.race(driver.control.bypassCache(isOff));
}

/** `route` and the calls that end one. Each removes only what was added through its own receiver. */
export function routing(
  handlerSchema: z.ZodType<z.output<typeof handlerOrAnswer>>,
  { read = (_, pattern) => pattern, identify = ({ source }) => source, ...conduct }: RoutingManner = {},
): Calls<OnTabOrContext> {
  return {
    route: onTabOrContext({
      effect: "sets",
      needsAwait: "unlessLate",
      verb: "route",
      parameters: {
        url: matcher,
        handler: handlerSchema,
        options: options({ times: z.number().int().positive().optional() }),
      },
      async run(scope, { url, handler, options }) {
        const fixed: Decision | undefined = handler instanceof ScriptFunction
          ? undefined
          : handler === "abort"
          ? { kind: "abort", by: "route", code: "failed" }
          : { kind: "fulfill", by: "route", reply: await toReply(scope, handler) };
        const route: Route = addRoute(scope, read(scope, url), {
          decide: (request) =>
            fixed ? Promise.resolve(fixed) : askHandler(scope, route, handler as ScriptFunction, request),
          timesLeft: options.times ?? Infinity,
          handler: handler instanceof ScriptFunction ? identify(handler) : "",
          ...conduct,
        });
        await Promise.all([scope.network.intercept(scope.progress, scope.context), settleCache(scope)]);
      },
    }),
    unroute: onTabOrContext({
      effect: "sets",
      needsAwait: "unlessLate",
      verb: "stop routing",
      parameters: { url: matcher, handler: scriptFunction.optional() },
      run(scope, { url, handler }) {
        const pattern = nameOf(read(scope, url));
        scope.context.routes.remove((route) =>
          route.tab === scope.tab && route.pattern === pattern && (!handler || route.handler === identify(handler))
        );
        return settleCache(scope);
      },
    }),
    unrouteAll: onTabOrContext({
      effect: "sets",
      isLong: true,
      verb: "stop routing",
      parameters: { options: options({ behavior: z.enum(["default", "ignoreErrors", "wait"]).optional() }) },
      async run(scope, { options: { behavior } }) {
        for (const route of scope.context.routes.remove((route) => route.tab === scope.tab)) {
          route.ignoresErrors = behavior === "ignoreErrors";
          if (behavior === "wait") await Promise.all(route.running);
        }
        await settleCache(scope);
      },
    }),
  };
}

function decide({ route }: OnRoute, decision: Decision): void {
  if (route.isDecided) throw new TabspecError("it has been handled already", { next: "Handle each route once" });
  route.isDecided = true;
  route.decide(decision);
}

/** No steps: when a request comes is the page's choice, so their place among the steps would be chance. */
const HANDLES = { isStep: false, isLong: true } as const;
const DECIDES = { ...HANDLES, effect: "sets", needsAwait: "never", defaultTimeout: "none" } as const;

function passing(kind: "continue" | "fallback"): Call<OnRoute> {
  return onRoute({
    ...DECIDES,
    verb: kind,
    parameters: { options: changeOptions },
    run(scope, { options }) {
      const own = Object.entries(scope.route.request.headers).filter(([name]) => BROWSERS_OWN.test(name));
      const headers = options.headers && { ...Object.fromEntries(own), ...options.headers };
      decide(scope, { kind, changes: toChanges(scope, { ...options, headers }) });
    },
  });
}

export function fetchingRoute(storeOf: (scope: OnRoute) => CookieStore): Call<OnRoute> {
  return onRoute({
    ...HANDLES,
    effect: "reads",
    verb: "fetch",
    parameters: { options: options({ ...CHANGES, maxRedirects: count, maxRetries: count }) },
    async run(scope, { options }) {
      const request = { ...scope.route.request, ...toChanges(scope, options) };
      const type = options.postData && (options.postData instanceof Uint8Array ? "octet-stream" : "json");
      request.headers = { ...type && { "content-type": `application/${type}` }, ...request.headers };
      return scope.remotes.handResponse(await fetchForScript(scope, request, { ...options, store: storeOf(scope) }));
    },
  });
}

const abortCode = z.string().toLowerCase().pipe(z.enum(ABORT_CODES.map((code) => code.toLowerCase())));

export const ON_ROUTE: Calls<OnRoute> = {
  fulfill: onRoute({
    ...DECIDES,
    verb: "fulfill",
    parameters: { response: stub.prefault({}) },
    run: async (scope, { response }) =>
      decide(scope, { kind: "fulfill", by: "route", reply: await toReply(scope, response) }),
  }),
  abort: onRoute({
    ...DECIDES,
    verb: "abort",
    parameters: { code: abortCode.default("failed") },
    run: (scope, { code }) => decide(scope, { kind: "abort", by: "route", code }),
  }),
  continue: passing("continue"),
  fallback: passing("fallback"),
  fetch: fetchingRoute(browserCookies),
};
