/** The parts of a record that count as evidence, without what varies between runs. See docs/reference/evidence.md. */
import { canonicalText } from "../base/canonical_json.ts";
import { identify } from "../base/digest.ts";
import type { Json } from "../base/value_codec.ts";
import type { Topic } from "../protocol/traits.ts";
import { isAsset } from "../tab/assets.ts";
import { type ResponseRecord, type SpecRecord, type StepRecord, unrepeatedId } from "./record.ts";
import { fromBinary, toBinary } from "./redaction/encodings.ts";
import { hasTags, withoutTags } from "./redaction/placeholders.ts";
import { topicOf } from "./step_traits.ts";
import { type Place, Volatile, type VolatileRule } from "./volatile.ts";

export type ReadBlob = (digest: string) => Promise<Uint8Array>;

export interface CanonicalStep {
  call: string;
  on: string | null;
  args: Json[];
  result: Json;
  failed: boolean;
}

export interface CanonicalExchange {
  method: string;
  url: string;
  requestBody: string | null;
  status: number;
  body: string | null;
}

export interface CountedExchange {
  record: ResponseRecord;
  exchange: CanonicalExchange;
}

export interface CountedStep {
  record: StepRecord;
  step: CanonicalStep;
}

/** What stands for a call's name in a rule about the spec's value. */
export const RETURN = "return";

export type BodyPart = "body" | "requestBody";

export function contentTypeOf({ headers, requestHeaders }: ResponseRecord, part: BodyPart): string {
  return (part === "body" ? headers : requestHeaders)["content-type"] ?? "";
}

export function isForm(contentType: string): boolean {
  return /^multipart\/|x-www-form-urlencoded/i.test(contentType);
}

type Fields = Record<string, Json>;

function isFields(value: Json): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function pick(value: Json, ...names: string[]): Json {
  return isFields(value)
    ? Object.fromEntries(names.filter((name) => name in value).map((name) => [name, value[name]!]))
    : null;
}

/** A response that a navigation gave. Its status counts under `network`, since not every driver can see it. */
function landing(result: Json): Json {
  return isFields(result) ? pick(result.value ?? null, "url") : null;
}

/** What counts of a call's result, by what the call is about. Of any other call, all of it does. */
const COUNTED: { [topic in Topic]?: (result: Json) => Json } = {
  picture: (result) => isFields(result) && "mimeType" in result ? pick(result, "mimeType") : null,
  observation: (result) => pick(result, "url", "title", "elements"),
  tabState: (result) => pick(result, "url", "title"),
  box: (result) => result !== null,
  snapshot: (result) => typeof result === "string" ? result.replace(/ \[box=[-\d,]+\]/g, "") : result,
  cookies: (result) => Array.isArray(result) ? result.map((cookie) => pick(cookie, "name", "value", "path")) : result,
  version: () => null,
  history: () => null,
  destination: landing,
  navigation: landing,
};

/** Our own results, known by their keys when a script returns one. */
const OUR_SHAPES = new Map<string, Topic>([
  ["bytes dest height mimeType width", "picture"],
  ["elements scroll title url viewport", "observation"],
  ["targetId title url viewport", "tabState"],
]);

function rulesOf(spec: SpecRecord): VolatileRule[] {
  const { settings, ignored } = spec.context;
  const applies = (rule: VolatileRule) =>
    typeof rule === "string" || !rule.spec || [rule.spec].flat().includes(unrepeatedId(spec));
  return [
    ...ignored?.params.map((param) => ({ param })) ?? [],
    ...ignored?.fields.map((field) => ({
      json: field.includes(".") ? field.replaceAll(".", ".**.") : `**.${field}`,
    })) ?? [],
    ...settings.volatile?.filter(applies) ?? [],
  ];
}

/** What the browser asked for itself is left out too. */
function isFinished({ byBrowser, type, status, body }: ResponseRecord): boolean {
  return status > 0 && !byBrowser && type !== "preflight" && !("missing" in body && body.missing === "incomplete");
}

function byLineAndContent(a: CountedStep, b: CountedStep): number {
  const [left, right] = [a, b].map(({ step }) => canonicalText(step));
  return (a.record.line ?? 0) - (b.record.line ?? 0) || (left! < right! ? -1 : 1);
}

/** Rewrites a spec's texts so that they are the same in any folder and on any port. */
export class Canonicalizer {
  readonly #placeholders: Map<string, string>;
  readonly #anyPlaceholder: RegExp | undefined;
  readonly #volatile: Volatile;

  constructor(readonly spec: SpecRecord, readonly readBlob: ReadBlob) {
    const spellings = (text: string) => [text, encodeURI(text), encodeURIComponent(text)];
    this.#placeholders = new Map(
      Object.entries(spec.context.placeholders).flatMap(([text, name]) =>
        spellings(text.toWellFormed()).map((each) => [each, name])
      ),
    );
    const texts = [...this.#placeholders.keys()].sort((a, b) => b.length - a.length).map(RegExp.escape);
    // A path counts only as a whole: a workspace at /app must not change /application or a URL's /app.
    const bounded = texts.map((text) => text.startsWith("\\/") ? `(?<![\\w.}-])${text}(?![\\w.-])` : `${text}(?!\\d)`);
    this.#anyPlaceholder = texts.length ? new RegExp(bounded.join("|"), "g") : undefined;
    this.#volatile = new Volatile(rulesOf(spec));
  }

  /** A server knows nothing of our folders, so in a body what looks like one is just text. */
  #withPlaceholders(text: string, kind: "body" | "other" = "other"): string {
    const replace = (found: string) =>
      kind === "body" && /^(\/|%2F)/.test(found) ? found : this.#placeholders.get(found)!;
    return this.#anyPlaceholder ? text.replace(this.#anyPlaceholder, replace) : text;
  }

  #placeOf({ url, type }: Place): Place {
    return { url: this.#withPlaceholders(url), type };
  }

  /** Any text but a body or a header. @param call The call of the step that has it. */
  text(text: string, call?: string): string {
    return this.#volatile.text(this.#withPlaceholders(text), call).toWellFormed();
  }

  /** No digest has headers, but they count when a live server is asked again. */
  header(name: string, value: string, response: Place): string {
    return this.#volatile.header(name, this.#withPlaceholders(value), this.#placeOf(response));
  }

  value(value: Json, call: string): Json {
    if (typeof value === "string") return this.text(value, call);
    if (typeof value === "number" && this.spec.context.settings.volatile?.length) {
      return this.text(`${value}`, call) === `${value}` ? value : this.text(`${value}`, call);
    }
    if (Array.isArray(value)) return value.map((item) => this.value(item, call));
    if (!isFields(value)) return value;
    const shape = call === RETURN ? OUR_SHAPES.get(Object.keys(value).sort().join(" ")) : undefined;
    const fields = shape ? COUNTED[shape]!(value) as Fields : value;
    // Two keys that became the same would hide a value.
    const keys = Object.keys(fields);
    const rewritten = keys.map((key) => this.text(key, call));
    const names = new Set(rewritten).size === keys.length ? rewritten : keys.map((key) => key.toWellFormed());
    return Object.fromEntries(keys.map((key, i) => [names[i], this.value(fields[key]!, call)]));
  }

  async #inlined(value: Json): Promise<Json> {
    if (!isFields(value) || value.$type !== "blob") return value;
    return JSON.parse(new TextDecoder().decode(await this.readBlob((value.value as { digest: string }).digest)));
  }

  async step(step: StepRecord): Promise<CanonicalStep> {
    const { call, on, args, result, error } = step;
    const topic = topicOf(step);
    const counted = topic && COUNTED[topic];
    const whole = await this.#inlined(result);
    return {
      call,
      on: on === undefined ? null : this.text(on, call),
      args: await Promise.all(args.map(async (arg) => this.value(await this.#inlined(arg), call))),
      result: error === undefined ? this.value(counted ? counted(whole) : whole, call) : null,
      failed: error !== undefined,
    };
  }

  /** The steps in the order in which they count: as they began, except among the branches of a `Promise.all`. */
  async orderedSteps(): Promise<CountedStep[]> {
    const stretches: CountedStep[][] = [];
    for (const [i, record] of this.spec.steps.entries()) {
      if (!record.inBranch || !this.spec.steps[i - 1]?.inBranch) stretches.push([]);
      stretches.at(-1)!.push({ record, step: await this.step(record) });
    }
    return stretches.flatMap((stretch) => stretch.sort(byLineAndContent));
  }

  get outcome(): { value: Json; status: string } {
    return { value: this.value(this.spec.value, RETURN), status: this.spec.status };
  }

  async steps(): Promise<{ steps: CanonicalStep[]; value: Json; status: string }> {
    return { steps: (await this.orderedSteps()).map(({ step }) => step), ...this.outcome };
  }

  /** The text of a body, as it counts. */
  bodyText(text: string, response: Place, isForm = false): string {
    return this.#volatile.body(this.#withPlaceholders(text, "body"), this.#placeOf(response), isForm).toWellFormed();
  }

  /** A body as it counts: UTF-8 text is rewritten, and a form's random boundary is replaced. */
  async body(response: ResponseRecord, part: BodyPart): Promise<Uint8Array | undefined> {
    const body = response[part];
    if (!body || "missing" in body) return undefined;
    const contentType = contentTypeOf(response, part);
    let bytes = await this.readBlob(body.digest);
    const boundary = /^multipart\/.*boundary="?([^";]+)/i.exec(contentType)?.[1];
    if (boundary) bytes = fromBinary(toBinary(bytes).replaceAll(boundary, "{boundary}"));
    let text: string;
    try {
      text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      return hasTags(bytes) ? fromBinary(withoutTags(toBinary(bytes))) : bytes;
    }
    const rewritten = this.bodyText(withoutTags(text), response, isForm(contentType));
    return rewritten === text ? bytes : new TextEncoder().encode(rewritten);
  }

  async exchange(response: ResponseRecord): Promise<CanonicalExchange> {
    const digestOf = async (part: BodyPart) => {
      const [body, bytes] = [response[part], await this.body(response, part)];
      if (!body || "missing" in body) return body?.missing ?? null;
      return bytes === await this.readBlob(body.digest) ? body.digest : identify(bytes!).digest;
    };
    return {
      method: response.method,
      url: this.text(response.url),
      requestBody: await digestOf("requestBody"),
      status: response.status,
      body: await digestOf("body"),
    };
  }

  /** The exchanges of the `network` digest. */
  async counted(): Promise<CountedExchange[]> {
    const all: (CountedExchange & { isRepeat: boolean })[] = [];
    const latest = new Map<string, CountedExchange>();
    for (const record of this.spec.responses.filter(isFinished)) {
      const isReplayedRead = record.answeredBy === "replay" && record.method === "GET" && record.type !== "document";
      if (isReplayedRead && this.spec.context.ignored?.reads) continue;
      const counts = this.#volatile.counts(this.#placeOf(record));
      // Where repeats do not count, it may be the only whole answer: the next page had the file in its cache.
      if (record.timing === "leaving" && !(counts === "once" && isAsset(record) && "digest" in record.body)) continue;
      // A 304 repeats an earlier answer.
      if (counts === "never" || (counts && record.status === 304)) continue;
      const exchange = await this.exchange(record);
      if (counts === "last") latest.set(`${exchange.method} ${exchange.url}`, { record, exchange });
      else all.push({ record, exchange, isRepeat: counts === "once" || record.timing === "poll" });
    }
    // A recording is an input, and decides what a poll is told next. Timing decides only how far the page gets in it.
    const keyOf = ({ record, exchange }: CountedExchange) =>
      canonicalText(record.answeredBy === "replay" ? [exchange.method, exchange.url, exchange.requestBody] : exchange);
    const seen = new Set(all.filter(({ isRepeat }) => !isRepeat).map(keyOf));
    const kept = all.filter((each) => !each.isRepeat || (!seen.has(keyOf(each)) && seen.add(keyOf(each))));
    return [...kept, ...latest.values()];
  }
}
