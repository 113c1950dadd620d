/** What requests, responses and routes have in both forms. */
import type { Bytes, ParsedJson, Pattern, TimeOptions, Typed } from "./values.d.ts";

/** Header names are in lower case. */
interface WithHeaders {
  headers(): Record<string, string>;
  allHeaders(): Promise<Record<string, string>>;
  headerValue(name: string): Promise<string | null>;
  headersArray(): { name: string; value: string }[];
}

export interface CommonRequest extends WithHeaders {
  url(): string;
  method(): string;
  /** Such as `document`, `fetch` or `image`. */
  resourceType(): string;
  isNavigationRequest(): boolean;
  postDataBuffer(): Bytes | null;
  /** The body as JSON, or the fields of a form. */
  postDataJSON<Value = ParsedJson>(): Value;
}

/** Each of these waits until the whole body has arrived. */
export interface BodyReaders {
  text(options?: TimeOptions): Promise<string>;
  json<Value = ParsedJson>(options?: TimeOptions): Promise<Value>;
  body(options?: TimeOptions): Promise<Bytes>;
}

export interface CommonResponse extends WithHeaders, BodyReaders {
  url(): string;
  status(): number;
  statusText(): string;
  /** Whether the status is from 200 to 299. */
  ok(): boolean;
  fromServiceWorker(): boolean;
}

export interface CommonDownload {
  url(): string;
  suggestedFilename(): string;
  /** Writes it to a file in the workspace. */
  saveAs(path: string, options?: TimeOptions): Promise<void>;
}

/** An answer to a request. It takes at most one of `body`, `json` and `path`. */
export interface Stub {
  status?: number;
  headers?: Record<string, Typed | undefined>;
  contentType?: string;
  body?: string | Uint8Array;
  json?: unknown;
  /** A file in the workspace. */
  path?: string;
  /** What `route.fetch()` gave. It supplies whatever is left out. */
  response?: CommonResponse;
}

export interface RequestChanges extends TimeOptions {
  url?: string;
  method?: string;
  headers?: Record<string, Typed | undefined>;
  /** An object is sent as JSON. */
  postData?: string | Uint8Array | object;
}

export type AbortCode =
  | ("failed" | "aborted" | "timedout" | "accessdenied" | "namenotresolved" | "internetdisconnected")
  | `connection${"closed" | "reset" | "refused" | "aborted" | "failed"}`
  | ("addressunreachable" | "blockedbyclient" | "blockedbyresponse");

/** A request that is held until one of `fulfill`, `abort`, `continue` and `fallback` is called. */
export interface CommonRoute<Sent, Fetched> {
  request(): Sent;
  fulfill(response?: Stub): Promise<void>;
  abort(code?: AbortCode): Promise<void>;
  /** Sends it to the network. */
  continue(changes?: RequestChanges): Promise<void>;
  /** Passes it to the routes that were added earlier. */
  fallback(changes?: RequestChanges): Promise<void>;
  /** Makes the request, and leaves the route undecided. */
  fetch(changes?: RequestChanges & { maxRedirects?: number; maxRetries?: number }): Promise<Fetched>;
}

export type RoutePattern = Pattern | ((url: URL) => boolean) | { test(url: string): boolean; pathname: string };

/** `Handler` decides about each request. `Fixed` is an answer that may stand in its place. */
export interface Routing<Handler, Fixed = never, Added = void> {
  /** Answers matching requests for the rest of the spec. Later routes are asked first. */
  route(url: RoutePattern, handler: Handler | Fixed, options?: TimeOptions & { times?: number }): Promise<Added>;
  unroute(url: RoutePattern, handler?: Handler): Promise<void>;
  unrouteAll(options?: TimeOptions & { behavior?: "default" | "ignoreErrors" | "wait" }): Promise<void>;
}

// Without this, a declaration file exports its private names too.
export {};
