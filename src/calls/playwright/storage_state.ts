/** Saving cookies, localStorage and IndexedDB, and starting a test with them. */
import * as z from "zod";
import { assetText } from "../../base/assets.ts";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { decodeFile, quote } from "../../base/text.ts";
import type { Context } from "../../browser/context.ts";
import { describeLimit, unsupported } from "../../tab/capabilities.ts";
import { controlOf } from "../../tab/control.ts";
import type { Cookie, Driver, NewCookie } from "../../tab/driver.ts";
import { type Call, onContext } from "../core/call.ts";
import { checkWritable, readFile, writeFile } from "../core/files.ts";
import { flag, options } from "../core/parameters.ts";
import type { OnContext } from "../core/scope.ts";
import { cookiesFor } from "../core/shared/cookies.ts";
import { concealState } from "./conceal.ts";
import { originSchema, type OriginState, readOrigin, replaceOrigin, visitEach } from "./origin_storage.ts";

/** Stands in a file for the origin of `--site`, whose port differs from spec to spec. */
const SITE = "{base}";
const UNDO_PATIENCE_MS = 10_000;

export const PARTITION = { partitionKey: z.string().optional(), _crHasCrossSiteAncestor: flag };

const stateSchema = z.object({
  cookies: z.array(z.object({
    name: z.string(),
    value: z.string(),
    domain: z.string(),
    path: z.string().default("/"),
    expires: z.number().default(-1),
    secure: z.boolean().default(false),
    httpOnly: z.boolean().optional(),
    sameSite: z.enum(["Strict", "Lax", "None"]).optional(),
    ...PARTITION,
  })).default([]),
  origins: z.array(originSchema).default([]),
});
type State = z.output<typeof stateSchema>;

/** What each context began with, and the init scripts that give it its localStorage. */
const seeded = new WeakMap<Context, { origins: OriginState[]; scripts: string[] }>();

export const stateOrPath = z.union([z.string(), stateSchema], "expected a path or { cookies, origins }");

function siteOrigin({ network }: OnContext): string | undefined {
  return network.plan.site && new URL(network.baseUrl!).origin;
}

export async function loadState(scope: OnContext, given: z.output<typeof stateOrPath>): Promise<State> {
  let state = given;
  if (typeof state === "string") {
    const text = decodeFile(
      await readFile(scope, state, "read"),
      ({ cause, next }) => new TabspecError(`${quote(`${given}`)} is not text: ${cause}`, { next }),
    );
    try {
      state = stateSchema.parse(JSON.parse(text));
    } catch {
      // The parser's own message would quote the credentials.
      throw new TabspecError(`${quote(`${given}`)} is not a storage state`, {
        next: "Save one with context.storageState({ path })",
      });
    }
  }
  const here = (origin: string) => origin === SITE ? scope.network.baseUrl ?? origin : origin;
  const origins = state.origins.map(({ origin, ...stored }) => {
    const url = URL.parse(here(origin));
    if (!url) throw new TabspecError(`the storage state's origin ${quote(origin)} is not a URL`);
    return { origin: scope.network.destinationOf(url).origin, ...stored };
  });
  return { ...state, origins };
}

/** For cookies that a server chose. Where the driver lacks their attributes, the record says that they go without. */
export async function plantCookies(
  { context: { driver }, progress, recorder }: OnContext,
  cookies: NewCookie[],
): Promise<void> {
  if (!driver.lacks.has("cookieAttributes")) return driver.setCookies(progress, cookies);
  const hasHttpOnly = !driver.lacks.has("httpOnlyCookies");
  for (const { name, httpOnly, sameSite = "Lax", partitionKey } of cookies) {
    const lost = partitionKey || sameSite !== "Lax"
      ? "cookieAttributes"
      : httpOnly && !hasHttpOnly && "httpOnlyCookies";
    if (lost) recorder.note(`The cookie "${name}" lost its attributes. ${describeLimit(lost)}`);
  }
  await driver.setCookies(
    progress,
    cookies.map((cookie) => ({
      ...cookie,
      httpOnly: hasHttpOnly && cookie.httpOnly,
      sameSite: undefined,
      partitionKey: undefined,
    })),
  );
}

async function seed(scope: OnContext, { origin, localStorage }: OriginState): Promise<void> {
  const { context, progress, network } = scope;
  const { driver, firstTab: tab } = context;
  if (driver.lacks.has("isolation") && origin !== URL.parse(network.servedUrl ?? "")?.origin) {
    throw unsupported("isolation", `the localStorage of ${origin} may be the user's own`);
  }
  const token = crypto.randomUUID();
  const script = (...items: unknown[]) => {
    const source = `${assetText("page_seed.js")}(...${JSON.stringify([token, origin, ...items])})`;
    seeded.get(context)!.scripts.push(source);
    return source;
  };
  await driver.addInitScript(progress, script(localStorage));

  let isSeeded = false;
  const watch = ({ events }: Driver) => {
    events.on("popup", watch);
    events.on("navigated", ({ url, error }) => {
      if (isSeeded || error || URL.parse(url)?.origin !== origin) return;
      isSeeded = true;
      context.queue(async () => {
        using later = new Progress(undefined, UNDO_PATIENCE_MS);
        await driver.addInitScript(later, script());
      }, (cause) => {
        if (context.openTabs.length) {
          network.fail(new TabspecError(`Cannot finish applying storageState: ${messageOf(cause)}`));
        }
      });
    });
  };
  watch(tab.driver);
  context.events.on("tab", ({ driver, opener }) => opener || watch(driver));
}

export async function applyState(scope: OnContext, { cookies, origins }: State): Promise<void> {
  seeded.set(scope.context, { origins, scripts: [] });
  await plantCookies(scope, cookies);
  // An init script is much quicker than a visit, but cannot make a page wait for a database.
  const visited = origins.filter(({ indexedDB }) => indexedDB?.length);
  await visitEach(scope, visited, (tab, stored) => replaceOrigin(scope, tab, stored));
  for (const each of origins) if (each.localStorage.length && !visited.includes(each)) await seed(scope, each);
}

function originsOf(urls: string[]): Set<string> {
  return new Set(urls.filter((url) => url.startsWith("http")).map((url) => new URL(url).origin));
}

function visitedBy({ tabs }: Context): Set<string> {
  return originsOf(tabs.flatMap(({ navigation }) => navigation.visited));
}

export const setStorageState: Call<OnContext> = onContext({
  effect: "sets",
  isLong: true,
  verb: "set the storage state",
  conceal: concealState,
  parameters: { state: stateOrPath },
  async run(scope, { state }) {
    const { context, progress } = scope;
    const { cookies, origins } = await loadState(scope, state);
    const before = seeded.get(context) ?? { origins: [], scripts: [] };
    await context.pending;
    await Promise.all(before.scripts.map(controlOf(context.driver).removeInitScript));
    seeded.set(context, { origins, scripts: [] });
    await context.driver.deleteCookies(progress, "all");
    await plantCookies(scope, cookies);
    const names = (some: OriginState[]) => new Set(some.map(({ origin }) => origin));
    const emptied = [...visitedBy(context).union(names(before.origins)).difference(names(origins))];
    const all = [...origins, ...emptied.map((origin) => ({ origin, localStorage: [] }))];
    await visitEach(scope, all, (tab, stored) => replaceOrigin(scope, tab, stored));
  },
});

export function withAllFields({ httpOnly = false, sameSite = "Lax", ...cookie }: Cookie): Cookie {
  const { name, value, domain, path, expires, secure, partitionKey, _crHasCrossSiteAncestor } = cookie;
  return {
    name,
    value,
    domain,
    path,
    expires,
    httpOnly,
    secure,
    sameSite,
    ...partitionKey && { partitionKey, _crHasCrossSiteAncestor },
  };
}

export async function browserState(scope: OnContext, withDatabases: boolean): Promise<State> {
  const { context, progress, recorder } = scope;
  const read = new Map<string, OriginState>();
  for (const tab of context.openTabs) {
    await tab.driver.refresh(progress);
    const [own] = originsOf([tab.mainFrame.url]);
    if (own && !read.has(own)) read.set(own, await readOrigin(scope, tab, withDatabases));
  }
  const visited = visitedBy(context);
  const left = [...visited.difference(read)].map((origin) => ({ origin }));
  const unreachable = context.driver.control ? [] : left.splice(0);
  for (const { origin } of unreachable) {
    recorder.note(`The storage state lacks the localStorage of ${origin}, since no page is on it now`);
  }
  const untouched = (seeded.get(context)?.origins ?? []).filter(({ origin }) => !visited.has(origin))
    .map(({ indexedDB = [], ...rest }) => withDatabases ? { ...rest, indexedDB } : rest as OriginState);
  const others = await visitEach(scope, left, (tab) => readOrigin(scope, tab, withDatabases));
  return {
    cookies: await cookiesFor(scope, "all"),
    origins: [...read.values(), ...others, ...untouched]
      .filter(({ localStorage, indexedDB }) => localStorage.length || indexedDB?.length),
  };
}

export function savingState(
  stateOf: (scope: OnContext, withDatabases: boolean) => State | Promise<State>,
): Call<OnContext> {
  return onContext({
    effect: "reads",
    verb: "save the storage state",
    conceal: concealState,
    parameters: { options: options({ path: z.string().optional(), indexedDB: flag }) },
    async run(scope, { options: { path, indexedDB = false } }) {
      const { cookies, origins } = await stateOf(scope, indexedDB);
      const state = { cookies: cookies.map(withAllFields), origins };
      if (path === undefined) return state;
      const portable = origins.map((each) => each.origin === siteOrigin(scope) ? { ...each, origin: SITE } : each);
      const text = JSON.stringify({ ...state, origins: portable }, null, 2);
      await writeFile(checkWritable(scope.workspace, path), new TextEncoder().encode(text));
      // The record keeps no copy, so the cache could not put the file back.
      scope.recorder.record.unrepeatable ??= "it saves a storage state";
      return state;
    },
  });
}
