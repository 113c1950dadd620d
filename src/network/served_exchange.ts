/** Traffic as a server of ours sees it. */
import type { Body, Exchange } from "../tab/driver.ts";
import type { Answerer } from "../tab/control.ts";
import { type HeldRequest, joinHeaders } from "../tab/interception.ts";
import type { StreamCopy } from "./stream_copy.ts";

export interface ServedExchange extends Exchange {
  /** Stands for the body of an event stream. */
  stream?: StreamCopy;
}

/** What the browser says a request is for, in the words that the record uses. */
const TYPES: Record<string, string> = {
  empty: "fetch",
  iframe: "document",
  frame: "document",
  style: "stylesheet",
  worker: "script",
  audio: "media",
  video: "media",
};

function destinationOf(headers: Record<string, string>): string {
  return headers["sec-fetch-dest"] ?? (headers.accept?.startsWith("text/html") ? "document" : "empty");
}

export async function toHeldRequest(request: Request): Promise<HeldRequest> {
  const { method, url } = request;
  const headers = Object.fromEntries(request.headers);
  const destination = destinationOf(headers);
  const isIcon = url.endsWith("/favicon.ico") && headers["sec-fetch-dest"] !== "empty";
  const type = isIcon ? "icon" : TYPES[destination] ?? destination;
  return { method, url, type, headers, body: request.body ? await request.bytes() : undefined };
}

async function bodyOf({ method }: HeldRequest, response: Response | undefined): Promise<Body> {
  if (!response) return { missing: "failed", reason: "the request was aborted or failed" };
  if (response.headers.has("location") && response.status >= 300) {
    return { missing: "redirect", reason: "browsers do not read the body of a redirect" };
  }
  return { bytes: method === "HEAD" ? new Uint8Array() : await response.clone().bytes() };
}

/** @param response Absent for a network error. */
export async function toExchange(
  request: HeldRequest,
  response?: Response,
  answeredBy?: Answerer,
  stream?: StreamCopy,
): Promise<ServedExchange> {
  const { method, url, type, headers, body } = request;
  return {
    method,
    url,
    type: type === "icon" ? "image" : type,
    requestHeaders: headers,
    requestBody: body && Promise.resolve({ bytes: body }),
    isMainDocument: destinationOf(headers) === "document",
    byBrowser: type === "icon",
    answeredBy,
    response: response && {
      status: response.status,
      statusText: (await import("node:http")).STATUS_CODES[response.status] ?? "",
      headers: joinHeaders(response.headers),
      fromServiceWorker: false,
    },
    body: Promise.resolve(
      stream ? { missing: "incomplete", reason: "it is a stream" } : await bodyOf(request, response),
    ),
    stream,
  };
}
