/** What differs between two runs of one spec, as rules that would cover it and as what no rule should. */
import { canonicalText } from "../../base/canonical_json.ts";
import { asText, clip, plural } from "../../base/text.ts";
import type { Json } from "../../base/value_codec.ts";
import { isAsset } from "../../tab/assets.ts";
import { type Canonicalizer, contentTypeOf, type CountedExchange, isForm, RETURN } from "../canonical.ts";
import { maskNoise } from "../likely_noise.ts";
import { changesBehaviour, headerValue } from "../live/compare.ts";
import { cookiesSet } from "../live/cookies.ts";
import { isSafe } from "../live/plan.ts";
import { takePairs } from "../pairs.ts";
import { withCredentials } from "../redaction/headers.ts";
import { type PlacedRule, placeOf, VOLATILE } from "../volatile.ts";
import { literally, narrowRules, type Samples, type TextKind } from "./narrow_rules.ts";

/** With a rule, it is a proposal. */
export interface Variation {
  what: string;
  samples: Samples;
  rule?: PlacedRule;
}

type Sides = [Canonicalizer, Canonicalizer];
type Fetched = CountedExchange & { sent: string };

const requestOf = ({ exchange }: CountedExchange) => `${exchange.method} ${exchange.url}`;

/** Ways in which two requests may be the same one, the surest first. */
const KINSHIPS: ((fetched: Fetched) => string)[] = [
  ({ exchange }) => canonicalText(exchange),
  (fetched) => `${requestOf(fetched)} ${maskNoise(fetched.sent)}`,
  requestOf,
  (fetched) => maskNoise(requestOf(fetched)),
  // Two files, such as icon1.svg and icon2.svg, are not one with an id in its name.
  (fetched) =>
    requestOf(fetched).replace(isAsset(fetched.record) ? /(?<==)[^&]*\d[^&]*/g : /(?<=[/=])[^/?&=]*\d[^/?&]*/g, ""),
];

/** A pattern for the URL's path, which any value that a rule hides in it fits. */
function urlPatternOf({ exchange }: CountedExchange): string {
  return placeOf(exchange.url).replaceAll(VOLATILE, "*");
}

function counting(fetched: CountedExchange, counts: PlacedRule["counts"]): PlacedRule {
  return { url: urlPatternOf(fetched), ...isAsset(fetched.record) && { type: fetched.record.type }, counts };
}

function fromTexts(what: string, texts: Samples, kind: TextKind, scope: (rule: PlacedRule) => PlacedRule): Variation[] {
  if (texts[0] === texts[1]) return [];
  const { rules, other } = narrowRules(texts, kind);
  return [
    ...rules.map(({ rule, samples }) => ({ what, samples, rule: scope(rule) })),
    ...other ? [{ what, samples: other }] : [],
  ];
}

/** No digest has headers, but `--cache` compares them. */
function inHeaders(pair: [Fetched, Fetched], sides: Sides): Variation[] {
  const [{ record }] = pair;
  if (!isSafe(record) || record.answeredBy) return [];
  const [url, { type }] = [urlPatternOf(pair[0]), record];
  const both = (header: string, valueOf: (headers: Record<string, string>) => string) =>
    pair.map(({ record }, i) => sides[i]!.header(header, valueOf(record.headers), record).slice(header.length + 2));
  const names = new Set(pair.flatMap(({ record }) => Object.keys(record.headers).filter(changesBehaviour)));
  const cookieNamed = (name: string) => (headers: Record<string, string>) =>
    cookiesSet(withCredentials(headers)).findLast((cookie) => cookie.name === name)?.pair ?? "";
  const cookies = cookiesSet(record.headers).filter(({ name, isHttpOnly }) => {
    const [then, now] = both("set-cookie", cookieNamed(name));
    return !isHttpOnly && now && then !== now;
  });
  return [
    ...[...names].flatMap((header) => {
      const texts = both(header, (headers) => headerValue(headers, header)) as Samples;
      return fromTexts(
        `the header ${header} of ${requestOf(pair[0])}`,
        texts,
        "header",
        (rule) => ({ url, type, header, ...rule }),
      );
    }),
    ...cookies.map(({ name }): Variation => ({
      what: `the cookie ${name}`,
      samples: ["(a cookie's value)", "(another)"],
      rule: { url, type, header: "set-cookie", pattern: `(?<=^${literally(name)}=).+` },
    })),
  ];
}

async function inPair(pair: [Fetched, Fetched], sides: Sides): Promise<Variation[]> {
  const [{ exchange: a, record }, { exchange: b }] = pair;
  const request = requestOf(pair[0]);
  if (a.url !== b.url) {
    const [then, now] = pair.map((each) => urlPatternOf(each).split("/")) as [string[], string[]];
    const url = then.map((segment, i) => segment === now[i] ? segment : "*").join("/");
    // Its bodies are compared once its address is steady.
    return fromTexts(`the address of ${request}`, [a.url, b.url], "url", (rule) => ({ url, ...rule }));
  }
  if (a.status !== b.status && [a.status, b.status].includes(304)) {
    return [{
      what: `the status of ${request}`,
      samples: [`${a.status}`, `${b.status}`],
      rule: counting(pair[0], "once"),
    }];
  }
  if (a.status !== b.status) return [{ what: `the status of ${request}`, samples: [`${a.status}`, `${b.status}`] }];
  if ((a.body === "lost") !== (b.body === "lost") && isSafe(record)) {
    // The browser drops a body whose page has gone.
    const samples = [a, b].map(({ body }) => body === "lost" ? "cut off" : "whole") as Samples;
    return [{ what: `the answer to ${request}`, samples, rule: counting(pair[0], "never") }];
  }
  const found = inHeaders(pair, sides);
  for (const part of ["requestBody", "body"] as const) {
    if (a[part] === b[part]) continue;
    const what = `the ${part === "body" ? "answer to" : "body of"} ${request}`;
    const texts = await Promise.all(pair.map(async ({ record }, i) => asText(await sides[i]!.body(record, part))));
    const [url, kind] = [
      urlPatternOf(pair[0]),
      isForm(contentTypeOf(record, part)) ? "form" as const : "body" as const,
    ];
    const scope = (rule: PlacedRule) => ({ url, ...(rule.pattern || rule.anyOrder) && { type: record.type }, ...rule });
    if (texts.includes(undefined)) found.push({ what, samples: [`${a[part]}`, `${b[part]}`] });
    else found.push(...fromTexts(what, texts as Samples, kind, scope));
  }
  return found;
}

/** For a request that one run made more often than the other. */
async function inCount(lone: Fetched, side: number, all: Fetched[][], sides: Sides): Promise<Variation[]> {
  const kin = all.map((list) => list.filter((each) => requestOf(each) === requestOf(lone)));
  const samples = kin.map(({ length }) => `asked ${plural(length, "time")}`) as Samples;
  const what = `how often ${requestOf(lone)} is asked`;
  // A write that is sent once more is a change of behaviour.
  if (!isSafe(lone.record) && lone.record.type !== "ping" && lone.record.timing !== "poll") return [{ what, samples }];
  const counted = (counts: PlacedRule["counts"]) => [{ what, samples, rule: counting(lone, counts) }];
  const others = kin[1 - side]!;
  if (!others.length) {
    const twin = all[1 - side]!.find((each) => KINSHIPS.at(-1)!(each) === KINSHIPS.at(-1)!(lone));
    const ofAddress = twin && await inPair(side ? [twin, lone] : [lone, twin], sides);
    return ofAddress?.some(({ rule }) => rule) ? ofAddress : counted("never");
  }
  const isRepeat = ({ exchange }: Fetched) =>
    canonicalText(exchange) === canonicalText(lone.exchange) || [exchange.status, lone.exchange.status].includes(304);
  if (others.some(isRepeat)) return counted("once");
  const ofBody = await inPair(side ? [others[0]!, lone] : [lone, others[0]!], sides);
  return ofBody.every(({ rule }) => rule) ? ofBody : counted("last");
}

async function inNetwork(sides: Sides): Promise<Variation[]> {
  const fetchedBy = async (side: Canonicalizer) =>
    await Promise.all((await side.counted()).map(async (each) => ({
      ...each,
      sent: asText(await side.body(each.record, "requestBody")) ?? "",
    })));
  const all = await Promise.all(sides.map(fetchedBy)) as [Fetched[], Fetched[]];
  const rest: typeof all = [...all];
  const pairs = KINSHIPS.flatMap((keyOf) => takePairs(rest, keyOf));
  const found = (await Promise.all(pairs.map((pair) => inPair(pair, sides)))).flat();
  // Values that vary make repeats look different, so they are settled first.
  if (found.some(({ rule }) => rule && !rule.counts)) return found;
  const counts = rest.flatMap((lones, side) => lones.map((lone) => inCount(lone, side, all, sides)));
  return [...found, ...(await Promise.all(counts)).flat()];
}

function inValues(what: string, call: string, a: Json | undefined, b: Json | undefined): Variation[] {
  if (canonicalText(a ?? null) === canonicalText(b ?? null)) return [];
  if (typeof a === typeof b && (typeof a === "string" || typeof a === "number")) {
    return fromTexts(what, [`${a}`, `${b}`], "step", (rule) => ({ call, ...rule }));
  }
  const [left, right] = [a, b].map((value) => typeof value === "object" && value ? Object.entries(value) : undefined);
  if (left && right && left.map(([key]) => key).join() === right.map(([key]) => key).join()) {
    return left.flatMap(([, value], i) => inValues(what, call, value, right[i]![1]));
  }
  return [{ what, samples: [a, b].map((value) => clip(JSON.stringify(value ?? null), 1000)) as Samples }];
}

async function inSteps(sides: Sides): Promise<Variation[]> {
  const [left, right] = [await sides[0].orderedSteps(), await sides[1].orderedSteps()];
  const found: Variation[] = [];
  for (let i = 0; i < Math.max(left.length, right.length); i++) {
    const [a, b] = [left[i], right[i]];
    const { file, line } = (a ?? b)!.record;
    const what = `step ${i}${file ? ` (${file}:${line})` : ""}`;
    if (!a || !b || a.step.call !== b.step.call) {
      return [...found, { what, samples: [a?.step.call ?? "no step", b?.step.call ?? "no step"] }];
    }
    found.push(...inValues(what, a.step.call, { ...a.step }, { ...b.step }));
  }
  return [...found, ...inValues("its value", RETURN, sides[0].outcome.value, sides[1].outcome.value)];
}

export async function variationsOf(sides: Sides): Promise<Variation[]> {
  return [...await inNetwork(sides), ...await inSteps(sides)];
}
