// deno-lint-ignore-file no-empty-pattern
/** The fixtures and options that every test can ask for. */
import type { Receiver } from "../../../protocol/objects.ts";
import { receivers } from "../host.ts";
import { Listeners } from "../listeners.ts";
import type { Members, Method, ScriptObjects } from "../objects.ts";
import { closedObject } from "../unknown_member.ts";
import { dialect, emitterMembers } from "./emitters.ts";
import type { Fixtures } from "./fixtures.ts";
import { contextObject, contextsOf, requestReceiver } from "./pages.ts";
import { asking } from "./parameter_names.ts";
import type { TestOrder } from "./test_info.ts";

type Use = (value: unknown) => Promise<void>;

/** What the test that is running has. */
export interface Stage {
  /** @throws If a beforeAll or afterAll hook asks, since each test has a tab of its own. */
  object(name: "tab" | "page" | "context" | "browser"): unknown;
  objects(): ScriptObjects;
  order(): TestOrder;
  fixtures(names: string[]): Promise<Fixtures>;
  library(): Record<string, unknown>;
}

const CONSTANTS: Fixtures = {
  ...{
    storageState: undefined,
    actionTimeout: undefined,
    navigationTimeout: undefined,
    testIdAttribute: "data-testid",
    locateOnlyVisible: false,
  },
  ...{ deviceScaleFactor: undefined, screen: undefined, isMobile: false, hasTouch: false },
  ...{ locale: undefined, timezoneId: undefined, userAgent: undefined, geolocation: undefined, permissions: undefined },
  ...{ colorScheme: "light", reducedMotion: undefined, forcedColors: undefined, contrast: undefined },
  ...{ extraHTTPHeaders: undefined, httpCredentials: undefined, proxy: undefined, offline: false },
  ...{
    ignoreHTTPSErrors: false,
    javaScriptEnabled: true,
    bypassCSP: false,
    acceptDownloads: true,
    serviceWorkers: "allow",
  },
  contextOptions: {},
};
export const OPTIONS = [...Object.keys(CONSTANTS), "viewport", "baseURL"];
const OF_REQUESTS = [
  "baseURL",
  "storageState",
  "userAgent",
  "extraHTTPHeaders",
  "httpCredentials",
  "ignoreHTTPSErrors",
  "proxy",
];
const OF_SCRIPTS_BROWSER = ["wsEndpoint", "connected", "isConnected", "disconnect", "close", "pages"];
const NO_DIALOGS = { staysOpen: false, isForecast: false };

let jars = 0;

function defaultsOf(stage: Stage): Fixtures {
  const { viewport: { width, height }, baseUrl } = stage.order().states[0]!;
  return { ...CONSTANTS, viewport: { width, height }, baseURL: baseUrl };
}

/** The host hears only of what differs from the defaults. */
function changedOptions(stage: Stage, { contextOptions, ...options }: Fixtures, overrides?: object): Fixtures {
  const usual = defaultsOf(stage);
  const changed = (some: object) =>
    Object.fromEntries(
      Object.entries(some).filter(([name, value]) =>
        value !== undefined && JSON.stringify(value) !== JSON.stringify(usual[name])
      ),
    );
  // A device's browser says nothing of a context.
  return changed({ ...contextOptions as object, ...changed(options), ...overrides, defaultBrowserType: undefined });
}

async function apply(stage: Stage, receiver: Receiver, options: Fixtures): Promise<void> {
  if (Object.keys(options).length) await stage.objects().call(receiver, "internal.use", [options]);
}

/** As in Playwright Test, it starts from the test's own options. */
async function newRequest(stage: Stage, overrides?: object): Promise<Members> {
  const receiver = requestReceiver(stage.order().states[0]!.context, ++jars);
  await apply(stage, receiver, changedOptions(stage, await stage.fixtures(OF_REQUESTS), overrides));
  return stage.objects().single(receiver);
}

/** One that a test makes for itself, and which later tests may go on using. */
export async function lastingRequest(stage: Stage, overrides?: object): Promise<Members> {
  const [request, { requests }] = [await newRequest(stage, overrides), contextsOf(stage.objects())];
  const dispose = request.dispose as Method;
  requests.add(request);
  return Object.assign(request, { dispose: (...args: unknown[]) => (requests.delete(request), dispose(...args)) });
}

/** With `viewport: null`, a page has the size that its window is opened with. */
function withoutNullViewport({ viewport, ...rest }: Fixtures): Fixtures {
  if (viewport !== null) return viewport ? { viewport, ...rest } : rest;
  const clash = ["deviceScaleFactor", "isMobile"].find((name) => rest[name]);
  if (!clash) return rest;
  throw new TypeError(
    `Cannot open a context: "${clash}" needs a viewport, and that is null\nNext: Leave one of them out`,
  );
}

function noteContext(stage: Stage, context: unknown, options: Fixtures): unknown {
  const [{ given, unsized }, { context: id }] = [
    contextsOf(stage.objects()),
    receivers.get(context as object) as { context: number },
  ];
  given.add(id);
  if (options.viewport === null) unsized.add(id);
  return context;
}

function newContext(
  stage: Stage,
  options: Fixtures | Promise<Fixtures>,
  onOpen?: (context: unknown) => void,
): Promise<unknown> {
  let known: Fixtures;
  const args = [Promise.resolve(options).then((ready) => withoutNullViewport(known = ready))];
  return stage.objects().call(
    { kind: "browser", dialect },
    "internal.newContext",
    args,
    (context) => (noteContext(stage, context, known), onOpen?.(context), context),
  );
}

export function browserNameOf(stage: Stage): string {
  return stage.order().endpoint.startsWith("cmux:") ? "webkit" : "chromium";
}

/**
 * It lasts as long as its worker, and stands for the share of the browser that the running test has.
 *
 * @param isLaunched The test's code has asked for it, and has only the contexts that it opens.
 */
export function makeBrowser(stage: Stage, isLaunched = false): object {
  const launched = new Set<unknown>();
  const events = new Listeners({ kind: "object", id: "browser" }, dialect, ["disconnected", "context"], NO_DIALOGS);
  let isConnected = true;
  const open = (overrides?: object) =>
    newContext(
      stage,
      stage.fixtures(OPTIONS).then((options) => changedOptions(stage, options, overrides)),
      (context) => {
        if (isLaunched) launched.add(context);
        events.emit("context", context);
      },
    );
  const contexts = () => {
    const { given, closed } = contextsOf(stage.objects());
    const all = [...given.difference(closed)].map((id) => contextObject(stage.objects(), id));
    return all.filter((context) => !isLaunched || launched.has(context));
  };
  const browser: object = {
    ...emitterMembers(events, () => browser),
    newContext: open,
    async newPage(overrides?: object) {
      const context = await open(overrides) as Record<string, Method>;
      contextsOf(stage.objects()).ofOnePage.add((receivers.get(context) as { context: number }).context);
      return await context.newPage!();
    },
    contexts,
    browserType: () => stage.library()[browserNameOf(stage)],
    version: () => stage.order().browserVersion ?? ((stage.object("browser") as Members).version as Method)(),
    ...isLaunched && {
      isConnected: () => isConnected,
      async close() {
        for (const context of contexts()) await (context.close as Method)();
        if (isConnected) events.emit("disconnected", browser);
        isConnected = false;
      },
    },
  };
  for (const name of OF_SCRIPTS_BROWSER.filter((name) => !(name in browser))) {
    Object.defineProperty(browser, name, { enumerable: true, get: () => (stage.object("browser") as Members)[name] });
  }
  return closedObject("browser", browser);
}

export function asOptions(defaults: Fixtures, scope: "test" | "worker" = "test"): Fixtures {
  return Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, [value, { option: true, scope }]]));
}

export function builtInFixtures(stage: Stage, browser: object): Fixtures {
  const forWorker = (
    valueOf: () => unknown,
  ) => [asking([], (_: Fixtures, use: Use) => use(valueOf())), { scope: "worker" }];
  return {
    ...asOptions({
      ...CONSTANTS,
      viewport: ({}, use: Use) => use(defaultsOf(stage).viewport),
      baseURL: ({}, use: Use) => use(defaultsOf(stage).baseURL),
    }),
    browserName: forWorker(() => browserNameOf(stage)),
    browser: forWorker(() => browser),
    playwright: forWorker(stage.library),
    context: asking(OPTIONS, async (given: Fixtures, use: Use) => {
      const [own, options] = [stage.object("context"), changedOptions(stage, given)];
      // The test's own context was opened before its options were known, and a proxy cannot be added later.
      if (options.proxy) {
        const other = await newContext(stage, options) as Record<string, Method>;
        return await use(other).then(() => other.close!());
      }
      await apply(stage, receivers.get(own as object)!, withoutNullViewport(options));
      await use(noteContext(stage, own, options));
    }),
    page: async ({ context }: { context: Record<string, Method> }, use: Use) =>
      await use(context === stage.object("context") ? stage.object("page") : await context.newPage!()),
    tab: ({ context }: Fixtures, use: Use) => {
      if (context === stage.object("context")) return use(stage.object("tab"));
      throw new Error("Cannot provide tab, since the test has another context than its first\nNext: Use page");
    },
    request: asking(OF_REQUESTS, async (_: Fixtures, use: Use) => await use(await newRequest(stage))),
  };
}
