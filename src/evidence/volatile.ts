/** The rules of the `volatile` setting, and what they make of a text. See docs/reference/evidence.md. */
import { type Edit, visit } from "jsonc-parser";
import * as z from "zod";
import { regExpSchema } from "../base/setting.ts";

export const VOLATILE = "{volatile}";

const name = z.string().min(1);
const place = z.string().regex(/^(\/|\*|https?:\/\/)/, "expected a path such as /api/notes/*");

const placedRuleSchema = z.strictObject({
  spec: z.union([name, z.array(name).min(1)]).optional(),
  url: z.union([place, z.array(place).min(1)]).optional(),
  type: name.optional(),
  call: name.optional(),
  param: name.optional(),
  json: name.optional(),
  header: name.optional(),
  counts: z.enum(["once", "last", "never"]).optional(),
  pattern: regExpSchema.optional(),
  anyOrder: regExpSchema.optional(),
}).refine(
  ({ call, param, json, header, counts, pattern, anyOrder }) =>
    [param, json, counts, anyOrder, header ?? pattern].filter((part) => part !== undefined).length === 1 &&
    !(call && !pattern),
  'expected one of "param", "json", "header", "pattern", "anyOrder" and "counts"',
).refine(({ url, type, call, header }) => !(call && (url || type || header)), 'expected "call" beside "pattern" alone')
  .refine(({ url, type, counts }) => !counts || url || type, 'expected a "url" or a "type" beside "counts"');

export const volatileRuleSchema = z.union(
  [regExpSchema, placedRuleSchema],
  {
    error: ({ input }) =>
      typeof input === "object" ? placedRuleSchema.safeParse(input).error?.issues[0]?.message : undefined,
  },
);

export type PlacedRule = z.output<typeof placedRuleSchema>;
export type VolatileRule = z.output<typeof volatileRuleSchema>;

/** Where a text is from: its request's URL, and what the request was for. */
export interface Place {
  url: string;
  type?: string;
}

export type JsonPath = (string | number)[];

export function jsonPathText(path: JsonPath): string {
  return path.map((key) => typeof key === "number" ? "*" : key).join(".");
}

/** Each string, number, boolean and null of a JSON text. Undefined for any other text. */
export function jsonLiterals(text: string): (Omit<Edit, "content"> & { path: JsonPath; value: unknown })[] | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  const literals: NonNullable<ReturnType<typeof jsonLiterals>> = [];
  try {
    JSON.parse(text);
    visit(text, {
      onLiteralValue: (value, offset, length, _line, _column, path) =>
        void literals.push({ value, offset, length, path: path() }),
    });
    return literals;
  } catch {
    return undefined;
  }
}

/** A URL as rules know it: a path under the base URL's origin, else with its origin. */
export function placeOf(url: string): string {
  return url.replace(/[?#].*/s, "").replace(/^\{base\}/, "");
}

function wildcards(text: string, any: string): string {
  return text.split("*").map(RegExp.escape).join(any);
}

/** A pattern that starts by looking behind for a plain text, as those of `stabilize` do, and has no alternative. */
const ANCHORED = /^\(\?<=((?:[^\\^$.*+?()[\]{}|]|\\[\\^$.*+?()[\]{}|/])+)\)(?![?*+{])[^|]*$/;

function hide(text: string, pattern: RegExp): string {
  const anchor = ANCHORED.exec(pattern.source)?.[1]?.replace(/\\(.)/g, "$1");
  if (!anchor) return text.replace(pattern, (match) => match && VOLATILE);
  // The engine would look behind at every position, which is many times slower.
  const here = new RegExp(pattern.source, "y");
  let [result, end] = ["", 0];
  for (let at = text.indexOf(anchor); at >= 0; at = text.indexOf(anchor, at + 1)) {
    const start = here.lastIndex = at + anchor.length;
    if (start < end || !here.exec(text)?.[0]) continue;
    result += text.slice(end, start) + VOLATILE;
    end = here.lastIndex;
  }
  return result + text.slice(end);
}

/** Sorts the matches of `pattern` among their places. */
export function inOneOrder(text: string, pattern: RegExp): string {
  const sorted = [...text.match(pattern) ?? []].sort().reverse();
  return text.replace(pattern, () => sorted.pop()!);
}

interface Compiled extends PlacedRule {
  places?: RegExp;
  /** Finds the value, or for `json` tests its path. */
  finder?: RegExp;
}

function finderOf({ param, json, anyOrder, pattern = anyOrder }: PlacedRule): RegExp | undefined {
  if (json) return new RegExp(`^${json.split("**.").map((part) => wildcards(part, "[^.]*")).join("(.*\\.)?")}$`);
  if (!param) return pattern === undefined ? undefined : new RegExp(pattern, "g");
  const names = [param, encodeURIComponent(param)].map(RegExp.escape).join("|");
  return new RegExp(`(?<=(?:^|[?&])(?:${names})=)[^&#\\s"'<>]+|(?<=; name="(?:${names})"\\r\\n\\r\\n)[^\\r]+`, "g");
}

function compile(rule: PlacedRule): Compiled {
  const places = [rule.url ?? []].flat().map((each) => each.split("**").map((part) => wildcards(part, "[^/]*")));
  return {
    ...rule,
    places: places.length ? new RegExp(`^(${places.map((parts) => parts.join(".*")).join("|")})$`) : undefined,
    finder: finderOf(rule),
  };
}

/** It takes texts in which the run's own origins and folders have their placeholders. */
export class Volatile {
  readonly #anywhere: RegExp[] = [];
  readonly #placed: Compiled[] = [];

  constructor(rules: readonly VolatileRule[]) {
    for (const rule of rules) {
      if (typeof rule === "string") this.#anywhere.push(new RegExp(rule, "g"));
      else this.#placed.push(compile(rule));
    }
  }

  #rulesFor(place: Place | undefined): Compiled[] {
    return this.#placed.filter(({ places, type, call }) =>
      !call && (!type || type === place?.type) && (!places || (place && places.test(placeOf(place.url))))
    );
  }

  #apply(text: string, rules: Compiled[]): string {
    const placed = rules.reduce((result, { finder }) => hide(result, finder!), text);
    return this.#anywhere.reduce(hide, placed);
  }

  /** Any text but a body. One that is a URL gets that URL's rules. @param call The call of the step that has it. */
  text(text: string, call?: string): string {
    const isUrl = /^(\{base\}|https?:\/\/)\S*$/.test(text);
    const rules = this.#rulesFor(isUrl ? { url: text } : undefined)
      .filter(({ param, pattern, header }) => param ? isUrl : pattern && !header);
    return this.#apply(text, [...rules, ...this.#placed.filter((rule) => call && rule.call === call)]);
  }

  body(text: string, place: Place, isForm: boolean): string {
    const rules = this.#rulesFor(place);
    const paths = rules.filter(({ json }) => json);
    let [result, end] = ["", 0];
    for (const { path, value, offset, length } of (paths.length > 0 && jsonLiterals(text)) || []) {
      // A value that goes missing, or turns into another kind, is a change.
      if (!(typeof value === "number" || (typeof value === "string" && value))) continue;
      if (!paths.some(({ finder }) => finder!.test(jsonPathText(path)))) continue;
      result += text.slice(end, offset) + (typeof value === "string" ? `"${VOLATILE}"` : VOLATILE);
      end = offset + length;
    }
    const others = rules.filter(({ param, pattern, header }) => param ? isForm : pattern && !header);
    const hidden = this.#apply(result + text.slice(end), others);
    return rules.filter(({ anyOrder }) => anyOrder).reduce((text, { finder }) => inOneOrder(text, finder!), hidden);
  }

  /** @returns A line such as `name: value`. */
  header(name: string, value: string, place: Place): string {
    const rules = this.#rulesFor(place).filter(({ header }) => header?.toLowerCase() === name);
    const kept = rules.reduce((result, { finder }) => hide(result, finder ?? /.+/s), value);
    return this.#apply(`${name}: ${kept}`, []);
  }

  counts(place: Place): PlacedRule["counts"] {
    const rules = this.#rulesFor(place);
    return (["never", "last", "once"] as const).find((how) => rules.some(({ counts }) => counts === how));
  }
}
