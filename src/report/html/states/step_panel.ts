/** What is told beside the page: a step's source line, its call, and the console and requests during it. */
import type { StepRecord } from "../../../evidence/record.ts";
import type { Side } from "../model.ts";
import { previewOf } from "../view/blobs.ts";
import { codeFrameBlock, textBlock } from "../view/code.ts";
import { type Child, el } from "../view/dom.ts";
import { eventList } from "../view/events.ts";
import { captioned, dim } from "../view/labels.ts";
import { consoleEntries, type LogEntry, networkEntries } from "../view/logs.ts";
import { stepDetails } from "../view/timeline.ts";

const LINES_AROUND = 1;

/** The record has only the spec's own file. */
function sourceLines({ spec: { source, files }, previews }: Side, { file, line }: StepRecord): Child {
  const preview = source && previewOf(previews, source.digest);
  const isInSpec = files.some(({ use, path }) => use === "spec" && path === file);
  if (preview?.kind !== "text" || line === undefined || !isInSpec) return undefined;
  const first = Math.max(1, line - LINES_AROUND);
  const lines = preview.text.trimEnd().split(/\r?\n/).slice(first - 1, line + LINES_AROUND).map((text, i) =>
    `${first + i === line ? ">" : " "} ${`${first + i}`.padStart(`${line + LINES_AROUND}`.length)} | ${text}`
  );
  return lines.length > 0 && codeFrameBlock(lines.join("\n"));
}

/** @param step None for the moment of failing. */
export function stepPanel(side: Side, step: StepRecord | undefined): HTMLElement {
  const { error } = side.spec;
  if (!step) {
    const source = captioned("Source", error?.codeFrame && codeFrameBlock(error.codeFrame));
    return el("div", "stack", source, captioned("Error", error && textBlock(error.message)));
  }
  const during = (entries: LogEntry[]) => {
    const own = entries.filter((entry) => entry.step === step.index);
    return own.length ? eventList(own.map(({ render }) => render)) : dim("None");
  };
  // A step keeps only the cause. The spec's error has the call log too.
  const endedSpec = !!error && step.file === error.file && step.line === error.line &&
    step === side.spec.steps.findLast((each) => each.error !== undefined && each.line === error.line);
  return el(
    "div",
    "stack",
    captioned("Source", sourceLines(side, step)),
    stepDetails(endedSpec ? { ...step, error: error.message } : step, side),
    captioned("Console", during(consoleEntries(side))),
    captioned("Requests", during(networkEntries(side))),
  );
}
