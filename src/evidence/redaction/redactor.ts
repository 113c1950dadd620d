/** Takes secrets, credentials and typed passwords out of text and bytes. See docs/reference/secrets.md. */
import { Buffer } from "node:buffer";
import { fromBinary, toBinary, utf8 } from "./encodings.ts";
import { Fragments } from "./fragments.ts";
import { withoutCredentials } from "./headers.ts";
import { HiddenValue, scrub, type Scrubbing, unscrub } from "./hidden_value.ts";
import { hideSpelling } from "./literals.ts";
import { Passwords } from "./passwords.ts";
import { Pieces } from "./pieces.ts";
import { placeholder, TYPED } from "./placeholders.ts";
import type { Secrets } from "./secrets.ts";

/** A cut may fall inside an escape or a character. */
const TORN = String.raw`(?:(?:[%\\&][#\w]{0,6}){1,4}|[\x80-\xff\ufffd]{1,3})?`;
const AT_OUR_CUT = new RegExp(`${TORN}(?=…)`, "y");
const AT_ANY_CUT = new RegExp(String.raw`${TORN}(?=…|["']?\.\.\.)`, "y");
const AT_THE_END = new RegExp(`${TORN}$`, "y");
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[-+\d.eE]*/g;
const URL_IN_TEXT = /\bhttps?:\/\/[^\s"<>]+/g;

export interface BodyFacts {
  /** It answers a request that held a typed password. Any other response was served without knowing of one. */
  mayEchoPassword?: boolean;
  isPartial?: boolean;
}

/** One spec's. It learns passwords as they are typed. */
export class Redactor {
  readonly passwords: Passwords = new Passwords();
  readonly pieces: Pieces;
  readonly #secrets: HiddenValue[];
  #fragments: { count: number; fragments: Fragments } | undefined;

  /** @param byDefault Also hide credential headers, cookies and typed passwords. */
  constructor(readonly secrets: Secrets = new Map(), readonly byDefault = true) {
    // White space at its ends is often lost on the way, and is no secret.
    this.#secrets = [...secrets].sort().map(([name, value]) => new HiddenValue(name, value.trim()));
    this.pieces = new Pieces(this.#secrets, (beginning) => this.passwords.add(beginning, []));
  }

  get hasPasswords(): boolean {
    return this.passwords.latest !== undefined;
  }

  /** Whether there is no value to look for. */
  get isIdle(): boolean {
    return !this.#secrets.length && !this.hasPasswords;
  }

  get #values(): HiddenValue[] {
    return [...this.#secrets, ...this.passwords.distinctive];
  }

  isSecret(text: string): boolean {
    return this.#secrets.some(({ value }) => value === text.trim());
  }

  /** For a value that a replay made up, and that would make its digests differ from the next one's. */
  noteMadeUp(value: string): void {
    this.#secrets.push(new HiddenValue(`made-up-${this.#secrets.length - this.secrets.size + 1}`, value));
  }

  notePassword(value: string, fieldNames: readonly string[] = []): void {
    if (this.byDefault && !this.isSecret(value)) this.passwords.add(value, fieldNames);
  }

  text(text: string): string {
    if (this.isIdle) return text;
    const scrubbed = scrub(text, this.#values, { cut: AT_OUR_CUT });
    if (!this.hasPasswords) return scrubbed;
    const withUrls = scrubbed.replace(URL_IN_TEXT, (url) => this.passwords.scrubFields(url, true));
    return this.passwords.scrubFields(withUrls, false);
  }

  /** For names and settings, which a typed password must leave as they are. */
  withoutSecrets(text: string): string {
    return scrub(text, this.#secrets);
  }

  /** Whether a typed password was taken out of this. */
  holdsPassword(redacted: string | Uint8Array): boolean {
    return this.hasPasswords && (typeof redacted === "string" ? redacted : toBinary(redacted)).includes(`.${TYPED}__`);
  }

  /** For text that only people read, in which pieces of a value go too. */
  prose(text: string): string {
    if (this.isIdle) return text;
    const values = this.#values;
    if (this.#fragments?.count !== values.length) {
      this.#fragments = { count: values.length, fragments: new Fragments(values) };
    }
    return this.#fragments.fragments.scrub(this.text(scrub(text, values, { cut: AT_ANY_CUT })));
  }

  /** What the record holds for a request that is made now. It is the same however a value was encoded. */
  requestUrl(url: string): string {
    if (this.isIdle) return url;
    const result = this.passwords.scrubFields(scrub(url, this.#values), true);
    // The secret took the scheme or the port with it.
    return result === url || URL.canParse(result) ? result : `https://redacted.invalid/${result}`;
  }

  /** The same for its body. Its form is told from the bytes, since pages often declare the wrong type. */
  requestBody(bytes: Uint8Array, _contentType?: string, { isPartial }: BodyFacts = {}): Uint8Array {
    if (this.isIdle) return bytes;
    const how = { cut: isPartial ? AT_THE_END : undefined };
    return rewrite(bytes, (binary) => this.passwords.scrubFields(scrubBody(binary, this.#values, how), true));
  }

  /** For bytes that {@link restore} may get later: a response or a download. */
  body(bytes: Uint8Array, { mayEchoPassword, isPartial }: BodyFacts = {}): Uint8Array {
    if (!this.#secrets.length && !mayEchoPassword) return bytes;
    const how = { isTagged: true, cut: isPartial ? AT_THE_END : undefined };
    return rewrite(bytes, (binary) => {
      if (!mayEchoPassword) return scrubBody(binary, this.#secrets, how);
      return this.passwords.scrubFields(scrubBody(binary, this.#values, how), false);
    });
  }

  source(bytes: Uint8Array): Uint8Array {
    if (this.isIdle) return bytes;
    const pieces = [...this.pieces.hidden(true).values()].map((piece) => ({ ...piece, given: utf8(piece.given) }));
    return rewrite(bytes, (binary) => hideSpelling(scrub(binary, this.#values, { isTagged: true }), pieces));
  }

  requestHeaders(headers: Record<string, string>): Record<string, string> {
    return this.#headers(headers, (name, value) => {
      const isPassword = this.passwords.has(value) && this.passwords.isFieldName(name);
      return isPassword ? placeholder(TYPED) : this.text(value);
    });
  }

  responseHeaders(headers: Record<string, string>, facts: BodyFacts = {}): Record<string, string> {
    return this.#headers(headers, (_, value) => {
      if (this.isIdle) return value;
      const bytes = fromBinary(utf8(value));
      const redacted = this.body(bytes, facts);
      return redacted === bytes ? value : Buffer.from(redacted).toString();
    });
  }

  #headers(headers: Record<string, string>, redact: (name: string, value: string) => string): Record<string, string> {
    const redacted = Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [this.withoutSecrets(name), redact(name, value)]),
    );
    return this.byDefault ? withoutCredentials(redacted) : redacted;
  }

  /** Puts this run's secrets, and the password typed last, back into a recorded response body or header. */
  restore(bytes: Uint8Array): Uint8Array {
    if (this.isIdle) return bytes;
    const values = new Map(this.#secrets.map(({ name, value }) => [name, value]));
    if (this.passwords.latest) values.set(TYPED, this.passwords.latest.trim());
    return rewrite(bytes, (binary) => unscrub(binary, values));
  }
}

/** @returns `bytes` itself if nothing changes. */
function rewrite(bytes: Uint8Array, change: (binary: string) => string): Uint8Array {
  const binary = toBinary(bytes);
  const changed = change(binary);
  return changed === binary ? bytes : fromBinary(changed);
}

/** A number in JSON that holds a value becomes a string, or the JSON would no longer parse. */
function scrubBody(binary: string, values: HiddenValue[], how: Scrubbing): string {
  const numeric = values.filter(({ value }) => /^[-\d.]+$/.test(value) && binary.includes(value));
  if (!numeric.length || !isJson(binary)) return scrub(binary, values, how);
  const quoted = binary.replace(JSON_TOKEN, (token) => {
    if (token.startsWith('"')) return token;
    const tag = how.isTagged ? "number" : "";
    const hidden = numeric.reduce((text, { name, value }) => text.replaceAll(value, placeholder(name, tag)), token);
    return hidden === token ? token : `"${hidden}"`;
  });
  return scrub(quoted, values, how);
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}
