import type { Emitter } from "../../base/emitter.ts";
import { type Line, MAIN_FRAME } from "../../page/cmux/wire.ts";
import { describeLimit } from "../../tab/capabilities.ts";
import type { Body, DriverEvents, Exchange } from "../../tab/driver.ts";
import { LAST_WORDS_MS } from "./channel.ts";

const UNSEEN: Body = { missing: "lost", reason: describeLimit("documentResponses") };
const RESOURCE_TYPES: Record<string, string> = {
  img: "image",
  link: "stylesheet",
  script: "script",
  beacon: "ping",
  video: "media",
  audio: "media",
};

interface Transfer {
  frame?: string;
  exchange?: Exchange;
  finish(body: Body): void;
  finishRequest?(body: Body): void;
}

/** Turns a page's log of its traffic into exchanges and downloads. */
export class PageTraffic {
  /** The origin of our own site server, which reports its documents and subresources itself. */
  servedOrigin: string | undefined;
  readonly #open = new Map<string, Transfer>();

  constructor(readonly events: Emitter<DriverEvents>) {}

  onLine(line: Line): void {
    const transfer = "id" in line ? this.#open.get(line.id) : undefined;
    switch (line.type) {
      case "request": {
        const { id, frame, method, url, kind: type, headers: requestHeaders } = line;
        const sent = line.body && Promise.withResolvers<Body>();
        return this.#begin(id, { frame, finishRequest: sent?.resolve }, {
          method,
          url,
          type,
          requestHeaders,
          requestBody: sent?.promise,
        });
      }
      case "requestBody":
        transfer?.finishRequest?.(line.body);
        return;
      case "response":
        return transfer?.exchange && this.#respond(transfer, line);
      case "body":
        // The request's own body may still be on its way.
        if (!transfer?.finishRequest) this.#open.delete(line.id);
        return transfer?.finish(line.body);
      case "download": {
        const { promise: body, resolve: finish } = Promise.withResolvers<Body>();
        this.#open.set(line.id, { finish });
        return this.events.emit("download", { url: line.url, filename: line.filename, body });
      }
      case "resource":
        return this.#glimpse(line, RESOURCE_TYPES[line.kind] ?? "other", false);
      case "commit": {
        const left = [...this.#open].filter(([, { frame }]) => line.frame === MAIN_FRAME || frame === line.frame);
        if (left.length) setTimeout(() => this.#cutOff(left, "the page navigated first"), LAST_WORDS_MS);
        if (line.at) this.#glimpse(line, "document", line.frame === MAIN_FRAME);
      }
    }
  }

  abandon(reason: string): void {
    this.#cutOff([...this.#open], reason);
  }

  #cutOff(transfers: [string, Transfer][], reason: string): void {
    for (const [id, { finish, finishRequest }] of transfers) {
      this.#open.delete(id);
      finishRequest?.({ missing: "lost", reason });
      finish({ missing: "incomplete", reason });
    }
  }

  #begin(
    id: string,
    transfer: Omit<Transfer, "finish">,
    request: Omit<Exchange, "body" | "isMainDocument" | "byBrowser">,
  ): void {
    const { promise: body, resolve: finish } = Promise.withResolvers<Body>();
    const exchange = { ...request, isMainDocument: false, byBrowser: false, body };
    this.#open.set(id, { ...transfer, exchange, finish });
    this.events.emit("request", exchange);
  }

  #respond(transfer: Transfer, { id, url, status, statusText, headers }: Extract<Line, { type: "response" }>): void {
    const asked = transfer.exchange!;
    if (asked.response) return;
    if (url && url !== asked.url) {
      transfer.finish({ missing: "redirect", reason: describeLimit("hiddenTraffic") });
      this.#begin(id, transfer, { method: asked.method, url, type: asked.type, requestHeaders: {} });
    }
    const exchange = this.#open.get(id)!.exchange!;
    exchange.response = { status, statusText, headers, fromServiceWorker: false };
    this.events.emit("response", exchange);
  }

  /** Something of which the page knows only that it was fetched, and when. */
  #glimpse(
    { url, status, at }: { url: string; status: number; at: number },
    type: string,
    isMainDocument: boolean,
  ): void {
    if (!url.startsWith("http") || URL.parse(url)?.origin === this.servedOrigin) return;
    const exchange: Exchange = {
      method: "GET",
      url: url.split("#")[0]!,
      type,
      requestHeaders: {},
      isMainDocument,
      byBrowser: url.endsWith("/favicon.ico"),
      beganAt: at,
      response: { status, statusText: "", headers: {}, fromServiceWorker: false },
      body: Promise.resolve(UNSEEN),
    };
    this.events.emit("request", exchange);
    this.events.emit("response", exchange);
  }
}
