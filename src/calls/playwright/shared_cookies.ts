import { CookieRefusedError } from "../../tab/cookie_refused.ts";
import type { Cookie } from "../../tab/driver.ts";
import type { OnContext } from "../core/scope.ts";
import { browserCookies, type CookieStore } from "../core/script_fetch.ts";
import { hasExpired, parseCookies, sentTo } from "./request_jar.ts";
import { plantCookies } from "./storage_state.ts";

/** A partitioned cookie that was set in another site's frame is sent only from there. */
function isOfOwnSite({ _crHasCrossSiteAncestor }: Cookie): boolean {
  return !_crHasCrossSiteAncestor;
}

/** A context's cookies, which responses from outside the browser may change too. */
export function sharedCookies(scope: OnContext): CookieStore {
  const { context: { driver }, progress, recorder } = scope;
  return {
    // Only the list of all cookies is in the order in which the browser would send them.
    cookiesFor: driver.control
      ? async (url) => sentTo(url, (await driver.cookies(progress, "all")).filter(isOfOwnSite))
      : browserCookies(scope).cookiesFor,
    async keep(url, header) {
      for (const cookie of await parseCookies(url, header)) {
        const keeping = hasExpired(cookie) ? driver.deleteCookies(progress, [cookie]) : plantCookies(scope, [cookie]);
        await keeping.catch((error) => {
          // A page's own request would not fail for that either.
          if (!(error instanceof CookieRefusedError)) throw error;
          recorder.note(`The browser refused the cookie "${cookie.name}" that a response set`);
        });
      }
    },
  };
}
