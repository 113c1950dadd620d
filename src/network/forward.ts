import { TabspecError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { headerPairs, type HeldRequest, joinHeaders, type Reply, withoutTransport } from "../tab/interception.ts";
import { sendDirectly } from "./direct_request.ts";
import { headerAsBytes } from "./header_bytes.ts";

/** With a conditional header the server may leave the body out. The rest are for the connection to set. */
const NOT_FORWARDED = /^(host|accept-encoding|if-(none-match|modified-since))$/;

/** Sends a request from this process. Redirects are left to the caller. */
export function send(request: HeldRequest, signal?: AbortSignal): Promise<Response> {
  const { method, url, body, transport } = request;
  if (!/^https?:/.test(url)) throw new TabspecError("only http and https URLs can be fetched");
  // A script wrote each of its headers, and no browser did.
  if (transport && request.type === "api") return sendDirectly(request, signal);
  const headers = headerPairs(withoutTransport(request.headers)).filter(([name]) => !NOT_FORWARDED.test(name));
  const isRead = /^(GET|HEAD)$/.test(method);
  if (transport || (isRead && body?.length)) return sendDirectly({ ...request, headers: joinHeaders(headers) }, signal);
  const sent = isRead ? undefined : body as Uint8Array<ArrayBuffer> | undefined;
  return fetch(url, { method, headers, body: sent, redirect: "manual", signal });
}

export async function toReply(response: Response): Promise<Reply> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    if ((size += chunk.length) > LIMITS.bodyBytes) {
      throw new TabspecError(`its body is over the limit of ${describeBytes(LIMITS.bodyBytes)}`);
    }
    chunks.push(chunk);
  }
  const { status, statusText } = response;
  return {
    status,
    statusText,
    headers: withoutTransport(joinHeaders(response.headers)),
    body: await new Blob(chunks).bytes(),
  };
}

export function toResponse({ status, statusText, headers, body }: Reply): Response {
  const hasNoBody = [204, 205, 304].includes(status);
  return new Response(hasNoBody ? null : body as Uint8Array<ArrayBuffer>, {
    status,
    statusText,
    headers: headerPairs(headers).map(([name, value]): [string, string] => [name, headerAsBytes(value)]),
  });
}
