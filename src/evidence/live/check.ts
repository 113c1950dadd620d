/** Holds what a spec read from live servers against what they answer now. */
import { asText } from "../../base/text.ts";
import { isAsset } from "../../tab/assets.ts";
import type { HeldRequest } from "../../tab/interception.ts";
import type { ReadBlob } from "../canonical.ts";
import type { ResponseRecord, SpecRecord } from "../record.ts";
import { HIDDEN, TYPED } from "../redaction/placeholders.ts";
import type { Answer, Asker } from "./asker.ts";
import { Comparison, type FreshReply, type Mismatch } from "./compare.ts";
import { cookiesSet } from "./cookies.ts";
import { describeRequest, type LivePlan, type Question } from "./plan.ts";
import { Renewals } from "./renewals.ts";

/** How long a chain of answers may be, in which each gives a volatile value that the next request needs. */
const MAX_ROUNDS = 6;
/** Unless its Vary says so, an asset is the same for every page and visitor. */
const OF_THE_VISIT = ["referer", "cookie"];

export interface LiveDifference extends Mismatch {
  /** Absent if no answer came. */
  fresh?: FreshReply;
  /** The whole sentence, such as "GET http://shop.test/ has changed". */
  message: string;
}

export interface LiveAnswer {
  recorded: ResponseRecord;
  /** Absent if the answer is the one that the spec got. */
  difference?: LiveDifference;
  /** Makes the same request of another URL, as for a file that was renamed. */
  askAt(url: string): Promise<LiveDifference | undefined>;
}

export interface LiveEvidence {
  spec: SpecRecord;
  plan: LivePlan;
  readBlob: ReadBlob;
  /** The spec's, if it is known. */
  code?: string;
}

interface Finding {
  request: HeldRequest;
  answer: Answer;
  mismatch: Mismatch | undefined;
}

function sharedAcross(recorded: ResponseRecord): string[] {
  const { vary = "", "set-cookie": setCookie } = recorded.headers;
  if (!isAsset(recorded) || setCookie || vary.includes("*")) return [];
  return OF_THE_VISIT.filter((name) => !vary.toLowerCase().includes(name));
}

class LiveCheck {
  readonly #comparison: Comparison;
  readonly #renewals: Renewals;
  readonly #findings = new Map<number, Promise<Finding>>();

  constructor(readonly evidence: LiveEvidence, readonly asker: Asker) {
    this.#comparison = new Comparison(evidence.spec, evidence.readBlob, evidence.code ?? "");
    this.#renewals = new Renewals(this.#comparison.canonical);
  }

  async answers(): Promise<LiveAnswer[]> {
    const { questions } = this.evidence.plan;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const before = new Map(this.#findings);
      await this.#askAll(before);
      if (!(await this.#unsettled()).length) break;
    }
    const unsettled = await this.#unsettled();
    return await Promise.all(questions.map(async (question) => {
      const finding = await this.#findings.get(question.index)!;
      const restless: Mismatch = { part: "connection", what: "depends on values that keep changing" };
      return {
        recorded: this.#recorded(question),
        difference: differenceIn(unsettled.includes(question) ? { ...finding, mismatch: restless } : finding),
        askAt: (url) => this.#askAt(question, finding.request, url),
      };
    }));
  }

  /** Each request waits for the page before it, which gives most of the values that it needs. */
  async #askAll(before: Map<number, Promise<Finding>>): Promise<void> {
    let page: Promise<unknown> = Promise.resolve();
    for (const question of this.evidence.plan.questions) {
      const finding = page.then(async () => {
        const [request, known] = [await this.#requestFor(question), await before.get(question.index)];
        return known && isSameRequest(known.request, request) ? known : await this.#find(question, request);
      });
      this.#findings.set(question.index, finding);
      if (this.#recorded(question).type === "document") page = finding;
    }
    await Promise.all(this.#findings.values());
  }

  /** The questions that were asked with a value that a later answer has renewed. */
  async #unsettled(): Promise<Question[]> {
    const unsettled = [];
    for (const question of this.evidence.plan.questions) {
      const { request } = await this.#findings.get(question.index)!;
      if (!isSameRequest(request, await this.#requestFor(question))) unsettled.push(question);
    }
    return unsettled;
  }

  #recorded({ index }: Question): ResponseRecord {
    return this.evidence.spec.responses[index]!;
  }

  async #requestFor(question: Question): Promise<HeldRequest> {
    const { method, url, type, requestHeaders: { cookie: _, ...recorded } } = this.#recorded(question);
    const kept = Object.entries(recorded).filter(([, value]) => !value.includes(HIDDEN) && !value.includes(TYPED));
    const headers = Object.fromEntries(kept.map(([name, value]) => [name, this.#renewals.apply(value)]));
    const cookies = [...question.preferences];
    for (const [name, source] of question.cookies) {
      const { answer } = await this.#findings.get(source)!;
      const cookie = typeof answer === "string"
        ? undefined
        : cookiesSet(answer.headers).findLast((set) => set.name === name);
      if (cookie) cookies.push(cookie.pair);
    }
    if (cookies.length) headers.cookie = cookies.join("; ");
    // A renewed value never leads to another server.
    const [, origin, rest] = /^(\w+:\/\/[^/?#]*)([^#]*)/.exec(url)!;
    return { method, url: origin + this.#renewals.apply(rest!), type, headers };
  }

  async #find(question: Question, request: HeldRequest): Promise<Finding> {
    const recorded = this.#recorded(question);
    const answer = await this.asker.ask(request, sharedAcross(recorded));
    if (typeof answer === "string") {
      return { request, answer, mismatch: { part: "connection", what: `gets no answer (${answer})` } };
    }
    const mismatch = await this.#comparison.mismatch(question, recorded, answer);
    if (!mismatch && answer.status === recorded.status) await this.#learn(recorded, answer);
    return { request, answer, mismatch };
  }

  async #learn({ headers, body }: ResponseRecord, fresh: FreshReply): Promise<void> {
    this.#renewals.learn(headers.location ?? "", fresh.headers.location ?? "");
    if ("missing" in body || body.digest === fresh.content.digest) return;
    this.#renewals.learn(asText(await this.evidence.readBlob(body.digest)) ?? "", asText(fresh.body) ?? "");
  }

  async #askAt(question: Question, request: HeldRequest, url: string): Promise<LiveDifference | undefined> {
    const isSameServer = URL.parse(url)?.origin === new URL(request.url).origin;
    if (isSameServer) return differenceIn(await this.#find(question, { ...request, url }));
    const moved: Mismatch = { part: "connection", what: "has moved to another server" };
    return differenceIn({ request, answer: moved.what, mismatch: moved });
  }
}

function differenceIn({ request, answer, mismatch }: Finding): LiveDifference | undefined {
  const fresh = typeof answer === "string" ? undefined : answer;
  return mismatch && { ...mismatch, fresh, message: `${describeRequest(request)} ${mismatch.what}` };
}

function isSameRequest(a: HeldRequest, b: HeldRequest): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** In the order of the spec's requests. It says nothing of the plan's gaps, which are for the caller to weigh. */
export function askAgain(evidence: LiveEvidence, asker: Asker): Promise<LiveAnswer[]> {
  return new LiveCheck(evidence, asker).answers();
}
