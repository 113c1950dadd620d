/** Plain data and options that both forms share. */

/** Parsed JSON. It is `any`, as from `JSON.parse`, unless you name a type: `read.json<User>(…)`. */
// deno-lint-ignore no-explicit-any
export type ParsedJson = any;

/** Node's `Buffer`, or the part of it that specs use where Node's types are not installed. */
export type Bytes = typeof globalThis extends { Buffer: { alloc(size: number): infer Buffer } } ? Buffer
  : Uint8Array & { toString(encoding?: "utf8" | "utf-8" | "base64" | "base64url" | "hex" | "latin1"): string };

export type Pattern = string | RegExp;
/** A number is written out as text. */
export type Typed = string | number;
export type OneOrMany<Item> = Item | readonly Item[];

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Point, Size {}

export interface Viewport extends Size {
  deviceScaleFactor: number;
}

/** A handle or a locator, of either form. */
export interface Located {
  boundingBox(): Promise<Box | null>;
}

/** CSS, `text/…`, `aria/…`, `xpath/…`, `pierce/…`, Playwright's forms, a ref such as `e5`, a handle or a locator. */
export type Selector = string | Located;

export interface TimeOptions {
  /** In milliseconds. 0 means all that the spec has left. */
  timeout?: number;
  /** The same as `timeout`. */
  timeoutMs?: number;
  /** Aborting it ends the call. */
  signal?: AbortSignal;
}

export type LoadState = "commit" | "domcontentloaded" | "load" | "networkidle" | "networkidle0" | "networkidle2";

export interface NavigationOptions extends TimeOptions {
  /** By default `load`. Of a list, the latest state counts. */
  waitUntil?: OneOrMany<LoadState>;
}

export type ElementState = "attached" | "detached" | "visible" | "hidden";

export interface Cookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** Seconds since the epoch, or -1 for a session cookie. */
  expires: number;
  secure: boolean;
  httpOnly?: boolean;
  sameSite?: "Strict" | "Lax" | "None";
}

/** Without `url` or `domain`, it is for the current page, else the base URL. */
export interface NewCookie extends Partial<Omit<Cookie, "value">> {
  name: string;
  value: Typed;
  url?: string;
}
