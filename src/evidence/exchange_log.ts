/** Redacts a spec's requests, responses and downloads, and stores their bodies. */
import type { Content } from "../base/digest.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { isAsset } from "../tab/assets.ts";
import { type Body, LOST_BODY } from "../tab/driver.ts";
import type { BodyRecord, ResponseRecord } from "./record.ts";
import type { Redactor } from "./redaction/redactor.ts";

/** A worker that ends with its page takes its script along. The server's validator says if we have that file anyway. */
function fillLostBodies(entries: ResponseRecord[]): void {
  const validated = entries.filter((entry) => isAsset(entry) && (entry.headers.etag || entry.headers["last-modified"]));
  const versionOf = ({ url, status, headers }: ResponseRecord) =>
    `${url} ${status} ${headers.etag} ${headers["last-modified"]}`;
  for (const alike of Map.groupBy(validated, versionOf).values()) {
    const whole = alike.find(({ body }) => "digest" in body);
    for (const entry of alike) {
      if (whole && "missing" in entry.body && entry.body.missing === "lost") entry.body = whole.body;
    }
  }
}

export class ExchangeLog {
  #bodyBytes = 0;
  /** The requests that held a typed password. */
  readonly #carriers = new WeakSet<ResponseRecord>();
  /** Responses that wait until it is known what their request held. */
  readonly #held = new Map<ResponseRecord, Body>();
  readonly #notModified = new Map<ResponseRecord, Record<string, string>>();

  constructor(readonly redactor: Redactor, readonly put: (bytes: Uint8Array) => Content) {}

  /** A request is redacted at once, with the passwords typed so far, just as a replay will see it. */
  noteRequest(entry: ResponseRecord): void {
    const url = this.redactor.requestUrl(entry.url);
    if (this.redactor.holdsPassword(url)) this.#carriers.add(entry);
    entry.url = url;
  }

  noteRequestBody(entry: ResponseRecord, body: Body): void {
    entry.requestBody = this.#store(body, (bytes, isPartial) => {
      const redacted = this.redactor.requestBody(bytes, entry.requestHeaders["content-type"], { isPartial });
      if (redacted !== bytes && this.redactor.holdsPassword(redacted)) this.#carriers.add(entry);
      return redacted;
    });
  }

  noteResponseBody(entry: ResponseRecord, body: Body): void {
    if (this.redactor.hasPasswords) this.#held.set(entry, body);
    else entry.body = this.storeReceived(body);
  }

  noteNotModified(entry: ResponseRecord, headers: Record<string, string>): void {
    if (isAsset(entry)) this.#notModified.set(entry, headers);
  }

  /**
   * A revalidated file is told of as a 304 while the renderer still has it, and as a 200 once it has been collected.
   * The record has the server's 304 either way, if it has the file already.
   */
  #restoreNotModified(entries: ResponseRecord[]): void {
    const whole = new Map<string, Content>();
    for (const entry of entries) {
      const [headers, earlier] = [this.#notModified.get(entry), whole.get(entry.url)];
      if (headers && earlier) {
        const isEmpty = !earlier.size || headers["content-length"] === "0";
        const body = isEmpty ? this.put(new Uint8Array()) : LOST_BODY;
        const redacted = this.redactor.responseHeaders(headers, { mayEchoPassword: this.redactor.hasPasswords });
        Object.assign(entry, { status: 304, statusText: "Not Modified", headers: redacted, body });
      } else if (entry.status === 200 && "digest" in entry.body) whole.set(entry.url, entry.body);
    }
  }

  storeReceived(body: Body, mayEchoPassword = false): BodyRecord {
    return this.#store(body, (bytes, isPartial) => this.redactor.body(bytes, { isPartial, mayEchoPassword }));
  }

  #store(body: Body, redact: (bytes: Uint8Array, isPartial: boolean) => Uint8Array): BodyRecord {
    const bytes = "bytes" in body ? body.bytes : body.partial;
    if (bytes && (this.#bodyBytes += bytes.length) > LIMITS.allBodyBytes) {
      return { missing: "tooLarge", reason: `the spec's bodies are over ${describeBytes(LIMITS.allBodyBytes)} in all` };
    }
    if ("bytes" in body) return this.put(redact(body.bytes, false));
    const reason = this.redactor.prose(body.reason);
    return { missing: body.missing, reason, partial: bytes && this.put(redact(bytes, true)) };
  }

  close(entries: ResponseRecord[]): void {
    const { redactor } = this;
    for (const entry of entries) {
      const wasSent = redactor.hasPasswords &&
        Object.entries(entry.requestHeaders).some(([name, value]) =>
          name.toLowerCase() !== "referer" && redactor.holdsPassword(redactor.text(value))
        );
      const mayEchoPassword = wasSent || this.#carriers.has(entry);
      const body = this.#held.get(entry);
      if (body) entry.body = this.storeReceived(body, mayEchoPassword);
      entry.requestHeaders = redactor.requestHeaders(entry.requestHeaders);
      entry.headers = redactor.responseHeaders(entry.headers, { mayEchoPassword });
      entry.statusText = redactor.withoutSecrets(entry.statusText);
      entry.method = redactor.withoutSecrets(entry.method);
    }
    this.#held.clear();
    this.#restoreNotModified(entries);
    fillLostBodies(entries);
  }
}
