/** The cookie calls that a browser context and a request context have alike. */
import * as z from "zod";
import type { ContextDriver } from "../../tab/driver.ts";
import { type Calls, onContext } from "../core/call.ts";
import { pattern } from "../core/parameters.ts";
import type { OnContext } from "../core/scope.ts";
import { cookie, inOrder } from "../core/shared/cookies.ts";
import { concealState } from "./conceal.ts";
import { PARTITION, withAllFields } from "./storage_state.ts";

export type CookieHolder = Pick<ContextDriver, "cookies" | "setCookies" | "deleteCookies" | "lacks">;

/** The end of the year 9999. */
const LAST_EXPIRY = 253402300799;

const newCookie = cookie.extend(PARTITION).refine(
  ({ url, domain, path }) => url ? !domain && !path : domain && path,
  "expected either a url, or a domain and a path",
).refine(
  ({ expires = -1 }) => expires === -1 || (expires >= 0 && expires <= LAST_EXPIRY),
  "expected expires to be -1 or a time in seconds",
);
const cookieFilter = z.strictObject({ name: pattern.optional(), domain: pattern.optional(), path: pattern.optional() });

export function cookieCalls(holderOf: (scope: OnContext) => CookieHolder): Calls<OnContext> {
  return {
    cookies: onContext({
      effect: "reads",
      about: "cookies",
      verb: "read cookies",
      conceal: concealState,
      parameters: { urls: z.union([z.url(), z.array(z.url())]).default([]) },
      run: async (scope, { urls }) =>
        inOrder(await holderOf(scope).cookies(scope.progress, urls.length ? [urls].flat() : "all")).map(withAllFields),
    }),
    addCookies: onContext({
      effect: "sets",
      verb: "add cookies",
      conceal: concealState,
      parameters: { cookies: z.array(newCookie) },
      run(scope, { cookies }) {
        const holder = holderOf(scope);
        return holder.setCookies(
          scope.progress,
          cookies.map(({ sameSite, ...each }) => ({
            ...each,
            path: each.path ?? new URL(".", each.url).pathname,
            // Cookies that were read back all say so, whether or not they were set so.
            sameSite: sameSite === "Lax" && holder.lacks.has("cookieAttributes") ? undefined : sameSite,
          })),
        );
      },
    }),
    clearCookies: onContext({
      effect: "sets",
      verb: "clear cookies",
      parameters: { filter: cookieFilter.optional() },
      async run(scope, { filter }) {
        const holder = holderOf(scope);
        const fits = (value: string, wanted: string | RegExp = value) =>
          typeof wanted === "string" ? value === wanted : value.search(wanted) >= 0;
        const chosen = filter &&
          (await holder.cookies(scope.progress, "all")).filter(({ name, domain, path }) =>
            fits(name, filter.name) && fits(domain, filter.domain) && fits(path, filter.path)
          );
        await holder.deleteCookies(scope.progress, chosen ?? "all");
      },
    }),
  };
}
