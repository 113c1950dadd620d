/** Rewrites of a locator's steps that need no page. */
import { isDeepStrictEqual } from "node:util";
import { TabspecError } from "../../base/errors.ts";
import type { QueryStep } from "../../page/protocol.ts";
import { splitSelector } from "../../page/selector_syntax.ts";
import { isFrameStep, type TargetStep } from "../../tab/target.ts";

type SelectorStep = Extract<QueryStep, { by: "selector" }>;

/** How Playwright writes `contentFrame()` inside a selector. */
const CONTROL = "internal:control=";
const ENTER_FRAME = `${CONTROL}enter-frame`;
const VISIBLE: QueryStep = { by: "filter", options: { visible: true } };

/** Cuts a selector where it enters a frame, since each document answers for its own part. */
export function splitAtFrames(step: SelectorStep): TargetStep[] {
  if (!step.selector.includes(CONTROL)) return [step];
  const legs: string[][] = [[]];
  for (const part of splitSelector(step.selector)) {
    if (part === ENTER_FRAME) legs.push([]);
    else if (part.startsWith(CONTROL)) {
      throw new TabspecError(`the selector is not valid (${part} is unknown)`, {
        next: "To look in any frame, use page.frameLocator()",
      });
    } else legs.at(-1)!.push(part);
  }
  if (legs.length === 1) return [step];
  const next = 'Write page.frameLocator("iframe").locator("button")';
  if (!legs[0]!.length) throw new TabspecError("the selector starts by entering a frame, and names none", { next });
  if (legs.some((leg) => !leg.length)) {
    throw new TabspecError("the selector ends by entering a frame, and names nothing in it", { next });
  }
  if (legs.slice(0, -1).flat().some((part) => /^\*[\w:-]+\s*=/.test(part))) {
    throw new TabspecError("the selector captures with * before it enters a frame", { next });
  }
  return legs.flatMap((leg): TargetStep[] => [{ by: "enterFrame" }, { ...step, selector: leg.join(" >> ") }]).slice(1);
}

/** The steps that lead into the last frame, without the filters that let all through. */
function wayIntoFrame(steps: TargetStep[]): TargetStep[] {
  return steps.slice(0, steps.findLastIndex(isFrameStep) + 1)
    .filter((step) => step.by !== "filter" || Object.values(step.options).some((value) => value !== undefined));
}

/** @throws Unless `inner` enters no frame, or just those that `outer` enters. */
export function requireSameFrame(inner: TargetStep[], outer: TargetStep[]): void {
  const way = wayIntoFrame(inner);
  if (!way.length || isDeepStrictEqual(way, wayIntoFrame(outer))) return;
  throw new TabspecError("its locators must belong to the same frame", {
    next: "Make them from one frameLocator(), or use each by itself",
  });
}

/** Whether the locator has said itself if what it has found so far is to be visible. */
function hasChosenVisibility(steps: TargetStep[]): boolean {
  const start = steps.findLastIndex(({ by }) => by !== "filter" && by !== "nth");
  return steps.slice(Math.max(start, 0)).some((step) =>
    step.by === "filter"
      ? step.options.visible !== undefined
      : step.by === "selector" && /(^|>>)\s*visible=\w+\s*$/.test(step.selector)
  );
}

/** For `locateOnlyVisible`. */
export function onlyVisible(steps: TargetStep[]): TargetStep[] {
  return !steps.length || isFrameStep(steps.at(-1)!) || hasChosenVisibility(steps) ? steps : [...steps, VISIBLE];
}
