/** Gathers the requests of some tabs for a HAR file that a test has asked for. */
import { identify } from "../../base/digest.ts";
import { attemptWithin } from "../../base/progress.ts";
import type { ReadBlob } from "../../evidence/canonical.ts";
import { ExchangeLog } from "../../evidence/exchange_log.ts";
import type { ResponseRecord } from "../../evidence/record.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";
import type { Exchange } from "../../tab/driver.ts";

/** How long requests that are in flight at the end get to finish. */
const DRAIN_MS = 500;

export interface Archived {
  exchange: Exchange;
  /** Redacted as in the spec's record. */
  entry: ResponseRecord;
  beganAt: number;
}

export class ArchiveLog {
  /** By their bodies, which a request has in common with what a route made of it. */
  readonly #all = new Map<Exchange["body"], Archived>();
  readonly #blobs = new Map<string, Uint8Array>();
  readonly #log: ExchangeLog;
  readonly #arrivals: Promise<unknown>[] = [];
  readonly readBlob: ReadBlob = (digest) => Promise.resolve(this.#blobs.get(digest)!);
  #isClosed = false;

  constructor(redactor: Redactor, readonly wants: (url: string) => boolean) {
    this.#log = new ExchangeLog(redactor, (bytes) => {
      const content = identify(bytes);
      this.#blobs.set(content.digest, bytes);
      return content;
    });
  }

  add(exchange: Exchange): void {
    const { method, url, type, requestHeaders, byBrowser, beganAt = Date.now() } = exchange;
    if (this.#isClosed || byBrowser || !/^https?:/.test(url)) return;
    const body = { missing: "incomplete", reason: "its context was closed first" } as const;
    const entry = { method, url, type, requestHeaders, status: 0, statusText: "", headers: {}, body };
    this.#all.set(exchange.body, { exchange, entry, beganAt });
    if (!this.wants(url)) return;
    this.#log.noteRequest(entry);
    this.#arrivals.push(
      exchange.body.then((arrived) => this.#log.noteResponseBody(entry, arrived)),
      Promise.resolve(exchange.requestBody).then((sent) => sent && this.#log.noteRequestBody(entry, sent)),
    );
  }

  /** Puts a request, as a route sent it on, in the place of the one that the page made. */
  replace(sent: Exchange): void {
    if (this.#all.has(sent.body)) this.add(sent);
  }

  async close(): Promise<Archived[]> {
    this.#isClosed = true;
    await attemptWithin(DRAIN_MS, () => Promise.all(this.#arrivals));
    const all = [...this.#all.values()].filter(({ exchange }) => this.wants(exchange.url));
    for (const { exchange: { response, setCookie, sentHeaders }, entry } of all) {
      const { status = 0, statusText = "", headers } = response ?? {};
      Object.assign(entry, {
        status,
        statusText,
        headers: { ...headers, ...setCookie && { "set-cookie": setCookie } },
      });
      entry.requestHeaders = { ...entry.requestHeaders, ...sentHeaders };
    }
    this.#log.close(all.map(({ entry }) => entry));
    return all;
  }
}
