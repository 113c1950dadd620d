/** The page of a tool that brought none. */
import { messageOf } from "../../../base/errors.ts";
import { thumbnail } from "../../../report/html/view/blobs.ts";
import { button, el, withAttributes } from "../../../report/html/view/dom.ts";
import { captioned, duration } from "../../../report/html/view/labels.ts";
import { RunResult, runTag } from "../../live/app/run_result.ts";
import { Slot } from "../../live/app/updating.ts";
import { FORM_ELEMENT, type FormModel, type ToolClient, type ToolRun } from "../model.ts";
import { field } from "./fields.ts";

declare const TabspecTool: ToolClient;

const { title, params }: FormModel = JSON.parse(document.getElementById(FORM_ELEMENT)!.textContent!);
const fields = Object.entries(params).map(([name, value], index) => field(name, value, index));

let runId: string | undefined;
const start = withAttributes(el("button", "chip primary", "Run"), { type: "submit" });
const cancel = button("chip", "Cancel", () => runId && TabspecTool.cancel(runId).catch(complain));
cancel.hidden = true;
const status = new Slot((run?: Pick<ToolRun, "status" | "durationMs">) =>
  run && [runTag(run.status), run.durationMs !== undefined && el("span", "aside", duration(run.durationMs))]
);
const trouble = new Slot((text?: string) => text && el("p", "notice", text));
const result = new RunResult();
const pictures = new Slot((images: ToolRun["images"]) =>
  captioned(
    "Pictures",
    images.length > 0 && images.map(({ mimeType, data }) => thumbnail(`data:${mimeType};base64,${data}`, "Picture")),
  )
);

function complain(error: unknown): void {
  trouble.show(messageOf(error));
}

function show(run?: ToolRun): void {
  status.show(run && { status: run.status, durationMs: run.durationMs });
  result.update(run ?? { output: "" });
  pictures.show(run?.images ?? []);
}

async function submit(): Promise<void> {
  start.disabled = true;
  trouble.show(undefined);
  show();
  try {
    runId = (await TabspecTool.run(Object.fromEntries(fields.map(({ name, read }) => [name, read()])))).id;
    cancel.hidden = false;
    await TabspecTool.wait(runId, { onUpdate: show });
  } catch (error) {
    // We no longer know how it stands.
    status.show(undefined);
    complain(error);
  } finally {
    start.disabled = false;
    cancel.hidden = true;
  }
}

const form = el("form");
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
const actions = el("div", "actions", start, cancel, withAttributes(status.element, { role: "status" }));
form.append(...fields.map(({ element }) => element), actions);
const alert = withAttributes(trouble.element, { role: "alert" });
document.body.append(el("main", "stack", el("h1", "", title), form, alert, result.element, pictures.element));
