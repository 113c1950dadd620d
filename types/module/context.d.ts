/** The `browser` and `context` fixtures, and the options of `test.use`. */
import type { Routing } from "../network.d.ts";
import type { ScriptBrowser } from "../script/tab.d.ts";
import type { Cookie, NewCookie, OneOrMany, ParsedJson, Pattern, Size, TimeOptions } from "../values.d.ts";
import type { APIRequestContext } from "./api_requests.d.ts";
import type { ContextEvents, Emitting, Worker } from "./events.d.ts";
import type { Disposable, EvaluateOptions } from "./handles.d.ts";
import type { Frame, Page } from "./page.d.ts";
import type { WebSocketRoute } from "./sockets.d.ts";
import type { RouteHandler } from "./traffic.d.ts";

type ContextCookie = Required<Cookie> & { partitionKey?: string };

export interface StorageState {
  cookies: ContextCookie[];
  origins: { origin: string; localStorage: { name: string; value: string }[]; indexedDB?: ParsedJson[] }[];
}

export interface MediaOptions {
  colorScheme?: "light" | "dark" | "no-preference" | null;
  reducedMotion?: "reduce" | "no-preference" | null;
  forcedColors?: "active" | "none" | null;
  contrast?: "more" | "no-preference" | null;
}

export interface Geolocation {
  latitude: number;
  longitude: number;
  accuracy?: number;
}

export interface HTTPCredentials {
  username: string;
  password: string;
  /** Only this origin gets them. */
  origin?: string;
  /** For `request`, whether to wait for a 401 first. */
  send?: "always" | "unauthorized";
}

/** What `devices` has for each name. */
export type Device = Pick<ContextOptions, "userAgent" | "viewport" | "deviceScaleFactor" | "isMobile" | "hasTouch">;

export type ContextOptions = Partial<Omit<UseOptions, "contextOptions">> & {
  /** A selector on a page or a frame must match only one element. */
  strictSelectors?: boolean;
  /** Saves its pages' requests when it is closed, or when the test ends. */
  recordHar?: {
    /** In the workspace. A `.zip` holds the bodies too. */
    path: string;
    /** By default `attach` for a `.zip`, else `embed`. */
    content?: "omit" | "embed" | "attach";
    omitContent?: boolean;
    mode?: "full" | "minimal";
    urlFilter?: Pattern;
  };
};

export interface UseOptions {
  forcedColors: MediaOptions["forcedColors"];
  contrast: MediaOptions["contrast"];
  colorScheme: MediaOptions["colorScheme"];
  reducedMotion: MediaOptions["reducedMotion"];
  baseURL: string | undefined;
  /** With null, a page has the size that its window is opened with. */
  viewport: Size | null;
  deviceScaleFactor: number | undefined;
  isMobile: boolean;
  hasTouch: boolean;
  screen: Size | undefined;
  geolocation: Geolocation | undefined;
  permissions: string[] | undefined;
  offline: boolean;
  httpCredentials: HTTPCredentials | HTTPCredentials[] | undefined;
  ignoreHTTPSErrors: boolean;
  javaScriptEnabled: boolean;
  bypassCSP: boolean;
  acceptDownloads: boolean;
  serviceWorkers: "allow" | "block";
  proxy: { server: string; bypass?: string; username?: string; password?: string } | undefined;
  /** The other options win over these. */
  contextOptions: ContextOptions;
  /** What `storageState()` gave, or the workspace file that it wrote. */
  storageState: string | Partial<StorageState> | undefined;
  actionTimeout: number | undefined;
  navigationTimeout: number | undefined;
  /** The attribute that `getByTestId` reads. */
  testIdAttribute: string;
  /** Locators pass over hidden elements, unless they ask for them. */
  locateOnlyVisible: boolean;
  locale: string | undefined;
  timezoneId: string | undefined;
  userAgent: string | undefined;
  extraHTTPHeaders: Record<string, string> | undefined;
}

type Time = number | string | Date;

/** The time and the timers of all a context's pages. A length is milliseconds, or a text such as `"01:30"`. */
export interface Clock {
  install(options?: { time?: Time }): Promise<void>;
  /** `Date` stands still, and timers go on. */
  setFixedTime(time: Time): Promise<void>;
  setSystemTime(time: Time): Promise<void>;
  runFor(length: number | string): Promise<void>;
  /** Fires each timer that is due once at most. */
  fastForward(length: number | string): Promise<void>;
  pauseAt(time: Time): Promise<void>;
  resume(): Promise<void>;
}

/** What a page sets for itself, and a context for all its pages. */
export interface Configuring extends Routing<RouteHandler, never, Disposable> {
  /** Runs in each later document, before its own scripts. `arg` must be JSON. */
  addInitScript<Arg>(
    script: string | { path: string } | { content: string } | ((arg: Arg) => unknown),
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<Disposable>;
  /** Gives every document a global function of this name, which calls `fn` and gives a promise. */
  exposeFunction(name: string, fn: (...args: ParsedJson[]) => unknown): Promise<Disposable>;
  exposeBinding(
    name: string,
    fn: (source: { context: BrowserContext; page: Page; frame: Frame }, ...args: ParsedJson[]) => unknown,
  ): Promise<Disposable>;
  /** Answers requests from a HAR file or its `.zip` in the workspace. With `update`, saves them there instead. */
  routeFromHAR(
    har: string,
    options?: TimeOptions & {
      url?: Pattern;
      notFound?: "abort" | "fallback";
      update?: boolean;
      updateContent?: "embed" | "attach";
      updateMode?: "full" | "minimal";
    },
  ): Promise<void>;
  /** Gives `handler` each later WebSocket whose URL matches, in place of its server. */
  routeWebSocket(
    url: Pattern | ((url: URL) => boolean),
    handler: (socket: WebSocketRoute) => unknown,
  ): Promise<void>;
  readonly clock: Clock;
  setExtraHTTPHeaders(headers: Record<string, string>): Promise<void>;
  setDefaultTimeout(ms: number | undefined): void;
  setDefaultNavigationTimeout(ms: number | undefined): void;
}

/** Pages that share cookies and storage. */
export interface BrowserContext extends Configuring, Emitting<ContextEvents> {
  newPage(): Promise<Page>;
  close(options?: { reason?: string }): Promise<void>;
  isClosed(): boolean;
  browser(): Browser;
  setOffline(offline: boolean): Promise<void>;
  setGeolocation(geolocation: Geolocation | null): Promise<void>;
  setHTTPCredentials(credentials: HTTPCredentials | HTTPCredentials[] | null): Promise<void>;
  grantPermissions(permissions: readonly string[], options?: TimeOptions & { origin?: string }): Promise<void>;
  clearPermissions(): Promise<void>;
  pages(): Page[];
  /** By default all of them. */
  cookies(urls?: OneOrMany<string>): Promise<ContextCookie[]>;
  /** Each needs either `url`, or `domain` and `path`. */
  addCookies(cookies: readonly (NewCookie & { partitionKey?: string })[]): Promise<void>;
  clearCookies(filter?: { name?: Pattern; domain?: Pattern; path?: Pattern }): Promise<void>;
  /** Cookies and localStorage, and if asked IndexedDB. With `path`, it also writes them to that workspace file. */
  storageState(options?: TimeOptions & { path?: string; indexedDB?: boolean }): Promise<StorageState>;
  /** Replaces all three. */
  setStorageState(state: string | Partial<StorageState>): Promise<void>;
  /** Only under `tabspec test`. */
  newCDPSession(page: Page): Promise<CDPSession>;
  serviceWorkers(): Worker[];
  backgroundPages(): Page[];
  /** It shares the browser's cookies. */
  readonly request: APIRequestContext;
}

/** The DevTools protocol to one page. Each of its events can be listened for by name. */
export interface CDPSession extends Omit<Emitting<Record<string, ParsedJson>>, "waitForEvent"> {
  send(method: string, params?: object): Promise<ParsedJson>;
  detach(): Promise<void>;
}

export interface BrowserType {
  name(): string;
  /** Gives a share of the browser that the run has started. An option must be as that has it. */
  launch(options?: { headless?: boolean }): Promise<Browser>;
}

/** The running test's share of the browser. What it opens starts from the test's options, and lasts until it is closed. */
export interface Browser
  extends
    Omit<ScriptBrowser, "newPage">,
    Omit<Emitting<{ disconnected: Browser; context: BrowserContext }>, "waitForEvent"> {
  newContext(options?: ContextOptions): Promise<BrowserContext>;
  /** In a context of its own. */
  newPage(options?: ContextOptions): Promise<Page>;
  contexts(): BrowserContext[];
  browserType(): BrowserType;
}

// Without this, a declaration file exports its private names too.
export {};
