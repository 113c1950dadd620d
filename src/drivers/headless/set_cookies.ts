import type { Protocol } from "puppeteer-core";
import type { Exchange } from "../../tab/driver.ts";
import { lowerCased } from "./requests.ts";

/** The browser tells of Set-Cookie apart from a response's other headers, and either may come first. */
export class SetCookies {
  /** Both are by request id and status, which tells a redirect from the hop after it. */
  readonly #headers = new Map<string, string | undefined>();
  readonly #responses = new Map<string, Exchange>();

  constructor(readonly onKnown: (exchange: Exchange) => void) {}

  onHeaders({ requestId, statusCode, headers }: Protocol.Network.ResponseReceivedExtraInfoEvent): void {
    this.#headers.set(`${requestId} ${statusCode}`, lowerCased(headers)["set-cookie"]);
    this.#pair(`${requestId} ${statusCode}`);
  }

  onResponse(requestId: string, exchange: Exchange): void {
    this.#responses.set(`${requestId} ${exchange.response!.status}`, exchange);
    this.#pair(`${requestId} ${exchange.response!.status}`);
  }

  #pair(key: string): void {
    const exchange = this.#responses.get(key);
    if (!exchange || !this.#headers.has(key)) return;
    exchange.setCookie = this.#headers.get(key);
    this.#headers.delete(key);
    this.#responses.delete(key);
    if (exchange.setCookie) this.onKnown(exchange);
  }
}
