/** The cookies of requests that are made outside the browser. */
import type { Cookie } from "../../tab/driver.ts";
import type { CookieStore, FetchManner } from "../core/script_fetch.ts";

const SAME_SITE = ["Strict", "Lax", "None"] as const;

/** Its list of public suffixes is large, so it loads with the first cookie. */
const library = () => import("tough-cookie");

export function hasExpired({ expires }: Cookie): boolean {
  return expires !== -1 && expires * 1000 <= Date.now();
}

/**
 * @param header Set-Cookie values, one on each line. Those that a browser would refuse from `url` are left out.
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const [only, ...rest] = await parseCookies("http://shop.com/a/b", "id=1=; HttpOnly\nx=1; Domain=com");
 * assert.deepEqual([only?.value, only?.path, only?.httpOnly, rest], ["1=", "/a", true, []]);
 * ```
 */
export async function parseCookies(url: string, header: string): Promise<Cookie[]> {
  const { Cookie, CookieJar, getPublicSuffix } = await library();
  const { hostname } = new URL(url);
  const judge = new CookieJar();
  return header.split("\n").flatMap((line) => {
    const parsed = Cookie.parse(line);
    if (!parsed) return [];
    // An address or a bare name may name itself, and has no subdomains to share with.
    const isBare = !hostname.includes(".") || !getPublicSuffix(hostname, { allowSpecialUseDomain: true });
    if (isBare && parsed.domain === hostname) parsed.domain = null;
    const cookie = judge.setCookieSync(parsed, url, { ignoreError: true });
    if (!cookie) return [];
    const end = cookie.expiryTime() ?? Infinity;
    return {
      name: cookie.key,
      value: cookie.value,
      domain: cookie.hostOnly ? hostname : `.${cookie.domain}`,
      path: cookie.path ?? "/",
      expires: end === Infinity ? -1 : Math.max(1, end / 1000),
      secure: cookie.secure,
      httpOnly: cookie.httpOnly,
      sameSite: SAME_SITE.find((mode) => mode.toLowerCase() === cookie.sameSite),
    };
  });
}

/** What one `request` fixture keeps. */
export class RequestJar implements CookieStore {
  baseUrl: string | undefined;
  headers: Record<string, string> = {};
  manner: FetchManner = {};
  /** The localStorage of the state that it began with, which it only hands on. */
  origins: { origin: string; localStorage: { name: string; value: string }[] }[] = [];
  readonly #cookies = new Map<string, Cookie>();

  get cookies(): Cookie[] {
    return [...this.#cookies.values()].filter((cookie) => !hasExpired(cookie));
  }

  add(cookies: Cookie[]): void {
    for (const cookie of cookies) this.#cookies.set(`${cookie.name} ${cookie.domain} ${cookie.path}`, cookie);
  }

  async cookiesFor(url: string): Promise<Cookie[]> {
    if (!this.#cookies.size) return [];
    const { domainMatch, pathMatch } = await library();
    const { hostname, pathname, protocol } = new URL(url);
    const isSecure = protocol === "https:" || /^(127\.0\.0\.1|\[::1\]|(.*\.)?localhost)$/.test(hostname);
    const isForHost = (domain: string) => domain.startsWith(".") ? domainMatch(hostname, domain) : hostname === domain;
    return this.cookies
      .filter(({ domain, path, secure }) => isForHost(domain) && pathMatch(pathname, path) && (isSecure || !secure))
      .sort((a, b) => b.path.length - a.path.length);
  }

  async keep(url: string, header: string): Promise<void> {
    this.add(await parseCookies(url, header));
  }
}
