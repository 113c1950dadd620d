/** Which of two records' requests belong together, and how they differ. */
import { asText } from "../base/text.ts";
import type { BodyPart, CanonicalExchange, Canonicalizer } from "./canonical.ts";
import { canonicalText } from "../base/canonical_json.ts";
import { maskNoise, withoutNoise } from "./likely_noise.ts";
import { takePairs } from "./pairs.ts";
import type { ResponseRecord } from "./record.ts";

/** Two versions of some content. A text is absent where the content is not text. */
export type Texts = [string | undefined, string | undefined];

export interface ResponseDifference {
  /** A side is absent if that run made no such request. */
  sides: [CanonicalExchange | undefined, CanonicalExchange | undefined];
  /** Where more than noise differs in them, the noise is masked. */
  requestBodies?: Texts;
  bodies?: Texts;
  /** Nothing differs but what looks volatile, or how often the same was asked. */
  isNoise: boolean;
}

interface Fetched {
  record: ResponseRecord;
  exchange: CanonicalExchange;
  side: Canonicalizer;
}

const maskedRequest = ({ exchange }: Fetched) => `${exchange.method} ${maskNoise(exchange.url)}`;

/** Ways in which two requests may be the same one, the surest first. */
const KINSHIPS: ((fetched: Fetched) => string)[] = [
  ({ exchange }) => `${exchange.method} ${exchange.url}`,
  maskedRequest,
  // A bundler puts a hash of the content into a file's name.
  (fetched) => maskedRequest(fetched).replace(/[?#].*/s, "").replace(/[.-][\w-]{8}(?=(\.chunk)?\.(m?js|css)$)/, ""),
];

async function textOf({ side, record }: Fetched, part: BodyPart): Promise<string | undefined> {
  return asText(await side.body(record, part));
}

async function comparePair(a: Fetched, b: Fetched): Promise<ResponseDifference> {
  const compare = async (part: BodyPart): Promise<{ whole?: Texts; real?: Texts }> => {
    if (a.exchange[part] === b.exchange[part]) return {};
    const whole: Texts = [await textOf(a, part), await textOf(b, part)];
    if (whole[0] === undefined || whole[1] === undefined) return { whole, real: whole };
    const masked = withoutNoise(whole[0], whole[1]);
    return { whole, real: masked[0] === masked[1] ? undefined : masked };
  };
  const [sent, got] = [await compare("requestBody"), await compare("body")];
  const isNoise = !sent.real && !got.real && a.exchange.status === b.exchange.status &&
    maskedRequest(a) === maskedRequest(b);
  const shown = isNoise ? "whole" : "real";
  return { sides: [a.exchange, b.exchange], requestBodies: sent[shown], bodies: got[shown], isNoise };
}

/** A read that the other side made too, with a like answer. A write that is sent once more is never noise. */
async function isRepeat(one: Fetched, others: Fetched[]): Promise<boolean> {
  if (!["GET", "HEAD"].includes(one.exchange.method) && one.record.type !== "ping") return false;
  for (const other of others) if ((await comparePair(one, other)).isNoise) return true;
  return false;
}

/** A changed status first, then changed content, then what only one side asked for. */
function rankOf({ sides: [a, b] }: ResponseDifference): number {
  return !a || !b ? ((a ?? b)!.status >= 400 ? 1 : 3) : a.status !== b.status ? 0 : 2;
}

export async function compareResponses(sides: Canonicalizer[]): Promise<ResponseDifference[]> {
  const fetchedBy = async (side: Canonicalizer) => (await side.counted()).map((each) => ({ ...each, side }));
  const all = await Promise.all(sides.map(fetchedBy)) as [Fetched[], Fetched[]];
  const rest: typeof all = [...all];
  // What both have, in whatever order, is no difference.
  takePairs(rest, ({ exchange }) => canonicalText(exchange));
  const found: ResponseDifference[] = [];
  for (const [a, b] of KINSHIPS.flatMap((keyOf) => takePairs(rest, keyOf))) found.push(await comparePair(a, b));
  for (const [i, lone] of rest.entries()) {
    const others = Map.groupBy(all[1 - i]!, maskedRequest);
    for (const one of lone) {
      const isNoise = await isRepeat(one, others.get(maskedRequest(one)) ?? []);
      found.push({ sides: i ? [undefined, one.exchange] : [one.exchange, undefined], isNoise });
    }
  }
  return found.sort((a, b) => rankOf(a) - rankOf(b));
}
