/** What a script can set around its pages: emulation, init scripts, stored state and the context. */
import type { BrowserContext, Geolocation, HTTPCredentials, StorageState } from "../module/context.d.ts";
import type { Page } from "../module/page.d.ts";
import type { ParsedJson, Size, TimeOptions } from "../values.d.ts";
import type { ScriptPage } from "./tab.d.ts";
import type { ScriptRouting } from "./traffic.d.ts";

export interface EmulateOptions extends TimeOptions {
  /** One of `devices()`. The other options win over it. */
  device?: string;
  viewport?: Size & { deviceScaleFactor?: number; scale?: number; isMobile?: boolean; hasTouch?: boolean };
  userAgent?: string;
  locale?: string;
  timezone?: string;
  colorScheme?: "light" | "dark" | "no-preference" | null;
  reducedMotion?: boolean;
  offline?: boolean;
  headers?: Record<string, string> | null;
  /** The page also gets the permission to ask for it. */
  geolocation?: Geolocation | null;
  credentials?: HTTPCredentials | null;
}

export interface Emulating extends Pick<Page, "emulateMedia" | "setExtraHTTPHeaders"> {
  emulate(options: EmulateOptions): Promise<void>;
  devices(): Promise<string[]>;
  setUserAgent(userAgent: string | { userAgent: string }): Promise<void>;
  authenticate(credentials: HTTPCredentials | null): Promise<void>;
  setGeolocation(geolocation: Geolocation | null): Promise<void>;
  setOfflineMode(isOffline: boolean): Promise<void>;
  setJavaScriptEnabled(isEnabled: boolean): Promise<void>;
  setBypassCSP(bypasses: boolean): Promise<void>;
  emulateTimezone(timezone: string): Promise<void>;
  emulateLocale(locale: string): Promise<void>;
  emulateMediaType(type?: "screen" | "print" | null): Promise<void>;
  emulateMediaFeatures(features?: readonly { name: string; value: string }[]): Promise<void>;
}

export interface InitScripts {
  /** Runs in each later document, before its own scripts. The arguments must be JSON. */
  addInitScript<Args extends unknown[]>(
    script: string | { path: string } | { content: string } | ((...args: Args) => unknown),
    ...args: Args
  ): Promise<{ id: string; identifier: string }>;
  evaluateOnNewDocument: this["addInitScript"];
  removeInitScript(id: string): Promise<void>;
  removeScriptToEvaluateOnNewDocument: this["removeInitScript"];
  initScripts(): Promise<{ id: string; source: string }[]>;
}

type Area = "local" | "session";

export interface Storing {
  storage(kind: Area): Promise<Record<string, string>>;
  storage(kind: Area, which: { key: string }): Promise<string | null>;
  /** A value that is not a string is stored as JSON. */
  setStorage(kind: Area, key: string, value: unknown): Promise<void>;
  setStorage(kind: Area, entries: Record<string, unknown>): Promise<void>;
  clearStorage(kind: Area): Promise<void>;
  /** Writes cookies and localStorage to a workspace file, in Playwright's format. Gives the path. */
  saveState(path: string): Promise<string>;
  /** Replaces cookies and localStorage. */
  loadState(state: string | Partial<StorageState>): Promise<void>;
}

type AsInPlaywright =
  | ("cookies" | "addCookies" | "clearCookies" | "storageState" | "setExtraHTTPHeaders")
  | ("setOffline" | "setGeolocation" | "grantPermissions" | "clearPermissions");

/** What a script's tabs share. */
export interface ScriptContext
  extends Pick<BrowserContext, AsInPlaywright>, Pick<InitScripts, "addInitScript">, ScriptRouting {
  pages(): ScriptPage[];
  newPage(): Promise<ScriptPage>;
  /** Gives pages a global that calls `fn` in the script. */
  exposeFunction(name: string, fn: (...args: ParsedJson[]) => unknown): Promise<void>;
}

// Without this, a declaration file exports its private names too.
export {};
