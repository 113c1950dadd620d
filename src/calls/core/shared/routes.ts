/** Stubbing, changing and aborting a spec's requests. */
import { lookup } from "mrmime";
import * as z from "zod";
import { messageOf, TabspecError } from "../../../base/errors.ts";
import { clip } from "../../../base/text.ts";
import type { Decision, Route } from "../../../browser/routes.ts";
import { ABORT_CODES, type HeldRequest, joinHeaders, type Reply, withoutTransport } from "../../../tab/interception.ts";
import { ScriptFunction } from "../../../tab/page_function.ts";
import { matchesUrl } from "../../../tab/url_match.ts";
import { type Call, type Calls, onRoute, onTabOrContext } from "../call.ts";
import { readFile } from "../files.ts";
import { matcher, options, scriptFunction, text } from "../parameters.ts";
import { ScriptObject } from "../receivers.ts";
import { Handed } from "../remotes.ts";
import type { OnRoute, OnTabOrContext } from "../scope.ts";
import { fetchForScript } from "../script_fetch.ts";
import { resolveUrl } from "../urls.ts";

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

const changeOptions = options({
  url: z.string().optional(),
  method: z.string().optional(),
  headers: headers.optional(),
  postData: z.union([bytes, z.looseObject({}).transform((json) => encode(JSON.stringify(json)))]).optional(),
});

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
    body: given.postData,
  })
    .filter(([, value]) => value !== undefined);
  return changes.length ? Object.fromEntries(changes) : undefined;
}

function askHandler(
  { remotes, context }: OnTabOrContext,
  handler: ScriptFunction,
  request: HeldRequest,
): Promise<Decision> {
  return new Promise((resolve, reject) =>
    handler.invoke(...remotes.handRoute(context, request, resolve)).catch((error) => {
      const cause = messageOf(error).replace("the predicate threw", "its handler threw");
      reject(new TabspecError(`Cannot route ${request.method} ${clip(request.url, 200)}: ${cause}`));
    })
  );
}

type Pattern = z.output<typeof matcher>;

function nameOf(pattern: Pattern): string {
  return pattern instanceof ScriptFunction ? pattern.source : String(pattern);
}

function ownerOf({ tab }: OnTabOrContext): Route["owner"] {
  return tab ? "tab" : "context";
}

export const handlerOrAnswer = z.union(
  [scriptFunction, z.literal("abort"), stub],
  'expected a function, "abort" or { status, json, body, … }',
);

/**
 * `route` and the calls that end one. Each removes only what was added through its own kind of receiver.
 *
 * @param read Turns a pattern of the dialect's into one for `matchesUrl`.
 */
export function routing(
  handlerSchema: z.ZodType<z.output<typeof handlerOrAnswer>>,
  read: (scope: OnTabOrContext, pattern: Pattern) => Pattern = (_, pattern) => pattern,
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
      async run(scope, { handler, options, ...given }) {
        const url = read(scope, given.url);
        // A handler's route is in force at once, so that a call which follows without an await meets it.
        const fixed: Decision | undefined = handler instanceof ScriptFunction
          ? undefined
          : handler === "abort"
          ? { kind: "abort", by: "route", code: "failed" }
          : { kind: "fulfill", by: "route", reply: await toReply(scope, handler) };
        scope.context.routes.add({
          owner: ownerOf(scope),
          matches: async (href) =>
            url instanceof ScriptFunction
              ? !!await url.invoke(new Handed({ kind: "url", href }, href))
              : matchesUrl(url, href),
          decide: (request) => fixed ? Promise.resolve(fixed) : askHandler(scope, handler as ScriptFunction, request),
          timesLeft: options.times ?? Infinity,
          pattern: nameOf(url),
          handler: handler instanceof ScriptFunction ? handler.source : "",
        });
        await scope.network.intercept(scope.progress, scope.context);
      },
    }),
    unroute: onTabOrContext({
      effect: "sets",
      needsAwait: "unlessLate",
      verb: "stop routing",
      parameters: { url: matcher, handler: scriptFunction.optional() },
      run(scope, { url, handler }) {
        const [owner, pattern] = [ownerOf(scope), nameOf(read(scope, url))];
        scope.context.routes.remove((route) =>
          route.owner === owner && route.pattern === pattern && (!handler || route.handler === handler.source)
        );
      },
    }),
    unrouteAll: onTabOrContext({
      effect: "sets",
      verb: "stop routing",
      parameters: { options: options({ behavior: z.enum(["default", "ignoreErrors"]).optional() }) },
      run: (scope) => scope.context.routes.remove(({ owner }) => owner === ownerOf(scope)),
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
    run: (scope, { options }) => decide(scope, { kind, changes: toChanges(scope, options) }),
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
  fetch: onRoute({
    ...HANDLES,
    effect: "reads",
    verb: "fetch",
    parameters: { options: changeOptions },
    run: (scope, { options }) => fetchForScript(scope, { ...scope.route.request, ...toChanges(scope, options) }),
  }),
};
