/** The calls of the `context` fixture. */
import * as z from "zod";
import { type Calls, onContext } from "../core/call.ts";
import { pattern } from "../core/parameters.ts";
import type { OnContext } from "../core/scope.ts";
import { cookie, cookiesFor } from "../core/shared/cookies.ts";
import { concealState } from "./conceal.ts";
import { waitForPage } from "./events.ts";
import { applyState, browserState, loadState, savingState, withAllFields } from "./storage_state.ts";
import { emulate, ON_PAGE_OR_CONTEXT } from "./surroundings.ts";
import { setTimeouts } from "./timeouts.ts";
import { applyingUse, headersOf, type UseOptions } from "./use_options.ts";

async function applyUse(scope: OnContext, use: UseOptions): Promise<void> {
  const { context, progress, network, recorder } = scope;
  const { baseURL, viewport, deviceScaleFactor, storageState } = use;
  if (baseURL) context.baseUrl = network.destinationOf(new URL(baseURL)).href;
  context.testIdAttribute = use.testIdAttribute;
  context.extraHeaders = headersOf(use);
  setTimeouts(context, { action: use.actionTimeout, navigation: use.navigationTimeout });
  if (viewport || deviceScaleFactor) {
    const { driver } = context.firstTab;
    await driver.setViewport(progress, {
      ...driver.viewport(),
      ...viewport,
      ...deviceScaleFactor && { deviceScaleFactor },
    });
    recorder.record.viewport = driver.viewport();
  }
  const { locale, timezoneId, userAgent, colorScheme, reducedMotion, extraHTTPHeaders } = use;
  await emulate(scope, { locale, timezoneId, userAgent, colorScheme, reducedMotion, extraHTTPHeaders });
  if (storageState) await applyState(scope, await loadState(scope, storageState));
}

const newCookie = cookie.refine(
  ({ url, domain, path }) => url ? !domain && !path : domain && path,
  "expected either a url, or a domain and a path",
);
const cookieFilter = z.strictObject({ name: pattern.optional(), domain: pattern.optional(), path: pattern.optional() });

export const ON_CONTEXT: Calls<OnContext> = {
  ...ON_PAGE_OR_CONTEXT,
  "internal.use": applyingUse(applyUse),
  cookies: onContext({
    effect: "reads",
    about: "cookies",
    verb: "read cookies",
    conceal: concealState,
    parameters: { urls: z.union([z.url(), z.array(z.url())]).default([]) },
    run: async (scope, { urls }) => (await cookiesFor(scope, urls.length ? [urls].flat() : "all")).map(withAllFields),
  }),
  addCookies: onContext({
    effect: "sets",
    verb: "add cookies",
    conceal: concealState,
    parameters: { cookies: z.array(newCookie) },
    run: ({ context: { driver }, progress }, { cookies }) =>
      driver.setCookies(
        progress,
        cookies.map(({ sameSite, ...each }) => ({
          ...each,
          path: each.path ?? new URL(".", each.url).pathname,
          // Cookies that were read back all say so, whether or not they were set so.
          sameSite: sameSite === "Lax" && driver.lacks.has("cookieAttributes") ? undefined : sameSite,
        })),
      ),
  }),
  clearCookies: onContext({
    effect: "sets",
    verb: "clear cookies",
    parameters: { filter: cookieFilter.optional() },
    async run(scope, { filter }) {
      const fits = (value: string, wanted: string | RegExp = value) =>
        typeof wanted === "string" ? value === wanted : value.search(wanted) >= 0;
      const chosen = filter &&
        (await cookiesFor(scope, "all")).filter(({ name, domain, path }) =>
          fits(name, filter.name) && fits(domain, filter.domain) && fits(path, filter.path)
        );
      await scope.context.driver.deleteCookies(scope.progress, chosen ?? "all");
    },
  }),
  storageState: savingState(browserState),
  waitForEvent: waitForPage,
};
