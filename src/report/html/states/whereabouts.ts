/** Tells why the outline of a step's element cannot be seen. */
import { button, type Child, el } from "../view/dom.ts";

function parentOf(element: Element): Element | undefined {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
}

function isInSight(element: Element, top: Document): boolean {
  const view = element.ownerDocument.defaultView!;
  const box = element.getBoundingClientRect();
  const areas = [new DOMRect(0, 0, view.innerWidth, view.innerHeight)];
  for (let outer = parentOf(element); outer && outer.localName !== "html"; outer = parentOf(outer)) {
    const scrolls = outer.scrollHeight > outer.clientHeight || outer.scrollWidth > outer.clientWidth;
    if (scrolls && view.getComputedStyle(outer).overflow !== "visible") areas.push(outer.getBoundingClientRect());
  }
  const meets = ({ left, right, top, bottom }: DOMRect) =>
    box.left <= right && box.right >= left && box.top <= bottom && box.bottom >= top;
  return areas.every(meets) && (element.ownerDocument === top || isInSight(view.frameElement!, top));
}

/** @param top The state's own document. @returns Nothing for an element that is in sight. */
export function whereabouts(target: Element, top: Document): Child {
  // It has no box, but its children may be seen.
  if (target.ownerDocument.defaultView!.getComputedStyle(target).display === "contents") return undefined;
  if (!target.checkVisibility({ visibilityProperty: true })) return el("span", "dim small", "The element is hidden.");
  return !isInSight(target, top) &&
    button("chip", "Scroll to the element", () => target.scrollIntoView({ block: "center", inline: "nearest" }));
}
