/// <reference lib="esnext.disposable" />
/** Requests, responses, routes and downloads in Playwright's dialect. */
import type { CommonDownload, CommonRequest, CommonResponse, CommonRoute } from "../network.d.ts";
import type { Bytes } from "../values.d.ts";
import type { Frame, Page } from "./page.d.ts";

export interface Request extends CommonRequest {
  postData(): string | null;
  response(): Promise<Response | null>;
  existingResponse(): Response | null;
  frame(): Frame;
  serviceWorker(): null;
  redirectedFrom(): Request | null;
  redirectedTo(): Request | null;
  /** `startTime` is since the epoch, and the others are from then, or -1. */
  timing(): Record<
    | "startTime"
    | `domainLookup${"Start" | "End"}`
    | `connect${"Start" | "End"}`
    | `response${"Start" | "End"}`
    | `${"secureConnection" | "request"}Start`,
    number
  >;
  sizes(): Promise<Record<`${"request" | "response"}${"Body" | "Headers"}Size`, number>>;
  failure(): { errorText: string } | null;
}

export interface Response extends CommonResponse {
  request(): Request;
  frame(): Frame;
  headerValues(name: string): Promise<string[]>;
  httpVersion(): Promise<string>;
  serverAddr(): Promise<{ ipAddress: string; port: number } | null>;
  securityDetails(): Promise<
    { issuer: string; protocol: string; subjectName: string; validFrom: number; validTo: number } | null
  >;
  /** Waits for the end of the body, and gives the error if it failed. */
  finished(): Promise<Error | null>;
  timing: Request["timing"];
  /** Drops its body. */
  dispose(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

export interface Download extends CommonDownload {
  /** Waits for its end, and gives the reason if it failed. */
  failure(): Promise<string | null>;
  /** Saves it in the workspace, and says where. */
  path(): Promise<string>;
  /** Node's `Readable`. */
  createReadStream(): Promise<AsyncIterable<Bytes>>;
  cancel(): Promise<void>;
  delete(): Promise<void>;
  page(): Page;
}

export type Route = CommonRoute<Request, Response>;
export type RouteHandler = (route: Route, request: Request) => unknown;
