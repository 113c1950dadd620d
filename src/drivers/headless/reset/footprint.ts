/** Follows what a spec does in its context: where it may have stored things, and what no reset could undo. */
import type { CDPSession, Protocol } from "puppeteer-core";
import { Changes } from "../../../base/emitter.ts";
import { type Exchange, servedOriginOf } from "../../../tab/driver.ts";
import type { HeadlessDriver } from "../driver.ts";

/** The browser keeps what these say for the context, where the protocol can neither clear nor read it. */
const LASTING_HEADERS: Record<string, RegExp> = {
  "www-authenticate": /basic|digest|ntlm|negotiate/i,
  "strict-transport-security": /./,
  "accept-ch": /./,
  "nel": /./,
  "set-login": /./,
  "origin-agent-cluster": /\?0/,
};
/** With `keepalive`, which the protocol does not show, these outlive their page and may still set a cookie. */
const LASTING_REQUESTS = /^(fetch|ping|cspviolationreport|prefetch|other)$/;

export class Footprint {
  /** Those of all documents so far. Each was on the site of its top frame. */
  readonly origins: Set<string> = new Set();
  /** Why the tab cannot be reset: the first such thing that the spec did. */
  obstacle: string | undefined;
  hasUsedHttps = false;
  /** The sessions of the dedicated workers that are running. */
  readonly workers: Set<CDPSession> = new Set();
  readonly changes: Changes = new Changes();
  readonly #unanswered = new Set<Exchange>();
  /** Those that are not known to have been answered by us. */
  readonly #mayBeCached = new Set<Exchange>();
  #hadWorker = false;

  block(obstacle: string): void {
    this.obstacle ??= obstacle;
  }

  watch(tab: HeadlessDriver): void {
    const { session, events, context: { chromium: { connection } } } = tab;
    this.watchDocuments(session);
    session.on("Network.responseReceivedExtraInfo", ({ headers }) => this.#onHeaders(headers));
    session.on("Target.attachedToTarget", ({ sessionId, targetInfo: { type } }) => {
      if (type !== "worker") return this.block(`it had a ${type.replace("_", " ")}`);
      const worker = connection.session(sessionId)!;
      this.#hadWorker = true;
      this.workers.add(worker);
      connection.onEnd(worker, () => (this.workers.delete(worker), this.changes.notify()));
    });
    events.on("download", () => this.block("it had a download"));
    events.on("request", (exchange) => this.#onRequest(exchange, tab));
    events.on("response", (exchange) => {
      this.#unanswered.delete(exchange);
      this.#onHeaders(exchange.response!.headers);
    });
  }

  watchDocuments(session: CDPSession): void {
    let top: URL | null = null;
    session.on("Page.frameNavigated", ({ frame: { parentId, url, securityOrigin, unreachableUrl } }) => {
      const origin = /^https?:/.test(securityOrigin) ? URL.parse(securityOrigin) : null;
      if (!parentId) top = origin;
      if (!origin) return unreachableUrl || /^(about|data|blob):/.test(url) || this.block("it left the web");
      // Its storage is kept apart under the top frame's site, where only the same frames could reach it again.
      if (origin.hostname !== top?.hostname || origin.protocol !== top.protocol) {
        return this.block("it had a frame from another host");
      }
      this.origins.add(origin.origin);
    });
  }

  #onRequest(exchange: Exchange, tab: HeadlessDriver): void {
    const { protocol, origin, username, password } = new URL(exchange.url);
    this.hasUsedHttps ||= protocol === "https:";
    if (username || password) this.block("it used HTTP authentication");
    this.#unanswered.add(exchange);
    const { options } = tab.context;
    // In a replay nothing else can be reached, so what we have not answered came from the renderer's memory.
    const mayTravel = options.reachableHosts?.length !== 0 && origin !== servedOriginOf(options);
    if (exchange.type === "preflight" || (protocol.startsWith("http") && mayTravel)) this.#mayBeCached.add(exchange);
    exchange.body.then((body) => {
      if (exchange.answeredBy && exchange.type !== "preflight") this.#mayBeCached.delete(exchange);
      if (!("missing" in body) || body.missing !== "failed") return;
      // One that goes on after its page has gone is told of as aborted, too.
      const mayGoOn = LASTING_REQUESTS.test(exchange.type) && body.reason.includes("ERR_ABORTED") &&
        (tab.isNavigating || exchange.frameId !== tab.targetId);
      if (!mayGoOn) this.#unanswered.delete(exchange);
    });
  }

  #onHeaders(headers: Protocol.Network.Headers): void {
    for (const [given, value] of Object.entries(headers)) {
      const name = given.toLowerCase();
      if (Object.hasOwn(LASTING_HEADERS, name) && LASTING_HEADERS[name]!.test(value)) {
        this.block(`a response had the header ${name}`);
      }
    }
  }

  /** Whether the HTTP cache or that of preflights may hold anything, other than from the spec's own server. */
  get mayHaveCached(): boolean {
    return this.#hadWorker || this.#mayBeCached.size > 0;
  }

  /** @param wasHolding Requests that we hold would go on to the network once we let go of the tab. */
  hasLastingRequest(wasHolding: boolean): boolean {
    return this.#unanswered.values().some(({ type, byBrowser }) =>
      !byBrowser && (wasHolding || LASTING_REQUESTS.test(type))
    );
  }
}
