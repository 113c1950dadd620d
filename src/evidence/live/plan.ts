/** Which of a spec's dealings with live servers can be checked by asking again. See docs/reference/evidence.md. */
import * as z from "zod";
import { clip } from "../../base/text.ts";
import { isAsset } from "../../tab/assets.ts";
import { Canonicalizer } from "../canonical.ts";
import { type ResponseRecord, type SpecRecord, wasCutOff } from "../record.ts";
import { withCredentials } from "../redaction/headers.ts";
import { HIDDEN, TYPED } from "../redaction/placeholders.ts";
import { cookiesSent, cookiesSet, isPreference, valueDigests } from "./cookies.ts";

const question = z.object({
  /** Among the spec's `responses`. */
  index: z.number(),
  /** The cookies to send, each with the index of the earlier question whose answer sets it. */
  cookies: z.array(z.tuple([z.string(), z.number()])),
  /** The cookies that a page or the spec set by itself, as `name=value`. */
  preferences: z.array(z.string()),
  /** By name, the digest of each cookie that the answer set and the spec could read. */
  readable: z.record(z.string(), z.string()),
  /** It is asked without a credential that it had, so a refusal says nothing. */
  isSignedOut: z.boolean(),
});

/** Something that asking again cannot check. */
const gap = z.object({
  url: z.string(),
  kind: z.enum(["write", "beacon", "socket", "unasked", "unseen"]),
  /** A clause, such as "it sent POST http://shop.test/cart". */
  why: z.string(),
});

/** It holds no credential, and so may be stored. */
export const livePlanSchema = z.object({ questions: z.array(question), gaps: z.array(gap) });

export type LivePlan = z.infer<typeof livePlanSchema>;
export type Question = z.infer<typeof question>;
export type Gap = z.infer<typeof gap>;

export function isSafe({ method }: Pick<ResponseRecord, "method">): boolean {
  return method === "GET" || method === "HEAD";
}

export function describeRequest({ method, url }: Pick<ResponseRecord, "method" | "url">): string {
  return `${method} ${clip(url, 120)}`;
}

/** Whether the spec may have changed a server's state. */
export function hasWritten({ gaps }: LivePlan): boolean {
  return gaps.some(({ kind }) => kind === "write" || kind === "socket" || kind === "unseen");
}

/** What a browser fetches for itself is known only by its looks, so nothing but the usual icon is let off. */
function isUnseenByPage({ byBrowser, url }: ResponseRecord): boolean {
  return !!byBrowser && url.endsWith("/favicon.ico");
}

/** Whether the record has all that the page got. Browsers read no body of a redirect, or of an asset that is refused. */
function isWhole(response: ResponseRecord): boolean {
  const { status, body } = response;
  return status > 0 && (!("missing" in body) || body.missing === "redirect" || (status >= 400 && isAsset(response)));
}

function isStream({ type, headers }: ResponseRecord): boolean {
  return type === "eventsource" || /^text\/event-stream/i.test(headers["content-type"] ?? "");
}

/** The browser adds Accept to all that it sends, so a request without one was answered from its memory. */
function isFromBrowserCache({ type, status, requestHeaders }: ResponseRecord): boolean {
  return type !== "api" && (status === 304 || !requestHeaders.accept);
}

function hasHiddenValue({ url, requestHeaders: { cookie: _, referer: __, ...headers } }: ResponseRecord): boolean {
  return [url, ...Object.values(headers)].some((text) => text.includes(HIDDEN) || text.includes(`.${TYPED}__`));
}

class Planner {
  readonly plan: LivePlan = { questions: [], gaps: [] };
  /** The origins whose state the spec may have changed so far. */
  readonly #written = new Set<string>();
  /** By `name=value`, the question whose answer set that cookie last. */
  readonly #setBy = new Map<string, number>();
  readonly #whole: Set<string>;
  readonly #seen = new Set<string>();
  readonly #canonical: Canonicalizer;

  constructor(spec: SpecRecord, readonly seesAllCookies: boolean) {
    this.#canonical = new Canonicalizer(spec, () => Promise.reject(new Error("A plan reads no body")));
    this.#whole = new Set(spec.responses.filter(isWhole).map((response) => this.#nameOf(response)));
  }

  #nameOf({ method, url }: ResponseRecord): string {
    return `${method} ${this.#canonical.text(url)}`;
  }

  addGap(url: string, kind: Gap["kind"], why: string): void {
    if (!this.plan.gaps.some((known) => known.why === why)) this.plan.gaps.push({ url, kind, why });
  }

  add(response: ResponseRecord, index: number): void {
    const { url, type, method } = response;
    const request = describeRequest(response);
    const origin = new URL(url).origin;
    const unasked = (why: string) => this.addGap(url, "unasked", why);
    if (type === "preflight") return unasked(`its request to ${clip(url, 120)} needed a preflight`);
    if (!isSafe(response)) {
      // No page sees what a beacon brings about, so what follows one is still asked.
      if (type !== "ping") this.#written.add(origin);
      return this.addGap(url, type === "ping" ? "beacon" : "write", `it sent ${request}`);
    }
    if (isStream(response)) return unasked(`it listened to the event stream ${clip(url, 120)}`);
    if (wasCutOff(response)) return;
    if (!isWhole(response)) {
      // As the last of its polls.
      return this.#whole.has(this.#nameOf(response)) ? undefined : unasked(`it has no whole answer to ${request}`);
    }
    if (this.#seen.has(`${method} ${url}`) && isFromBrowserCache(response)) return;
    this.#seen.add(`${method} ${url}`);

    const sent = cookiesSent(withCredentials(response.requestHeaders));
    const own = sent.filter(({ pair }) => !this.#setBy.has(pair));
    const isAfterWrite = this.#written.has(origin);
    const foreign = own.find((cookie) => isAfterWrite || !isPreference(cookie));
    const credential = foreign ? `the cookie ${foreign.name}` : hasHiddenValue(response) && "a credential";
    if (isAfterWrite) unasked(`${request} followed a write`);
    else if (credential) unasked(`${request} had ${credential}, which no safe request gives`);
    if ((isAfterWrite || credential) && (!isAsset(response) || url.includes(`.${TYPED}__`))) return;

    const set = cookiesSet(withCredentials(response.headers));
    this.plan.questions.push({
      index,
      cookies: sent.flatMap(({ name, pair }) => this.#setBy.has(pair) ? [[name, this.#setBy.get(pair)!]] : []),
      preferences: isAfterWrite ? [] : own.filter(isPreference).map(({ pair }) => pair),
      readable: valueDigests(
        set.filter(({ isHttpOnly }) => this.seesAllCookies || !isHttpOnly),
        response,
        this.#canonical,
      ),
      isSignedOut: !!credential,
    });
    for (const { pair } of set) this.#setBy.set(pair, index);
  }
}

/**
 * A record that was just made still knows its cookies' values, and gives an exact plan. Of one that was read from disk,
 * cookies are matched by name alone.
 *
 * @param code The spec's, which tells whether it may look at cookies that pages cannot.
 */
export function planLiveCheck(spec: SpecRecord, code = ""): LivePlan {
  const { site, replay } = spec.context.settings;
  // A driver that sees all traffic also keeps a replay from every server.
  if (replay && spec.coverage?.fetch === "full") return { questions: [], gaps: [] };
  const ours = site || replay ? spec.baseUrl : undefined;
  const isLive = (url: string) => /^(https?|wss?):/.test(url) && !(ours && url.startsWith(ours));
  const planner = new Planner(spec, spec.steps.some(({ about }) => about === "cookies") || /set-cookie/i.test(code));

  const live = [...spec.responses.entries()].filter(([, response]) =>
    isLive(response.url) && !response.answeredBy && !isUnseenByPage(response)
  );
  const isPartlySeen = Object.values(spec.coverage ?? {}).some((seen) => seen !== "full");
  if (isPartlySeen) {
    // `unrecorded` leaves out the base URL, so where documents go unseen it may have been reached.
    const base = spec.coverage?.documents === "urls" ? [spec.baseUrl ?? ""] : [];
    const urls = [...live.map(([, { url }]) => url), ...spec.downloads.map(({ url }) => url), ...spec.unrecorded];
    const url = [...urls, ...base].find(isLive);
    if (url) planner.addGap(url, "unseen", `this driver sees only part of the traffic with ${clip(url, 120)}`);
    return planner.plan;
  }
  for (const [index, response] of live) {
    const { url, fromServiceWorker } = response;
    if (!fromServiceWorker) planner.add(response, index);
    else planner.addGap(url, "unasked", `a service worker answered ${describeRequest(response)}`);
  }
  for (const url of spec.unrecorded.filter(isLive)) {
    if (url.startsWith("ws")) planner.addGap(url, "socket", `it opened a WebSocket to ${url}`);
    else planner.addGap(url, "write", `it reached ${url} in a way that is not recorded`);
  }
  for (const { url } of spec.downloads) {
    if (isLive(url)) planner.addGap(url, "unasked", `it downloaded ${clip(url, 120)}`);
  }
  return planner.plan;
}
