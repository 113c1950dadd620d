/** Marks the requests that timing alone decides: polls, and those that race with leaving their page. */
import type { Driver, Exchange } from "../tab/driver.ts";
import type { ResponseRecord } from "./record.ts";
import type { StepLog } from "./step_log.ts";

const CALLS = new Set(["fetch", "xhr", "eventsource", "ping"]);
/** An answer that came this long before its page was left was in no race. Waiting for an idle network takes longer. */
const LONG_OVER_MS = 400;
/** A longer loop may be an endless one that was between two requests when the spec ended. */
const MAX_FIXED_TURNS = 10;

/** Where the spec was at some moment. */
interface Moment {
  /** Of the events heard so far. */
  turn: number;
  atMs: number;
  lastAction: number | undefined;
  stepCount: number;
}

interface Sent {
  entry: ResponseRecord;
  exchange: Exchange;
  began: Moment;
  answered?: Moment;
}

/** What one document asked for. */
interface Visit {
  requests: Sent[];
  entered: Moment;
  /** When the navigation that replaced it began. */
  left?: Moment;
}

/** The page asked again by itself: from the same code, after the answer, and with no action of the spec in between. */
function isLoop(earlier: Sent, later: Sent): boolean {
  return !!earlier.answered && earlier.answered.turn < later.began.turn &&
    earlier.began.lastAction === later.began.lastAction && isSameCode(earlier, later);
}

/** A function that goes on after an `await` has lost its callers, so one stack may be the start of the other. */
function isSameCode(earlier: Sent, later: Sent): boolean {
  return (earlier.exchange.cause?.stack ?? "").startsWith(later.exchange.cause?.stack ?? "");
}

/** Such as three turns of a `for` loop: no timer drove it, no answer ended it, and it was over before its page was. */
function isFixedLoop(alike: Sent[]): boolean {
  const [first, bodyOf] = [alike[0]!, ({ entry }: Sent) => "digest" in entry.body && entry.body.digest];
  return alike.length <= MAX_FIXED_TURNS &&
    alike.every((sent) =>
      sent.exchange.cause?.timer === "none" && !sent.entry.timing && sent.began.lastAction === first.began.lastAction &&
      bodyOf(sent) && bodyOf(sent) === bodyOf(first)
    );
}

/** As when a form is submitted twice at once: how far the first request got is chance. */
function isOvertaken(earlier: Exchange, later: Exchange): boolean {
  const { status = 200, headers = {} } = earlier.response ?? {};
  return earlier.method === "GET" && later.method === "GET" && earlier.url === later.url && status === 200 &&
    /^text\/html|^$/.test(headers["content-type"] ?? "") && !headers["content-disposition"];
}

function markPolls({ requests }: Visit): void {
  const calls = requests.filter(({ entry }) => CALLS.has(entry.type));
  for (
    const alike of Map.groupBy(calls, ({ exchange }) => `${exchange.method} ${exchange.url.split("?")[0]}`).values()
  ) {
    if (isFixedLoop(alike)) continue;
    const loop = alike.find((sent, i) => i > 0 && isLoop(alike[i - 1]!, sent));
    for (const [i, sent] of alike.entries()) {
      const { timer } = sent.exchange.cause ?? {};
      const isRepeat = i > 0 && ((timer && timer !== "none") || (loop && isSameCode(loop, sent)));
      if (isRepeat || timer === "interval") sent.entry.timing ??= "poll";
    }
  }
}

export class RequestTiming {
  readonly #visits: Visit[] = [];
  #turn = 0;

  constructor(readonly log: StepLog) {}

  get #now(): Moment {
    return {
      turn: this.#turn++,
      atMs: this.log.elapsedMs,
      lastAction: this.log.lastAction,
      stepCount: this.log.steps.length,
    };
  }

  #newVisit(): Visit {
    return this.#visits[this.#visits.push({ requests: [], entered: this.#now }) - 1]!;
  }

  /** Follows one tab. @returns What takes each of its requests. */
  watch({ events, frames }: Pick<Driver, "events" | "frames">): (exchange: Exchange, entry: ResponseRecord) => void {
    const byDocument = new Map<string, Visit>();
    const sent = new WeakMap<Exchange, Sent>();
    let visit = this.#newVisit();
    let leaving: Moment | undefined;
    /** The request for the next document, until that has come. */
    let awaited: { entry: ResponseRecord; exchange: Exchange } | undefined;
    const ifMain = (frameId: string) => frameId === frames()[0]?.id;
    events.on("navigationStarted", ({ frameId }) => void (ifMain(frameId) && (leaving ??= this.#now)));
    events.on("navigationDropped", ({ frameId }) => void (ifMain(frameId) && (leaving = undefined)));
    events.on("navigated", ({ frameId, sameDocument }) => {
      if (!ifMain(frameId)) return;
      if (!sameDocument) [visit.left, visit, awaited] = [leaving ?? this.#now, this.#newVisit(), undefined];
      leaving = undefined;
    });
    events.on("response", (exchange) => void Object.assign(sent.get(exchange) ?? {}, { answered: this.#now }));
    return (exchange, entry) => {
      if (exchange.isMainDocument && exchange.cause) {
        if (awaited && isOvertaken(awaited.exchange, exchange)) awaited.entry.timing = "leaving";
        awaited = { entry, exchange };
      }
      // Without a cause, it may be the next page's: our own server tells of such requests before the page does.
      const { cause } = exchange;
      if (entry.type === "document" || !cause) return;
      // A page's last requests can be heard of after the next page has come.
      if (cause.document && !byDocument.has(cause.document)) byDocument.set(cause.document, visit);
      sent.set(exchange, { entry, exchange, began: this.#now });
      (byDocument.get(cause.document ?? "") ?? visit).requests.push(sent.get(exchange)!);
    };
  }

  #racesWithLeaving({ entered, left }: Visit, { entry, began, answered }: Sent): boolean {
    if (!left) return false;
    if (began.turn > left.turn) return true;
    if (began.lastAction === left.lastAction && !(answered && answered.turn < left.turn)) return true;
    // The spec itself went elsewhere, with no step that could have waited for the answer.
    const { steps } = this.log;
    const { about, index = 0 } = steps[left.lastAction ?? -1] ?? {};
    if ((about !== "destination" && about !== "navigation") || entered.lastAction === left.lastAction) return false;
    if (!CALLS.has(entry.type) || !/^(GET|HEAD)$/.test(entry.method) || began.stepCount < index) return false;
    if (answered && left.atMs - answered.atMs > LONG_OVER_MS) return false;
    return !steps.slice(0, index).some(({ effect, about, startMs, durationMs }) => {
      const endMs = startMs + durationMs;
      if (effect === "waits" || effect === "asserts") return endMs >= began.atMs;
      // Code that the spec ran in the page may have awaited its own request.
      return about === "pageData" && startMs <= began.atMs && !!answered && answered.atMs <= endMs;
    });
  }

  /** What `expect.poll` or `toPass` asks again, by a call or by loading a page again. */
  #markRetries(responses: ResponseRecord[]): void {
    const seen = new Set<string>();
    for (const entry of responses.filter(({ step = -1 }) => this.log.steps[step]?.about === "retrying")) {
      const key = `${entry.step} ${entry.method} ${entry.url}`;
      if (seen.has(key)) entry.timing ??= "poll";
      seen.add(key);
    }
  }

  close(responses: ResponseRecord[]): void {
    const endMs = this.log.steps.reduce((latest, { startMs, durationMs }) => Math.max(latest, startMs + durationMs), 0);
    for (const visit of this.#visits) {
      for (const sent of visit.requests) {
        if (this.#racesWithLeaving(visit, sent)) sent.entry.timing = "leaving";
      }
      markPolls(visit);
      for (const { entry, began } of visit.requests) if (began.atMs > endMs) entry.timing ??= "late";
    }
    this.#markRetries(responses);
  }
}
