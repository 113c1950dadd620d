import type { Emitter } from "../../base/emitter.ts";
import { boundaryOf, withFixedBoundary } from "../../network/har/request_key.ts";
import type { ServedExchange } from "../../network/served_exchange.ts";
import type { StreamCopy } from "../../network/stream_copy.ts";
import { type Line, MAIN_FRAME, type RedirectMode } from "../../page/cmux/wire.ts";
import { describeLimit } from "../../tab/capabilities.ts";
import type { Body, DriverEvents, Exchange } from "../../tab/driver.ts";
import { type Answer, type HeldRequest, redirectOf } from "../../tab/interception.ts";
import { LAST_WORDS_MS } from "./channel.ts";
import { downloadName } from "./download_name.ts";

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
  /** Where a route has sent it, which is no redirect. */
  sentTo?: string;
  /** What the page wants done with a redirect, for a call that it holds. */
  redirect?: RedirectMode;
  /** What our server has sent of an event stream, which the page reports only once it is over. */
  stream?: StreamCopy;
  finish(body: Body): void;
  finishRequest?(body: Body): void;
}

function bodySoFar(stream: StreamCopy | undefined, reason: string): Body {
  return stream?.isWhole ? { bytes: stream.bytes } : { missing: "incomplete", reason, partial: stream?.bytes };
}

/** A page cannot always read what it sends, but our server has seen it. */
async function eitherBody(
  told: Pick<Exchange, "requestHeaders" | "requestBody">,
  served: Promise<Exchange | undefined>,
): Promise<Body> {
  const body = await told.requestBody!;
  const seen = "bytes" in body ? undefined : await served;
  const sent = await seen?.requestBody;
  if (!seen || !sent || !("bytes" in sent)) return body;
  const [real, named] = [seen, told].map(({ requestHeaders }) => requestHeaders["content-type"] ?? "");
  return { bytes: withFixedBoundary(sent.bytes, real!, boundaryOf(named!)) };
}

/** Turns a page's log of its traffic into exchanges and downloads. */
export class PageTraffic {
  /** The origin of our own site server, which reports its documents and subresources itself. */
  servedOrigin: string | undefined;
  readonly #open = new Map<string, Transfer>();
  /** What our server knows of the calls to it, and the page does not, by method and URL. */
  readonly #served = new Map<string, ServedExchange[]>();
  /** For a popup: the tab that our server reports to. */
  #opener: PageTraffic | undefined;

  readonly #awaitingServer = new WeakMap<Exchange, (served: Exchange | undefined) => void>();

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
          cause: { stack: line.stack },
        });
      }
      case "held":
        if (transfer) transfer.redirect = line.redirect;
        return;
      case "requestBody":
        transfer?.finishRequest?.(line.body);
        return;
      case "response":
        return transfer?.exchange && this.#respond(transfer, line);
      case "body":
        // The request's own body may still be on its way.
        if (!transfer?.finishRequest) this.#open.delete(line.id);
        if (transfer?.exchange && !transfer.exchange.response) {
          transfer.exchange.answeredBy = this.#takeServed(transfer.exchange)?.answeredBy;
        }
        return transfer?.finish(line.body);
      case "download": {
        const { promise: body, resolve: finish } = Promise.withResolvers<Body>();
        this.#open.set(line.id, { finish });
        return this.events.emit("download", { url: line.url, filename: downloadName(line), body });
      }
      case "unstopped":
        return this.events.emit(
          "note",
          "The page was left although its beforeunload dialog was dismissed: cmux could not stop it in time",
        );
      case "resource":
        return this.#glimpse(line, RESOURCE_TYPES[line.kind] ?? "other", false);
      case "commit": {
        const left = [...this.#open].filter(([, { frame }]) => line.frame === MAIN_FRAME || frame === line.frame);
        if (left.length) setTimeout(() => this.#cutOff(left, "the page navigated first"), LAST_WORDS_MS);
        if (line.at) this.#glimpse(line, "document", line.frame === MAIN_FRAME);
      }
    }
  }

  exchangeOf(id: string): Exchange | undefined {
    return this.#open.get(id)?.exchange;
  }

  redirectModeOf(id: string): RedirectMode {
    return this.#open.get(id)?.redirect ?? "follow";
  }

  /** Records our own answer to a held call. What the page says of it afterwards is ignored. */
  answer(id: string, answer: Exclude<Answer, { kind: "continue" }>, redirect?: HeldRequest): void {
    const transfer = this.#open.get(id);
    if (!transfer?.exchange) return;
    this.#open.delete(id);
    const { exchange, finish, frame } = transfer;
    exchange.answeredBy = answer.by;
    if (answer.kind === "abort") return finish({ missing: "failed", reason: "the request was aborted" });
    const { status, statusText = "", headers, body } = answer.reply;
    exchange.response = { status, statusText, headers, fromServiceWorker: false };
    this.events.emit("response", exchange);
    finish(redirect ? { missing: "redirect", reason: "browsers do not read the body of a redirect" } : { bytes: body });
    if (!redirect) return;
    const { method, url, type, headers: requestHeaders, body: sent } = redirect;
    this.#begin(id, { frame }, {
      method,
      url,
      type,
      requestHeaders,
      requestBody: sent && Promise.resolve({ bytes: sent }),
    });
  }

  expectUrl(id: string, url: string): void {
    Object.assign(this.#open.get(id) ?? {}, { sentTo: url });
  }

  shareServerWith(opener: PageTraffic): void {
    this.#opener = opener.#opener ?? opener;
  }

  onServedCall(served: ServedExchange): void {
    const key = `${served.method} ${served.url}`;
    if (!this.#served.has(key)) this.#served.set(key, []);
    this.#served.get(key)!.push(served);
  }

  #takeServed(exchange: Exchange): ServedExchange | undefined {
    const served = (this.#opener ?? this).#served.get(`${exchange.method} ${exchange.url}`)?.shift();
    this.#awaitingServer.get(exchange)?.(served);
    return served;
  }

  abandon(reason: string): void {
    this.#cutOff([...this.#open], reason);
    // No page has told of these: they are beacons, or come from workers.
    for (const served of [...this.#served.values()].flat()) {
      const exchange = served.stream ? { ...served, body: Promise.resolve(bodySoFar(served.stream, reason)) } : served;
      this.events.emit("request", exchange);
      if (exchange.response) this.events.emit("response", exchange);
    }
    this.#served.clear();
  }

  #cutOff(transfers: [string, Transfer][], reason: string): void {
    for (const [id, { exchange, stream, finish, finishRequest }] of transfers) {
      if (this.#open.delete(id) && exchange && !exchange.response) this.#takeServed(exchange);
      finishRequest?.({ missing: "lost", reason });
      finish(bodySoFar(stream, reason));
    }
  }

  #begin(
    id: string,
    transfer: Omit<Transfer, "finish">,
    request: Omit<Exchange, "body" | "isMainDocument" | "byBrowser">,
  ): void {
    const { promise: body, resolve: finish } = Promise.withResolvers<Body>();
    const exchange = { ...request, isMainDocument: false, byBrowser: false, body };
    if (request.requestBody && URL.parse(request.url)?.origin === this.servedOrigin) {
      const served = Promise.withResolvers<Exchange | undefined>();
      this.#awaitingServer.set(exchange, served.resolve);
      exchange.requestBody = eitherBody(request, Promise.race([served.promise, body.then(() => undefined)]));
    }
    this.#open.set(id, { ...transfer, exchange, finish });
    this.events.emit("request", exchange);
  }

  #respond(transfer: Transfer, { id, url, status, statusText, headers }: Extract<Line, { type: "response" }>): void {
    const asked = transfer.exchange!;
    if (asked.response) return;
    const isRedirected = url && url !== asked.url && url !== transfer.sentTo;
    for (let isLast = !isRedirected; !isLast;) isLast = !this.#followHop(id, url);
    const last = this.#open.get(id)!;
    const served = this.#takeServed(last.exchange!);
    last.stream = served?.stream;
    this.#setResponse(last.exchange!, { status, statusText, headers, fromServiceWorker: false }, served);
  }

  /** Ends the current hop of a redirect. Only our own server can say where it led. @returns Whether more follow. */
  #followHop(id: string, finalUrl: string): boolean {
    const transfer = this.#open.get(id)!;
    const hop = transfer.exchange!;
    const served = this.#takeServed(hop);
    const known = served?.response && redirectOf({ ...hop, headers: {}, body: undefined }, served.response);
    if (known) this.#setResponse(hop, served.response!, served);
    else {
      hop.response = { status: 0, statusText: "", headers: { location: finalUrl }, fromServiceWorker: false };
      this.events.emit("amended", hop);
    }
    transfer.finish({
      missing: "redirect",
      reason: known ? "browsers do not read the body of a redirect" : describeLimit("hiddenTraffic"),
    });
    const { method, url } = known ?? { method: hop.method === "HEAD" ? "HEAD" : "GET", url: finalUrl };
    const kept = known && method === hop.method
      ? { requestHeaders: hop.requestHeaders, requestBody: hop.requestBody }
      : { requestHeaders: {} };
    this.#begin(id, transfer, { method, url, type: hop.type, ...kept });
    return url.split("#")[0] !== finalUrl;
  }

  #setResponse(exchange: Exchange, response: NonNullable<Exchange["response"]>, served: Exchange | undefined): void {
    Object.assign(exchange, {
      response,
      answeredBy: served?.answeredBy,
      setCookie: served?.response?.headers["set-cookie"],
    });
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
