import type { CDPSession } from "puppeteer-core";
import { TabspecError } from "../../base/errors.ts";
import type { Cookie, NewCookie } from "../../tab/driver.ts";
import type { BrowserContext } from "./context.ts";

interface Page {
  context: BrowserContext;
  session: CDPSession;
}

export async function readCookies({ context, session }: Page, urls: readonly string[] | "all"): Promise<Cookie[]> {
  const { cookies } = urls === "all"
    ? await context.chromium.connection.send("Storage.getCookies", { browserContextId: context.id })
    : await session.send("Network.getCookies", { urls: [...urls] });
  return cookies.map(({ name, value, domain, path, expires, secure, httpOnly, sameSite }) => (
    { name, value, domain, path, expires, secure, httpOnly, ...sameSite && { sameSite } }
  ));
}

export async function writeCookies({ session }: Page, cookies: readonly NewCookie[]): Promise<void> {
  for (const cookie of cookies) {
    const { success } = await session.send("Network.setCookie", cookie).catch(() => ({ success: false }));
    if (!success) {
      throw new TabspecError(`the browser refused the cookie "${cookie.name}"`, {
        next: "Check its name, value and attributes",
      });
    }
  }
}

export async function deleteCookies({ context, session }: Page, cookies: readonly Cookie[] | "all"): Promise<void> {
  if (cookies === "all") {
    await context.chromium.connection.send("Storage.clearCookies", { browserContextId: context.id });
  } else {await Promise.all(cookies.map(({ name, domain, path }) =>
      session.send("Network.deleteCookies", { name, domain, path })
    ));}
}
