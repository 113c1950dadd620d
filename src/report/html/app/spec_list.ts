/** The list of specs. It is one stop for the Tab key, and grows as it is scrolled. */
import { plural } from "../../../base/text.ts";
import { isFailure, type SpecSummary } from "../model.ts";
import { el, withAttributes } from "../view/dom.ts";
import { dim, duration, statusSign } from "../view/labels.ts";
import { addressOf } from "./address.ts";

const ROWS_AT_ONCE = 100;

/** The folder, or a module's file, is the part that repeats. */
function splitId(id: string): [string, string] {
  const at = id.includes(" > ") ? id.indexOf(" > ") + 3 : id.lastIndexOf("/") + 1;
  return [id.slice(0, at), id.slice(at)];
}

export class SpecList {
  readonly element: HTMLElement;
  readonly #list = el("ul");
  readonly #end = withAttributes(el("p", "end dim"), { role: "status" });
  readonly #watcher: IntersectionObserver;
  #specs: SpecSummary[] = [];
  #rows: HTMLAnchorElement[] = [];
  #selected: SpecSummary | undefined;
  #tabStop: HTMLAnchorElement | undefined;

  constructor(readonly onOpen: (spec: SpecSummary) => void) {
    this.element = withAttributes(el("nav", "specs", this.#list, this.#end), { "aria-label": "Specs" });
    this.#watcher = new IntersectionObserver(
      (entries) => entries.at(-1)!.isIntersecting && this.#grow(this.#rows.length),
      { root: this.element, rootMargin: "600px" },
    );
  }

  get specs(): readonly SpecSummary[] {
    return this.#specs;
  }

  show(specs: SpecSummary[]): void {
    [this.#specs, this.#rows] = [specs, []];
    this.#list.replaceChildren();
    this.#end.textContent = specs.length ? "" : "No spec matches.";
    this.element.scrollTop = 0;
    this.#grow(0);
  }

  select(spec: SpecSummary | undefined): void {
    this.#selected = spec;
    const at = spec ? this.#specs.indexOf(spec) : -1;
    if (at >= this.#rows.length) this.#grow(at);
    this.#mark();
    this.#rows[at]?.scrollIntoView({ block: "nearest" });
  }

  focus(): void {
    this.#tabStop?.focus();
  }

  /** Adds rows, up to and beyond the one at `index`. */
  #grow(index: number): void {
    const added = this.#specs.slice(this.#rows.length, index + ROWS_AT_ONCE).map((spec) => this.#row(spec));
    if (!added.length) return;
    for (const row of added) {
      this.#rows.push(row);
      this.#list.append(el("li", "", row));
    }
    this.#mark();
    // Observing anew asks again, in case the end is still in sight.
    this.#watcher.disconnect();
    this.#watcher.observe(this.#end);
  }

  #mark(): void {
    if (this.#tabStop) withAttributes(this.#tabStop, { tabindex: "-1" }).removeAttribute("aria-current");
    const current = this.#selected && this.#rows[this.#specs.indexOf(this.#selected)];
    this.#tabStop = current ?? this.#rows[0];
    if (this.#tabStop) withAttributes(this.#tabStop, { tabindex: "0", "aria-current": current && "true" });
  }

  #row(spec: SpecSummary): HTMLAnchorElement {
    const [place, name] = splitId(spec.id);
    const isFailed = spec.statuses.some(isFailure);
    const tone = spec.differs ? "warn" : isFailed ? "bad" : spec.statuses.includes("flaky") ? "warn" : "dim";
    // A tag may be part of the title.
    const tags = spec.tags.filter((tag) => !spec.id.split(/\s+/).includes(tag)).join(" ");
    const row = el(
      "a",
      "",
      el("span", "signs", spec.statuses.map(statusSign)),
      el("span", "name", dim(place), name, tags && dim(` ${tags}`)),
      el("span", "aside", spec.cached ? "cached" : duration(spec.durationMs)),
      spec.remarks.length > 0 && el("span", `remark ${tone}`, spec.remarks.join(" · ")),
      !!spec.pageErrors && el("span", "page-errors warn", `⚠ ${plural(spec.pageErrors, "page error")}`),
    );
    row.href = addressOf({ spec: spec.id });
    row.tabIndex = -1;
    row.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.onOpen(spec);
    });
    return row;
  }
}
