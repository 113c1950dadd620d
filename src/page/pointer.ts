/** Finds a point at which the pointer reaches an element. */
import { closest, contains, elementAt, isDisabled, isInteractive, isVisible, preview } from "./dom.ts";
import { frameProjection } from "./frame_projection.ts";
import { arm } from "./guard.ts";
import { isMoving } from "./motion.ts";
import { howToReveal, selectorFor, whyHidden } from "./nearest.ts";
import { NotYet } from "./outcome.ts";
import { project } from "./projection.ts";
import type { Point } from "./protocol.ts";
import { inViewport, rectOf } from "./zoom.ts";

const ALIGNMENTS = ["center", "end", "start"] as const;
const FRACTIONS = [0.5, 0.25, 0.75, 0.05, 0.95];

export interface AimOptions {
  /** A press needs an enabled element, and is guarded. A hover does not. */
  purpose: "press" | "hover";
  force?: boolean;
  /** From the top left of the padding box. */
  position?: Point;
  /** Counts up when the frame's place in its parent was the trouble, which cannot be seen from here. */
  realign?: number;
  /** Nothing is scrolled to reach it. */
  staysPut?: boolean;
}

export function requireVisible(element: Element): void {
  if (!isVisible(element)) throw new NotYet(`it is hidden (${whyHidden(element)})`, howToReveal(element));
}

export function requireEnabled(element: Element): void {
  if (isDisabled(element)) throw new NotYet("it is disabled", "Do what enables it first");
}

export function scrollTo(element: Element, alignment: ScrollLogicalPosition): void {
  // With display: contents, it has no box of its own.
  const boxed = element.getClientRects().length ? element : element.firstElementChild ?? element.parentElement;
  boxed?.scrollIntoView({ block: alignment, inline: alignment, behavior: "instant" });
}

function isInViewport({ x, y }: Point): boolean {
  return x >= 0 && y >= 0 && x < innerWidth && y < innerHeight;
}

export function boxesOf(element: Element): DOMRect[] {
  const own = [...element.getClientRects()];
  if (own.length) return own.map((box) => inViewport(element, box));
  // With display: contents, only the children have boxes.
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()].map((box) => inViewport(element, box));
}

function* pointsOn(element: Element, fractions: number[], position?: Point): Generator<Point> {
  if (position) {
    const { x, y } = rectOf(element);
    const point = { x: x + element.clientLeft + position.x, y: y + element.clientTop + position.y };
    if (isInViewport(point)) yield point;
    return;
  }
  for (const box of boxesOf(element).slice(0, 8)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const down of fractions) {
      for (const across of fractions) yield { x: left + width * across, y: top + height * down };
    }
  }
}

/** The elements on which a press counts as one on `element`. */
function standIns(element: Element): Element[] {
  const isToggle = element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
  const control = getComputedStyle(element).pointerEvents === "none" && closest(element, isInteractive);
  return [element, ...isToggle ? element.labels ?? [] : [], ...control ? [control] : []];
}

function obstruction(element: Element, cover: Element | undefined): NotYet {
  if (!cover) {
    return new NotYet("it is outside the viewport, and scrolling does not bring it in", "Do what reveals it first");
  }
  if (getComputedStyle(element).pointerEvents === "none") {
    return new NotYet("it takes no pointer input (pointer-events: none)", "Do what enables it first");
  }
  if (contains(cover, element)) {
    return new NotYet(`it is clipped or covered by ${preview(cover)}`, "Do what reveals it first");
  }
  // The outermost layer says more than whatever part of it happens to be on top.
  let layer = cover;
  closest(cover, (ancestor) => {
    if (contains(ancestor, element)) return true;
    if (["fixed", "absolute", "sticky"].includes(getComputedStyle(ancestor).position)) layer = ancestor;
    return false;
  });
  const parts = layer === cover ? preview(cover) : `${preview(cover)} in ${preview(layer)}`;
  return new NotYet(`it is covered by ${parts}`, `Dismiss ${JSON.stringify(selectorFor(layer))} first`);
}

/** @throws {NotYet} While the element is hidden, disabled, moving or covered. */
export async function aim(
  element: Element,
  { purpose, force, position, realign, staysPut }: AimOptions,
): Promise<Point> {
  requireVisible(element);
  if (!force) {
    if (purpose === "press") requireEnabled(element);
    if (await isMoving(element)) {
      throw new NotYet("it is still moving", "Wait for the animation, or pass { force: true }");
    }
    if (!element.isConnected) throw new NotYet("it was replaced");
  }
  if (realign && !staysPut) scrollTo(element, ALIGNMENTS[(realign - 1) % ALIGNMENTS.length]!);

  const targets = standIns(element);
  // A link inside a label does not toggle the label's control.
  const reaches = (hit: Element) =>
    contains(element, hit) ||
    targets.some((target) => closest(hit, (up) => up === target || isInteractive(up)) === target);
  let cover: Element | undefined;
  // The middle is tried at every scroll position before any edge is.
  for (const fractions of [FRACTIONS.slice(0, 1), FRACTIONS]) {
    for (const alignment of [undefined, ...staysPut ? [] : ALIGNMENTS]) {
      if (alignment) scrollTo(element, alignment);
      for (const point of pointsOn(element, fractions, position)) {
        const hit = elementAt(point.x, point.y);
        if (force) return point;
        if (hit && reaches(hit)) {
          if (purpose === "press") arm("pointer", targets);
          return point;
        }
        if (!cover || contains(cover, element)) cover = hit ?? cover;
      }
    }
  }
  throw obstruction(element, cover);
}

/** Carries a point from inside a frame into this document. */
export async function aimThroughFrame(
  frame: Element,
  inner: Point,
  { force, staysPut }: Pick<AimOptions, "force" | "staysPut">,
): Promise<Point> {
  requireVisible(frame);
  if (!force && await isMoving(frame)) throw new NotYet("its frame is still moving");
  const locate = () => project(frameProjection(frame), inner);
  // WebKit does not let a cross-origin frame scroll the page around it.
  if (!staysPut && !isInViewport(locate())) scrollTo(frame, "center");
  if (!staysPut && !isInViewport(locate())) {
    const { x, y } = locate();
    scrollBy({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
  }
  const point = locate();
  const hit = isInViewport(point) ? elementAt(point.x, point.y) : undefined;
  if (hit === frame || (force && hit)) return point;
  throw obstruction(frame, hit);
}
