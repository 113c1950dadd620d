import { type Call, type Methods, onTab, type Result } from "../app.ts";
import type { EngineCookie } from "../engine.ts";
import { Params } from "../params.ts";
import { missing, RpcError } from "../rpc_error.ts";
import { LATE, within } from "../timing.ts";

type Filter = (cookie: EngineCookie) => boolean;

async function inTime<T>({ app }: Call, work: Promise<T>): Promise<T> {
  const result = await within(app.timing.cookies, work);
  if (result === LATE) throw new RpcError("timeout", "Timed out waiting for the cookie store");
  return result;
}

/** Every cookie of the profile, whatever page the tab shows. */
export function allCookies(call: Call): Promise<EngineCookie[]> {
  return inTime(call, call.tab.profile.cookies());
}

export function describeCookie({ app }: Call, cookie: EngineCookie): Result {
  const { name, value, domain, path, secure, httpOnly, expires } = cookie;
  return {
    name,
    value,
    domain,
    path,
    secure,
    session_only: expires === null,
    expires: expires && Math.trunc(expires),
    ...app.dialect.knowsHttpOnly && { httpOnly, hostOnly: !domain.startsWith(".") },
  };
}

function byNameAndDomain(params: Params): Filter {
  const name = params.string("name");
  const domain = params.string("domain") ?? "";
  return (cookie) => (!name || cookie.name === name) && cookie.domain.includes(domain);
}

function isWithin(host: string, domain: string): boolean {
  return `.${host.replace(/^\./, "")}`.endsWith(`.${domain.replace(/^\./, "")}`);
}

function wouldBeSent({ domain, path, secure }: EngineCookie, { hostname, pathname, protocol }: URL): boolean {
  return (domain.startsWith(".") ? isWithin(hostname, domain) : hostname === domain) &&
    `${pathname}/`.startsWith(path.replace(/\/?$/, "/")) && (!secure || protocol === "https:");
}

/** The filters of a scoped `cookies.clear`. Each is undefined if its param is of no use. */
function scopesIn(params: Params): Record<string, Filter | undefined> {
  const by = <T>(wanted: T | null | undefined, fits: (cookie: EngineCookie, wanted: T) => boolean) =>
    wanted === undefined || wanted === null ? undefined : (cookie: EngineCookie) => fits(cookie, wanted);
  return {
    name: by(params.string("name"), (cookie, name) => cookie.name === name),
    value: by(params.rawString("value"), (cookie, value) => cookie.value === value),
    url: by(URL.parse(params.string("url") ?? ""), wouldBeSent),
    domain: by(params.string("domain"), (cookie, domain) => isWithin(cookie.domain, domain.toLowerCase())),
    path: by(params.string("path"), (cookie, path) => cookie.path === path),
    secure: by(params.boolean("secure"), (cookie, secure) => cookie.secure === secure),
    expires: by(params.integer("expires"), (cookie, expires) => Math.trunc(cookie.expires ?? NaN) === expires),
  };
}

function scopeOfClearing({ app, params }: Call): Filter {
  if (!app.dialect.scopesCookieClearing) return byNameAndDomain(params);
  const given = Object.entries(scopesIn(params)).filter(([param]) => params.has(param));
  const [param] = given.find(([, filter]) => !filter) ?? [];
  if (param) throw new RpcError("invalid_params", app.say("A cookie filter is empty or invalid"), { param });
  if ((params.boolean("all") ?? false) === given.length > 0) {
    const message = app.say("Give either all or a filter, to say which cookies to clear");
    throw new RpcError("invalid_params", message, { param: "all" });
  }
  return (cookie) => given.every(([, filter]) => filter!(cookie));
}

export async function setCookie(call: Call, given: unknown): Promise<void> {
  const { prefersCookieUrl, knowsHttpOnly } = call.app.dialect;
  const fields = new Params(given);
  const [name, value] = [fields.rawString("name"), fields.rawString("value")];
  const [ownHost, pageHost] = [fields.rawString("url"), call.tab.url].map((url) => URL.parse(url ?? "")?.hostname);
  const domain = fields.rawString("domain") || (prefersCookieUrl && ownHost) || pageHost || ownHost;
  const invalid = new RpcError("invalid_params", "Invalid cookie payload", { cookie: given });
  if (!name || value === undefined || !domain) throw invalid;
  const setting = call.tab.profile.setCookie({
    name,
    value,
    domain: knowsHttpOnly && fields.boolean("hostOnly") ? domain.replace(/^\./, "") : domain,
    path: fields.rawString("path") || "/",
    secure: fields.boolean("secure") ?? false,
    httpOnly: knowsHttpOnly && (fields.boolean("httpOnly") ?? false),
    expires: fields.integer("expires") ?? null,
  });
  await inTime(call, setting.catch(() => Promise.reject(invalid)));
}

function cookiesIn(params: Params): unknown[] {
  if (Array.isArray(params.fields.cookies)) return params.fields.cookies;
  const texts = ["name", "value", "url", "domain", "path"].map((name) => [name, params.string(name)]);
  const flags = ["secure", "httpOnly"].map((name) => [name, params.boolean(name)]);
  const cookie = { ...Object.fromEntries([...texts, ...flags]), expires: params.integer("expires") };
  return Object.values(cookie).some((value) => value !== undefined) ? [cookie] : [];
}

export const COOKIE_METHODS: Methods = {
  "browser.cookies.get": onTab(async (call) => {
    const { app, params } = call;
    const path = params.string("path");
    const httpOnly = app.dialect.knowsHttpOnly ? params.boolean("httpOnly") : undefined;
    const cookies = (await allCookies(call)).filter(byNameAndDomain(params))
      .filter((cookie) => cookie.path === (path ?? cookie.path) && cookie.httpOnly === (httpOnly ?? cookie.httpOnly));
    return { cookies: cookies.map((cookie) => describeCookie(call, cookie)) };
  }),

  "browser.cookies.set": onTab(async (call) => {
    const cookies = cookiesIn(call.params);
    if (!cookies.length) missing("cookies payload");
    for (const cookie of cookies) await setCookie(call, cookie);
    return { set: cookies.length };
  }),

  "browser.cookies.clear": onTab(async (call) => {
    const isInScope = scopeOfClearing(call);
    const cookies = (await allCookies(call)).filter(isInScope);
    await inTime(call, Promise.all(cookies.map((cookie) => call.tab.profile.deleteCookie(cookie))));
    return { cleared: cookies.length };
  }),
};
