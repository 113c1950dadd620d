/** Cookies and web storage. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import type { StorageArea, StorageCall } from "../page/storage.ts";
import { unsupported } from "../tab/capabilities.ts";
import type { Cookie } from "../tab/driver.ts";
import type { Tab } from "../tab/tab.ts";
import { type Call, call, type CallContext, writing } from "./definition.ts";
import { several, text } from "./parameters.ts";
import { resolveUrl } from "./urls.ts";

export const cookie = z.strictObject({
  name: z.string(),
  value: text,
  url: z.string().optional(),
  domain: z.string().optional(),
  path: z.string().optional(),
  expires: z.number().optional(),
  httpOnly: z.boolean().optional(),
  secure: z.boolean().optional(),
  sameSite: z.enum(["Strict", "Lax", "None"]).optional(),
});
const cookieKey = z.preprocess(
  (given) => typeof given === "string" ? { name: given } : given,
  cookie.partial().required({ name: true }),
);

function siteUrl(context: CallContext, given?: string): string {
  const url = given === undefined
    ? [context.tab.mainFrame.url, context.remotes.settings.baseUrl].find((url) => url?.startsWith("http"))
    : resolveUrl(context, given).href;
  if (url) return url;
  throw new TabspecError("the tab is on no site, and there is no base URL", {
    next: "Go to a page first, or give a url",
  });
}

export async function cookiesFor(context: CallContext, urls: string[] | "all"): Promise<Cookie[]> {
  const found = await context.tab.driver.cookies(context.progress, urls);
  const order = ({ name, domain, path }: Cookie) => `${name} ${domain} ${path}`;
  return found.sort((a, b) => order(a) < order(b) ? -1 : 1);
}

/** The keys that each tab's script has written, with their origin. */
const ownKeys = new WeakMap<Tab, Set<string>>();

/** In the user's profile, a script may change only what it stored itself. @param key Absent for all keys. */
async function spareUsersStorage(
  { tab, progress, frameId, network: { servedUrl } }: CallContext,
  area: StorageArea,
  key?: string,
): Promise<void> {
  const { url } = tab.mainFrame;
  const isShared = area === "localStorage" ? tab.driver.lacks.has("isolation") : tab.driver.isBorrowed;
  if (!isShared || (servedUrl && url.startsWith(servedUrl))) return;
  const own = ownKeys.get(tab) ?? new Set();
  const nameOf = (stored: string) => `${area} ${URL.parse(url)?.origin} ${stored}`;
  const existing = Object.keys(await tab.elements.inFrame(progress, frameId, "storage", area, "all") ?? {});
  const theirs = existing.find((stored) => (key ?? stored) === stored && !own.has(nameOf(stored)));
  if (theirs !== undefined) throw unsupported("isolation", `the key ${JSON.stringify(theirs)} may be the user's own`);
  if (key !== undefined) ownKeys.set(tab, own.add(nameOf(key)));
}

function storageCalls(area: StorageArea): Record<string, Call> {
  const use = async (context: CallContext, name: StorageCall, key?: string, value?: string) => {
    if (name !== "getItem" && name !== "all") await spareUsersStorage(context, area, key);
    return await context.tab.elements.inFrame(context.progress, context.frameId, "storage", area, name, key, value);
  };
  return {
    [`${area}.getItem`]: call(
      "read",
      `read ${area}`,
      { key: text },
      (context, { key }) => use(context, "getItem", key),
    ),
    [`${area}.all`]: call("read", `read ${area}`, {}, (context) => use(context, "all")),
    [`${area}.setItem`]: writing(call(
      "read",
      `set ${area}`,
      { key: text, value: text },
      async (context, { key, value }) => void await use(context, "setItem", key, value),
    )),
    [`${area}.removeItem`]: writing(call(
      "read",
      `remove from ${area}`,
      { key: text },
      async (context, { key }) => void await use(context, "removeItem", key),
    )),
    [`${area}.clear`]: writing(call("read", `clear ${area}`, {}, async (context) => void await use(context, "clear"))),
  };
}

export const STORAGE_CALLS: Record<string, Call> = {
  ...storageCalls("localStorage"),
  ...storageCalls("sessionStorage"),
  cookies: call(
    "read",
    "read cookies",
    { "...urls": several(z.string()) },
    (context, { urls }) =>
      cookiesFor(context, urls.length ? urls.map((url) => siteUrl(context, url)) : [siteUrl(context)]),
  ),
  setCookie: writing(call(
    "read",
    "set cookies",
    { "...cookies": several(cookie) },
    (context, { cookies }) =>
      context.tab.driver.setCookies(
        context.progress,
        cookies.map((each) => ({
          ...each,
          path: each.path ?? "/",
          url: each.domain && !each.url ? undefined : siteUrl(context, each.url),
        })),
      ),
  )),
  deleteCookie: writing(
    call("read", "delete cookies", { "...cookies": several(cookieKey) }, async (context, { cookies }) => {
      for (const { name, url, domain, path } of cookies) {
        const site = domain && !url ? `https://${domain.replace(/^\./, "")}` : siteUrl(context, url);
        const found = await cookiesFor(context, [path ? new URL(path, site).href : site]);
        const isMeant = (each: Cookie) => each.name === name && (path ?? each.path) === each.path;
        await context.tab.driver.deleteCookies(context.progress, found.filter(isMeant));
      }
    }),
  ),
  clearCookies: writing(
    call("read", "clear cookies", {}, ({ tab, progress }) => tab.driver.deleteCookies(progress, "all")),
  ),
};
