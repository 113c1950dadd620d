/** Whether a tab shows only part of what it is going to. */
import type { Exchange } from "./driver.ts";
import type { Navigation } from "./navigation.ts";
import type { Traffic } from "./traffic.ts";

const MAX_LISTED = 3;
/** What may still change a page that has had its load event. */
const CONTENT_TYPES = new Set(["document", "fetch", "xhr", "script", "stylesheet"]);

export interface Unfinished {
  /** What has yet to come: the next document, the rest of this one, what its load event waits for, or only answers. */
  awaits: "navigation" | "document" | "load" | "requests";
  /** The first few of the requests under way, and how many there are. */
  requests: { method: string; url: string }[];
  count: number;
}

export class Loading {
  #atLastLook: Unfinished | undefined;
  /** A long poll stays open for good, and is worth telling of only once. */
  readonly #told = new WeakSet<Exchange>();

  constructor(readonly navigation: Navigation, readonly traffic: Traffic) {}

  get #now(): Unfinished | undefined {
    const { destination, awaitedState } = this.navigation;
    const { busy } = this.traffic;
    const isNews = (each: Exchange) => CONTENT_TYPES.has(each.type) && !each.response && !this.#told.has(each);
    const listing = (awaits: Unfinished["awaits"], all: Unfinished["requests"]) => ({
      awaits,
      requests: all.slice(0, MAX_LISTED).map(({ method, url }) => ({ method, url })),
      count: all.length,
    });
    if (destination !== undefined) {
      return listing("navigation", [
        busy.findLast((each) => each.isMainDocument) ?? { method: "GET", url: destination },
      ]);
    }
    if (awaitedState) return listing(awaitedState === "load" ? "load" : "document", busy);
    return busy.some(isNews) ? listing("requests", busy.filter(isNews)) : undefined;
  }

  /** A snapshot or a picture has just been taken. */
  noteLook(): void {
    this.#atLastLook = this.#now;
  }

  /** For a result. What is unfinished now, and what was at the last look since the result before. */
  take(): { now?: Unfinished; atLastLook?: Unfinished } {
    const taken = { now: this.#now, atLastLook: this.#atLastLook };
    for (const exchange of this.traffic.busy) this.#told.add(exchange);
    this.#atLastLook = undefined;
    return taken;
  }
}
