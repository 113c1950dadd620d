import { TabspecError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { headerPairs, type HeldRequest, joinHeaders, type Reply, withoutTransport } from "../tab/interception.ts";
import { headerAsBytes } from "./header_bytes.ts";

/** With a conditional header the server may leave the body out. The rest are for the connection to set. */
const NOT_FORWARDED = /^(host|accept-encoding|if-(none-match|modified-since))$/;

/** Sends a request from this process. Redirects are left to the caller. */
export function send({ method, url, headers, body }: HeldRequest, signal?: AbortSignal): Promise<Response> {
  if (!/^https?:/.test(url)) throw new TabspecError("only http and https URLs can be fetched");
  return fetch(url, {
    method,
    headers: headerPairs(withoutTransport(headers)).filter(([name]) => !NOT_FORWARDED.test(name)),
    body: /^(GET|HEAD)$/.test(method) ? undefined : body as Uint8Array<ArrayBuffer> | undefined,
    redirect: "manual",
    signal,
  });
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
