/** Requests, responses, routes and downloads in Playwright's dialect. */
import type { CommonDownload, CommonRequest, CommonResponse, CommonRoute } from "../network.d.ts";

export interface Request extends CommonRequest {
  postData(): string | null;
  /** Not inside a route: use `route.fetch()` there. */
  response(): Promise<Response | null>;
  failure(): { errorText: string } | null;
}

export interface Response extends CommonResponse {
  request(): Request;
  /** Waits for the end of the body, and gives the error if it failed. */
  finished(): Promise<Error | null>;
  dispose(): Promise<void>;
}

export interface Download extends CommonDownload {
  /** Waits for its end, and gives the reason if it failed. */
  failure(): Promise<string | null>;
  /** Saves it in the workspace, and says where. */
  path(): Promise<string>;
}

export type Route = CommonRoute<Request, Response>;
export type RouteHandler = (route: Route, request: Request) => unknown;
