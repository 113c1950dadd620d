/** The fixtures and options that every test can ask for. */
import type { Tab } from "../script/tab.d.ts";
import type { APIRequestContext } from "./api_requests.d.ts";
import type { Browser, BrowserContext, UseOptions } from "./context.d.ts";
import type { Playwright } from "./library.d.ts";
import type { Page } from "./page.d.ts";

export interface BuiltInFixtures extends UseOptions {
  page: Page;
  /** The same tab as `page`, with the script form's calls. */
  tab: Tab;
  context: BrowserContext;
  /** It has cookies of its own. */
  request: APIRequestContext;
}

export interface BuiltInWorkerFixtures {
  browser: Browser;
  playwright: Playwright;
  /** `webkit` on cmux. Never `firefox`, which is listed so that conditions written for Playwright check. */
  browserName: "chromium" | "firefox" | "webkit";
}
