/** What a run printed, returned or failed with. A tool's form shows it too. */
import type { Json } from "../../../base/value_codec.ts";
import { textBlock, valueBlock } from "../../../report/html/view/code.ts";
import { el, withAttributes } from "../../../report/html/view/dom.ts";
import { captioned, statusTag, tag } from "../../../report/html/view/labels.ts";
import type { RunSummary, RunView } from "../../http/service.ts";
import { following, growingText, Slot, type View } from "./updating.ts";

type Result = Pick<RunView, "value" | "output" | "error">;

export function runTag({ status, queued }: Pick<RunSummary, "status" | "queued">): HTMLElement {
  if (queued) return tag("Queued");
  return status === "running" ? tag("Running", "info") : statusTag(status);
}

function failure(message: string): HTMLElement {
  const [first, ...rest] = message.split("\n");
  const more = rest.join("\n").replace(/^\n+/, "");
  return el("div", "failure", el("p", "headline", first), more && textBlock(more));
}

export class RunResult implements View<Result> {
  readonly #output = growingText(withAttributes(el("pre", "block output"), { tabindex: "0" }));
  readonly #outputPart = el("div", "", captioned("Output", this.#output.element));
  readonly #error = new Slot((error?: string) => error && failure(error));
  readonly #value = new Slot(
    (value?: Json) => captioned("Returned", value !== undefined && valueBlock(value)),
    "value",
  );
  readonly element = el("div", "stack", this.#outputPart, this.#error.element, this.#value.element);

  constructor() {
    this.update({ output: "" });
  }

  update({ output, error, value }: Result): void {
    this.element.hidden = !output && !error && value === undefined;
    this.#outputPart.hidden = !output;
    following(this.#output.element, () => this.#output.update(output));
    this.#error.show(error);
    this.#value.show(value);
  }
}
