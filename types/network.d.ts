/** Requests, responses and routes. */
import type { Bytes, ParsedJson, Pattern, TimeOptions, Typed } from "./values.d.ts";

export interface Request {
  url(): string;
  method(): string;
  /** Their names are in lower case. */
  headers(): Record<string, string>;
  allHeaders(): Promise<Record<string, string>>;
  headerValue(name: string): Promise<string | null>;
  /** Such as `document`, `fetch` or `image`. */
  resourceType(): string;
  isNavigationRequest(): boolean;
  postData(): string | undefined;
  postDataBuffer(): Bytes | null;
  /** The body as JSON, or the fields of a form. */
  postDataJSON<Value = ParsedJson>(): Value;
}

/** Each of these waits until the whole body has arrived. */
export interface Body {
  text(options?: TimeOptions): Promise<string>;
  json<Value = ParsedJson>(options?: TimeOptions): Promise<Value>;
  bytes(options?: TimeOptions): Promise<Uint8Array>;
  body(options?: TimeOptions): Promise<Bytes>;
  buffer(options?: TimeOptions): Promise<Bytes>;
}

export interface Response extends Body {
  url(): string;
  status(): number;
  statusText(): string;
  /** Whether the status is from 200 to 299. */
  ok(): boolean;
  /** Their names are in lower case. */
  headers(): Record<string, string>;
  fromServiceWorker(): boolean;
  request(): Request;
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
  response?: Pick<Response, "status" | "headers" | "body">;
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
export interface Route {
  request(): Request;
  fulfill(response?: Stub): Promise<void>;
  abort(code?: AbortCode): Promise<void>;
  /** Sends it to the network. */
  continue(changes?: RequestChanges): Promise<void>;
  /** Passes it to the routes that were added earlier. */
  fallback(changes?: RequestChanges): Promise<void>;
  /** Makes the request, and leaves the route undecided. */
  fetch(changes?: RequestChanges): Promise<Response>;
}

export type RoutePattern = Pattern | ((url: URL) => boolean);
export type RouteHandler = (route: Route, request: Request) => unknown;

export interface Routing {
  /** Answers matching requests for the rest of the spec. Later routes are asked first. */
  route(
    url: RoutePattern,
    handler: RouteHandler | Stub | "abort",
    options?: TimeOptions & { times?: number },
  ): Promise<void>;
  unroute(url: RoutePattern, handler?: RouteHandler): Promise<void>;
  unrouteAll(options?: TimeOptions & { behavior?: "default" | "ignoreErrors" }): Promise<void>;
}
