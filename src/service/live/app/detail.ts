/** The main pane: one thread, run or tool, kept up to date. */
import { messageOf } from "../../../base/errors.ts";
import { notice } from "../../../report/html/view/blobs.ts";
import { el } from "../../../report/html/view/dom.ts";
import type { Change, RunSummary, RunView, ThreadView } from "../../http/service.ts";
import type { ToolSummary } from "../../tools/model.ts";
import type { Place } from "./address.ts";
import { type Api, coalesced } from "./api.ts";
import { runPage } from "./run_views.ts";
import { threadPage } from "./thread_view.ts";
import { toolPage } from "./tool_view.ts";
import { following, Slot, type View } from "./updating.ts";

/** @returns What brings `holder` up to date. */
function loaderOf(api: Api, { kind, id }: Place, holder: HTMLElement, scroller: HTMLElement): () => Promise<void> {
  const place = (element: HTMLElement) => element.parentNode || holder.append(element);
  if (kind === "tool") {
    let page: View<RunSummary[]> | undefined;
    return async () => {
      const tool = (await api.get<{ tools: ToolSummary[] }>("tools")).tools.find((tool) => tool.id === id);
      if (!tool) {
        page?.element.remove();
        throw new Error("This tool was removed, or never mounted.");
      }
      place((page ??= toolPage(api, tool)).element);
      page.update((await api.get<{ runs: RunSummary[] }>("runs")).runs);
    };
  }
  if (kind === "run") {
    const page = runPage(api, id);
    return async () => {
      const run = await api.get<RunView>("runs", id);
      place(page.element);
      page.update(run);
    };
  }
  const page = threadPage(api, id);
  return async () => {
    const thread = await api.get<ThreadView>("threads", id);
    if (!holder.isConnected) return;
    following(scroller, () => {
      place(page.element);
      page.update(thread);
    });
  };
}

export class Detail {
  readonly #trouble = new Slot((text?: string) => text && notice(text));
  readonly element = el("div", "detail", this.#trouble.element);
  readonly refresh: () => void;

  constructor(api: Api, readonly place: Place, scroller: HTMLElement) {
    const load = loaderOf(api, place, this.element, scroller);
    this.refresh = coalesced(async () => this.#trouble.show(await load().then(() => undefined, messageOf)));
  }

  /** A tool lists its runs. */
  dependsOn(change: Change): boolean {
    return this.shows(change) || (this.place.kind === "tool" && change.kind === "run");
  }

  shows(place: Place | undefined): boolean {
    return place?.kind === this.place.kind && place.id === this.place.id;
  }
}
