/** Cookie calls that cannot harm the user's own, whichever profile the surface has. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Cookie, NewCookie } from "../../tab/driver.ts";
import { anyResult, type Surface } from "./surface.ts";

const cookieList = z.object({
  cookies: z.array(z.object({
    name: z.string(),
    value: z.string(),
    domain: z.string(),
    path: z.string(),
    secure: z.boolean(),
    expires: z.number().nullish(),
    httpOnly: z.boolean().optional(),
    hostOnly: z.boolean().optional(),
  })),
});
/** Seconds since the epoch, long gone. */
const EXPIRED = 1;

type Identity = Pick<Cookie, "name" | "domain" | "path">;

function keyOf({ name, domain, path }: Identity): string {
  return JSON.stringify([name, domain.replace(/^\./, ""), path]);
}

function isFor(host: string, domain: string): boolean {
  return host === domain.replace(/^\./, "") || (domain.startsWith(".") && host.endsWith(domain));
}

async function readAll(progress: Progress, surface: Surface): Promise<Cookie[]> {
  const { cookies } = await surface.request(progress, "browser.cookies.get", {}, cookieList, true);
  return cookies.map(({ hostOnly, ...cookie }) => ({
    ...cookie,
    domain: hostOnly === false ? cookie.domain.replace(/^\.?/, ".") : cookie.domain,
    expires: cookie.expires ?? -1,
  }));
}

async function write(progress: Progress, surface: Surface, entries: (Identity & Partial<Cookie>)[]): Promise<void> {
  const cookies = entries.map((entry) => ({ ...entry, hostOnly: !entry.domain.startsWith(".") }));
  if (cookies.length) await surface.request(progress, "browser.cookies.set", { cookies }, anyResult, true);
}

/** Any cookie tells. If there is none, one is there for a moment, for a host that cannot exist. */
export async function probeHttpOnly(progress: Progress, surface: Surface): Promise<boolean> {
  let [cookie] = await readAll(progress, surface);
  if (!cookie) {
    const sample = { name: "probe", value: "1", domain: "tabspec.invalid", path: "/" };
    await write(progress, surface, [sample]);
    [cookie] = await readAll(progress, surface);
    await write(progress, surface, [{ ...sample, expires: EXPIRED }]);
  }
  return cookie?.httpOnly !== undefined;
}

export class CookieJar {
  /** The cookies that were in the user's profile before the spec began. */
  #users = new Set<string>();

  /** @param sites The URLs whose cookies are the script's business now. */
  constructor(readonly surface: () => Surface, readonly sites: () => string[], readonly hasHttpOnly: boolean) {}

  async protectExisting(progress: Progress): Promise<void> {
    this.#users = new Set((await this.#all(progress)).map(keyOf));
  }

  get #hosts(): string[] {
    return this.sites().flatMap((url) => URL.parse(url)?.hostname || []);
  }

  #all(progress: Progress): Promise<Cookie[]> {
    return readAll(progress, this.surface());
  }

  async list(progress: Progress, urls: readonly string[] | "all"): Promise<Cookie[]> {
    if (urls === "all") {
      return (await this.#all(progress)).filter(({ domain }) => this.#hosts.some((host) => isFor(host, domain)));
    }
    const wanted = urls.map((url) => new URL(url));
    const foreign = wanted.find(({ hostname }) => !this.#hosts.includes(hostname));
    if (foreign) throw unsupported("otherSitesCookies", `the tab is not on ${foreign.hostname}`);
    const isSentTo = ({ domain, path }: Cookie, url: URL) =>
      isFor(url.hostname, domain) && `${url.pathname}/`.startsWith(path.replace(/\/?$/, "/"));
    return (await this.#all(progress)).filter((cookie) => wanted.some((url) => isSentTo(cookie, url)));
  }

  async set(progress: Progress, cookies: readonly NewCookie[]): Promise<void> {
    const entries = cookies.map(
      (
        {
          name,
          value,
          url,
          domain = new URL(url!).hostname,
          path = "/",
          secure,
          expires,
          httpOnly,
          sameSite,
          partitionKey,
        },
      ) => {
        if (httpOnly && !this.hasHttpOnly) throw unsupported("httpOnlyCookies");
        if (sameSite || partitionKey) throw unsupported("cookieAttributes");
        if (!this.#hosts.some((host) => isFor(host, `.${domain.replace(/^\./, "")}`))) {
          throw unsupported("otherSitesCookies", `the tab is not on ${domain}`);
        }
        this.#refuseUsers({ name, domain, path });
        return { name, value, domain, path, secure, httpOnly, expires: expires === -1 ? undefined : expires };
      },
    );
    await write(progress, this.surface(), entries);
  }

  /** By expiry, which names exactly one cookie in every release. The scope of `cookies.clear` could take another site's. */
  async delete(progress: Progress, cookies: readonly Cookie[]): Promise<void> {
    cookies.forEach((cookie) => this.#refuseUsers(cookie));
    const entries = cookies.map(({ name, domain, path, secure, httpOnly }) => ({
      name,
      value: "gone",
      domain,
      path,
      secure,
      httpOnly,
      expires: EXPIRED,
    }));
    await write(progress, this.surface(), entries);
  }

  /** @param hosts By default, those of the script's sites. */
  async clear(progress: Progress, spare: "refuse" | "skip", hosts = this.#hosts): Promise<void> {
    const found = (await this.#all(progress)).filter(({ domain }) => hosts.some((host) => isFor(host, domain)));
    await this.delete(progress, spare === "skip" ? found.filter((cookie) => !this.#users.has(keyOf(cookie))) : found);
  }

  #refuseUsers(cookie: Identity): void {
    if (!this.#users.has(keyOf(cookie))) return;
    const { message, next } = unsupported("isolation");
    throw new TabspecError(`the cookie "${cookie.name}" is the user's own, and ${message}`, { next });
  }
}
