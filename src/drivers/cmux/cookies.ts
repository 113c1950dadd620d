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

export class CookieJar {
  /** The cookies that were in the user's profile before the spec began. */
  #users = new Set<string>();

  /** @param sites The URLs whose cookies are the script's business now. */
  constructor(readonly surface: () => Surface, readonly sites: () => string[]) {}

  async protectExisting(progress: Progress): Promise<void> {
    this.#users = new Set((await this.#all(progress)).map(keyOf));
  }

  get #hosts(): string[] {
    return this.sites().flatMap((url) => URL.parse(url)?.hostname || []);
  }

  async #all(progress: Progress): Promise<Cookie[]> {
    const { cookies } = await this.surface().request(progress, "browser.cookies.get", {}, cookieList, true);
    return cookies.map((cookie) => ({ ...cookie, expires: cookie.expires ?? -1 }));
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
        if (httpOnly || sameSite || partitionKey) throw unsupported("cookieAttributes");
        if (!this.#hosts.some((host) => isFor(host, `.${domain.replace(/^\./, "")}`))) {
          throw unsupported("otherSitesCookies", `the tab is not on ${domain}`);
        }
        this.#refuseUsers({ name, domain, path });
        return { name, value, domain, path, secure, expires: expires === -1 ? undefined : expires };
      },
    );
    if (entries.length) {
      await this.surface().request(progress, "browser.cookies.set", { cookies: entries }, anyResult, true);
    }
  }

  /** By expiry, since `cookies.clear` matches domains by substring and could take another site's. */
  async delete(progress: Progress, cookies: readonly Cookie[]): Promise<void> {
    cookies.forEach((cookie) => this.#refuseUsers(cookie));
    const entries = cookies.map(({ name, domain, path, secure }) => ({
      name,
      value: "gone",
      domain,
      path,
      secure,
      expires: EXPIRED,
    }));
    if (entries.length) {
      await this.surface().request(progress, "browser.cookies.set", { cookies: entries }, anyResult, true);
    }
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
