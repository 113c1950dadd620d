import { domainMatch, getPublicSuffix, pathMatch } from "tough-cookie";
import * as z from "zod";
import type { EngineCookie } from "../../engine.ts";
import type { NamedProfile } from "../../profiles.ts";
import { NativeError } from "../native_error.ts";
import type { SessionTabs } from "../tabs.ts";
import { type NativeCalls, onSession } from "./call.ts";

const optionalText = z.string().optional();

const Cookie = z.object({
  name: z.string().min(1),
  value: z.string(),
  url: z.url().optional(),
  domain: optionalText,
  path: optionalText,
  expires: z.number().nullish(),
  secure: z.boolean().optional(),
  httpOnly: z.boolean().default(false),
  sameSite: z.enum(["Strict", "Lax", "None"]).optional(),
});

function tabFor(tabs: SessionTabs, targetId: string | undefined) {
  return (targetId ? tabs.find(targetId) : tabs.attached.get(tabs.activeId ?? ""))?.surface.browser;
}

export function profileFor(tabs: SessionTabs, targetId: string | undefined): NamedProfile {
  return tabFor(tabs, targetId)?.profile ?? tabs.app.profiles.lastUsed;
}

function isSentTo({ domain, path, secure }: EngineCookie, { hostname, pathname, protocol }: URL): boolean {
  const isForHost = domain.startsWith(".") ? domainMatch(hostname, domain) : hostname === domain;
  return !!isForHost && pathMatch(pathname, path) && (!secure || protocol === "https:");
}

export const COOKIE_CALLS: NativeCalls = {
  "cookies.get": onSession(
    { targetId: optionalText, urls: z.array(z.url()).default([]) },
    async (tabs, { targetId, urls }) => {
      const cookies = await (await profileFor(tabs, targetId).store()).cookies();
      return cookies.filter((cookie) => !urls.length || urls.some((url) => isSentTo(cookie, new URL(url))))
        .map((cookie) => ({ sameSite: "Lax", ...cookie, expires: cookie.expires ?? -1 }));
    },
  ),

  "cookies.set": onSession(
    { targetId: optionalText, cookies: z.array(Cookie) },
    async (tabs, { targetId, cookies }) => {
      const store = await profileFor(tabs, targetId).store();
      for (const { url = "", expires = -1, ...cookie } of cookies) {
        const { hostname, protocol } = URL.parse(url) ?? {};
        const { domain = hostname, path = "/", secure = protocol === "https:" } = cookie;
        if (!domain) throw new NativeError("invalid", `Invalid cookie ${cookie.name}`);
        await store.setCookie({ ...cookie, domain, path, secure, expires: expires === -1 ? null : expires });
      }
    },
  ),

  "cookies.clear": onSession(
    {
      targetId: optionalText,
      all: z.boolean().optional(),
      name: optionalText,
      domain: optionalText,
      path: optionalText,
    },
    async (tabs, { targetId, all, ...filter }) => {
      const host = URL.parse(tabFor(tabs, targetId)?.tab.url ?? "")?.hostname;
      if (all || !host) throw new NativeError("invalid", "In the user's profile, only the tab's site can be cleared");
      const site = !/^[\d.]+$|^\[/.test(host) && getPublicSuffix(host, { ignoreError: true }) || host;
      const store = await profileFor(tabs, targetId).store();
      for (const cookie of await store.cookies()) {
        const { name = cookie.name, domain = cookie.domain, path = cookie.path } = filter;
        const isChosen = name === cookie.name && domain === cookie.domain && path === cookie.path;
        if (isChosen && `.${cookie.domain}`.endsWith(`.${site}`)) await store.deleteCookie(cookie);
      }
    },
  ),
};
