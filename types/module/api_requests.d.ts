/** HTTP requests that a test makes itself. */
import type { TimeOptions } from "../values.d.ts";
import type { BrowserContext } from "./context.d.ts";
import type { FilePayload } from "./elements.d.ts";
import type { Request, Response } from "./traffic.d.ts";

type Field = string | number | boolean;

/** It takes at most one of `data`, `form` and `multipart`. */
export interface FetchOptions extends TimeOptions {
  /** Added to the URL's query. */
  params?: string | URLSearchParams | Record<string, Field | undefined>;
  headers?: Record<string, string>;
  /** Anything but text and bytes is sent as JSON. */
  data?: unknown;
  form?: FormData | Record<string, Field>;
  /** A file may be what `fs.createReadStream` gives. */
  multipart?: FormData | Record<string, Field | FilePayload | AsyncIterable<unknown>>;
  /** Fails on a status of 400 or more. */
  failOnStatusCode?: boolean;
  maxRedirects?: number;
  /** How often to try again when the connection is reset. */
  maxRetries?: number;
  ignoreHTTPSErrors?: boolean;
}

export type APIResponse = Response;

/** A relative URL goes to the base URL. */
export interface APIRequestContext {
  get(url: string, options?: FetchOptions): Promise<APIResponse>;
  head(url: string, options?: FetchOptions): Promise<APIResponse>;
  post(url: string, options?: FetchOptions): Promise<APIResponse>;
  put(url: string, options?: FetchOptions): Promise<APIResponse>;
  patch(url: string, options?: FetchOptions): Promise<APIResponse>;
  delete(url: string, options?: FetchOptions): Promise<APIResponse>;
  fetch(url: string | Request, options?: FetchOptions & { method?: string }): Promise<APIResponse>;
  storageState: BrowserContext["storageState"];
  cookies: BrowserContext["cookies"];
  addCookies: BrowserContext["addCookies"];
  clearCookies: BrowserContext["clearCookies"];
  /** Ends its requests, and drops their bodies. Later calls fail, with `reason`. */
  dispose(options?: TimeOptions & { reason?: string }): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

// Without this, a declaration file exports its private names too.
export {};
