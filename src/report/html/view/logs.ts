/** All of a spec's requests, and all of its console, as lists to search and filter. */
import type { ResponseRecord } from "../../../evidence/record.ts";
import type { Side } from "../model.ts";
import { button, type Child, el, paged, withAttributes } from "./dom.ts";
import { consoleEvent, LEVEL_TONES, pageErrorEvent, responseEvent, socketEvent } from "./events.ts";

const ROWS_AT_ONCE = 100;
const REQUEST_KINDS = new Map(Object.entries({
  fetch: "Fetch",
  xhr: "Fetch",
  eventsource: "Fetch",
  preflight: "Fetch",
  document: "Documents",
  script: "Scripts",
  stylesheet: "Styles",
  image: "Images",
  font: "Fonts",
}));

export interface LogEntry {
  step?: number;
  /** What search looks at. */
  text: string;
  /** The filters that keep it. */
  kinds: string[];
  render(): Child;
}

function requestKinds({ status, type }: ResponseRecord): string[] {
  return [...status === 0 || status >= 400 ? ["Failed"] : [], REQUEST_KINDS.get(type.toLowerCase()) ?? "Other"];
}

export function networkEntries(side: Side): LogEntry[] {
  return [
    ...side.spec.responses.map((response) => ({
      step: response.step,
      text: [response.method, response.status, response.url, response.type].join(" "),
      kinds: requestKinds(response),
      render: () => responseEvent(response, side),
    })),
    ...(side.spec.sockets ?? []).map((socket) => ({
      step: socket.step,
      text: socket.url,
      kinds: [...socket.error ? ["Failed"] : [], "Sockets"],
      render: () => socketEvent(socket, side),
    })),
  ];
}

export function consoleEntries({ spec }: Side): LogEntry[] {
  return [
    ...spec.pageErrors.map((error) => ({
      step: error.step,
      text: `page error ${error.message}`,
      kinds: ["Errors"],
      render: () => pageErrorEvent(error),
    })),
    ...spec.console.map((line) => {
      const tone = LEVEL_TONES.get(line.level);
      return {
        step: line.step,
        text: `${line.level} ${line.text}`,
        kinds: [tone === "bad" ? "Errors" : tone === "warn" ? "Warnings" : "Logs"],
        render: () => consoleEvent(line),
      };
    }),
  ];
}

/** @param what Such as "requests". */
export function logView(what: string, entries: LogEntry[], toStep: (index: number) => void): Child {
  if (!entries.length) return el("p", "dim", `No ${what}.`);
  const search = withAttributes(el("input"), {
    type: "search",
    placeholder: `Search ${what}`,
    "aria-label": `Search ${what}`,
  });
  const list = el("div", "log");
  let chosen = "All";
  const row = ({ step, render }: LogEntry) =>
    el("div", "entry", render(), step !== undefined && button("more", `Step ${step}`, () => toStep(step)));
  const update = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = entries.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
    const ofKind = (kind: string) => found.filter(({ kinds }) => kind === "All" || kinds.includes(kind));
    for (const { kind, chip, count } of filters) {
      chip.ariaPressed = `${kind === chosen}`;
      count.textContent = `${ofKind(kind).length}`;
    }
    const kept = ofKind(chosen);
    list.replaceChildren(kept.length ? paged(kept, ROWS_AT_ONCE, row) : el("p", "dim none", "Nothing matches."));
  };
  const filters = ["All", ...new Set(entries.flatMap(({ kinds }) => kinds).sort())].map((kind) => {
    const count = el("span", "count");
    const chip = button("chip", [kind, " ", count], () => {
      chosen = chosen === kind ? "All" : kind;
      update();
    });
    return { kind, chip, count };
  });
  search.addEventListener("input", update);
  update();
  return el("div", "stack", el("div", "chips log-filters", search, filters.map(({ chip }) => chip)), list);
}
