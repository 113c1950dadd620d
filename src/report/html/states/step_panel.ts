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

/** The record has all of the spec's own file, and excerpts of the others. */
function linesOf({ spec: { source, files, excerpts = [] }, previews }: Side, file: string | undefined) {
  const isOwn = files.some(({ use, path }) => use === "spec" && path === file);
  if (!isOwn) return excerpts.filter((each) => each.file === file);
  const preview = source && previewOf(previews, source.digest);
  return preview?.kind === "text"
    ? preview.text.trimEnd().split(/\r?\n/).map((text, i) => ({ line: i + 1, text }))
    : [];
}

function sourceLines(side: Side, { file, line: own }: StepRecord): Child {
  if (own === undefined) return undefined;
  const width = `${own + LINES_AROUND}`.length;
  const near = linesOf(side, file).filter(({ line }) => Math.abs(line - own) <= LINES_AROUND);
  // The pane is narrow.
  const indent = Math.min(...near.map(({ text }) => text.search(/\S/)).filter((at) => at >= 0));
  const lines = near.map(({ line, text }) =>
    `${line === own ? ">" : " "} ${`${line}`.padStart(width)} | ${text.slice(indent)}`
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
  // A step keeps only the cause. The spec's error has the nearest elements and the next step too.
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
