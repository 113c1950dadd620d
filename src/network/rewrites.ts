/** Drivers report a request as the page made it. A recording needs it as a route sent it on, since a replay asks so. */
import { Buffer } from "node:buffer";
import type { Emitter } from "../base/emitter.ts";
import type { DriverEvents, Exchange } from "../tab/driver.ts";
import type { HeldRequest } from "../tab/interception.ts";

export class Rewrites {
  readonly #unanswered = new Set<{ asked: HeldRequest; sent: HeldRequest }>();

  /** @param events Hears of each request as it was sent. */
  constructor(readonly events: Emitter<DriverEvents>) {}

  add(asked: HeldRequest, changes: Partial<HeldRequest>): void {
    if (changes.url || changes.method || changes.body) this.#unanswered.add({ asked, sent: { ...asked, ...changes } });
  }

  async onResponse(exchange: Exchange): Promise<void> {
    const alike = [...this.#unanswered].filter(({ asked }) =>
      asked.method === exchange.method && asked.url === exchange.url
    );
    const told = alike.length > 1 && exchange.requestBody && await exchange.requestBody;
    const rewrite =
      alike.find(({ asked: { body } }) => body && told && "bytes" in told && !Buffer.compare(body, told.bytes)) ??
        alike[0];
    if (!rewrite) return;
    this.#unanswered.delete(rewrite);
    const { method, url, headers: requestHeaders, body } = rewrite.sent;
    const sent = { ...exchange, method, url, requestHeaders, requestBody: body && Promise.resolve({ bytes: body }) };
    exchange.answeredBy = "route";
    this.events.emit("request", sent);
    this.events.emit("response", sent);
  }
}
