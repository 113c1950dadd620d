/** The cookies in a request's and a response's headers. */
import { Cookie } from "tough-cookie";
import type { Canonicalizer } from "../canonical.ts";
import { digestOfJson } from "../digests.ts";
import { HIDDEN } from "../redaction/placeholders.ts";
import { isCredentialName } from "../redaction/tokens.ts";
import type { Place } from "../volatile.ts";

type Headers = Record<string, string>;

export interface SentCookie {
  name: string;
  /** As a Cookie header has it. */
  pair: string;
}

export interface SetCookie extends SentCookie {
  isHttpOnly: boolean;
  /** All that decides what a browser does with it, but for its value and the exact time at which it ends. */
  terms: string;
}

export function cookiesSent({ cookie }: Headers): SentCookie[] {
  return (cookie?.split(/;\s*/) ?? []).map((pair) => ({ name: /^(.*?)=/.exec(pair)?.[1] ?? "", pair }));
}

/** Such as `theme=dark`. Neither its name nor its value looks like a credential's, so the cache may keep it. */
export function isPreference({ name, pair }: SentCookie): boolean {
  return !isCredentialName(name) && /^=[A-Za-z_.:,-]{0,24}\d{0,4}$/.test(pair.slice(name.length)) &&
    !pair.includes(HIDDEN);
}

export function cookiesSet(headers: Headers): SetCookie[] {
  return (headers["set-cookie"]?.split("\n") ?? []).flatMap((line) => {
    const cookie = Cookie.parse(line, { loose: true });
    if (!cookie) return [];
    const { key: name, value, domain, path, secure, httpOnly, sameSite, extensions } = cookie;
    const life = !cookie.isPersistent() ? "session" : cookie.TTL() > 0 ? "lasting" : "ended";
    const terms = JSON.stringify([name, !value, domain, path, secure, httpOnly, sameSite, extensions, life]);
    return { name, pair: cookie.cookieString(), isHttpOnly: httpOnly, terms };
  });
}

/** By name, after `volatile`. A value that is hidden already has none. */
export function valueDigests(cookies: SentCookie[], response: Place, canonical: Canonicalizer): Record<string, string> {
  const known = cookies.filter(({ pair }) => !pair.endsWith(HIDDEN));
  return Object.fromEntries(
    known.map(({ name, pair }) => [name, digestOfJson(canonical.header("set-cookie", pair, response))]),
  );
}
