/** Stubbing, changing and aborting a spec's requests. */
import { lookup } from "mrmime";
import * as z from "zod";
import { messageOf, TabspecError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import type { Decision, Route } from "../network/traffic_control.ts";
import { ABORT_CODES, type HeldRequest, joinHeaders, type Reply, withoutTransport } from "../tab/interception.ts";
import { ScriptFunction } from "../tab/page_function.ts";
import { matchesUrl } from "../tab/url_match.ts";
import { type Call, call, type CallContext } from "./definition.ts";
import { readFile } from "./files.ts";
import { matcher, options, scriptFunction, text } from "./parameters.ts";
import { ScriptObject } from "./receivers.ts";
import { Handed } from "./remotes.ts";
import { fetchForScript } from "./script_fetch.ts";
import { resolveUrl } from "./urls.ts";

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

async function toReply(context: CallContext, given: z.output<typeof stub>): Promise<Reply> {
  const { json, path, response } = given;
  if (response && response.receiver.kind !== "response") throw new TabspecError("response is not a response");
  const base = response && "id" in response.receiver ? context.remotes.exchange(response.receiver.id) : undefined;
  const own = json !== undefined
    ? encode(JSON.stringify(json))
    : path
    ? await readFile(context, path, "read")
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

function toChanges(context: CallContext, given: z.output<typeof changeOptions>): Partial<HeldRequest> | undefined {
  const url = given.url && resolveUrl(context, given.url).href;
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

function askHandler({ remotes }: CallContext, handler: ScriptFunction, request: HeldRequest): Promise<Decision> {
  return new Promise((resolve, reject) =>
    handler.invoke(...remotes.handRoute(request, resolve)).catch((error) => {
      const cause = messageOf(error).replace("the predicate threw", "its handler threw");
      reject(new TabspecError(`Cannot route ${request.method} ${clip(request.url, 200)}: ${cause}`));
    })
  );
}

function nameOf(pattern: z.output<typeof matcher>): string {
  return pattern instanceof ScriptFunction ? pattern.source : String(pattern);
}

const route = call("read", "route", {
  url: matcher,
  handler: z.union(
    [scriptFunction, z.literal("abort"), stub],
    'expected a function, "abort" or { status, json, body, … }',
  ),
  options: options({ times: z.number().int().positive().optional() }),
}, async (context, { url, handler, options }) => {
  const fixed: Decision | undefined = handler instanceof ScriptFunction
    ? undefined
    : handler === "abort"
    ? { kind: "abort", by: "route", code: "failed" }
    : { kind: "fulfill", by: "route", reply: await toReply(context, handler) };
  const added: Route = {
    matches: async (href) =>
      url instanceof ScriptFunction
        ? !!await url.invoke(new Handed({ kind: "url", href }, href))
        : matchesUrl(url, href),
    decide: (request) => fixed ? Promise.resolve(fixed) : askHandler(context, handler as ScriptFunction, request),
    timesLeft: options.times ?? Infinity,
    pattern: nameOf(url),
    handler: handler instanceof ScriptFunction ? handler.source : "",
  };
  context.network.control.routes.unshift(added);
  await context.network.intercept(context.progress);
});

export const ROUTING_CALLS: Record<string, Call> = {
  route,
  unroute: call(
    "read",
    "stop routing",
    { url: matcher, handler: scriptFunction.optional() },
    ({ network: { control } }, { url, handler }) => {
      control.routes = control.routes.filter((route) =>
        route.pattern !== nameOf(url) || (handler && route.handler !== handler.source)
      );
    },
  ),
  unrouteAll: call(
    "read",
    "stop routing",
    { options: options({ behavior: z.enum(["default", "ignoreErrors"]).optional() }) },
    ({ network }) => void (network.control.routes = []),
  ),
};

function decide({ remotes, objectId }: CallContext, decision: Decision): void {
  const held = remotes.route(objectId);
  if (held.isDecided) throw new TabspecError("it has been handled already", { next: "Handle each route once" });
  held.isDecided = true;
  held.decide(decision);
}

function passing(kind: "continue" | "fallback"): Call {
  return call(
    "wait",
    kind,
    { options: changeOptions },
    (context, { options }) => decide(context, { kind, changes: toChanges(context, options) }),
  );
}

const abortCode = z.string().toLowerCase().pipe(z.enum(ABORT_CODES.map((code) => code.toLowerCase()))).default(
  "failed",
);

const HANDLING: Record<string, Call> = {
  fulfill: call(
    "wait",
    "fulfill",
    { response: stub.prefault({}) },
    async (context, { response }) =>
      decide(context, { kind: "fulfill", by: "route", reply: await toReply(context, response) }),
  ),
  abort: call(
    "wait",
    "abort",
    { code: abortCode },
    (context, { code }) => decide(context, { kind: "abort", by: "route", code }),
  ),
  continue: passing("continue"),
  fallback: passing("fallback"),
  fetch: call(
    "wait",
    "fetch",
    { options: changeOptions },
    (context, { options }) =>
      fetchForScript(context, { ...context.remotes.route(context.objectId).request, ...toChanges(context, options) }),
  ),
};

/** These are not steps: when a request comes is the page's choice, so their place among the steps would be chance. */
export const ROUTE_CALLS: Record<string, Call> = Object.fromEntries(
  Object.entries(HANDLING).map(([name, handling]) => [name, { ...handling, isStep: false }]),
);
