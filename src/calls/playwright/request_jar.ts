/** The cookies of requests that are made outside the browser. */
import type { Cookie } from "../../tab/driver.ts";
import type { CookieStore } from "../script_fetch.ts";

const SAME_SITE = ["Strict", "Lax", "None"] as const;

function isFor(host: string, domain: string): boolean {
  return domain.startsWith(".") ? `.${host}`.endsWith(domain) : host === domain;
}

export function hasExpired({ expires }: Cookie): boolean {
  return expires !== -1 && expires * 1000 <= Date.now();
}

/**
 * @param header Set-Cookie values, one on each line. Those for a domain that `url` is not in are left out.
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const [only, ...rest] = parseCookies("http://shop.test/a/b", "id=1=; HttpOnly\nx=1; Domain=other.test");
 * assert.deepEqual([only?.value, only?.path, only?.httpOnly, rest], ["1=", "/a", true, []]);
 * ```
 */
export function parseCookies(url: string, header: string): Cookie[] {
  const { hostname, pathname } = new URL(url);
  return header.split("\n").flatMap((line) => {
    const [first, ...rest] = line.split(";").map((part) => part.split(/=(.*)/s, 2).map((half) => half.trim()));
    const [name, value] = first!;
    const attributes = new Map(rest.map(([key, text = ""]) => [key!.toLowerCase(), text]));
    const [given, path] = [attributes.get("domain")?.toLowerCase().replace(/^\./, ""), attributes.get("path")];
    const domain = given && !/^[\d.]+$|^localhost$/.test(given) ? `.${given}` : given || hostname;
    if (!name || value === undefined || !isFor(hostname, domain)) return [];
    const maxAge = parseInt(attributes.get("max-age") ?? "");
    const end = isNaN(maxAge) ? Date.parse(attributes.get("expires") ?? "") : Date.now() + maxAge * 1000;
    return {
      name,
      value,
      domain,
      path: path?.startsWith("/") ? path : pathname.replace(/\/[^/]*$/, "") || "/",
      expires: isNaN(end) ? -1 : Math.max(1, end / 1000),
      secure: attributes.has("secure"),
      httpOnly: attributes.has("httponly"),
      sameSite: SAME_SITE.find((mode) => mode.toLowerCase() === attributes.get("samesite")?.toLowerCase()),
    };
  });
}

/** What one `request` fixture keeps. */
export class RequestJar implements CookieStore {
  baseUrl: string | undefined;
  headers: Record<string, string> = {};
  /** The localStorage of the state that it began with, which it only hands on. */
  origins: { origin: string; localStorage: { name: string; value: string }[] }[] = [];
  readonly #cookies = new Map<string, Cookie>();

  get cookies(): Cookie[] {
    return [...this.#cookies.values()].filter((cookie) => !hasExpired(cookie));
  }

  add(cookies: Cookie[]): void {
    for (const cookie of cookies) this.#cookies.set(`${cookie.name} ${cookie.domain} ${cookie.path}`, cookie);
  }

  cookiesFor(url: string): Promise<Cookie[]> {
    const { hostname, pathname, protocol } = new URL(url);
    const isSecure = protocol === "https:" || /^(127\.0\.0\.1|(.*\.)?localhost)$/.test(hostname);
    return Promise.resolve(
      this.cookies.filter(({ domain, path, secure }) =>
        isFor(hostname, domain) && `${pathname}/`.startsWith(path.replace(/\/?$/, "/")) && (isSecure || !secure)
      ),
    );
  }

  keep(url: string, header: string): Promise<void> {
    return Promise.resolve(this.add(parseCookies(url, header)));
  }
}
