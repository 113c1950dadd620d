/** A thread: its turns, their rows, and each run at its call. */
import { notice } from "../../../report/html/view/blobs.ts";
import { coloured } from "../../../report/html/view/code.ts";
import { el, withAttributes } from "../../../report/html/view/dom.ts";
import { dim, tag } from "../../../report/html/view/labels.ts";
import type { Row, RunCard, ThreadView, TurnView } from "../../http/service.ts";
import type { Api } from "./api.ts";
import { when } from "./labels.ts";
import { runCard } from "./run_views.ts";
import { following, growingText, keyedList, Slot, type View } from "./updating.ts";

type Call = Extract<Row, { type: "call" }> & { isLive: boolean };
/** `inside` are the calls that were made within a thinking block. */
type Entry = Call | { type: "text" | "thinking"; text: string; inside: Call[] };

function entriesOf({ rows, status }: TurnView): Entry[] {
  const all = rows.map((row): Entry =>
    row.type === "call" ? { ...row, isLive: status === "live" } : { ...row, inside: [] }
  );
  return all.filter((entry) => {
    if (entry.type !== "call" || entry.block === undefined) return true;
    const block = all[entry.block];
    if (block?.type !== "thinking") return true;
    block.inside.push(entry);
    return false;
  });
}

function runCards(api: Api): View<RunCard[]> {
  return keyedList<RunCard>(el("div", "rows"), ({ id }) => id, ({ id }) => runCard(api, id));
}

function scriptLine(): View<string> {
  const slot = new Slot((line: string) => coloured(line || " "));
  return { element: slot.element, update: (line) => slot.show(line) };
}

function callView(api: Api): View<Call> {
  const head = new Slot(({ callId, ended, isLive }: Pick<Call, "callId" | "ended" | "isLive">) => [
    dim("Call ", el("code", "", callId)),
    !ended && (isLive ? tag("being written", "info") : tag("unfinished", "warn")),
  ], "actions");
  const block = withAttributes(el("div", "block script"), { tabindex: "0" });
  const script = keyedList<string>(block, (_, index) => `${index}`, scriptLine);
  const runs = runCards(api);
  let shown: string | undefined;
  return {
    element: el("div", "script-call stack", head.element, block, runs.element),
    update({ callId, ended, isLive, text, runs: cards }) {
      head.show({ callId, ended, isLive });
      const write = () => script.update(text ? text.trimEnd().split(/\r?\n/) : []);
      if (shown === undefined && ended) write();
      else if (text !== shown) following(block, write);
      shown = text;
      runs.update(cards);
    },
  };
}

function entryView(api: Api, { type }: Entry): View<Entry> {
  if (type === "call") return callView(api);
  const prose = growingText(el("p", "prose"));
  const calls = keyedList<Call>(el("div", "rows"), (_, index) => `${index}`, () => callView(api));
  const element = type === "text" ? prose.element : Object.assign(
    el("details", "thinking", el("summary", "", "Thinking"), el("div", "stack", prose.element, calls.element)),
    { open: true },
  );
  return {
    element,
    update(entry) {
      prose.update(entry.text.trim());
      if (entry.type !== "call") calls.update(entry.inside);
    },
  };
}

function turnView(api: Api, number: number): View<TurnView> {
  const head = new Slot(({ status, startedAt }: Pick<TurnView, "status" | "startedAt">) => [
    el("h3", "", `Turn ${number}`),
    status === "live" && tag("Live", "info"),
    status === "broken" && tag("Broke off", "warn"),
    el("span", "aside", when(startedAt)),
  ], "turn-head");
  const rows = keyedList<Entry>(el("div", "rows"), ({ type }, i) => `${type} ${i}`, (entry) => entryView(api, entry));
  const error = new Slot((text?: string) => text && notice(text));
  return {
    element: el("section", "turn", head.element, rows.element, error.element),
    update(turn) {
      head.show({ status: turn.status, startedAt: turn.startedAt });
      rows.update(entriesOf(turn));
      error.show(turn.error);
    },
  };
}

export function threadPage(api: Api, id: string): View<ThreadView> {
  const turns = keyedList<TurnView>(el("div", "turns"), (_, i) => `${i}`, (_, i) => turnView(api, i + 1));
  const loose = runCards(api);
  const others = el("section", "turn", el("div", "turn-head", el("h3", "", "Runs at no call")), loose.element);
  return {
    element: el("div", "thread", el("header", "title", el("h2", "", id)), turns.element, others),
    update(thread) {
      turns.update(thread.turns);
      loose.update(thread.runs.filter(({ origin }) => !origin));
      others.hidden = loose.element.hidden;
    },
  };
}
