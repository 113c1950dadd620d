import type { QueryStep } from "../page/protocol.ts";

export type TargetStep = QueryStep | { by: "enterFrame" };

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
    if (step.by === "enterFrame") legs.push([]);
    else legs.at(-1)!.push(step);
  }
  return legs;
}
