import { TabspecError } from "../../base/errors.ts";
import { clip, plural } from "../../base/text.ts";
import type { Answer, HeldRequest, Reply } from "../../tab/interception.ts";
import { OriginMap } from "../origin_map.ts";
import { cueName, Cues } from "./cues.ts";
import { LiveTokens } from "./live_tokens.ts";
import { type Difference, nearest } from "./nearest.ts";
import type { RecordedExchange, Recording } from "./read_har.ts";
import { type Ignored, keyOf, keyText, type RequestKey } from "./request_key.ts";

const RECORD_AGAIN = "If the change is meant, record again with --record";

/** Takes secrets out of a request as the recording had them taken out, and puts them back into its answer. */
export interface SecretKeeper {
  requestUrl(url: string): string;
  requestBody(bytes: Uint8Array, contentType?: string): Uint8Array;
  restore(bytes: Uint8Array): Uint8Array;
  noteMadeUp(value: string): void;
}

export interface ReplayOptions {
  /** How messages name the recording. */
  name: string;
  ignored: Ignored;
  recordedBase: string | undefined;
  liveBase: string | undefined;
  secrets: SecretKeeper;
  /** A write may be made more often than it was recorded. */
  repeatsWrites?: boolean;
  /** Of the entries for one request, only those with the most of its headers may answer. */
  choosesByHeaders?: boolean;
}

interface Queue {
  key: RequestKey;
  exchanges: RecordedExchange[];
  asked: number;
  lastKnown?: RecordedExchange;
  /** Those of its parts that headers have chosen, by the places of their exchanges. */
  parts?: Map<string, Queue>;
}

function narrowed(queue: Queue, headers: Record<string, string>): Queue {
  const scores = queue.exchanges.map(({ requestHeaders }) =>
    Object.entries(requestHeaders).filter(([name, value]) => headers[name] === value).length
  );
  const best = scores.reduce((a, b) => Math.max(a, b));
  const name = scores.map((score) => Number(score === best)).join("");
  const parts = queue.parts ??= new Map();
  if (!parts.has(name)) {
    parts.set(name, { key: queue.key, exchanges: queue.exchanges.filter((_, i) => scores[i] === best), asked: 0 });
  }
  return parts.get(name)!;
}

/** Answers one spec's requests from a recording. */
export class Replayer {
  readonly cues: Cues = new Cues();
  readonly #queues = new Map<string, Queue>();
  readonly ignored: Ignored;
  readonly #toRecorded: OriginMap;
  readonly #toLive: OriginMap;
  readonly #tokens = new LiveTokens((claims) => this.options.secrets.noteMadeUp(claims));

  constructor(recording: Recording, readonly options: ReplayOptions) {
    const { ignored, recordedBase, liveBase } = options;
    this.#toRecorded = new OriginMap(liveBase, recordedBase);
    this.#toLive = new OriginMap(recordedBase, liveBase);
    this.ignored = {
      params: [...ignored.params, ...recording.ignored.params],
      fields: [...ignored.fields, ...recording.ignored.fields],
    };
    for (const exchange of recording.exchanges) {
      const key = keyOf(exchange.request, this.ignored);
      const text = keyText(key);
      if (!this.#queues.has(text)) this.#queues.set(text, { key, exchanges: [], asked: 0 });
      this.#queues.get(text)!.exchanges.push(exchange);
    }
  }

  /** Looks a live request up among recorded ones, which are held by the text of their keys. */
  find<Found>(live: HeldRequest, among: Map<string, Found>): { found: Found | undefined; key: RequestKey } {
    const { method, headers, ...asked } = this.#toRecorded.request(live);
    const [url, body] = [this.#tokens.recordedText(asked.url), asked.body && this.#tokens.recordedBytes(asked.body)];
    const { secrets } = this.options;
    const contentType = headers["content-type"] ?? "";
    const asIs = keyOf({ method, url, contentType, body }, this.ignored);
    const redacted = keyOf(
      { method, url: secrets.requestUrl(url), contentType, body: body && secrets.requestBody(body, contentType) },
      this.ignored,
    );
    // Another tool's recording has nothing redacted.
    const wanted = keyText(redacted);
    const found = among.get(wanted) ?? among.get(keyText(asIs)) ??
      among.entries().find(([recorded]) => this.#tokens.bind(recorded, wanted))?.[1];
    return { found, key: redacted };
  }

  /** @returns Undefined for a request that was never answered. @throws {TabspecError} On a miss. */
  answer(live: HeldRequest): Answer | undefined {
    const [{ method }, headers] = [live, this.#toRecorded.headers(live.headers)];
    const { found, key } = this.find(live, this.#queues);
    if (!found) throw this.#miss(live, key);
    const queue = this.options.choosesByHeaders ? narrowed(found, headers) : found;

    const { exchanges } = queue;
    // How often a page polls, or finds a file in its cache, is a matter of timing. How often it changes something is not.
    if (queue.asked >= exchanges.length && !/^(GET|HEAD)$/.test(method) && !this.options.repeatsWrites) {
      throw this.refusal(live, `it was recorded ${plural(exchanges.length, "time")}, and this is one more`);
    }
    const turn = Math.min(queue.asked++, exchanges.length - 1);
    this.#tokens.bindHeaders(exchanges[turn]!.requestHeaders, headers);
    this.cues.give(cueName(method, exchanges[turn]!.request.url));
    if (exchanges[turn]!.outcome.kind !== "unknown") queue.lastKnown = exchanges[turn];
    const { outcome } = (method === "GET" && queue.lastKnown) || exchanges[turn]!;
    if (outcome.kind === "unknown") {
      const next = "Record it again, or answer this request with tab.route";
      throw this.refusal(live, `its response was not recorded (${outcome.reason})`, "", next);
    }
    if (outcome.kind === "reply") return { kind: "fulfill", by: "replay", reply: this.revive(outcome.reply) };
    if (outcome.kind === "broken") {
      return {
        kind: "abort",
        by: "replay",
        code: "failed",
        partial: { ...outcome.reply, ...this.revive(outcome.reply) },
      };
    }
    return outcome.kind === "failed" ? { kind: "abort", by: "replay", code: outcome.code } : undefined;
  }

  revive(recorded: Reply): Reply {
    const { secrets } = this.options;
    const restore = (text: string) => new TextDecoder().decode(secrets.restore(new TextEncoder().encode(text)));
    const reply = this.#toLive.reply(recorded);
    const headers = Object.entries(reply.headers).map(([name, value]) => [name, restore(this.#tokens.liveText(value))]);
    return {
      ...reply,
      headers: Object.fromEntries(headers),
      body: secrets.restore(this.#tokens.liveBytes(reply.body)),
    };
  }

  refusal(
    { method, url }: Pick<HeldRequest, "method" | "url">,
    reason: string,
    details = "",
    next = RECORD_AGAIN,
  ): TabspecError {
    const message = `Cannot replay ${method} ${
      clip(this.#toRecorded.text(url), 300)
    } from ${this.options.name}: ${reason}`;
    return Object.assign(new TabspecError(message + details, { next }), { name: "ReplayMissError" });
  }

  #miss(live: HeldRequest, key: RequestKey): TabspecError {
    const found = nearest(key, [...this.#queues.values()]);
    if (!found) return this.refusal(live, "the recording has no entries");
    const { method, url } = found.entry.exchanges[0]!.request;
    const { details, next } = adviceOn(`${method} ${clip(url, 300)}`, found.differences);
    return this.refusal(live, "it is not in the recording", details, next);
  }
}

/** What a miss says of the entry that is most like what was asked. */
export function adviceOn(entry: string, differences: Difference[]): { details?: string; next?: string } {
  const lines = [`Nearest entry: ${entry}`, ...differences.map(({ text }) => `  - ${text}`)];
  const flags = [...new Set(differences.map(({ flag }) => flag))];
  const next = flags.every(Boolean)
    ? `If that differs on every run, pass ${flags.join(" ")}. ${RECORD_AGAIN}`
    : undefined;
  return { details: `\n${lines.join("\n")}`, next };
}
