/** What Playwright exports beside `test` and `expect`, which is also the `playwright` fixture. */
import type { APIRequestContext } from "./api_requests.d.ts";
import type { BrowserType, ContextOptions, Device } from "./context.d.ts";

export interface APIRequest {
  /** It has cookies of its own. */
  newContext(
    options?: Pick<
      ContextOptions,
      "baseURL" | "storageState" | "userAgent" | "extraHTTPHeaders" | "httpCredentials" | "ignoreHTTPSErrors" | "proxy"
    >,
  ): Promise<APIRequestContext>;
}

export interface Selectors {
  /** The engine is an object with `queryAll(root, selector)`. It sees the DOM, but not the page's globals. */
  register(name: string, engine: string | (() => unknown) | { path?: string; content?: string }): Promise<void>;
  /** For the rest of the test. */
  setTestIdAttribute(name: string): void;
}

export interface Playwright {
  chromium: BrowserType;
  firefox: BrowserType;
  webkit: BrowserType;
  devices: Record<string, Device>;
  errors: { TimeoutError: ErrorConstructor };
  request: APIRequest;
  selectors: Selectors;
}
