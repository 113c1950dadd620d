/** The `context` fixture, and the options of `test.use`. */
import type { Listening } from "../events.d.ts";
import type { Routing } from "../network.d.ts";
import type { Cookie, NewCookie, OneOrMany, Pattern, Size, TimeOptions } from "../values.d.ts";
import type { APIRequestContext } from "./api_requests.d.ts";
import type { Page } from "./page.d.ts";
import type { RouteHandler } from "./traffic.d.ts";

export interface StorageState {
  cookies: Required<Cookie>[];
  origins: { origin: string; localStorage: { name: string; value: string }[] }[];
}

export interface MediaOptions {
  colorScheme?: "light" | "dark" | "no-preference" | null;
  reducedMotion?: "reduce" | "no-preference" | null;
}

export interface UseOptions {
  colorScheme: MediaOptions["colorScheme"];
  reducedMotion: MediaOptions["reducedMotion"];
  baseURL: string | undefined;
  viewport: Size;
  deviceScaleFactor: number | undefined;
  /** tabspec does not emulate phones. */
  isMobile: false;
  /** What `storageState()` gave, or the workspace file that it wrote. */
  storageState: string | Partial<StorageState> | undefined;
  actionTimeout: number | undefined;
  navigationTimeout: number | undefined;
  /** The attribute that `getByTestId` reads. */
  testIdAttribute: string;
  locale: string | undefined;
  timezoneId: string | undefined;
  userAgent: string | undefined;
  extraHTTPHeaders: Record<string, string> | undefined;
}

/** What a page sets for itself, and a context for all its pages. */
export interface Configuring extends Routing<RouteHandler> {
  /** Runs in each later document, before its own scripts. `arg` must be JSON. */
  addInitScript<Arg>(
    script: string | { path: string } | { content: string } | ((arg: Arg) => unknown),
    arg?: Arg,
  ): Promise<void>;
  setExtraHTTPHeaders(headers: Record<string, string>): Promise<void>;
  setDefaultTimeout(ms: number): void;
  setDefaultNavigationTimeout(ms: number): void;
}

/** The test's tab and its popups. */
export interface BrowserContext extends Configuring, Omit<Listening<{ page: Page }>, "removeListener"> {
  /** Closes all its pages. */
  close(): Promise<void>;
  pages(): Page[];
  /** By default all of them. */
  cookies(urls?: OneOrMany<string>): Promise<Required<Cookie>[]>;
  /** Each needs either `url`, or `domain` and `path`. */
  addCookies(cookies: readonly NewCookie[]): Promise<void>;
  clearCookies(filter?: { name?: Pattern; domain?: Pattern; path?: Pattern }): Promise<void>;
  /** Cookies and localStorage. With `path`, it also writes them to that workspace file. */
  storageState(options?: TimeOptions & { path?: string }): Promise<StorageState>;
  /** It shares the browser's cookies. */
  readonly request: APIRequestContext;
}
