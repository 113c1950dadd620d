/** A script's calls about cookies and web storage. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import type { StorageArea, StorageCall } from "../../page/storage.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Cookie } from "../../tab/driver.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Calls, onTab } from "../core/call.ts";
import { isPlainObject, several, text } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { cookie, cookiesFor } from "../core/shared/cookies.ts";
import { resolveUrl } from "../core/urls.ts";
import { browserState, savingState, setStorageState } from "../playwright/storage_state.ts";

const cookieKey = z.preprocess(
  (given) => typeof given === "string" ? { name: given } : given,
  cookie.partial().required({ name: true }),
);

function siteUrl(scope: OnTab, given?: string): string {
  const url = given === undefined
    ? [scope.tab.mainFrame.url, scope.context.baseUrl].find((url) => url?.startsWith("http"))
    : resolveUrl(scope, given).href;
  if (url) return url;
  throw new TabspecError("the tab is on no site, and there is no base URL", {
    next: "Go to a page first, or give a url",
  });
}

/** The keys that each tab's script has written, with their origin. */
const ownKeys = new WeakMap<Tab, Set<string>>();

/** In the user's profile, a script may change only what it stored itself. @param key Absent for all keys. */
async function spareUsersStorage(
  { tab, progress, frameId, network: { servedUrl } }: OnTab,
  area: StorageArea,
  key?: string,
): Promise<void> {
  const { url } = tab.mainFrame;
  const isShared = area === "localStorage" ? tab.driver.lacks.has("isolation") : tab.driver.isBorrowed;
  if (!isShared || (servedUrl && url.startsWith(servedUrl))) return;
  const own = ownKeys.get(tab) ?? new Set();
  const nameOf = (stored: string) => `${area} ${URL.parse(url)?.origin} ${stored}`;
  const existing = Object.keys(await tab.elements.inFrame(progress, frameId, "storage", area, "all") ?? {});
  const theirs = existing.find((stored) => (key ?? stored) === stored && !own.has(nameOf(stored)));
  if (theirs !== undefined) throw unsupported("isolation", `the key ${JSON.stringify(theirs)} may be the user's own`);
  if (key !== undefined) ownKeys.set(tab, own.add(nameOf(key)));
}

function storageCalls(area: StorageArea): Calls<OnTab> {
  const use = ({ tab, progress, frameId }: OnTab, name: StorageCall, key?: string, value?: string) =>
    tab.elements.inFrame(progress, frameId, "storage", area, name, key, value);
  const change = async (scope: OnTab, name: StorageCall, key?: string, value?: string) => {
    await spareUsersStorage(scope, area, key);
    await use(scope, name, key, value);
  };
  return {
    [`${area}.getItem`]: onTab({
      effect: "reads",
      verb: `read ${area}`,
      parameters: { key: text },
      run: (scope, { key }) => use(scope, "getItem", key),
    }),
    [`${area}.all`]: onTab({ effect: "reads", verb: `read ${area}`, run: (scope) => use(scope, "all") }),
    [`${area}.setItem`]: onTab({
      effect: "sets",
      verb: `set ${area}`,
      parameters: { key: text, value: text },
      run: (scope, { key, value }) => change(scope, "setItem", key, value),
    }),
    [`${area}.removeItem`]: onTab({
      effect: "sets",
      verb: `remove from ${area}`,
      parameters: { key: text },
      run: (scope, { key }) => change(scope, "removeItem", key),
    }),
    [`${area}.clear`]: onTab({ effect: "sets", verb: `clear ${area}`, run: (scope) => change(scope, "clear") }),
  };
}

const AREA_CALLS = { ...storageCalls("localStorage"), ...storageCalls("sessionStorage") };
const area = z.enum(["local", "session"]);
const saving = savingState(browserState);

function inArea(scope: OnTab, kind: z.output<typeof area>, member: StorageCall, args = {}): unknown {
  return AREA_CALLS[`${kind}Storage.${member}`]!.run(scope, args);
}

/** oh-my-pi's names for web storage, and for the whole state. */
const STATE_CALLS: Calls<OnTab> = {
  storage: onTab({
    effect: "reads",
    verb: "read the storage",
    parameters: { kind: area, which: z.strictObject({ key: text.optional() }).prefault({}) },
    run: (scope, { kind, which }) => inArea(scope, kind, which.key === undefined ? "all" : "getItem", which),
  }),
  setStorage: onTab({
    effect: "sets",
    verb: "set the storage",
    parameters: { kind: area, entries: z.record(z.string(), z.json()) },
    rearrange: (args) => typeof args[1] === "string" ? [args[0], { [args[1]]: args[2] }, ...args.slice(3)] : args,
    async run(scope, { kind, entries }) {
      for (const [key, value] of Object.entries(entries)) {
        await inArea(scope, kind, "setItem", { key, value: typeof value === "string" ? value : JSON.stringify(value) });
      }
    },
  }),
  clearStorage: onTab({
    effect: "sets",
    verb: "clear the storage",
    parameters: { kind: area },
    run: (scope, { kind }) => inArea(scope, kind, "clear"),
  }),
  saveState: onTab({
    effect: "sets",
    isLong: true,
    verb: "save the state to",
    parameters: { path: z.string() },
    run: async (scope, { path }) => (await saving.run(scope, { options: { path } }), path),
  }),
  loadState: setStorageState,
};

const COOKIE_CALLS = {
  cookies: onTab({
    effect: "reads",
    about: "cookies",
    verb: "read cookies",
    parameters: { "...urls": several(z.string()) },
    rearrange: (args) => args.map((arg) => isPlainObject(arg) && `${Object.keys(arg)}` === "urls" ? arg.urls : arg),
    run: (scope, { urls }) =>
      cookiesFor(scope, urls.length ? urls.map((url) => siteUrl(scope, url)) : [siteUrl(scope)]),
  }),
  setCookie: onTab({
    effect: "sets",
    about: "cookies",
    verb: "set cookies",
    parameters: { "...cookies": several(cookie) },
    run: (scope, { cookies }) =>
      scope.context.driver.setCookies(
        scope.progress,
        cookies.map((each) => ({
          ...each,
          path: each.path ?? "/",
          url: each.domain && !each.url ? undefined : siteUrl(scope, each.url),
        })),
      ),
  }),
  deleteCookie: onTab({
    effect: "sets",
    about: "cookies",
    verb: "delete cookies",
    parameters: { "...cookies": several(cookieKey) },
    async run(scope, { cookies }) {
      for (const { name, url, domain, path } of cookies) {
        const site = domain && !url ? `https://${domain.replace(/^\./, "")}` : siteUrl(scope, url);
        const found = await cookiesFor(scope, [path ? new URL(path, site).href : site]);
        const isMeant = (each: Cookie) => each.name === name && (path ?? each.path) === each.path;
        await scope.context.driver.deleteCookies(scope.progress, found.filter(isMeant));
      }
    },
  }),
  clearCookies: onTab({
    effect: "sets",
    verb: "clear cookies",
    parameters: { only: z.strictObject({ names: z.array(z.string()) }).optional() },
    async run({ context: { driver }, progress }, { only }) {
      const chosen = only && (await driver.cookies(progress, "all")).filter(({ name }) => only.names.includes(name));
      await driver.deleteCookies(progress, chosen ?? "all");
    },
  }),
} satisfies Calls<OnTab>;

export const STORAGE_CALLS: Calls<OnTab> = {
  ...AREA_CALLS,
  ...STATE_CALLS,
  ...COOKIE_CALLS,
  setCookies: COOKIE_CALLS.setCookie,
};
