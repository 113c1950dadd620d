/** The search box and the status filter. */
import type { SpecSummary, Status } from "../model.ts";
import { button, el, withAttributes } from "../view/dom.ts";
import { STATUSES } from "../view/labels.ts";

interface Filter {
  name: string;
  word: string;
  keeps(spec: SpecSummary): boolean;
}

const FILTERS: Filter[] = [
  { name: "", word: "All", keeps: () => true },
  { name: "differs", word: "Different", keeps: ({ differs }) => differs },
  ...Object.entries(STATUSES).map(([name, { word }]): Filter => ({
    name,
    word,
    keeps: ({ statuses }) => statuses.includes(name as Status),
  })),
  { name: "pageErrors", word: "Page errors", keeps: ({ pageErrors }) => !!pageErrors },
  { name: "cached", word: "Cached", keeps: ({ cached }) => cached },
];

export class Filters {
  readonly search = withAttributes(el("input"), {
    type: "search",
    placeholder: "Search names, tags and errors",
    "aria-label": "Search specs",
    "aria-keyshortcuts": "/",
  });
  readonly element: HTMLElement;
  /** The name of a filter. One that this report does not offer keeps everything. */
  status = "";
  readonly #texts: Map<SpecSummary, string>;
  readonly #chips: { filter: Filter; chip: HTMLElement; count: HTMLElement }[];

  constructor(readonly specs: SpecSummary[], onChange: () => void) {
    this.#texts = new Map(
      specs.map((spec) => [spec, [spec.id, ...spec.tags, ...spec.remarks, spec.words].join("\n").toLowerCase()]),
    );
    this.#chips = FILTERS.filter(({ keeps }) => specs.some(keeps)).map((filter) => {
      const count = el("span", "count");
      const chip = button("chip", [filter.word, " ", count], () => {
        this.status = this.status === filter.name ? "" : filter.name;
        onChange();
      });
      return { filter, chip, count };
    });
    this.search.addEventListener("input", onChange);
    const chips = el("div", "chips", this.#chips.map(({ chip }) => chip));
    this.element = withAttributes(
      el("div", "filters", this.search, withAttributes(chips, { role: "group", "aria-label": "Status" })),
      { role: "search" },
    );
  }

  /** Brings the counts up to date. @returns The specs that have every word, and the status. */
  apply(): SpecSummary[] {
    const words = this.search.value.toLowerCase().split(/\s+/);
    const found = this.specs.filter((spec) => words.every((word) => this.#texts.get(spec)!.includes(word)));
    const chosen = this.#chips.find(({ filter }) => filter.name === this.status)?.filter ?? FILTERS[0]!;
    for (const { filter, chip, count } of this.#chips) {
      chip.ariaPressed = `${filter === chosen}`;
      count.textContent = `${found.filter(filter.keeps).length}`;
    }
    return found.filter(chosen.keeps);
  }
}
