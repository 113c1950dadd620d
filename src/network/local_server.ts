/** A server of ours on loopback, which stands at a spec's base URL. */
import { Emitter } from "../base/emitter.ts";
import type { Exchange } from "../tab/driver.ts";
import { type Answer, headerPairs, type HeldRequest, type Interceptor, withoutTransport } from "../tab/interception.ts";
import { send, toReply, toResponse } from "./forward.ts";
import { OriginMap } from "./origin_map.ts";
import { toExchange, toHeldRequest } from "./served_exchange.ts";
import { isEventStream, StreamCopy } from "./stream_copy.ts";

export type Source = (request: HeldRequest, signal?: AbortSignal) => Promise<Response>;

export interface LocalServer extends AsyncDisposable {
  /** Ends with a slash. */
  url: string;
  events: Emitter<{ exchange: Exchange }>;
  /** Asked before the source, for a driver that cannot hold requests itself. */
  interceptor?: Interceptor;
}

export function plain(status: number, text: string, headers: Record<string, string> = {}): Response {
  return new Response(text, { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers } });
}

/** Browsers refuse port 1 without trying it, so the page gets a network error. They would retry a dropped connection. */
export const NETWORK_ERROR = { location: "http://127.0.0.1:1/", "cache-control": "no-store" };

/** Passes requests on to the server at `baseUrl`, as if they had been made there. */
export function proxyTo(baseUrl: string): Source {
  return async (request, signal) => {
    const [outward, inward] = [new OriginMap(request.url, baseUrl), new OriginMap(baseUrl, request.url)];
    const response = await send(outward.request(request), signal);
    if (isEventStream(response.headers.get("content-type"))) {
      return new Response(response.body, {
        status: response.status,
        headers: headerPairs(withoutTransport(Object.fromEntries(response.headers))),
      });
    }
    return toResponse(inward.reply(await toReply(response)));
  };
}

/** Undefined for a network error. */
function respond(request: HeldRequest, answer: Answer | undefined, source: Source): Promise<Response | undefined> {
  if (answer?.kind === "abort") return Promise.resolve(undefined);
  if (answer?.kind === "fulfill") return Promise.resolve(toResponse(answer.reply));
  const changed = { ...request, ...answer?.changes };
  const isHere = new URL(changed.url).origin === new URL(request.url).origin;
  return (isHere ? source(changed) : send(changed).then(toReply).then(toResponse)).catch(() => undefined);
}

/** Each spec has a server of its own, so what it was served is known. */
export function serveLocally(source: Source): LocalServer {
  const stop = new AbortController();
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} },
    async (incoming) => {
      // Another site could point a name of its own at this port, and then read it as its own origin.
      if (!/^(127\.0\.0\.1|(.+\.)?localhost)$/.test(new URL(incoming.url).hostname)) return plain(403, "Unknown host");
      const request = await toHeldRequest(incoming);
      const answer = await local.interceptor?.(request);
      let response = await respond(request, answer, source);
      // The real date would make headers differ from run to run.
      response?.headers.set("date", new Date(0).toUTCString());
      if (local.events.has("exchange")) {
        const stream = isEventStream(response?.headers.get("content-type")) ? new StreamCopy() : undefined;
        if (stream) response = stream.tap(response!);
        const answeredBy = answer?.kind === "continue" ? undefined : answer?.by;
        local.events.emit("exchange", await toExchange(request, response, answeredBy, stream));
      }
      return response ?? plain(307, "", NETWORK_ERROR);
    },
  );
  const local: LocalServer = {
    url: `http://127.0.0.1:${server.addr.port}/`,
    events: new Emitter(),
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
  return local;
}
