/** The lists of threads, runs and tools. */
import { plural } from "../../../base/text.ts";
import { button, type Child, el, withAttributes } from "../../../report/html/view/dom.ts";
import { dim, statusSign } from "../../../report/html/view/labels.ts";
import type { RunSummary, ThreadSummary } from "../../http/service.ts";
import { ownerOf, type ToolSummary } from "../../tools/model.ts";
import { linkTo, type Place } from "./address.ts";
import { runName, when } from "./labels.ts";
import { keyedList, Slot, type View } from "./updating.ts";

export interface Lists {
  threads: ThreadSummary[];
  runs: RunSummary[];
  tools: ToolSummary[];
}

interface Line {
  id: string;
  state: RunSummary["status"] | "queued" | "idle";
  name: string;
  remark?: string;
  time?: string;
  isCurrent?: boolean;
}

const FIRST_LINES = 8;
const MORE_LINES = 50;

function sign(state: Line["state"]): Child {
  if (state === "idle") return el("span", "sign dim", "·");
  if (state !== "running" && state !== "queued") return statusSign(state);
  const [word, tone, mark] = state === "queued" ? ["Queued", "dim", "○"] : ["Running", "info", "●"];
  return withAttributes(el("span", `sign ${tone}`, mark), { role: "img", "aria-label": word, title: word });
}

function lineView(place: Place): View<Line> {
  const content = new Slot(({ state, name, remark, time }: Line) => [
    sign(state),
    el("span", "name", name),
    el("span", "aside", time && when(time)),
    remark && el("span", "remark dim", remark),
  ], "contents");
  const link = linkTo(place, content.element);
  return {
    element: el("li", "", link),
    update({ isCurrent, ...line }) {
      content.show(line);
      link.ariaCurrent = isCurrent ? "true" : null;
    },
  };
}

function section(kind: Place["kind"], title: string) {
  let [limit, latest] = [FIRST_LINES, [] as Line[]];
  const count = dim();
  const list = keyedList<Line>(el("ul"), ({ id }) => id, ({ id }) => lineView({ kind, id }));
  const none = el("p", "dim none", "None yet");
  const more = button("more", "", () => {
    limit += MORE_LINES;
    draw();
  });
  const draw = () => {
    const shown = latest.filter((line, i) => i < limit || line.isCurrent || ["running", "queued"].includes(line.state));
    list.update(shown);
    count.textContent = `${latest.length || ""}`;
    none.hidden = latest.length > 0;
    more.hidden = shown.length === latest.length;
    more.textContent = `Show ${Math.min(MORE_LINES, latest.length - shown.length)} more`;
  };
  const element = el("section", "", el("h2", "", title, count), list.element, none, more);
  draw();
  return {
    element: withAttributes(element, { "aria-label": title }),
    show(lines: Line[], current?: Place) {
      latest = lines.map((line) => ({ ...line, isCurrent: current?.kind === kind && current.id === line.id }));
      draw();
    },
  };
}

export class Sidebar {
  readonly #threads = section("thread", "Threads");
  readonly #tools = section("tool", "Tools");
  readonly #runs = section("run", "Runs");
  readonly element = el(
    "nav",
    "sidebar",
    el("div", "specs", this.#threads.element, this.#tools.element, this.#runs.element),
  );

  show({ threads, runs, tools }: Lists, current?: Place): void {
    const toolNames = new Map(tools.map((tool) => [ownerOf(tool.id), tool.title]));
    const threadLine = ({ id, live, turns, updatedAt }: ThreadSummary): Line => (
      { id, name: id, state: live ? "running" : "idle", remark: plural(turns, "turn"), time: updatedAt }
    );
    const toolLine = ({ id, title, spec }: ToolSummary): Line => (
      { id, name: title, state: "idle", remark: spec === title ? undefined : spec }
    );
    const runLine = (run: RunSummary): Line => {
      const remark = run.owner
        ? `by ${toolNames.get(run.owner) ?? "a removed tool"}`
        : run.thread && `in ${run.thread}`;
      return { id: run.id, name: runName(run), state: run.queued ? "queued" : run.status, remark, time: run.startedAt };
    };
    this.#threads.show(threads.map(threadLine), current);
    this.#tools.show(tools.map(toolLine), current);
    this.#runs.show(runs.map(runLine), current);
  }
}
