import { fromBinary, toBinary } from "../evidence/redaction/encodings.ts";
import type { HeldRequest, Reply } from "../tab/interception.ts";

/**
 * Moves traffic from one origin to another, as when a recording is served on a new port.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const map = new OriginMap("http://a.test:80/x", "https://b.test");
 * assert.equal(map.text("http://a.test/1 http://a.test:8/2"), "https://b.test/1 http://a.test:8/2");
 * ```
 */
export class OriginMap {
  readonly #spellings = new Map<string, string>();
  readonly #any: RegExp | undefined;

  constructor(from: string | undefined, to: string | undefined) {
    const [old, now] = [URL.parse(from ?? ""), URL.parse(to ?? "")];
    if (!old || !now || old.origin === now.origin) return;
    for (const spell of [String, encodeURIComponent, (text: string) => text.replaceAll("/", "\\/")]) {
      this.#spellings.set(spell(old.origin), spell(now.origin));
    }
    // A name without a port is too likely to be mere text.
    if (old.port && now.port) this.#spellings.set(old.host, now.host);
    const any = [...this.#spellings.keys()].map(RegExp.escape).join("|");
    this.#any = new RegExp(`(?:${any})(?![\\w-]|[.:]\\w|%3A\\d)`, "g");
  }

  text(text: string): string {
    return this.#any ? text.replace(this.#any, (found) => this.#spellings.get(found)!) : text;
  }

  bytes(bytes: Uint8Array): Uint8Array {
    // An origin is ASCII, so the text may be in any encoding that extends it.
    const text = this.#any && !bytes.includes(0) && toBinary(bytes);
    const moved = text && this.text(text);
    return moved && moved !== text ? fromBinary(moved) : bytes;
  }

  headers(headers: Record<string, string>): Record<string, string> {
    return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, this.text(value)]));
  }

  request(request: HeldRequest): HeldRequest {
    const { url, headers, body } = request;
    return { ...request, url: this.text(url), headers: this.headers(headers), body: body && this.bytes(body) };
  }

  reply(reply: Reply): Reply {
    const headers = this.headers(reply.headers);
    // The new origin could not take a cookie that names the old one's domain, or needs its https.
    if (this.#any && headers["set-cookie"]) {
      headers["set-cookie"] = headers["set-cookie"].replace(/; *(domain=[^;\n]*|secure\b|samesite=none)/gi, "");
    }
    return { ...reply, headers, body: this.bytes(reply.body) };
  }
}
