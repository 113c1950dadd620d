import { el } from "../../../report/html/view/dom.ts";
import { dim } from "../../../report/html/view/labels.ts";
import { SANDBOX, type ToolSummary } from "../../tools/model.ts";
import type { Api } from "./api.ts";
import { actionButton } from "./labels.ts";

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
  Object.assign(frame, { title: tool.title, referrerPolicy: "no-referrer", src: url });
  return el("div", "tool", el("header", "title actions", name, open, remove), frame);
}
