/** Says why a recording has no answer for a request. */
import { distance } from "fastest-levenshtein";
import { clip, quote } from "../../base/text.ts";
import type { RequestKey } from "./request_key.ts";

const SHOWN_DIFFERENCES = 8;
const COMPARED_CHARS = 300;

export interface Difference {
  text: string;
  /** The flag that would let it pass. */
  flag?: string;
}

function show(value: unknown): string {
  return value === undefined ? "absent" : clip(JSON.stringify(value), 120);
}

function differs(what: string, now: unknown, then: unknown, flag?: string): Difference {
  return { text: `${what} is ${show(now)}, and was ${show(then)}`, flag };
}

function pairDifferences(what: string, now: [string, string][], then: [string, string][]): Difference[] {
  const sides = [now, then].map((pairs) => Map.groupBy(pairs, ([name]) => name));
  return [...new Set([...now, ...then].map(([name]) => name))].flatMap((name) => {
    const [is, was] = sides.map((side) => {
      const values = side.get(name)?.map(([, value]) => value) ?? [];
      return values.length > 1 ? values : values[0];
    });
    return JSON.stringify(is) === JSON.stringify(was)
      ? []
      : differs(`${what} ${quote(name)}`, is, was, `--ignore-param ${name}`);
  });
}

function jsonDifferences(now: unknown, then: unknown, path: string[]): Difference[] {
  const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
  const own = (object: Record<string, unknown>, name: string) => Object.hasOwn(object, name) ? object[name] : undefined;
  if (isObject(now) && isObject(then) && Array.isArray(now) === Array.isArray(then)) {
    return [...new Set([...Object.keys(now), ...Object.keys(then)])]
      .flatMap((name) => jsonDifferences(own(now, name), own(then, name), [...path, name]));
  }
  if (now === then) return [];
  const field = path.filter((name) => !/^\d+$/.test(name)).join(".");
  const what = path.length ? `the JSON field ${quote(path.join("."))}` : "the body";
  return [differs(what, now, then, field ? `--ignore-field ${field}` : undefined)];
}

function bodyDifferences({ body: now }: RequestKey, { body: then }: RequestKey): Difference[] {
  if (now.kind === "json" && then.kind === "json") return jsonDifferences(now.value, then.value, []);
  if (now.kind === "form" && then.kind === "form") return pairDifferences("the form field", now.pairs, then.pairs);
  if ("text" in now && "text" in then) {
    let same = 0;
    while (same < now.text.length && now.text[same] === then.text[same]) same++;
    const from = (text: string) => same > 40 ? `…${text.slice(same - 20)}` : text;
    return now.text === then.text ? [] : [differs("the body", from(now.text), from(then.text))];
  }
  const whole = (body: RequestKey["body"]) => Object.values(body)[1];
  return now.kind === then.kind ? [] : [differs("the body", whole(now), whole(then))];
}

function differences(now: RequestKey, then: RequestKey): Difference[] {
  return [
    ...now.method === then.method ? [] : [differs("the method", now.method, then.method)],
    ...now.place === then.place ? [] : [differs("the address", now.place, then.place)],
    ...pairDifferences("the parameter", now.query, then.query),
    ...bodyDifferences(now, then),
  ];
}

function least<T>(items: T[], measure: (item: T) => number): T[] {
  const measures = items.map(measure);
  const lowest = measures.reduce((a, b) => Math.min(a, b), Infinity);
  return items.filter((_, i) => measures[i] === lowest);
}

/** The closest address counts most, then the method, then how many details differ. */
export function nearest<Entry extends { key: RequestKey }>(
  wanted: RequestKey,
  entries: Entry[],
): { entry: Entry; differences: Difference[] } | undefined {
  const tail = ({ place }: RequestKey) => place.slice(-COMPARED_CHARS);
  const near = least(
    entries,
    ({ key }) => 2 * distance(tail(wanted), tail(key)) + Number(key.method !== wanted.method),
  );
  const [entry] = least(near, ({ key }) => differences(wanted, key).length);
  return entry && { entry, differences: differences(wanted, entry.key).slice(0, SHOWN_DIFFERENCES) };
}
