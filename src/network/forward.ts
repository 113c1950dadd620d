import type { IncomingMessage } from "node:http";
import { TabspecError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { headerPairs, type HeldRequest, joinHeaders, type Reply, withoutTransport } from "../tab/interception.ts";
import { headerAsBytes } from "./header_bytes.ts";

/** With a conditional header the server may leave the body out. The rest are for the connection to set. */
const NOT_FORWARDED = /^(host|accept-encoding|if-(none-match|modified-since))$/;

/** Sends a request from this process. Redirects are left to the caller. */
export function send(request: HeldRequest, signal?: AbortSignal): Promise<Response> {
  const { method, url, body, transport } = request;
  if (!/^https?:/.test(url)) throw new TabspecError("only http and https URLs can be fetched");
  const headers = headerPairs(withoutTransport(request.headers)).filter(([name]) => !NOT_FORWARDED.test(name));
  const isRead = /^(GET|HEAD)$/.test(method);
  if (transport?.ignoresCertificate || transport?.proxy || (isRead && body?.length)) {
    return sendBeyondFetch({ ...request, headers: joinHeaders(headers) }, signal);
  }
  const sent = isRead ? undefined : body as Uint8Array<ArrayBuffer> | undefined;
  return fetch(url, { method, headers, body: sent, redirect: "manual", signal });
}

/** For what `fetch` will not do: a GET with a body, a certificate that nobody vouches for, a proxy of the spec's. */
async function sendBeyondFetch({ method, url, headers, body, transport }: HeldRequest, signal?: AbortSignal) {
  const { request } = url.startsWith("https") ? await import("node:https") : await import("node:http");
  const { proxy, ignoresCertificate } = transport ?? {};
  const agent = proxy ? new (await import("proxy-agent")).ProxyAgent({ getProxyForUrl: () => proxy }) : undefined;
  const all = { ...headers, ...body && { "content-length": body.length } };
  const answer = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, { method, headers: all, agent, signal, rejectUnauthorized: !ignoresCertificate }, resolve)
      .on("error", reject).end(body)
  );
  const pairs = Object.entries(answer.headers).flatMap(([name, values]) =>
    [values!].flat().map((value): [string, string] => [name, value])
  );
  const { statusCode: status = 0, statusMessage: statusText } = answer;
  const content = [204, 205, 304].includes(status) ? null : ReadableStream.from<Uint8Array>(answer);
  return new Response(content, { status, statusText, headers: pairs });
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
