/** The `request` fixture, which has cookies of its own, and `page.request`, which shares the browser's. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import type { Context } from "../../browser/context.ts";
import { type Call, type Calls, onContext } from "../core/call.ts";
import { flag, options } from "../core/parameters.ts";
import type { OnContext } from "../core/scope.ts";
import { browserCookies, type CookieStore, fetchForScript } from "../core/script_fetch.ts";
import { headers } from "../core/shared/routes.ts";
import { concealHeaders } from "./conceal.ts";
import { hasExpired, parseCookies, RequestJar } from "./request_jar.ts";
import { browserState, loadState, plantCookies, savingState } from "./storage_state.ts";
import { filePayload } from "./uploads.ts";
import { admitProxy, applyingUse, headersOf } from "./use_options.ts";

const field = z.union([z.string(), z.number(), z.boolean()]).transform(String);
/** As an object, or as pairs if a name comes twice. */
function fieldsOf<Value extends z.ZodType>(value: Value) {
  return z.union([
    z.array(z.tuple([z.string(), value])),
    z.record(z.string(), value).transform((all) => Object.entries(all)),
  ]);
}

const fields = fieldsOf(field);
const fetchOptions = options({
  method: z.string().optional(),
  params: z.union([z.string(), fields]).optional(),
  headers: headers.optional(),
  data: z.unknown().optional(),
  form: fields.optional(),
  multipart: fieldsOf(z.union([field, filePayload])).optional(),
  failOnStatusCode: flag,
  maxRedirects: z.number().int().nonnegative().optional(),
  maxRetries: z.number().int().nonnegative().optional(),
  ignoreHTTPSErrors: flag,
});
type FetchOptions = z.output<typeof fetchOptions>;

const jarsOf = new WeakMap<Context, Map<number, RequestJar>>();

/** Undefined for `page.request`. */
function jarOf({ receiver, context, network }: OnContext): RequestJar | undefined {
  if (receiver.kind !== "request" || receiver.jar === undefined) return undefined;
  const jars = jarsOf.get(context) ?? new Map<number, RequestJar>();
  jarsOf.set(context, jars);
  if (!jars.has(receiver.jar)) jars.set(receiver.jar, Object.assign(new RequestJar(), { baseUrl: network.baseUrl }));
  return jars.get(receiver.jar);
}

function sharedCookies(scope: OnContext): CookieStore {
  return {
    ...browserCookies(scope),
    async keep(url, header) {
      const cookies = await parseCookies(url, header);
      await plantCookies(scope, cookies.filter((cookie) => !hasExpired(cookie)));
      await scope.context.driver.deleteCookies(scope.progress, cookies.filter(hasExpired));
    },
  };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

async function bodyOf(
  { data, form, multipart }: FetchOptions,
  declared?: string,
): Promise<{ body: Uint8Array; type: string } | undefined> {
  if ([data, form, multipart].filter((one) => one !== undefined).length > 1) {
    throw new TabspecError("it takes only one of data, form and multipart");
  }
  const encoded = (text: string, type: string) => ({ body: new TextEncoder().encode(text), type });
  if (form) return encoded(`${new URLSearchParams(form)}`, "application/x-www-form-urlencoded");
  if (multipart) {
    const parts = new FormData();
    for (const [name, part] of multipart) {
      parts.append(
        name,
        typeof part === "string" ? part : new File([new Uint8Array(part.buffer)], part.name, { type: part.mimeType }),
      );
    }
    const whole = new Response(parts);
    return { type: whole.headers.get("content-type")!, body: await whole.bytes() };
  }
  if (data === undefined) return undefined;
  if (data instanceof Uint8Array) return { body: data, type: "application/octet-stream" };
  const isVerbatim = typeof data === "string" && (declared !== "application/json" || isJson(data));
  return isVerbatim ? encoded(data, "application/octet-stream") : encoded(JSON.stringify(data), "application/json");
}

function fetching(method?: string): Call<OnContext> {
  return onContext({
    effect: "acts",
    isLong: true,
    verb: method ?? "fetch",
    conceal: concealHeaders,
    parameters: { url: z.string(), options: fetchOptions },
    async run(scope, { url: given, options }) {
      const jar = jarOf(scope);
      const url = URL.parse(given, (jar ?? scope.context).baseUrl);
      if (!url) throw new TabspecError("it is not a whole URL", { next: "Write one, or set a base URL" });
      for (const [name, value] of new URLSearchParams(options.params)) url.searchParams.append(name, value);
      const asked = { ...jar?.headers ?? scope.context.extraHeaders, ...options.headers };
      const content = await bodyOf(options, asked["content-type"]);
      const request = {
        method: method ?? options.method?.toUpperCase() ?? "GET",
        url: scope.network.destinationOf(url).href,
        type: "api",
        headers: { ...content && { "content-type": content.type }, ...asked },
        body: content?.body,
      };
      const { maxRedirects, maxRetries, ignoreHTTPSErrors } = options;
      const manner = { ...jar?.manner, store: jar ?? sharedCookies(scope), maxRedirects, maxRetries };
      const response = await fetchForScript(scope, request, {
        ...manner,
        ...ignoreHTTPSErrors && { ignoreHTTPSErrors },
      });
      const status = response.remote.kind === "response" ? response.remote.facts.status : 0;
      if (options.failOnStatusCode && status >= 400) {
        throw new TabspecError(`the server answered with status ${status}`);
      }
      return response;
    },
  });
}

export const ON_REQUEST: Calls<OnContext> = {
  ...Object.fromEntries(
    ["get", "head", "post", "put", "patch", "delete"].map((name) => [name, fetching(name.toUpperCase())]),
  ),
  fetch: fetching(),
  storageState: savingState((scope, withDatabases) => jarOf(scope) ?? browserState(scope, withDatabases)),
  "internal.use": applyingUse(async (scope, use) => {
    const jar = jarOf(scope)!;
    jar.baseUrl = use.baseURL ?? jar.baseUrl;
    jar.headers = headersOf(use);
    const { ignoreHTTPSErrors, httpCredentials, proxy } = use;
    if (proxy) admitProxy(scope);
    jar.manner = { ignoreHTTPSErrors, httpCredentials, proxy };
    if (!use.storageState) return;
    const { cookies, origins } = await loadState(scope, use.storageState);
    jar.add(cookies);
    jar.origins = origins;
  }),
};
