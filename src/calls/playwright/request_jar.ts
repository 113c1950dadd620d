/** The cookies of requests that are made outside the browser. */
import { TabspecError } from "../../base/errors.ts";
import type { Cookie, NewCookie } from "../../tab/driver.ts";
import type { CookieStore, FetchManner } from "../core/script_fetch.ts";
import type { CookieHolder } from "./cookie_calls.ts";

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
    // The library takes a year before 1601 for no date at all, where browsers take it for the past.
    const isAncient = cookie.maxAge === null && Date.parse(/;\s*expires=([^;]*)/i.exec(line)?.[1] ?? "") < 0;
    const end = isAncient ? 0 : cookie.expiryTime() ?? Infinity;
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

/** Those of `cookies` that a request to `url` carries, in the order in which it does. */
export async function sentTo(url: string, cookies: Cookie[]): Promise<Cookie[]> {
  if (!cookies.length) return [];
  const { domainMatch, pathMatch } = await library();
  const { hostname, pathname, protocol } = new URL(url);
  const isSecure = protocol === "https:" || /^(127\.0\.0\.1|\[::1\]|(.*\.)?localhost)$/.test(hostname);
  const isForHost = (domain: string) => domain.startsWith(".") ? domainMatch(hostname, domain) : hostname === domain;
  return cookies
    .filter(({ domain, path, secure }) => isForHost(domain) && pathMatch(pathname, path) && (isSecure || !secure))
    .sort((a, b) => b.path.length - a.path.length);
}

function completed({ url, domain, path = "/", expires = -1, secure, ...rest }: NewCookie): Cookie {
  const home = url ? URL.parse(url) : undefined;
  if (!domain && !home?.hostname) throw new TabspecError(`the url of the cookie "${rest.name}" has no host`);
  return { ...rest, domain: domain ?? home!.hostname, path, expires, secure: secure ?? home?.protocol === "https:" };
}

function keyOf({ name, domain, path }: Cookie): string {
  return `${name} ${domain} ${path}`;
}

/** What one `request` fixture keeps. */
export class RequestJar implements CookieStore {
  baseUrl: string | undefined;
  headers: Record<string, string> = {};
  manner: FetchManner = {};
  /** The localStorage of the state that it began with, which it only hands on. */
  origins: { origin: string; localStorage: { name: string; value: string }[] }[] = [];
  readonly #cookies = new Map<string, Cookie>();
  /** Its cookies, in the shape in which a browser's are reached. */
  readonly holder: CookieHolder = {
    lacks: new Set(),
    cookies: async (_, urls) =>
      urls === "all" ? this.cookies : [...new Set((await Promise.all(urls.map((url) => this.cookiesFor(url)))).flat())],
    setCookies: (_, cookies) => Promise.resolve(this.add(cookies.map(completed))),
    deleteCookies: (_, cookies) => {
      for (const cookie of cookies === "all" ? this.cookies : cookies) this.#cookies.delete(keyOf(cookie));
      return Promise.resolve();
    },
  };

  get cookies(): Cookie[] {
    return [...this.#cookies.values()].filter((cookie) => !hasExpired(cookie));
  }

  add(cookies: Cookie[]): void {
    for (const cookie of cookies) this.#cookies.set(keyOf(cookie), cookie);
  }

  cookiesFor(url: string): Promise<Cookie[]> {
    return sentTo(url, this.cookies);
  }

  async keep(url: string, header: string): Promise<void> {
    this.add(await parseCookies(url, header));
  }
}
