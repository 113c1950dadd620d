/** The fixtures and options that every test can ask for. */
import type { ScriptBrowser, ScriptPage, Tab } from "../script/tab.d.ts";

export interface BuiltInFixtures {
  page: ScriptPage;
  /** The same tab as `page`, with the script form's calls. */
  tab: Tab;
  browser: ScriptBrowser;
}

export interface BuiltInWorkerFixtures {
  /** Always `chromium`. The others are listed so that conditions written for Playwright check. */
  browserName: "chromium" | "firefox" | "webkit";
}
