import { type Call, type Methods, onTab, type Result } from "../app.ts";
import type { EngineCookie } from "../engine.ts";
import { Params } from "../params.ts";
import { missing, RpcError } from "../rpc_error.ts";
import { LATE, within } from "../timing.ts";

async function inTime<T>({ app }: Call, work: Promise<T>): Promise<T> {
  const result = await within(app.timing.cookies, work);
  if (result === LATE) throw new RpcError("timeout", "Timed out waiting for the cookie store");
  return result;
}

/** Every cookie of the profile, whatever page the tab shows. */
export function allCookies(call: Call): Promise<EngineCookie[]> {
  return inTime(call, call.tab.profile.cookies());
}

export function describeCookie(cookie: EngineCookie): Result {
  const { name, value, domain, path, secure, expires } = cookie;
  return { name, value, domain, path, secure, session_only: expires === null, expires: expires && Math.trunc(expires) };
}

async function matching(call: Call, path?: string): Promise<EngineCookie[]> {
  const name = call.params.string("name");
  const domain = call.params.string("domain") ?? "";
  return (await allCookies(call)).filter((cookie) =>
    (!name || cookie.name === name) && cookie.domain.includes(domain) && (!path || cookie.path === path)
  );
}

export async function setCookie(call: Call, given: unknown): Promise<void> {
  const fields = new Params(given);
  const hostOf = (url = "") => URL.parse(url)?.hostname;
  const [name, value] = [fields.rawString("name"), fields.rawString("value")];
  // The page's host comes before the cookie's own URL.
  const domain = fields.rawString("domain") || hostOf(call.tab.url) || hostOf(fields.rawString("url"));
  const invalid = new RpcError("invalid_params", "Invalid cookie payload", { cookie: given });
  if (!name || value === undefined || !domain) throw invalid;
  const setting = call.tab.profile.setCookie({
    name,
    value,
    domain,
    path: fields.rawString("path") || "/",
    secure: fields.boolean("secure") ?? false,
    expires: fields.integer("expires") ?? null,
  });
  await inTime(call, setting.catch(() => Promise.reject(invalid)));
}

function cookiesIn(params: Params): unknown[] {
  if (Array.isArray(params.fields.cookies)) return params.fields.cookies;
  const texts = ["name", "value", "url", "domain", "path"].map((name) => [name, params.string(name)]);
  const cookie = { ...Object.fromEntries(texts), secure: params.boolean("secure"), expires: params.integer("expires") };
  return Object.values(cookie).some((value) => value !== undefined) ? [cookie] : [];
}

export const COOKIE_METHODS: Methods = {
  "browser.cookies.get": onTab(async (call) => ({
    cookies: (await matching(call, call.params.string("path"))).map(describeCookie),
  })),

  "browser.cookies.set": onTab(async (call) => {
    const cookies = cookiesIn(call.params);
    if (!cookies.length) missing("cookies payload");
    for (const cookie of cookies) await setCookie(call, cookie);
    return { set: cookies.length };
  }),

  "browser.cookies.clear": onTab(async (call) => {
    const cookies = await matching(call);
    await inTime(call, Promise.all(cookies.map((cookie) => call.tab.profile.deleteCookie(cookie))));
    return { cleared: cookies.length };
  }),
};
