/** Whether a server's answer today is the one that a spec got. */
import type { Content } from "../../base/digest.ts";
import { clip } from "../../base/text.ts";
import type { Reply } from "../../tab/interception.ts";
import { Canonicalizer, type ReadBlob } from "../canonical.ts";
import type { ResponseRecord, SpecRecord } from "../record.ts";
import { cookiesSet, valueDigests } from "./cookies.ts";
import type { Question } from "./plan.ts";

/** An answer as a record would have it, without secrets, but with its cookies. */
export interface FreshReply extends Reply {
  content: Content;
}

export interface Mismatch {
  /** The first of these that differs. So with "body", all else is as it was. */
  part: "connection" | "status" | "header" | "body";
  /** The end of a sentence about the request, such as "now answers 500, not 200". */
  what: string;
}

const OF_TRANSPORT = /^(:|(content-(encoding|length)|transfer-encoding|connection|keep-alive|alt-svc|via)$)/;
/** These say when and by whom an answer was made. Any other header may change what a page does. */
const OF_THE_MOMENT = new RegExp(
  "^(date|age|expires|etag|last-modified|server-timing|traceparent|tracestate|cf-ray|cf-cache-status|" +
    "x-(runtime|response-time|cache|cache-hits|served-by|timer|amz-cf-id|amz-cf-pop|vercel-id)|" +
    "(.*-)?(request|trace|correlation)-?id)$",
);

function isRefusal(status: number): boolean {
  return status === 401 || status === 403 || (status >= 300 && status < 400);
}

/** Whether a header can change what a page does. Cookies are compared apart from the rest. */
export function changesBehaviour(name: string): boolean {
  return name !== "set-cookie" && !OF_TRANSPORT.test(name) && !OF_THE_MOMENT.test(name);
}

export function headerValue(headers: Record<string, string>, name: string): string {
  const items = (headers[name] ?? "").split(/\n|, */);
  // We accept other encodings than a browser does.
  return (name === "vary" ? items.filter((item) => !/^accept-encoding$/i.test(item)) : items).join(", ");
}

export class Comparison {
  readonly canonical: Canonicalizer;
  readonly #fresh = new Map<string, Uint8Array>();

  /** @param code The spec's. A header that it names always counts. */
  constructor(spec: SpecRecord, readBlob: ReadBlob, readonly code: string) {
    this.canonical = new Canonicalizer(spec, async (digest) => this.#fresh.get(digest) ?? await readBlob(digest));
  }

  async mismatch(question: Question, recorded: ResponseRecord, fresh: FreshReply): Promise<Mismatch | undefined> {
    if (fresh.status !== recorded.status) {
      if (question.isSignedOut && isRefusal(fresh.status)) return undefined;
      return { part: "status", what: `now answers ${fresh.status}, not ${recorded.status}` };
    }
    const what = this.#otherHeader(recorded, fresh) ??
      (question.isSignedOut ? undefined : this.#otherCookie(question, recorded, fresh));
    if (what) return { part: "header", what };
    return await this.#isSameBody(recorded, fresh) ? undefined : { part: "body", what: "has changed" };
  }

  #counts(name: string): boolean {
    if (!OF_THE_MOMENT.test(name)) return changesBehaviour(name);
    return /header/i.test(this.code) && new RegExp(`["'\`.]${RegExp.escape(name)}\\b`, "i").test(this.code);
  }

  #otherHeader(recorded: ResponseRecord, fresh: FreshReply): string | undefined {
    for (const name of new Set([...Object.keys(recorded.headers), ...Object.keys(fresh.headers)])) {
      const [then, now] = [headerValue(recorded.headers, name), headerValue(fresh.headers, name)];
      if (then === now || !this.#counts(name)) continue;
      if (this.canonical.header(name, then, recorded) === this.canonical.header(name, now, recorded)) continue;
      return `now has the header ${name} as ${JSON.stringify(clip(now, 80))}, not ${JSON.stringify(clip(then, 80))}`;
    }
  }

  #otherCookie({ readable }: Question, recorded: ResponseRecord, fresh: FreshReply): string | undefined {
    const [then, now] = [cookiesSet(recorded.headers), cookiesSet(fresh.headers)];
    if (then.map(({ terms }) => terms).sort().join() !== now.map(({ terms }) => terms).sort().join()) {
      return "now sets other cookies";
    }
    const digests = valueDigests(now, recorded, this.canonical);
    const name = Object.keys(readable).find((name) => readable[name] !== digests[name]);
    return name === undefined ? undefined : `now sets the cookie ${name} to another value`;
  }

  async #isSameBody(recorded: ResponseRecord, { content, body, headers }: FreshReply): Promise<boolean> {
    if ("missing" in recorded.body || recorded.body.digest === content.digest) return true;
    this.#fresh.set(content.digest, body);
    const now = await this.canonical.exchange({ ...recorded, headers, body: content });
    return now.body === (await this.canonical.exchange(recorded)).body;
  }
}
