/** What happened beside a script, in a few lines. Every reply and reporter uses these. */
import { clip, plural } from "../base/text.ts";
import { meanwhileOf } from "../evidence/meanwhile/of_record.ts";
import { type Happening, HAPPENING_KINDS, type HappeningKind } from "../evidence/meanwhile/schema.ts";
import type { SpecRecord } from "../evidence/record.ts";
import { inertLine } from "./terminal.ts";

/** Lines for each kind. */
const SHOWN = { passed: 3, failed: 5 };
const TEXT_CHARS = 200;
const URL_CHARS = 120;

const NOUNS: Record<HappeningKind, string> = {
  pageError: "page error",
  consoleError: "console error",
  request: "failed request",
  dialog: "dialog",
  popup: "popup",
  download: "download",
};

const AWAITED = {
  navigation: "the next page has not come",
  document: "only part of the document has been read",
  load: "no load event yet",
  requests: "",
};

const PICTURE_OR_FONT = /\.(png|jpe?g|gif|svg|webp|avif|ico|woff2?|[ot]tf)(\?|$)/i;

type Shorten = (url: string) => string;

/** Leaves out the origin of the base URL or, if there is none, of the page. */
function shortener({ baseUrl, error, meanwhile }: SpecRecord, pageUrl?: string): Shorten {
  const origin = URL.parse(baseUrl ?? pageUrl ?? error?.url ?? meanwhile?.url ?? "")?.origin;
  return (url) => clip(origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url, URL_CHARS);
}

function describe(event: Happening, shorten: Shorten): string {
  const { kind, type, outcome, promptText } = event;
  const url = event.url && shorten(event.url);
  // A logged error comes with its stack, of which one line is enough.
  const text = clip(
    (event.text ?? "").replace(/(\n\s+at .*)(\n\s+at .*)+/, "$1").replace(/\s+/g, " ").trim(),
    TEXT_CHARS,
  );
  switch (kind) {
    case "pageError":
      return url ? `${text} at ${url}` : text;
    case "consoleError":
      return text;
    case "request":
      return `${type} ${url} → ${[outcome, text].filter(Boolean).join(" ")}`;
    case "dialog": {
      const entered = promptText ? ` with ${JSON.stringify(clip(promptText, URL_CHARS))}` : "";
      return `${type} ${JSON.stringify(text)}, ${outcome}${entered}`;
    }
    case "popup":
      return [url || "about:blank", outcome].filter(Boolean).join(", ");
    case "download":
      return [text, outcome].filter(Boolean).join(", ");
  }
}

function lineOf(event: Happening, shorten: Shorten): string {
  const remarks = [event.count > 1 && `${event.count} times`, event.earlier && "before this script"].filter(Boolean);
  const title = NOUNS[event.kind].replace(/^./, (first) => first.toUpperCase());
  return `${title}: ${describe(event, shorten)}${remarks.length ? ` (${remarks.join(", ")})` : ""}`;
}

/** The first is often the cause of the rest, and the latest are nearest to the end. A missing picture comes last. */
function choose(events: Happening[], limit: number): Happening[] {
  const isMinor = ({ kind, url = "" }: Happening) => kind === "request" && PICTURE_OR_FONT.test(url);
  const [first, ...rest] = events.filter((event) => !isMinor(event));
  const chosen = [...first ? [first] : [], ...rest.slice(1 - limit), ...events.filter(isMinor)].slice(0, limit);
  return events.filter((event) => chosen.includes(event));
}

/** Page errors, console errors, failed requests, dialogs, popups and downloads. */
export function eventLines(spec: SpecRecord, pageUrl?: string): string[] {
  const { events, omitted } = meanwhileOf(spec);
  const total = (some: Happening[]) => some.reduce((sum, { count }) => sum + count, 0);
  const [lines, more]: [string[], string[]] = [[], []];
  for (const kind of HAPPENING_KINDS) {
    const alike = events.filter((event) => event.kind === kind);
    const shown = choose(alike, spec.error ? SHOWN.failed : SHOWN.passed);
    lines.push(...shown.map((event) => lineOf(event, shortener(spec, pageUrl))));
    const left = total(alike) - total(shown) + (omitted?.[kind] ?? 0);
    if (left) more.push(plural(left, `more ${NOUNS[kind]}`));
  }
  return [...lines, ...more.length ? [`… and ${more.join(", ")}`] : []].map(inertLine);
}

/** A line if the page had not finished loading. */
export function loadingLines(spec: SpecRecord, pageUrl?: string): string[] {
  const { loading } = spec.meanwhile ?? {};
  if (!loading) return [];
  const { awaits, requests, count, isOver } = loading;
  const listed = requests.map(({ method, url }) => `${method} ${shortener(spec, pageUrl)(url)}`).join(", ");
  const rest = count > requests.length ? ` and ${count - requests.length} more` : "";
  const detail = [AWAITED[awaits], listed && `waiting for ${listed}${rest}`].filter(Boolean).join("; ");
  return [inertLine(isOver ? `Seen while still loading (${detail}). Look again` : `Still loading: ${detail}`)];
}

/** A line if the spec ended elsewhere than it began, unless it named that place itself. */
function urlLines(spec: SpecRecord): string[] {
  const { url } = spec.meanwhile ?? {};
  const [named] = spec.steps.findLast(({ about }) => about === "destination")?.args ?? [];
  const isNamed = typeof named === "string" && [spec.baseUrl, url].some((base) => URL.parse(named, base)?.href === url);
  return url?.startsWith("http") && !isNamed
    ? [inertLine(`Ended at ${spec.baseUrl ? shortener(spec)(url) : clip(url, URL_CHARS)}`)]
    : [];
}

/** All of it, for a spec that passed. A failure's own text has it. */
export function meanwhileLines(spec: SpecRecord): string[] {
  return spec.error ? [] : [...eventLines(spec), ...urlLines(spec), ...loadingLines(spec)];
}
