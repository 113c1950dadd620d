import type { CDPSession, Protocol } from "puppeteer-core";
import type { Exchange } from "../../tab/driver.ts";
import { addedHeaders, lowerCased } from "./requests.ts";

type Sent = Protocol.Network.RequestWillBeSentExtraInfoEvent;
type Received = Protocol.Network.ResponseReceivedExtraInfoEvent;

/** What has been heard under one request id and not yet paired, in the order of a redirect's hops. */
interface Unpaired {
  hops: Exchange[];
  sent: Sent[];
  received: Received[];
}

/** A challenge that the browser has answered, so that the hop went out again and got another status. */
function isMet({ statusCode }: Received, { response }: Exchange): boolean {
  return [401, 407].includes(statusCode) && statusCode !== response!.status;
}

/**
 * The browser tells of headers as they travelled, with cookies and all, apart from the rest of a hop.
 * Either may come first.
 */
export class TravelledHeaders {
  readonly #unpaired = new Map<string, Unpaired>();

  /** @param onAmended Hears of an exchange that has got them after its response. */
  constructor(readonly onAmended: (exchange: Exchange) => void) {}

  watch(session: CDPSession): void {
    session.on("Network.requestWillBeSentExtraInfo", (event) => this.#hear(event.requestId, "sent", event));
    session.on("Network.responseReceivedExtraInfo", (event) => this.#hear(event.requestId, "received", event));
  }

  /** For a hop that has its response. @param hasTravelled It did not stop at a cache, a route or a service worker. */
  onResponse(requestId: string, exchange: Exchange, hasTravelled: boolean): void {
    if (!hasTravelled) return exchange.details!.headersKnown.resolve();
    this.#under(requestId).hops.push(exchange);
    this.#pair(requestId);
  }

  #hear<Side extends "sent" | "received">(requestId: string, side: Side, event: Unpaired[Side][number]): void {
    (this.#under(requestId)[side] as typeof event[]).push(event);
    this.#pair(requestId).forEach(this.onAmended);
  }

  #under(requestId: string): Unpaired {
    if (!this.#unpaired.has(requestId)) this.#unpaired.set(requestId, { hops: [], sent: [], received: [] });
    return this.#unpaired.get(requestId)!;
  }

  #pair(requestId: string): Exchange[] {
    const { hops, sent, received } = this.#under(requestId);
    const paired: Exchange[] = [];
    while (hops.length && sent.length && received.length) {
      const [request, response] = [sent.shift()!, received.shift()!];
      if (isMet(response, hops[0]!)) continue;
      const exchange = hops.shift()!;
      exchange.sentHeaders = addedHeaders(request.headers);
      exchange.setCookie = lowerCased(response.headers)["set-cookie"];
      if (response.statusCode === 304 && exchange.response!.status === 200) {
        exchange.notModified = lowerCased(response.headers);
      }
      Object.assign(exchange.details!, { requestHeaders: request.headers, responseHeaders: response.headers })
        .headersKnown.resolve();
      paired.push(exchange);
    }
    if (!hops.length && !sent.length && !received.length) this.#unpaired.delete(requestId);
    return paired;
  }
}
