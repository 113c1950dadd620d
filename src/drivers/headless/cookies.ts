import type { CDPSession, Protocol } from "puppeteer-core";
import { CookieRefusedError } from "../../tab/cookie_refused.ts";
import type { Cookie, NewCookie } from "../../tab/driver.ts";
import type { Chromium } from "./launch.ts";

/** A context, and the session of any of its pages. */
export interface CookieAccess {
  chromium: Chromium;
  browserContextId: string;
  session: CDPSession;
}

export async function readCookies(
  { chromium, browserContextId, session }: CookieAccess,
  urls: readonly string[] | "all",
): Promise<Cookie[]> {
  const { cookies } = urls === "all"
    ? await chromium.connection.send("Storage.getCookies", { browserContextId })
    : await session.send("Network.getCookies", { urls: [...urls] });
  return cookies.map(({ name, value, domain, path, expires, secure, httpOnly, sameSite, partitionKey }) => (
    {
      name,
      value,
      domain,
      path,
      expires,
      secure,
      httpOnly,
      ...sameSite && { sameSite },
      ...partitionKey &&
        { partitionKey: partitionKey.topLevelSite, _crHasCrossSiteAncestor: partitionKey.hasCrossSiteAncestor },
    }
  ));
}

function partitionOf(cookie: Partial<Cookie>): Protocol.Network.CookiePartitionKey | undefined {
  const { partitionKey: topLevelSite, _crHasCrossSiteAncestor: hasCrossSiteAncestor = true } = cookie;
  return topLevelSite ? { topLevelSite, hasCrossSiteAncestor } : undefined;
}

export async function writeCookies({ session }: CookieAccess, cookies: readonly NewCookie[]): Promise<void> {
  for (const cookie of cookies) {
    const { success } = await session.send("Network.setCookie", { ...cookie, partitionKey: partitionOf(cookie) }).catch(
      () => ({ success: false }),
    );
    if (!success) throw new CookieRefusedError(cookie.name);
  }
}

export async function deleteCookies(
  { chromium, browserContextId, session }: CookieAccess,
  cookies: readonly Cookie[] | "all",
): Promise<void> {
  if (cookies === "all") return void await chromium.connection.send("Storage.clearCookies", { browserContextId });
  await Promise.all(
    cookies.map(({ name, domain, path, ...rest }) =>
      session.send("Network.deleteCookies", { name, domain, path, partitionKey: partitionOf(rest) })
    ),
  );
}
