/** The report's page: a list of specs beside the card of one. On a narrow screen it shows one or the other. */
import { INDEX_ELEMENT, type ReportIndex, type Side, type SpecSummary } from "../model.ts";
import { type MovableViewer, pageViewer } from "../states/page_viewer.ts";
import { notice } from "../view/blobs.ts";
import { setDataLoader } from "../view/data_files.ts";
import { button, el, withAttributes } from "../view/dom.ts";
import { specCard } from "../view/spec_card.ts";
import { readAddress, writeAddress } from "./address.ts";
import { banner, verdictOf } from "./banner.ts";
import { detailLoader, loadDataFile } from "./chunks.ts";
import { Filters } from "./filters.ts";
import { listenForKeys } from "./keyboard.ts";
import { SpecList } from "./spec_list.ts";
import { viewerHost } from "./viewer_host.ts";

const index: ReportIndex = JSON.parse(document.getElementById(INDEX_ELEMENT)!.textContent!);
setDataLoader(loadDataFile);
const loadDetail = detailLoader(index);
const host = viewerHost(index);
const list = new SpecList(open);
const filters = new Filters(index.specs, () => {
  list.show(filters.apply());
  select(list.specs[0]);
  remember("replaceState");
});
const detail = el("div", "detail");
const main = withAttributes(el("main", "", button("chip back", "← All specs", toList), detail), { tabindex: "-1" });
let selected: SpecSummary | undefined;
/** The open card's viewer, and the step that the reader moved it to. */
let viewer: MovableViewer | undefined;
let step: string | undefined;

function setOpen(isOpen: boolean): void {
  document.body.classList.toggle("open", isOpen);
}

function remember(how: "pushState" | "replaceState"): void {
  const spec = document.body.classList.contains("open") ? selected?.id : undefined;
  writeAddress({ spec, step: spec && step, q: filters.search.value, status: filters.status }, how);
}

async function showCard(spec: SpecSummary): Promise<void> {
  let first: MovableViewer | undefined;
  const viewerOf = (side: Side) => {
    // The address follows one viewer: not that of a second run, or of an earlier attempt.
    if (first) return pageViewer(side, host);
    return first = pageViewer(side, host, { step: step ? Number(step) : undefined, onMove });
  };
  const card = await loadDetail(spec).then((loaded) => specCard(loaded, viewerOf))
    .catch((error: Error) => notice(`Cannot show ${spec.id}: ${error.message}`));
  if (spec !== selected) return;
  detail.replaceChildren(card);
  main.scrollTop = 0;
  viewer = first;
  if (step) viewer?.element.scrollIntoView();
}

function onMove(to: number): void {
  step = `${to}`;
  setOpen(true);
  remember("replaceState");
}

/** @param toStep The step that the address names. */
function select(spec: SpecSummary | undefined, toStep?: string): void {
  list.select(spec);
  if (spec !== selected) [viewer, step] = [undefined, toStep];
  else if (toStep && toStep !== step) viewer?.show(Number(toStep) || 0);
  if (!spec) detail.replaceChildren(...index.specs.length ? [] : [notice("No spec fell to this shard.")]);
  else if (spec !== selected) showCard(spec);
  selected = spec;
}

function open(spec: SpecSummary): void {
  select(spec);
  setOpen(true);
  remember("pushState");
  main.focus();
}

function toList(): void {
  // Side by side, the card stays in sight, and so it stays in the address.
  if (!list.element.checkVisibility()) {
    setOpen(false);
    remember("pushState");
  }
  list.focus();
}

function move(by: number): void {
  const at = selected ? list.specs.indexOf(selected) : -1;
  const spec = list.specs[Math.max(0, Math.min(list.specs.length - 1, at + by))];
  if (!spec) return;
  select(spec);
  if (main.checkVisibility()) setOpen(true);
  remember("replaceState");
  (list.element.checkVisibility() ? list : main).focus();
}

function followAddress(): void {
  const { spec: id, step: toStep, q = "", status = "" } = readAddress();
  filters.search.value = q;
  filters.status = status;
  const named = index.specs.find((spec) => spec.id === id);
  setOpen(id !== undefined);
  list.show(filters.apply());
  const kept = selected && list.specs.includes(selected) ? selected : list.specs[0];
  select(id === undefined ? kept : named, toStep);
  if (id !== undefined && !named) detail.replaceChildren(notice(`This report has no spec ${id}`));
}

const keys = [["/", "search"], ["j k", "next, previous"], ["← →", "step"], ["Esc", "list"]].map(([key, does]) =>
  el("span", "", el("kbd", "", key), ` ${does}`)
);
document.title = `${verdictOf(index)[0]} · tabspec`;
document.body.append(banner(index), el("div", "sidebar", filters.element, list.element, el("p", "keys", keys)), main);
listenForKeys({ search: filters.search, list: list.element, move, toList, stepper: () => viewer?.move });
addEventListener("popstate", followAddress);
followAddress();
