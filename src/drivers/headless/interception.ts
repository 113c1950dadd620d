/** Holds a page's or worker's requests until they have been decided. */
import type { CDPSession, Protocol } from "puppeteer-core";
import { toBase64 } from "../../base/value_codec.ts";
import { headerAsText } from "../../network/header_bytes.ts";
import { ABORT_CODES, type Answer, headerPairs, type HeldRequest } from "../../tab/interception.ts";
import { isIcon, lowerCased, requestBodyOf } from "./requests.ts";

export async function toHeldRequest(
  session: CDPSession,
  { request, resourceType, networkId }: Protocol.Fetch.RequestPausedEvent,
): Promise<HeldRequest> {
  const { method, url } = request;
  const sent = request.hasPostData ? await requestBodyOf(session, networkId ?? "", request) : undefined;
  const type = resourceType === "Other" && isIcon(url) ? "icon" : resourceType.toLowerCase();
  return {
    method,
    url,
    type,
    headers: lowerCased(request.headers),
    body: sent && "bytes" in sent ? sent.bytes : undefined,
  };
}

function toEntries(headers: Record<string, string>): Protocol.Fetch.HeaderEntry[] {
  return headerPairs(headers).map(([name, value]) => ({ name, value: headerAsText(value) }));
}

/** The browser adds the cookies that it has by then to a request that names none. */
function withoutOwnCookies(headers: Record<string, string>, held: Protocol.Network.Request): Record<string, string> {
  const { cookie, ...rest } = headers;
  return cookie === lowerCased(held.headers).cookie ? rest : headers;
}

export async function release(
  session: CDPSession,
  { requestId, request }: Protocol.Fetch.RequestPausedEvent,
  answer: Answer,
): Promise<unknown> {
  if (answer.kind === "abort") {
    if (answer.breaksAt) return await session.send("Fetch.continueRequest", { requestId, url: answer.breaksAt });
    const errorReason = ABORT_CODES.find((code) => code.toLowerCase() === answer.code) ?? "Failed";
    return await session.send("Fetch.failRequest", { requestId, errorReason });
  }
  if (answer.kind === "continue") {
    const { url, method, headers, body } = answer.changes ?? {};
    const entries = headers && toEntries(withoutOwnCookies(headers, request));
    const changes = { url, method, headers: entries, postData: body && toBase64(body) };
    return await session.send("Fetch.continueRequest", { requestId, ...changes });
  }
  const { status, statusText, headers, body } = answer.reply;
  const isBare = answer.by === "route" && !body.length;
  return await session.send("Fetch.fulfillRequest", {
    requestId,
    responseCode: status,
    // Chromium refuses a status that has no phrase and that it does not know.
    responsePhrase: statusText || ((await import("node:http")).STATUS_CODES[status] ?? "Unknown"),
    responseHeaders: toEntries(isBare ? headers : { ...headers, "content-length": `${body.length}` }),
    body: toBase64(body),
  });
}
