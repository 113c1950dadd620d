/** What has happened in a tab. On a kept tab, that includes earlier scripts and the time between them. */
import type { ConsoleMessage } from "../events.d.ts";
import type { OneOrMany, Pattern, TimeOptions } from "../values.d.ts";
import type { ScriptPage, Tab } from "./tab.d.ts";
import type { ScriptRequest } from "./traffic.d.ts";

export type ConsoleLevel = "log" | "info" | "warn" | "error" | "debug";

interface Newest extends TimeOptions {
  /** Only the newest this many. */
  limit?: number;
}

interface TextFilter extends Newest {
  /** A string is a part of the text, in any case. */
  text?: Pattern;
}

interface LevelFilter {
  level?: OneOrMany<ConsoleLevel | "warning">;
}

interface Cursor {
  /** Only what came after the answer that had this `nextSeq`. */
  since?: number;
  /** Empties the list afterwards. */
  clear?: boolean;
}

interface DocumentFilter {
  /** By default, since the tab got its current document. */
  filter?: "all" | "since-navigation";
}

export interface Listing<Entry> {
  entries: Entry[];
  nextSeq: number;
  /** How many old ones the tab no longer has. */
  dropped: number;
}

export interface ConsoleEntry {
  seq: number;
  level: ConsoleLevel;
  text: string;
}

export interface ErrorEntry {
  seq: number;
  type: "pageerror" | "requestfailed";
  text: string;
  stack?: string;
}

export interface RequestFilter extends Newest {
  /** A string is a part of the URL, or with `*` a glob. */
  url?: Pattern;
  /** The same as `url`. */
  filter?: Pattern;
  method?: OneOrMany<string>;
  /** Such as `document`, `fetch` or `xhr`. */
  type?: OneOrMany<string>;
  /** Such as `404`, `"4xx"` or `"400-499"`. */
  status?: OneOrMany<number | string>;
  /** Whether it broke, or has a status of 400 or more. */
  failed?: boolean;
  /** Milliseconds since the epoch. */
  since?: number;
  /** Empties the list afterwards. */
  clear?: boolean;
}

export interface RequestEntry {
  id: number;
  method: string;
  url: string;
  resourceType: string;
  /** Absent until there is a response, and where the driver cannot see it. */
  status?: number;
  ok?: boolean;
  failureText?: string;
}

/** Secrets, typed passwords and credential headers are redacted. */
export interface RequestDetail extends RequestEntry {
  requestHeaders: Record<string, string>;
  requestBody?: string;
  responseHeaders?: Record<string, string>;
  body?: string;
  bodyTruncated?: true;
  /** Why there is no `body`. */
  bodyMissing?: string;
}

export interface History {
  /** What the page has logged. */
  console(options?: TextFilter & LevelFilter & Cursor): Promise<Listing<ConsoleEntry>>;
  /** Uncaught errors and failed requests. */
  errors(options?: TextFilter & Cursor): Promise<Listing<ErrorEntry>>;
  consoleMessages(options?: TextFilter & LevelFilter & DocumentFilter): Promise<ConsoleMessage[]>;
  pageErrors(options?: TextFilter & DocumentFilter): Promise<Error[]>;
  /** `tab` gives data, and `page` request objects. */
  requests(this: Tab, options?: RequestFilter | Pattern): Promise<RequestEntry[]>;
  requests(this: ScriptPage, options?: RequestFilter | Pattern): Promise<ScriptRequest[]>;
  /** One of `tab.requests()`, with its headers and bodies. */
  request(id: number | `${number}`, options?: TimeOptions): Promise<RequestDetail>;
  /** Empties what `console` and `errors` list. */
  clearConsole(): Promise<void>;
  clearConsoleMessages(): Promise<void>;
  clearPageErrors(): Promise<void>;
  clearRequests(): Promise<void>;
}

// Without this, a declaration file exports its private names too.
export {};
