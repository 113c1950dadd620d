/** The page of a tool that brought none. */
import { messageOf } from "../../../base/errors.ts";
import { thumbnail } from "../../../report/html/view/blobs.ts";
import { button, el, withAttributes } from "../../../report/html/view/dom.ts";
import { captioned, duration } from "../../../report/html/view/labels.ts";
import { when } from "../../live/app/labels.ts";
import { RunResult, runTag } from "../../live/app/run_result.ts";
import { hideKeepingFocus, Slot } from "../../live/app/updating.ts";
import { FORM_ELEMENT, type FormModel, type ToolClient, type ToolRun } from "../model.ts";
import { field } from "./fields.ts";
import { noteShownRun, shownRun } from "./shown_run.ts";
import { testList } from "./test_list.ts";

declare const TabspecTool: ToolClient;

const { title, params }: FormModel = JSON.parse(document.getElementById(FORM_ELEMENT)!.textContent!);
const fields = Object.entries(params).map(([name, value], index) => field(name, value, index));

let runId: string | undefined;
const start = withAttributes(el("button", "chip primary", "Run"), { type: "submit" });
const cancel = button("chip", "Cancel", () => runId && TabspecTool.cancel(runId).catch(complain));
cancel.hidden = true;
const status = new Slot((run?: Pick<ToolRun, "status" | "queued" | "startedAt" | "durationMs">) => {
  if (!run) return undefined;
  const times = [when(run.startedAt), run.durationMs !== undefined && duration(run.durationMs)];
  return [runTag(run), el("span", "aside", times.filter(Boolean).join(" · "))];
});
const trouble = new Slot((text?: string) => text && el("p", "notice", text));
const result = new RunResult();
const tests = new Slot(testList);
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
  status.show(run && { status: run.status, queued: run.queued, startedAt: run.startedAt, durationMs: run.durationMs });
  // Each test has its own error.
  result.update(run?.tests ? { output: run.output } : run ?? { output: "" });
  tests.show(run?.tests);
  pictures.show(run?.images ?? []);
}

/** Shows a run until it has ended. One at a time. */
async function follow(findRun: () => Promise<{ id: string }>): Promise<void> {
  if (start.ariaDisabled) return;
  // `disabled` would drop the focus.
  start.ariaDisabled = "true";
  trouble.show(undefined);
  show();
  try {
    runId = (await findRun()).id;
    noteShownRun(runId);
    cancel.hidden = false;
    await TabspecTool.wait(runId, { onUpdate: show });
  } catch (error) {
    // We no longer know how it stands.
    status.show(undefined);
    const isGone = Object(error).status === 404;
    if (isGone) noteShownRun(undefined);
    complain(isGone ? "This run is no longer kept, or the tool was removed." : error);
  } finally {
    start.ariaDisabled = null;
    hideKeepingFocus(cancel, start);
  }
}

const form = el("form");
form.addEventListener("submit", (event) => {
  event.preventDefault();
  follow(() => TabspecTool.run(Object.fromEntries(fields.map(({ name, read }) => [name, read()]))));
});
const actions = el("div", "actions", start, cancel, withAttributes(status.element, { role: "status" }));
form.append(...fields.map(({ element }) => element), actions);
const alert = withAttributes(trouble.element, { role: "alert" });
document.body.append(
  el("main", "stack", el("h1", "", title), form, alert, tests.element, result.element, pictures.element),
);

const earlier = shownRun();
if (earlier) follow(() => TabspecTool.get(earlier));
