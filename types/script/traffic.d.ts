/** Requests, responses, routes and downloads in the script form. */
import type { APIRequestContext } from "../module/api_requests.d.ts";
import type {
  BodyReaders,
  CommonDownload,
  CommonRequest,
  CommonResponse,
  CommonRoute,
  RoutePattern,
  Routing,
  Stub,
} from "../network.d.ts";
import type { TimeOptions } from "../values.d.ts";

interface ScriptBodyReaders extends BodyReaders {
  bytes(options?: TimeOptions): Promise<Uint8Array>;
  buffer: this["body"];
}

export interface ScriptRequest extends CommonRequest {
  postData(): string | undefined;
  /** Why it failed, as far as that was known when the script got it. */
  failure(): { errorText: string } | null;
}

/** What a listener for `request` gets. It has these members only after `setRequestInterception(true)`. */
export interface InterceptedRequest extends ScriptRequest {
  continue: ScriptRoute["continue"];
  abort: ScriptRoute["abort"];
  respond: ScriptRoute["fulfill"];
  isInterceptResolutionHandled(): boolean;
}

export interface ScriptRouting
  extends Routing<ScriptRouteHandler, Omit<Stub, "body"> & { body?: string | object } | "abort" | { abort: true }> {
  /** Without a pattern, it removes them all. */
  unroute(url?: RoutePattern, handler?: ScriptRouteHandler): Promise<void>;
  /** Those in force, the latest first. */
  routes(): Promise<{ pattern: string }[]>;
}

/** Requests with the page's cookies, made outside the page. */
export type ScriptRequests = {
  [Method in "get" | "head" | "post" | "put" | "patch" | "delete" | "fetch"]: (
    url: string,
    options?: Parameters<APIRequestContext["fetch"]>[1],
  ) => Promise<ScriptResponse>;
};

export interface ScriptResponse extends CommonResponse, ScriptBodyReaders {
  request(): ScriptRequest;
}

export interface ScriptDownload extends CommonDownload, ScriptBodyReaders {}

export type ScriptRoute = CommonRoute<ScriptRequest, ScriptResponse>;
export type ScriptRouteHandler = (route: ScriptRoute, request: ScriptRequest) => unknown;

// Without this, a declaration file exports its private names too.
export {};
