import { Buffer } from "node:buffer";
import type { CDPSession, Protocol } from "puppeteer-core";
import { Changes, type Emitter } from "../../base/emitter.ts";
import { describeBytes, LIMITS } from "../../base/limits.ts";
import { attemptWithin } from "../../base/progress.ts";
import { isBrokenTransfer } from "../../network/har/failures.ts";
import { isEventStream, StreamCopy } from "../../network/stream_copy.ts";
import { type Body, type DriverEvents, type Exchange, LOST_BODY } from "../../tab/driver.ts";
import { type Answer, REDIRECT_BODY } from "../../tab/interception.ts";
import { watchConnections } from "./connections.ts";
import { DetailsWatcher, newDetails } from "./details.ts";
import { causeOf, decode, eventBytes, isIcon, lowerCased, requestBodyOf } from "./requests.ts";
import { TravelledHeaders } from "./travelled_headers.ts";

const BUFFERS = { maxTotalBufferSize: 4 * LIMITS.bodyBytes, maxResourceBufferSize: LIMITS.bodyBytes };
const TOO_LARGE: Body = { missing: "tooLarge", reason: `it is over ${describeBytes(LIMITS.bodyBytes)}` };
const EMPTY: Body = { bytes: new Uint8Array() };
const SALVAGE_PATIENCE_MS = 500;
const TELLING_PATIENCE_MS = 250;
/** How long a body must have been still before we look whether it is whole. */
const QUIET_MS = 50;
/** How many awaits and callbacks may lie between a timer and the request that it leads to. */
const CAUSE_DEPTH = 8;

interface Transfer {
  exchange: Exchange;
  session: CDPSession;
  frameId?: string;
  loaderId: string;
  receivedBytes: number;
  /** The browser gives out nothing of an event stream until it has ended. */
  stream?: { start: Promise<Uint8Array | undefined>; rest: StreamCopy };
  /** Takes the body of the request as it was held. */
  onHeld?(sent: Uint8Array | undefined): void;
  quietTimer?: ReturnType<typeof setTimeout>;
  finish(body: Body | Promise<Body>): void;
}

/** Whether `bytes` are all of a body whose end the browser has not reported. */
function isWhole({ response }: Exchange, bytes: Uint8Array): boolean {
  const headers = response?.headers ?? {};
  if (headers["content-length"] && !headers["content-encoding"]) {
    return Number(headers["content-length"]) === bytes.length;
  }
  if (!/^application\/([\w.]+\+)?json\b/.test(headers["content-type"] ?? "")) return false;
  try {
    return typeof JSON.parse(new TextDecoder().decode(bytes)) === "object";
  } catch {
    return false;
  }
}

/** Turns the Network domain's events, from a page and its workers, into exchanges with bodies. */
export class NetworkWatcher {
  readonly #open = new Map<string, Transfer>();
  /** By request id and URL, since the hops of a redirect share an id. */
  readonly #answers = new Map<string, Exclude<Answer, { kind: "continue" }>>();
  readonly #travelled = new TravelledHeaders((exchange) => this.events.emit("amended", exchange));
  readonly #details = new DetailsWatcher();
  readonly #begun = new Changes();
  readonly #targets = new WeakMap<CDPSession, Protocol.Target.TargetInfo>();
  #rendererCopies: CDPSession | undefined;

  constructor(
    readonly events: Emitter<DriverEvents>,
    readonly mainFrameId: string,
    readonly isHolding: () => boolean,
  ) {}

  /** Says what is behind a session that is not the page's own, before it is watched. */
  introduce(session: CDPSession, target: Protocol.Target.TargetInfo): void {
    this.#targets.set(session, target);
  }

  isServiceWorker(session: CDPSession): boolean {
    return this.#targets.get(session)?.type === "service_worker";
  }

  /** @returns The commands that start the events. */
  watch(session: CDPSession): Promise<unknown>[] {
    this.#details.watch(session);
    this.#travelled.watch(session);
    session.on("Network.requestWillBeSent", (event) => this.#onRequest(session, event));
    session.on("Network.responseReceived", ({ requestId, response, hasExtraInfo }) => {
      const transfer = this.#open.get(requestId);
      if (!transfer) return;
      // A worker's script is asked for by the page and arrives in the worker.
      transfer.session = session;
      this.#onResponse(requestId, transfer, response, hasExtraInfo);
      const { method, type } = transfer.exchange;
      const isEmpty = method === "HEAD" || type === "preflight" || [204, 205].includes(response.status) ||
        transfer.exchange.response?.headers["content-length"] === "0";
      const answer = this.#answers.get(`${requestId} ${transfer.exchange.url}`);
      if (isEmpty) this.#close(requestId, () => EMPTY);
      // It never passes the network service, which is where bodies are kept.
      else if (answer?.kind === "fulfill") this.#close(requestId, () => ({ bytes: answer.reply.body }));
      else if (isEventStream(response.mimeType)) this.#copyStream(requestId, transfer);
    });
    session.on("Network.eventSourceMessageReceived", (message) => {
      this.#open.get(message.requestId)?.stream?.rest.add(eventBytes(message));
    });
    watchConnections(session, this.events);
    session.on("Network.dataReceived", ({ requestId, dataLength, data }) => {
      if (data) this.#open.get(requestId)?.stream?.rest.add(decode(data, true));
      this.#onData(requestId, dataLength);
    });
    session.on("Network.loadingFinished", ({ requestId }) =>
      this.#close(requestId, async (transfer) => {
        let bytes = await this.#fetchBody(requestId, transfer);
        // A frame that moves to another process may take the session that began its request with it.
        if (!bytes && transfer.session !== session) bytes = await this.#fetchBody(requestId, { ...transfer, session });
        if (bytes && (bytes.length || !transfer.receivedBytes)) return { bytes };
        return LOST_BODY;
      }));
    session.on("Network.loadingFailed", ({ requestId, errorText, blockedReason, corsErrorStatus }) => {
      const detail = blockedReason ?? corsErrorStatus?.corsError;
      this.#cutOff(requestId, [errorText, detail && `(${detail})`].filter(Boolean).join(" "), "failed");
    });
    session.on("Page.frameNavigated", ({ frame }) => {
      for (const [id, { frameId, loaderId, exchange }] of this.#open) {
        const isLeft = frame.parentId ? frameId === frame.id : exchange.type !== "preflight";
        if (isLeft && loaderId !== frame.loaderId) this.#cutOff(id, "the page navigated first");
      }
    });
    session.on("Page.frameDetached", ({ frameId, reason }) => {
      if (reason === "swap") return;
      for (const [id, transfer] of this.#open) {
        if (transfer.frameId === frameId) this.#cutOff(id, "its frame went first");
      }
    });
    return [
      session.send("Network.enable", BUFFERS),
      session.send("Runtime.setAsyncCallStackDepth", { maxDepth: CAUSE_DEPTH }).catch(() => {}),
      // Keeps the bytes as they came, outside the renderer, where a navigation cannot take them. Older builds lack it.
      session.send("Network.configureDurableMessages", BUFFERS).catch(() => {}),
    ];
  }

  /**
   * What a service worker answers never passes the network service, so the durable store has it as empty.
   * A second session on the page, without that store, reads the renderer's copy.
   */
  async keepServiceWorkerBodies(attach: () => Promise<CDPSession>): Promise<void> {
    if (this.#rendererCopies) return;
    this.#rendererCopies = await attach();
    await this.#rendererCopies.send("Network.enable", BUFFERS);
  }

  onHeld(requestId: string, sent: Uint8Array | undefined): void {
    this.#open.get(requestId)?.onHeld?.(sent);
  }

  /** A request may be held a moment before the page tells of it, and some are never told of. */
  async exchangeOf(requestId: string, url: string): Promise<Exchange | undefined> {
    const find = () => this.#open.get(requestId)?.exchange;
    const isTold = () => !requestId || find()?.url === url;
    if (!isTold()) await attemptWithin(TELLING_PATIENCE_MS, (progress) => progress.until(this.#begun, isTold));
    return find();
  }

  onAnswer(requestId: string, url: string, answer: Answer): void {
    if (answer.kind !== "continue") this.#answers.set(`${requestId} ${url}`, answer);
  }

  abandon(reason: string): void {
    for (const id of this.#open.keys()) this.#cutOff(id, reason);
  }

  #onRequest(session: CDPSession, event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, request, redirectResponse, frameId, loaderId, initiator } = event;
    if (/^(data|blob|about|chrome[\w-]*):/.test(request.url)) return;
    const earlier = this.#open.get(requestId);
    if (earlier && !redirectResponse) return;
    if (earlier && redirectResponse) {
      this.#onResponse(requestId, earlier, redirectResponse, event.redirectHasExtraInfo);
      this.#close(requestId, () => REDIRECT_BODY);
    }
    const type = initiator.type === "preflight" ? "preflight" : event.type?.toLowerCase() ?? "other";
    const { promise: body, resolve: finish } = Promise.withResolvers<Body>();
    const requestHeaders = lowerCased(request.headers);
    const target = this.#targets.get(session);
    const exchange: Exchange = {
      method: request.method,
      url: request.url,
      type,
      requestHeaders,
      requestBody: request.hasPostData ? requestBodyOf(session, requestId, request) : undefined,
      isMainDocument: type === "document" && frameId === this.mainFrameId,
      byBrowser: type === "other" && initiator.type === "other" && isIcon(request.url),
      cause: causeOf(event),
      frameId: target?.type === "worker" && target.parentFrameId || frameId,
      redirectedFrom: earlier?.exchange,
      details: { ...newDetails(event), byServiceWorker: this.isServiceWorker(session) },
      body,
    };
    if (earlier) earlier.exchange.redirectedTo = exchange;
    const transfer: Transfer = { exchange, session, frameId, loaderId, receivedBytes: 0, finish };
    const told = exchange.requestBody;
    // The browser tells of a submitted form without its files' contents. Only a held request has them.
    if (told && type === "document" && this.isHolding()) {
      const held = new Promise<Uint8Array | undefined>((resolve) => transfer.onHeld = resolve);
      exchange.requestBody = held.then((bytes) => bytes ? { bytes } : told);
    }
    this.#open.set(requestId, transfer);
    if (isEventStream(requestHeaders.accept)) this.#copyStream(requestId, transfer);
    this.events.emit("request", exchange);
    this.#begun.notify();
  }

  #onResponse(
    requestId: string,
    { exchange }: Transfer,
    response: Protocol.Network.Response,
    wasSent: boolean,
  ): void {
    if (exchange.response) return;
    const { status, statusText, headers, fromServiceWorker } = response;
    this.#details.onResponse(requestId, exchange.details!, response);
    exchange.response = { status, statusText, headers: lowerCased(headers), fromServiceWorker: !!fromServiceWorker };
    this.#travelled.onResponse(requestId, exchange, wasSent);
    this.events.emit("response", exchange);
  }

  #copyStream(requestId: string, transfer: Transfer): void {
    if (transfer.stream) return;
    const start = transfer.exchange.type === "eventsource"
      ? Promise.resolve(new Uint8Array())
      : transfer.session.send("Network.streamResourceContent", { requestId })
        .then(({ bufferedData }) => decode(bufferedData, true), () => undefined);
    transfer.stream = { start, rest: new StreamCopy() };
  }

  #onData(requestId: string, length: number): void {
    const transfer = this.#open.get(requestId);
    if (!transfer) return;
    transfer.receivedBytes += length;
    if (transfer.receivedBytes > LIMITS.bodyBytes) return this.#close(requestId, () => TOO_LARGE);
    // The browser never reports the end of an uncacheable fetch whose body the page does not read.
    if (transfer.exchange.type !== "fetch" || transfer.exchange.response?.headers["content-type"]?.includes("stream")) {
      return;
    }
    clearTimeout(transfer.quietTimer);
    transfer.quietTimer = setTimeout(async () => {
      const bytes = await this.#fetchBody(requestId, transfer);
      if (bytes && isWhole(transfer.exchange, bytes)) this.#close(requestId, () => ({ bytes }));
    }, QUIET_MS);
  }

  #cutOff(requestId: string, reason: string, unanswered: "failed" | "incomplete" = "incomplete"): void {
    this.#close(requestId, async (transfer) => {
      if (!transfer.exchange.response) return { missing: unanswered, reason };
      const { stream } = transfer;
      const start = stream && await attemptWithin(SALVAGE_PATIENCE_MS, () => stream.start);
      const partial = start && Buffer.concat([start, stream.rest.bytes]);
      // What a fetch had got before we asked may be gone, and a stream without its start would mislead.
      if (partial && (transfer.exchange.type === "eventsource" || partial.length >= transfer.receivedBytes)) {
        return { missing: "incomplete", reason, partial };
      }
      const bytes = await attemptWithin(SALVAGE_PATIENCE_MS, () => this.#fetchBody(requestId, transfer));
      if (bytes && isWhole(transfer.exchange, bytes) && !isBrokenTransfer(reason)) return { bytes };
      return { missing: "incomplete", reason, partial: bytes?.length ? bytes : undefined };
    });
  }

  #fetchBody(requestId: string, transfer: Transfer): Promise<Uint8Array | undefined> {
    const session = (transfer.exchange.response?.fromServiceWorker && this.#rendererCopies) || transfer.session;
    return session.send("Network.getResponseBody", { requestId })
      .then(({ body, base64Encoded }) => decode(body, base64Encoded), () => undefined);
  }

  #close(requestId: string, bodyOf: (transfer: Transfer) => Body | Promise<Body>): void {
    const transfer = this.#open.get(requestId);
    if (!transfer) return;
    this.#open.delete(requestId);
    clearTimeout(transfer.quietTimer);
    transfer.onHeld?.(undefined);
    const { exchange } = transfer;
    const answer = this.#answers.get(`${requestId} ${exchange.url}`);
    this.#answers.delete(`${requestId} ${exchange.url}`);
    exchange.answeredBy ??= answer?.by;
    transfer.finish(bodyOf(transfer));
  }
}
