/** What happened in the page, by the step during which it began. */
import { clip } from "../../../base/text.ts";
import type { ResponseRecord, SocketRecord, SpecRecord } from "../../../evidence/record.ts";
import type { Side } from "../model.ts";
import { blobView, bodySummary, bodyView } from "./blobs.ts";
import { textBlock } from "./code.ts";
import { type Child, disclosure, el, paged } from "./dom.ts";
import { captioned, dim, facts, tag, type Tone } from "./labels.ts";
import { comparisonLine, comparisonView, plainScreenshots } from "./visual.ts";

const LINE_CHARS = 200;
const EVENTS_AT_ONCE = 25;
const ANSWERERS = { route: "route", replay: "replay", allowHosts: "blocked host" };
export const LEVEL_TONES = new Map<string, Tone>([["error", "bad"], ["assert", "bad"], ["warn", "warn"], [
  "warning",
  "warn",
]]);

/** Rendered when it comes into a page of its list. */
export type PageEvent = () => Child;

function event(kind: string, tone: Tone, line: Child, inside?: () => Child): HTMLElement {
  const head = [el("span", `kind ${tone}`, kind), line];
  return inside ? disclosure("event", head, inside) : el("div", "event", el("div", "head", head));
}

/** The first line, which opens if there is more. */
function message(kind: string, tone: Tone, text: string, whole = text): HTMLElement {
  const line = clip(text.split("\n", 1)[0]!, LINE_CHARS);
  return event(kind, tone, el("span", "text", line), line === whole ? undefined : () => textBlock(whole));
}

export function pageErrorEvent({ message: text, stack }: SpecRecord["pageErrors"][number]): HTMLElement {
  return message("page error", "bad", text, stack?.includes(text) ? stack : [text, stack].filter(Boolean).join("\n"));
}

export function consoleEvent({ level, text }: SpecRecord["console"][number]): HTMLElement {
  return message(level, LEVEL_TONES.get(level) ?? "plain", text);
}

function shortUrl(url: string, { baseUrl }: SpecRecord): string {
  const origin = /^https?:\/\/[^/]+/.exec(baseUrl ?? "")?.[0];
  return clip(origin && url.startsWith(`${origin}/`) ? url.slice(origin.length) : url, LINE_CHARS);
}

function headerList(title: string, headers: Record<string, string>): Child {
  const rows = Object.entries(headers);
  return rows.length > 0 && disclosure("fold", [title, dim(`${rows.length}`)], () => facts(rows));
}

export function responseEvent(response: ResponseRecord, { spec, previews }: Side): HTMLElement {
  const { method, url, status, statusText, type, body, requestBody, answeredBy } = response;
  const tone = status === 0 || status >= 400 ? "bad" : status >= 300 ? "plain" : "good";
  const line = [
    el("span", "text", el("span", tone, status ? `${status}` : "—"), " ", shortUrl(url, spec)),
    answeredBy && tag(ANSWERERS[answeredBy], answeredBy === "allowHosts" ? "warn" : "info"),
    response.fromServiceWorker && tag("service worker"),
    response.byBrowser && tag("by the browser"),
    el("span", "aside", el("span", "wide-only", `${type} · `), bodySummary(body)),
  ];
  return event(method, "plain", line, () => [
    facts([
      ["URL", clip(url, 4000)],
      ["Status", status ? `${status} ${statusText}` : "No response came"],
      ["Events", response.events && `${response.events.length}`],
      ["Digest", "digest" in body && body.digest],
    ]),
    headerList("Request headers", response.requestHeaders),
    headerList("Response headers", response.headers),
    captioned("Request body", requestBody && bodyView(previews, requestBody, "Request body")),
    captioned("Response body", bodyView(previews, body, "Response body")),
  ]);
}

export function socketEvent(socket: SocketRecord, { previews }: Side): HTMLElement {
  const { url, protocol, answeredBy, sent, received, frames, cut, error, closed } = socket;
  const line = [
    el("span", "text", clip(url, LINE_CHARS)),
    answeredBy && tag(ANSWERERS[answeredBy], answeredBy === "allowHosts" ? "warn" : "info"),
    el("span", "aside", protocol === undefined ? "not opened" : `${sent} sent · ${received} received`),
  ];
  const ending = closed && [closed.by ? `by the ${closed.by}` : "yes", closed.code, closed.reason].filter(Boolean);
  return event("socket", error ? "bad" : "plain", line, () => [
    facts([
      ["URL", clip(url, 4000)],
      ["Protocol", protocol],
      ["Error", error],
      ["Closed", ending?.join(" · ")],
      ["Cut short", cut],
    ]),
    captioned("Frames", blobView(previews, frames.digest, "Frames")),
  ]);
}

/** Those that began outside any step are under `undefined`. Errors lead, so that many requests cannot bury one. */
export function eventsByStep(side: Side): Map<number | undefined, PageEvent[]> {
  const { spec, previews } = side;
  const found = new Map<number | undefined, PageEvent[]>();
  const steps = new Set(spec.steps.map(({ index }) => index));
  const add = <Item extends { step?: number }>(items: Item[], render: (item: Item) => Child) => {
    for (const item of items) {
      const step = item.step !== undefined && steps.has(item.step) ? item.step : undefined;
      if (!found.has(step)) found.set(step, []);
      found.get(step)!.push(() => render(item));
    }
  };
  add(spec.pageErrors, pageErrorEvent);
  add(
    spec.comparisons ?? [],
    (each) => event("baseline", "plain", comparisonLine(each, spec), () => comparisonView(each, previews)),
  );
  add(spec.dialogs, ({ type, message, accepted, promptText }) =>
    event(type, "info", [
      el("span", "text", message, promptText !== undefined && dim(` → ${JSON.stringify(promptText)}`)),
      tag(accepted ? "accepted" : "dismissed"),
    ]));
  add(
    spec.downloads,
    ({ filename, url, body }) =>
      event("download", "info", [el("span", "text", filename), el("span", "aside", bodySummary(body))], () => [
        facts([["URL", clip(url, 4000)]]),
        bodyView(previews, body, filename),
      ]),
  );
  add(plainScreenshots(spec), ({ digest, width, height, saved }) =>
    event("screenshot", "plain", [
      el("div", "text", blobView(previews, digest, "Screenshot"), saved && dim(saved)),
      el("span", "aside", `${width} × ${height}`),
    ]));
  add(spec.responses, (response) => responseEvent(response, side));
  add(spec.sockets ?? [], (socket) => socketEvent(socket, side));
  add(spec.console, consoleEvent);
  return found;
}

export function eventList(events: PageEvent[] | undefined): Child {
  return events && el("div", "events", paged(events, EVENTS_AT_ONCE, (render) => render()));
}
