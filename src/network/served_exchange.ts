import type { Body, Exchange } from "../tab/driver.ts";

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

/** An exchange as a server of ours saw it. */
export async function toExchange(request: Request, response: Response): Promise<Exchange> {
  const { method, url } = request;
  const destination = request.headers.get("sec-fetch-dest") ??
    (request.headers.get("accept")?.startsWith("text/html") ? "document" : "empty");
  const { status } = response;
  const body: Body = response.headers.has("location")
    ? { missing: "redirect", reason: "browsers do not read the body of a redirect" }
    : { bytes: method === "HEAD" ? new Uint8Array() : await response.clone().bytes() };
  const type = TYPES[destination] ?? destination;
  return {
    method,
    url,
    type,
    requestHeaders: Object.fromEntries(request.headers),
    requestBody: request.body && type !== "fetch" ? Promise.resolve({ bytes: await request.bytes() }) : undefined,
    isMainDocument: destination === "document",
    byBrowser: url.endsWith("/favicon.ico"),
    response: {
      status,
      statusText: (await import("node:http")).STATUS_CODES[status] ?? "",
      headers: Object.fromEntries(response.headers),
      fromServiceWorker: false,
    },
    body: Promise.resolve(body),
  };
}
