import type { Protocol } from "puppeteer-core";
import type { Exchange } from "../../tab/driver.ts";
import { addedHeaders } from "./requests.ts";

/** The browser tells of a request's headers as they were sent apart from the rest, and either may come first. */
export class SentHeaders {
  /** Both are by request id, in the order of a redirect's hops. */
  readonly #headers = new Map<string, Record<string, string>[]>();
  readonly #responses = new Map<string, Exchange[]>();

  constructor(readonly onKnown: (exchange: Exchange) => void) {}

  onHeaders({ requestId, headers }: Protocol.Network.RequestWillBeSentExtraInfoEvent): void {
    const exchange = takeFirst(this.#responses, requestId);
    if (!exchange) return add(this.#headers, requestId, addedHeaders(headers));
    exchange.sentHeaders = addedHeaders(headers);
    this.onKnown(exchange);
  }

  /** For a response whose request went out, and did not stop at the browser's cache. */
  onResponse(requestId: string, exchange: Exchange): void {
    exchange.sentHeaders = takeFirst(this.#headers, requestId);
    if (!exchange.sentHeaders) add(this.#responses, requestId, exchange);
  }
}

function add<T>(lists: Map<string, T[]>, key: string, item: T): void {
  lists.set(key, [...lists.get(key) ?? [], item]);
}

function takeFirst<T>(lists: Map<string, T[]>, key: string): T | undefined {
  const first = lists.get(key)?.shift();
  if (!lists.get(key)?.length) lists.delete(key);
  return first;
}
