/** Pictures of the page along the spec's time, above a mark for each step. */
import type { StepRecord } from "../../../evidence/record.ts";
import type { Side } from "../model.ts";
import { image, previewOf } from "../view/blobs.ts";
import { el, withAttributes } from "../view/dom.ts";
import { duration } from "../view/labels.ts";

const PICTURES = 10;
const MAX_MARKS = 500;

export interface FilmStrip {
  element: HTMLElement;
  mark(step: StepRecord | undefined): void;
}

/** It is for the pointer. The keyboard has the arrow keys. */
export function filmStrip({ spec, previews }: Side, toStep: (index: number) => void): FilmStrip {
  const { steps, film = [] } = spec;
  const start = steps[0]?.startMs ?? 0;
  const end = steps.reduce((ms, step) => Math.max(ms, step.startMs + step.durationMs), film.at(-1)?.atMs ?? 0);
  const span = Math.max(end - start, 1);
  const place = (bar: HTMLElement, step: StepRecord | undefined) => {
    bar.style.left = `min(${((step?.startMs ?? end) - start) / span * 100}%, 100% - 3px)`;
    bar.style.width = `${(step?.durationMs ?? 0) / span * 100}%`;
    return bar;
  };
  const pictures = Array.from({ length: film.length && PICTURES }, (_, i) => {
    const frame = film.findLast(({ atMs }) => atMs <= Math.ceil(start + span * (i + 1) / PICTURES));
    const preview = frame && previewOf(previews, frame.digest);
    return el("div", "", preview?.kind === "image" && image(preview.url, `The page at ${duration(frame!.atMs)}`));
  });
  const marks = steps.filter(({ error }, i) => error !== undefined || i % Math.ceil(steps.length / MAX_MARKS) === 0)
    .map((step) =>
      withAttributes(place(el("span", step.error === undefined ? "" : "bad"), step), {
        title: `${step.index} ${step.call}`,
      })
    );
  const cursor = el("div", "cursor");
  const element = el("div", "film", el("div", "pictures", pictures), el("div", "marks", marks), cursor);
  element.addEventListener("click", ({ clientX }) => {
    const { left, width } = element.getBoundingClientRect();
    const ms = start + (clientX - left) / width * span;
    toStep(Math.max(0, steps.findLastIndex(({ startMs }) => startMs <= ms)));
  });
  return { element, mark: (step) => void place(cursor, step) };
}
