/** Requests, responses, routes and downloads in the script form. */
import type { BodyReaders, CommonDownload, CommonRequest, CommonResponse, CommonRoute } from "../network.d.ts";
import type { TimeOptions } from "../values.d.ts";

interface ScriptBodyReaders extends BodyReaders {
  bytes(options?: TimeOptions): Promise<Uint8Array>;
  buffer: this["body"];
}

export interface ScriptRequest extends CommonRequest {
  postData(): string | undefined;
}

export interface ScriptResponse extends CommonResponse, ScriptBodyReaders {
  request(): ScriptRequest;
}

export interface ScriptDownload extends CommonDownload, ScriptBodyReaders {}

export type ScriptRoute = CommonRoute<ScriptRequest, ScriptResponse>;
export type ScriptRouteHandler = (route: ScriptRoute, request: ScriptRequest) => unknown;

// Without this, a declaration file exports its private names too.
export {};
