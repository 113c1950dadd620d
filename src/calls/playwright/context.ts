/** The `context` fixture, the options of `test.use`, and the calls that a page has in common with its context. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import type { Emulation, Reach } from "../../tab/driver.ts";
import { ScriptFunction, toPageFunction } from "../../tab/page_function.ts";
import { viewportSchema } from "../../tab/viewport.ts";
import { type Call, call, type CallContext } from "../definition.ts";
import { readFile } from "../files.ts";
import { code, milliseconds, options, pattern } from "../parameters.ts";
import { headers } from "../route_calls.ts";
import { cookie, cookiesFor } from "../storage_calls.ts";
import { concealHeaders, concealState } from "./conceal.ts";
import { waitFor, waitingForEvent } from "./events.ts";
import { ROUTING } from "./routing.ts";
import { applyState, browserState, loadState, savingState, stateOrPath, withAllFields } from "./storage_state.ts";

const colorScheme = z.enum(["light", "dark", "no-preference"]).nullish();
const reducedMotion = z.enum(["reduce", "no-preference"]).nullish();

export const useOptions = z.strictObject({
  baseURL: z.url().optional(),
  viewport: viewportSchema.omit({ deviceScaleFactor: true }).optional(),
  deviceScaleFactor: z.number().positive().max(4).optional(),
  isMobile: z.literal(false, "tabspec does not emulate phones: set a viewport alone").optional(),
  storageState: stateOrPath.optional(),
  actionTimeout: milliseconds.optional(),
  navigationTimeout: milliseconds.optional(),
  testIdAttribute: z.string().optional(),
  locale: z.string().optional(),
  timezoneId: z.string().optional(),
  userAgent: z.string().optional(),
  colorScheme,
  reducedMotion,
  extraHTTPHeaders: headers.optional(),
});

export function headersOf({ userAgent, extraHTTPHeaders }: z.output<typeof useOptions>): Record<string, string> {
  return { ...userAgent && { "user-agent": userAgent }, ...extraHTTPHeaders };
}

function reachOf({ receiverKind }: CallContext): Reach {
  return receiverKind === "context" ? "spec" : "tab";
}

async function emulate(context: CallContext, given: Emulation): Promise<void> {
  const changes = Object.entries(given).filter(([, value]) => value !== undefined);
  if (changes.length) await context.tab.driver.emulate(context.progress, Object.fromEntries(changes), reachOf(context));
}

const use = call("wait", "apply test.use", { options: useOptions }, async (context, { options: use }) => {
  const { tab: { driver }, progress, network, remotes: { settings } } = context;
  const { baseURL, viewport, deviceScaleFactor, storageState } = use;
  if (baseURL) driver.onBaseUrl?.(settings.baseUrl = network.destinationOf(new URL(baseURL)).href);
  settings.testIdAttribute = use.testIdAttribute;
  settings.headers = headersOf(use);
  settings.setTimeouts("context", { action: use.actionTimeout, navigation: use.navigationTimeout });
  if (viewport || deviceScaleFactor) {
    await driver.setViewport(progress, {
      ...driver.viewport(),
      ...viewport,
      ...deviceScaleFactor && { deviceScaleFactor },
    });
    context.recorder.record.viewport = driver.viewport();
  }
  const { locale, timezoneId, userAgent, colorScheme, reducedMotion, extraHTTPHeaders } = use;
  await emulate(context, { locale, timezoneId, userAgent, colorScheme, reducedMotion, extraHTTPHeaders });
  if (storageState) await applyState(context, await loadState(context, storageState));
});

function settingTimeout(which: "action" | "navigation"): Call {
  return call(
    "wait",
    "set the timeout",
    { timeout: milliseconds },
    ({ remotes, tab, receiverKind }, { timeout }) =>
      remotes.settings.setTimeouts(receiverKind === "context" ? "context" : tab, { [which]: timeout }),
  );
}

const script = z.union(
  [code, z.strictObject({ path: z.string() }), z.strictObject({ content: z.string() })],
  "expected a function, a string, { path } or { content }",
);

export const ON_PAGE_OR_CONTEXT: Record<string, Call> = {
  ...ROUTING,
  setDefaultTimeout: settingTimeout("action"),
  setDefaultNavigationTimeout: settingTimeout("navigation"),
  addInitScript: call(
    "read",
    "add the script",
    { script, arg: z.unknown().optional() },
    async (context, { script, arg }) => {
      if (arg !== undefined && !(script instanceof ScriptFunction)) {
        throw new TabspecError(
          "only a function takes an argument",
        );
      }
      const source = script instanceof ScriptFunction
        ? `(${toPageFunction(script)}\n)(${JSON.stringify(arg) ?? ""})`
        : typeof script === "string"
        ? script
        : "content" in script
        ? script.content
        : decodeText(await readFile(context, script.path, "read"));
      const wrapped = `(() => {\n${source}\n})()`;
      // Refuses what does not parse.
      toPageFunction(wrapped);
      await context.tab.driver.addInitScript(context.progress, wrapped, reachOf(context));
    },
  ),
  setExtraHTTPHeaders: {
    ...call("read", "set headers", { headers }, async (context, { headers }) => {
      await emulate(context, { extraHTTPHeaders: headers });
      if (reachOf(context) === "spec") context.remotes.settings.headers = headers;
    }),
    conceal: concealHeaders,
  },
};

export const emulateMedia: Call = call(
  "read",
  "emulate",
  {
    options: options({ colorScheme, reducedMotion, media: z.enum(["screen", "print"]).nullish() }),
  },
  (context, { options: { colorScheme, reducedMotion, media } }) =>
    emulate(context, { colorScheme, reducedMotion, media }),
);

const newCookie = cookie.refine(
  ({ url, domain, path }) => url ? !domain && !path : domain && path,
  "expected either a url, or a domain and a path",
);
const cookieFilter = z.strictObject({ name: pattern.optional(), domain: pattern.optional(), path: pattern.optional() });

export const ON_CONTEXT: Record<string, Call> = {
  ...ON_PAGE_OR_CONTEXT,
  "internal.use": { ...use, conceal: concealState },
  cookies: {
    ...call(
      "read",
      "read cookies",
      { urls: z.union([z.url(), z.array(z.url())]).default([]) },
      async (context, { urls }) => (await cookiesFor(context, urls.length ? [urls].flat() : "all")).map(withAllFields),
    ),
    conceal: concealState,
  },
  addCookies: {
    ...call(
      "read",
      "add cookies",
      { cookies: z.array(newCookie) },
      ({ tab: { driver }, progress }, { cookies }) =>
        driver.setCookies(
          progress,
          cookies.map(({ sameSite, ...each }) => ({
            ...each,
            path: each.path ?? new URL(".", each.url).pathname,
            // Cookies that were read back all say so, whether or not they were set so.
            sameSite: sameSite === "Lax" && driver.lacks.has("cookieAttributes") ? undefined : sameSite,
          })),
        ),
    ),
    conceal: concealState,
  },
  clearCookies: call("read", "clear cookies", { filter: cookieFilter.optional() }, async (context, { filter }) => {
    const fits = (value: string, wanted: string | RegExp = value) =>
      typeof wanted === "string" ? value === wanted : value.search(wanted) >= 0;
    const chosen = filter &&
      (await cookiesFor(context, "all")).filter(({ name, domain, path }) =>
        fits(name, filter.name) && fits(domain, filter.domain) && fits(path, filter.path)
      );
    await context.tab.driver.deleteCookies(context.progress, chosen ?? "all");
  }),
  storageState: savingState(browserState),
  waitForEvent: waitingForEvent(
    ["page"],
    (context, _, predicate) => waitFor(context, "popup", predicate, context.remotes.tabs),
  ),
};
