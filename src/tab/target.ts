import type { QueryStep } from "../page/protocol.ts";

/** `anyFrame` comes first or not at all. It leads to the one frame, at any depth, in which the rest matches. */
type FrameStep = { by: "enterFrame" } | { by: "anyFrame" };
export type TargetStep = QueryStep | FrameStep;

export function isFrameStep(step: TargetStep): step is FrameStep {
  return step.by === "enterFrame" || step.by === "anyFrame";
}

/** A way to elements, from a frame and perhaps on through further frames. */
export interface Target {
  frameId: string;
  steps: TargetStep[];
  /** Several matches are an error, rather than a reason to take the first. */
  strict: boolean;
  isLenient?: boolean;
}

/** One element of one document. */
export interface ElementRef {
  frameId: string;
  key: string;
}

export function targetOf({ frameId, key }: ElementRef): Target {
  return { frameId, steps: [{ by: "handle", key }], strict: false };
}

/** The steps of `target`, cut at each entry into a frame. */
export function legsOf(target: Target): QueryStep[][] {
  const legs: QueryStep[][] = [[]];
  for (const step of target.steps) {
    if (isFrameStep(step)) legs.push([]);
    else legs.at(-1)!.push(step);
  }
  return legs;
}
