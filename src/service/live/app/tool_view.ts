import { el } from "../../../report/html/view/dom.ts";
import { dim } from "../../../report/html/view/labels.ts";
import { fragmentFor, onShownRun } from "../../tools/app/shown_run.ts";
import { SANDBOX, type ToolSummary } from "../../tools/model.ts";
import type { Api } from "./api.ts";
import { actionButton } from "./labels.ts";
import { withStorage } from "./tab_storage.ts";

/** A tool never changes, so this is drawn once and its frame keeps its state. */
export function toolPage(api: Api, tool: ToolSummary): HTMLElement {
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
  return el("div", "tool", el("header", "title actions", name, open, remove), frame);
}
