/** Replaces the tokens in a spec's traffic by stand-ins that open nothing, and are the same in each recording. */
import { Buffer } from "node:buffer";
import { asText } from "../../base/text.ts";
import { encode, fromBinary, toBinary } from "../../evidence/redaction/encodings.ts";
import { hideCredentials, hideValue } from "../../evidence/redaction/headers.ts";
import { HiddenValue, scrub, unscrub } from "../../evidence/redaction/hidden_value.ts";
import { ANY_JWT, readClaims, withTimes, writeClaims } from "../../evidence/redaction/jwt.ts";
import {
  decoded,
  isCredentialName,
  partsOf,
  type Token,
  tokensInHeaders,
  tokensReceived,
  tokensSent,
} from "../../evidence/redaction/tokens.ts";
import { parseJsonBody } from "./request_key.ts";

/** For a token that the spec came with, as from a stored state. A replayed page has the real one, or another. */
export const ANY_GIVEN = /__redacted-given-[a-z0-9-]+__/g;
/** The times of a JWT's stand-in: the years 2000 and 2100. */
export const [JWT_START, JWT_END] = [946_684_800, 4_102_444_800];

const CREDENTIAL_HEADER = /^((set-)?cookie|(proxy-)?authorization)$/;
const MAY_HOLD_TOKENS = /^$|json|html|xml|form-urlencoded|text\/(plain|event-stream|x-component)/;
/** A language, a theme, a flag. */
const SETTING = /^([a-z_-]{1,7}|\d{1,3})$/i;
const ANY_MARK = /\.(token-\d+)__/g;

/** One exchange, with its credential headers as they were. */
export interface Traffic {
  method: string;
  url: string;
  requestHeaders: Record<string, string>;
  sent: Uint8Array | undefined;
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

class KnownToken {
  /** Who had it first. */
  owner: "given" | "token" | undefined;
  /** It is somewhere other than in the credential headers. */
  recurs = false;
  #hidden: HiddenValue | undefined;
  readonly #probes: string[];

  constructor(readonly mark: string, readonly name: string, readonly value: string) {
    const longestRun = (text: string) => text.split(/[^a-z\d]/i).reduce((a, b) => b.length > a.length ? b : a);
    const run = longestRun(value);
    const inBase64 = [0, 1, 2].map((skipped) => longestRun(btoa(run.slice(skipped)).replace(/.?=+$/, "")));
    this.#probes = [run, ...inBase64, encode(run, "hex")];
  }

  get hidden(): HiddenValue {
    return this.#hidden ??= new HiddenValue(this.mark, this.value);
  }

  /** A quick look, since a session may have a new token in each response. Encoders leave letters and digits alone. */
  mayBeIn(binary: string): boolean {
    return this.#probes.some((probe) => binary.includes(probe));
  }
}

function* tokensIn({ method, url, requestHeaders, sent, status, headers, body }: Traffic): Generator<Token> {
  yield* tokensInHeaders(requestHeaders);
  yield* tokensSent(url);
  yield* tokensSent((sent && asText(sent)) ?? "");
  yield* tokensInHeaders(headers);
  const text = MAY_HOLD_TOKENS.test(headers["content-type"] ?? "") && asText(body);
  if (text) yield* tokensReceived(text, parseJsonBody(text), method !== "GET" && status < 400);
}

function jwtParts(value: string): string[] | undefined {
  const [found] = value.matchAll(ANY_JWT);
  return found?.[0] === value ? found.slice(1) : undefined;
}

export class StandIns {
  readonly #tokens = new Map<string, KnownToken>();
  /** By mark. */
  readonly #standIns = new Map<string, string>();
  readonly #marked = new Map<Uint8Array, string>();

  /** @param traffic In the order in which it began. */
  constructor(traffic: readonly Traffic[]) {
    for (const { name, value } of traffic.flatMap((each) => [...tokensIn(each)])) {
      if (!this.#tokens.has(value)) this.#tokens.set(value, new KnownToken(`token-${this.#tokens.size}`, name, value));
    }
    if (!this.#tokens.size) return;
    this.#trace(traffic);
    const counts = new Map<string, number>();
    // Those that will not be written are counted last, since a session may have more of them on another day.
    for (const token of [...this.#tokens.values()].sort((a, b) => Number(b.recurs) - Number(a.recurs))) {
      const words = token.name.toLowerCase().match(/[a-z\d]+/g) ?? [];
      const stem = [token.owner ?? "token", ...words].join("-");
      counts.set(stem, (counts.get(stem) ?? 0) + 1);
      this.#standIns.set(token.mark, `__redacted-${stem}-${counts.get(stem)}__`);
    }
    for (const token of this.#tokens.values()) if (token.owner !== "given") this.#shapeAsJwt(token);
  }

  /** Finds out where each token is. */
  #trace(traffic: readonly Traffic[]): void {
    const byMark = new Map([...this.#tokens.values()].map((token) => [token.mark, token]));
    const note = (marked: string, owner: KnownToken["owner"], recurs: boolean) => {
      for (const [, mark] of marked.matchAll(ANY_MARK)) {
        const token = byMark.get(mark!);
        if (!token) continue;
        token.recurs ||= recurs || !!jwtParts(token.value);
        const inner = [...partsOf(token.value), ...jwtParts(token.value) ?? []].map((part) => this.#tokens.get(part));
        for (const each of [token, ...inner]) if (each) each.owner ??= owner;
      }
    };
    const noteBody = (bytes: Uint8Array | undefined, owner: KnownToken["owner"]) => {
      if (!bytes) return;
      const binary = toBinary(bytes);
      const marked = this.#mark(binary);
      if (marked === binary) return;
      this.#marked.set(bytes, marked);
      note(marked, owner, true);
    };
    for (const { url, requestHeaders, sent, headers, body } of traffic) {
      note(this.#mark(url), "given", true);
      for (const value of Object.values(requestHeaders)) note(this.#mark(value), "given", false);
      noteBody(sent, "given");
      for (const [name, value] of Object.entries(headers)) {
        note(this.#mark(value), "token", !CREDENTIAL_HEADER.test(name));
      }
      noteBody(body, "token");
    }
  }

  /** It keeps the claims that a page may read. Without its signature it opens nothing. */
  #shapeAsJwt({ mark, value }: KnownToken): void {
    const [header, encoded = "", signature = ""] = jwtParts(value) ?? [];
    const claims = readClaims(encoded);
    if (!claims) return;
    const end = Number(claims.exp) * 1000 < Date.now() ? JWT_START : JWT_END;
    const json = Buffer.from(JSON.stringify(withTimes(claims, JWT_START, end)));
    const steady = JSON.parse(Buffer.from(this.#replace(toBinary(json)), "latin1").toString());
    this.#standIns.set(mark, [header, writeClaims(steady), this.#replace(signature)].join("."));
  }

  #mark(binary: string, tokens: Iterable<KnownToken> = this.#tokens.values()): string {
    const candidates = [...tokens].filter((token) => token.mayBeIn(binary));
    return scrub(binary, candidates.map(({ hidden }) => hidden), { isTagged: true });
  }

  #replace(text: string, tokens?: KnownToken[]): string {
    const marked = this.#mark(text, tokens);
    return marked === text ? text : unscrub(marked, this.#standIns);
  }

  #bytes(bytes: Uint8Array): Uint8Array {
    const marked = this.#marked.get(bytes);
    return marked === undefined ? bytes : fromBinary(unscrub(marked, this.#standIns));
  }

  readonly #credential = (value: string, name: string): string => {
    const whole = this.#tokens.get(decoded(value));
    if (whole?.recurs) return this.#standIns.get(whole.mark)!;
    const parts = partsOf(decoded(value)).flatMap((part) => this.#tokens.get(part) ?? []);
    if (parts.some(({ recurs }) => recurs)) return this.#replace(value, parts);
    return SETTING.test(value) && !isCredentialName(name) ? value : hideValue(value);
  };

  #headers(headers: Record<string, string>): Record<string, string> {
    return Object.fromEntries(
      Object.entries(headers).map(([name, value]) => [
        name,
        CREDENTIAL_HEADER.test(name) ? hideCredentials(name, value, this.#credential) : this.#replace(value),
      ]),
    );
  }

  apply(traffic: Traffic): Traffic {
    const headers = this.#headers(traffic.headers);
    const body = this.#bytes(traffic.body);
    // It is a digest of the body with the token in it.
    if (body !== traffic.body) delete headers.etag;
    return {
      ...traffic,
      url: this.#replace(traffic.url),
      requestHeaders: this.#headers(traffic.requestHeaders),
      sent: traffic.sent && this.#bytes(traffic.sent),
      headers,
      body,
    };
  }
}
