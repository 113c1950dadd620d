import { el, withAttributes } from "../../../report/html/view/dom.ts";
import { dim } from "../../../report/html/view/labels.ts";
import type { RunSummary } from "../../http/service.ts";
import { fragmentFor, onShownRun } from "../../tools/app/shown_run.ts";
import { ownerOf, SANDBOX, type ToolSummary } from "../../tools/model.ts";
import type { Api } from "./api.ts";
import { actionButton } from "./labels.ts";
import { runCard } from "./run_views.ts";
import { withStorage } from "./tab_storage.ts";
import { keyedList, type View } from "./updating.ts";

const SHOWN_RUNS = 10;

/**
 * A tool never changes, so its frame is drawn once and keeps its state. Its runs' records are below the frame and not
 * in it, since they need the token.
 */
export function toolPage(api: Api, tool: ToolSummary): View<RunSummary[]> {
  const remove = actionButton("Remove", async () => {
    if (!confirm(`Remove ${tool.title}? Its address will stop working.`)) return;
    await api.delete("tools", tool.id);
    location.hash = "";
  });
  const name = el("div", "spread", el("h2", "", tool.title));
  const url = `/tools/${encodeURIComponent(tool.id)}/`;
  if (tool.spec !== tool.title) name.append(dim(tool.spec));
  const open = Object.assign(el("a", "chip", "Open in a tab"), { href: url, target: "_blank", rel: "noreferrer" });
  const frame = el("iframe");
  frame.setAttribute("sandbox", SANDBOX);
  const runKey = `tabspec-tool-run-1 ${tool.id}`;
  onShownRun(frame, (id) => withStorage((storage) => storage.setItem(runKey, id ?? "")));
  const src = url + fragmentFor(withStorage((storage) => storage.getItem(runKey)));
  Object.assign(frame, { title: tool.title, referrerPolicy: "no-referrer", src });
  const list = withAttributes(el("section", "rows"), { "aria-label": "Its latest runs" });
  const runs = keyedList<RunSummary>(list, ({ id }) => id, ({ id }) => runCard(api, id));
  return {
    element: el("div", "tool", el("header", "title actions", name, open, remove), frame, list),
    update: (all) => runs.update(all.filter(({ owner }) => owner === ownerOf(tool.id)).slice(0, SHOWN_RUNS)),
  };
}
