/** A run as a card in its thread, and as a page of its own. */
import { messageOf } from "../../../base/errors.ts";
import type { RunRecord, SpecRecord } from "../../../evidence/record.ts";
import { isFailure, type Previews, statusOf } from "../../../report/html/model.ts";
import { pageViewer } from "../../../report/html/states/page_viewer.ts";
import { notice } from "../../../report/html/view/blobs.ts";
import { button, type Child, disclosure, el, paged, withAttributes } from "../../../report/html/view/dom.ts";
import { dim, duration, statusSign } from "../../../report/html/view/labels.ts";
import { specCard } from "../../../report/html/view/spec_card.ts";
import type { RunCard, RunSummary, RunView } from "../../http/service.ts";
import { linkTo } from "./address.ts";
import type { Api } from "./api.ts";
import { actionButton, runName, when } from "./labels.ts";
import { RunResult, runTag } from "./run_result.ts";
import { hideKeepingFocus, Slot, type View } from "./updating.ts";
import { viewerHost } from "./viewer_host.ts";

function whenLoaded(load: () => Promise<Child>): HTMLElement {
  const holder = el("div", "", dim("Loading…"));
  const retry = button("more", "Try again", () => holder.replaceWith(whenLoaded(load)));
  load().catch((error) => [notice(messageOf(error)), retry])
    .then((content) => holder.replaceChildren(el("div", "", content)));
  return holder;
}

/** The report's card for each spec. Of several, only the first that failed starts open. */
function recordView(api: Api, runId: string, { specs }: RunRecord): HTMLElement {
  const host = viewerHost(api, runId);
  const card = (spec: SpecRecord) =>
    whenLoaded(async () => {
      const previews = await api.get<Previews>("runs", runId, "previews", `${specs.indexOf(spec)}`);
      return specCard({ id: spec.id, sides: [{ name: "run", spec, previews }] }, (side) => pageViewer(side, host));
    });
  const failed = specs.findIndex(({ status }) => isFailure(status));
  const fold = (spec: SpecRecord) =>
    Object.assign(disclosure("", [statusSign(statusOf(spec)), spec.id], () => card(spec)), {
      open: spec === specs[failed],
    });
  return el("div", "record", specs.length === 1 ? card(specs[0]!) : paged(specs, 100, fold, failed));
}

function runHead(api: Api, id: string, name: (run: RunSummary) => Child): View<RunSummary> {
  const line = new Slot((run: RunSummary) => {
    const times = [when(run.startedAt), run.durationMs !== undefined && duration(run.durationMs)];
    return [runTag(run), name(run), el("span", "aside", times.filter(Boolean).join(" · "))];
  }, "spread");
  const cancel = actionButton("Cancel", () => api.delete("runs", id));
  const element = withAttributes(el("header", "actions", line.element, cancel), { tabindex: "-1" });
  return {
    element,
    update({ id, status, queued, exitCode, spec, tab, thread, startedAt, durationMs }) {
      line.show({ id, status, queued, exitCode, spec, tab, thread, startedAt, durationMs });
      if (status !== "running") hideKeepingFocus(cancel, element);
    },
  };
}

export function runCard(api: Api, id: string): View<RunSummary & Partial<RunCard>> {
  const head = runHead(api, id, (run) => linkTo({ kind: "run", id }, runName(run)));
  const result = new RunResult();
  const record = disclosure("fold", "Record", () =>
    whenLoaded(async () => {
      const { record } = await api.get<RunView>("runs", id);
      return record ? recordView(api, id, record) : dim("This run left no record.");
    }));
  return {
    element: el("div", "run stack", head.element, result.element, record),
    update(run) {
      head.update(run);
      result.update({ output: "", ...run });
      record.hidden = run.status === "running";
    },
  };
}

export function runPage(api: Api, id: string): View<RunView> {
  const head = runHead(api, id, (run) => [
    el("h2", "", runName(run)),
    run.thread !== undefined && dim("in ", linkTo({ kind: "thread", id: run.thread }, run.thread)),
  ]);
  head.element.classList.add("title");
  const result = new RunResult();
  const element = el("div", "run whole stack", head.element, result.element);
  let hasRecord = false;
  return {
    element,
    update(run) {
      head.update(run);
      // A spec's card has its value and its error.
      const isExplained = run.record?.specs.some(({ error }) => error);
      result.update(run.record ? { output: run.output, error: isExplained ? undefined : run.error } : run);
      if (run.record && !hasRecord) element.append(recordView(api, id, run.record));
      hasRecord ||= !!run.record;
    },
  };
}
