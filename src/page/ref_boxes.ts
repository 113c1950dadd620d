/** Where a picture shows the things that can be acted on. */
import { type AriaNode, buildAriaTree } from "./aria_tree.ts";
import { contains, controlOf, elementAt, isVisible, lineage } from "./dom.ts";
import { keyOf, RefCounter } from "./nodes.ts";
import type { Box } from "./protocol.ts";
import { rectOf } from "./zoom.ts";

export interface RefBox {
  ref: number;
  box: Box;
}

const PROBES = [[0.5, 0.5], [0.1, 0.1], [0.9, 0.1], [0.1, 0.9], [0.9, 0.9]] as const;

function overlap(a: Box, b: Box): Box | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const [width, height] = [Math.min(a.x + a.width, b.x + b.width) - x, Math.min(a.y + a.height, b.y + b.height) - y];
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** For what is beyond the viewport, where no point can be tried. */
function isScrolledAway(element: Element, box: Box): boolean {
  return [...lineage(element)].slice(1).some((outer) =>
    !outer.matches("html, body") && getComputedStyle(outer).overflow !== "visible" &&
    !overlap(box, rectOf(outer))
  );
}

function shownBox(element: Element): Box | undefined {
  if (!isVisible(element)) return;
  const { x, y, width, height } = rectOf(element);
  const box = { x, y, width, height };
  const inView = overlap(box, { x: 0, y: 0, width: innerWidth, height: innerHeight });
  if (!inView) return self === top && !isScrolledAway(element, box) ? box : undefined;
  const isOnTop = PROBES.some(([across, down]) => {
    const hit = elementAt(inView.x + inView.width * across, inView.y + inView.height * down);
    return hit && (contains(element, hit) || controlOf(hit) === element);
  });
  return !isOnTop ? undefined : self === top ? box : inView;
}

/** In this document's viewport. A frame stands where its elements belong. */
export function refBoxes(root: Element, nextRef: number): { entries: (RefBox | { frame: string })[]; nextRef: number } {
  const counter = new RefCounter(nextRef);
  const entries: (RefBox | { frame: string })[] = [];
  const visit = (node: AriaNode | string) => {
    if (typeof node === "string") return;
    const { element, role, interactive } = node;
    const box = (interactive || role === "iframe") && shownBox(element);
    if (box) entries.push(role === "iframe" ? { frame: keyOf(element) } : { ref: counter.refOf(element), box });
    node.children.forEach(visit);
  };
  buildAriaTree(root).forEach(visit);
  return { entries, nextRef: counter.next };
}
