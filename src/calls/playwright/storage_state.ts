/** Saving cookies and localStorage, and starting a test with them. */
import * as z from "zod";
import { assetText } from "../../base/assets.ts";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { decodeFile, quote } from "../../base/text.ts";
import type { Context } from "../../browser/context.ts";
import { describeLimit, unsupported } from "../../tab/capabilities.ts";
import type { Cookie, Driver, NewCookie } from "../../tab/driver.ts";
import { Tab } from "../../tab/tab.ts";
import { type Call, onContext } from "../core/call.ts";
import { checkWritable, readFile, writeFile } from "../core/files.ts";
import { options } from "../core/parameters.ts";
import type { OnContext } from "../core/scope.ts";
import { cookiesFor } from "../core/shared/cookies.ts";
import { concealState } from "./conceal.ts";

/** Stands in a file for the origin of `--site`, whose port differs from spec to spec. */
const SITE = "{base}";
const UNDO_PATIENCE_MS = 10_000;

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
  })).default([]),
  origins: z.array(z.strictObject({
    origin: z.string(),
    localStorage: z.array(z.object({ name: z.string(), value: z.string() })),
  })).default([]),
});
type State = z.output<typeof stateSchema>;

/** The localStorage that each context began with. */
const seeded = new WeakMap<Context, State["origins"]>();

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
      throw new TabspecError(`${quote(`${given}`)} is not a storage state of cookies and localStorage`, {
        next: "Save one with context.storageState({ path })",
      });
    }
  }
  const here = (origin: string) => origin === SITE ? scope.network.baseUrl ?? origin : origin;
  const origins = state.origins.map(({ origin, localStorage }) => {
    const url = URL.parse(here(origin));
    if (!url) throw new TabspecError(`the storage state's origin ${quote(origin)} is not a URL`);
    return { origin: scope.network.destinationOf(url).origin, localStorage };
  });
  return { ...state, origins };
}

/** For cookies that a server chose. Where the driver lacks their attributes, the record says that they go without. */
export async function plantCookies(
  { context: { driver }, progress, recorder }: OnContext,
  cookies: NewCookie[],
): Promise<void> {
  if (!driver.lacks.has("cookieAttributes")) return driver.setCookies(progress, cookies);
  for (const { name, httpOnly, sameSite = "Lax" } of cookies) {
    if (httpOnly || sameSite !== "Lax") {
      recorder.note(`The cookie "${name}" lost its attributes. ${describeLimit("cookieAttributes")}`);
    }
  }
  await driver.setCookies(progress, cookies.map((cookie) => ({ ...cookie, httpOnly: undefined, sameSite: undefined })));
}

async function seed(scope: OnContext, { origin, localStorage }: State["origins"][number]): Promise<void> {
  const { context, progress, network } = scope;
  const { driver, firstTab: tab } = context;
  if (driver.lacks.has("isolation") && origin !== URL.parse(network.servedUrl ?? "")?.origin) {
    throw unsupported("isolation", `the localStorage of ${origin} may be the user's own`);
  }
  const token = crypto.randomUUID();
  const script = (...items: unknown[]) =>
    `${assetText("page_seed.js")}(...${JSON.stringify([token, origin, ...items])})`;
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
  await plantCookies(scope, cookies);
  for (const each of origins) if (each.localStorage.length) await seed(scope, each);
  seeded.set(scope.context, origins);
}

export function withAllFields({ httpOnly = false, sameSite = "Lax", ...cookie }: Cookie): Cookie {
  const { name, value, domain, path, expires, secure } = cookie;
  return { name, value, domain, path, expires, httpOnly, secure, sameSite };
}

export async function browserState(scope: OnContext): Promise<State> {
  const { context, progress, recorder } = scope;
  const read = new Map<string, State["origins"][number]["localStorage"]>();
  const originOf = (url: string) => url.startsWith("http") ? [new URL(url).origin] : [];
  const readFrom = async (tab: Tab, origin: string) => {
    const items = await tab.elements.inFrame(progress, tab.mainFrame.id, "storage", "localStorage", "all");
    read.set(origin, Object.entries(items ?? {}).map(([name, value]) => ({ name, value })));
  };
  for (const tab of context.openTabs) {
    await tab.driver.refresh(progress);
    const [own] = originOf(tab.mainFrame.url);
    if (own && !read.has(own)) await readFrom(tab, own);
  }
  const visited = new Set(context.tabs.flatMap(({ navigation }) => navigation.visited.flatMap(originOf)));
  const left = visited.difference(read);
  const { control } = context.driver;
  await using visitor = left.size && control ? new Tab(await control.newEmptyTab(), context.firstTab.clock) : undefined;
  for (const origin of left) {
    await visitor?.navigation.go(progress, new URL(origin), "load");
    if (visitor) await readFrom(visitor, origin);
    else recorder.note(`The storage state lacks the localStorage of ${origin}, since no page is on it now`);
  }
  const untouched = (seeded.get(context) ?? []).filter(({ origin }) => !visited.has(origin));
  const origins = [...[...read].map(([origin, localStorage]) => ({ origin, localStorage })), ...untouched];
  return {
    cookies: await cookiesFor(scope, "all"),
    origins: origins.filter(({ localStorage }) => localStorage.length),
  };
}

export function savingState(stateOf: (scope: OnContext) => State | Promise<State>): Call<OnContext> {
  return onContext({
    effect: "reads",
    verb: "save the storage state",
    conceal: concealState,
    parameters: { options: options({ path: z.string().optional() }) },
    async run(scope, { options: { path } }) {
      const { cookies, origins } = await stateOf(scope);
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
