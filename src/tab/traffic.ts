import { Changes, Emitter } from "../base/emitter.ts";
import type { Progress } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import { type ActionClock, type Arrival, Arrivals, type Wait } from "./arrivals.ts";
import { isAsset } from "./assets.ts";
import type { Body, Driver, Exchange } from "./driver.ts";
import { REDIRECT_BODY } from "./interception.ts";
import { isPagesOwn } from "./request_endings.ts";

const IDLE_MS = 500;
const MAX_LISTED = 8;

function withoutQuery(url: string): string {
  return url.replace(/\?.*/s, "");
}

function isEndless({ type, response }: Exchange): boolean {
  return type === "eventsource" || !!response?.headers["content-type"]?.startsWith("text/event-stream");
}

function describe({ method, url, response }: Exchange): string {
  return `${method} ${clip(url, 160)} (${response?.status ?? "no response"})`;
}

/** A tab's requests, for those who wait on them. */
export class Traffic {
  /** By frame, the response that brought its latest document. */
  readonly documents: Map<string, Exchange> = new Map();
  readonly events: Emitter<{ ended: { exchange: Exchange; body: Body } }> = new Emitter();
  readonly #responses: Arrivals<Exchange>;
  readonly #inFlight = new Map<Exchange, Arrival<Exchange>>();
  readonly #changes = new Changes();
  readonly #forgotten = new WeakSet<Exchange>();
  #lastAssetAt = -Infinity;

  constructor(readonly driver: Driver, clock: ActionClock) {
    this.#responses = new Arrivals(clock, (later, earlier) => withoutQuery(later.url) === withoutQuery(earlier.url));
    driver.events.on("request", (exchange) => {
      if (!isPagesOwn(exchange)) return;
      // Its body says so too, but only after this hop has been heard of.
      if (exchange.redirectedFrom) this.#end(exchange.redirectedFrom, REDIRECT_BODY);
      this.#inFlight.set(exchange, this.#responses.begin(exchange));
      this.#changes.notify();
      exchange.body.then((body) => this.#end(exchange, body));
    });
    driver.events.on("response", (exchange) => {
      const frameId = exchange.isMainDocument
        ? driver.frames()[0]!.id
        : exchange.type === "document" && exchange.frameId;
      if (frameId) this.documents.set(frameId, exchange);
      const arrival = this.#inFlight.get(exchange);
      if (arrival) this.#responses.ready(arrival);
      this.#changes.notify();
    });
  }

  #end(exchange: Exchange, body: Body): void {
    if (!this.#inFlight.has(exchange)) return;
    if (isAsset(exchange)) this.#lastAssetAt = performance.now();
    this.events.emit("ended", { exchange, body });
    this.#inFlight.delete(exchange);
    this.#changes.notify();
  }

  get all(): Exchange[] {
    return this.#responses.all.map(({ item }) => item);
  }

  /** In flight, and able to end. */
  get busy(): Exchange[] {
    return [...this.#inFlight.keys()].filter((exchange) => !isEndless(exchange) && !this.#forgotten.has(exchange));
  }

  /** Waits until `exchange` has a response, or has ended without one. */
  waitForAnswer(progress: Progress, exchange: Exchange): Promise<void> {
    return progress.until(this.#changes, () => !!exchange.response || !this.#inFlight.has(exchange));
  }

  /** For a frame whose document is replaced without a navigation, which leaves its requests in flight. */
  forgetPendingOf(frameId: string): void {
    for (const exchange of this.#inFlight.keys()) if (exchange.frameId === frameId) this.#forgotten.add(exchange);
  }

  /** Lists what is still loading, for a failure's log. */
  logPending(progress: Progress): void {
    for (const exchange of this.busy.slice(0, MAX_LISTED)) progress.log(`still loading ${describe(exchange)}`);
  }

  async waitForResponse(progress: Progress, wait: Wait<Exchange>): Promise<Exchange> {
    progress.obstacle = {
      reason: "none matched",
      next: "Match one of the requests above, or do what sends the request. Each response satisfies one wait, and " +
        "only during or straight after the action that caused it",
    };
    try {
      return await this.#responses.wait(progress, wait);
    } catch (error) {
      const { all, clock } = this.#responses;
      const calls = all.filter(({ item }) => item.type === "fetch" || item.type === "xhr" || item.isMainDocument);
      for (const { item, claims, began } of (all.length > MAX_LISTED ? calls : all).slice(-MAX_LISTED)) {
        const remark = claims.size
          ? ", taken by an earlier wait"
          : began < clock.lastAction
          ? ", before the last action"
          : "";
        progress.log(`saw ${describe(item)}${remark}`);
      }
      throw error;
    }
  }

  /** Waits until at most `allowed` requests have been in flight for `idleMs`. */
  async waitUntilIdle(progress: Progress, allowed: number, idleMs = IDLE_MS): Promise<void> {
    const isIdle = () => this.busy.length <= allowed;
    while (true) {
      await progress.until(this.#changes, isIdle);
      const end = performance.now() + idleMs;
      while (isIdle() && performance.now() < end) await progress.sleep(end - performance.now(), this.#changes.next());
      if (isIdle()) return;
    }
  }

  /** Waits until no asset has been on its way for half a second, since one may lead to the next. */
  async waitForAssets(progress: Progress): Promise<void> {
    while (true) {
      await progress.until(this.#changes, () => !this.busy.some(isAsset));
      const lastAt = this.#lastAssetAt;
      await progress.sleep(Math.max(lastAt + IDLE_MS - performance.now(), 0));
      // A page that spent that time in one long task asks for more when it is over.
      await this.driver.refresh(progress);
      if (lastAt === this.#lastAssetAt && !this.busy.some(isAsset)) return;
    }
  }

  /** Waits until nothing that can end is in flight. */
  waitUntilDone(progress: Progress): Promise<void> {
    return progress.until(this.#changes, () => this.busy.length === 0);
  }
}
