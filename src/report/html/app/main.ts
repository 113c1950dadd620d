/** The report's page: a list of specs beside the card of one. On a narrow screen it shows one or the other. */
import { INDEX_ELEMENT, type ReportIndex, type SpecSummary } from "../model.ts";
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

const index: ReportIndex = JSON.parse(document.getElementById(INDEX_ELEMENT)!.textContent!);
setDataLoader(loadDataFile);
const loadDetail = detailLoader(index);
const list = new SpecList(open);
const filters = new Filters(index.specs, () => {
  list.show(filters.apply());
  select(list.specs[0]);
  remember("replaceState");
});
const detail = el("div", "detail");
const main = withAttributes(el("main", "", button("chip back", "← All specs", toList), detail), { tabindex: "-1" });
let selected: SpecSummary | undefined;

function setOpen(isOpen: boolean): void {
  document.body.classList.toggle("open", isOpen);
}

function remember(how: "pushState" | "replaceState"): void {
  const spec = document.body.classList.contains("open") ? selected?.id : undefined;
  writeAddress({ spec, q: filters.search.value, status: filters.status }, how);
}

async function showCard(spec: SpecSummary): Promise<void> {
  const card = await loadDetail(spec).then(specCard)
    .catch((error: Error) => notice(`Cannot show ${spec.id}: ${error.message}`));
  if (spec !== selected) return;
  detail.replaceChildren(card);
  main.scrollTop = 0;
}

function select(spec: SpecSummary | undefined): void {
  list.select(spec);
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
  const { spec: id, q = "", status = "" } = readAddress();
  filters.search.value = q;
  filters.status = status;
  const named = index.specs.find((spec) => spec.id === id);
  setOpen(id !== undefined);
  list.show(filters.apply());
  const kept = selected && list.specs.includes(selected) ? selected : list.specs[0];
  select(id === undefined ? kept : named);
  if (id !== undefined && !named) detail.replaceChildren(notice(`This report has no spec ${id}`));
}

const keys = [["/", "search"], ["j k", "next, previous"], ["Esc", "list"]].map(([key, does]) =>
  el("span", "", el("kbd", "", key), ` ${does}`)
);
document.title = `${verdictOf(index)[0]} · tabspec`;
document.body.append(banner(index), el("div", "sidebar", filters.element, list.element, el("p", "keys", keys)), main);
listenForKeys({ search: filters.search, list: list.element, move, toList });
addEventListener("popstate", followAddress);
followAddress();
