/** CSS `zoom`, which WebKit has as it was before the standard: there a box is told in its element's own pixels. */
import { lineage, styleOf, viewOf } from "./synthetic/tree.ts";

/** How many pixels of the viewport one of the element's own takes. */
export function zoomOf(element: Element): number {
  return element.currentCSSZoom ?? lineage(element).reduce((zoom, each) => zoom * (Number(styleOf(each).zoom) || 1), 1);
}

/** The zoom that the engine leaves out of an element's boxes. A frame's document then gets more pixels, not larger ones. */
export function legacyZoom(element: Element): number {
  return element.currentCSSZoom === undefined ? zoomOf(element) : 1;
}

/** Takes a box that the engine has given for `element` to the viewport's pixels. */
export function inViewport(element: Element, box: DOMRect): DOMRect {
  const zoom = legacyZoom(element);
  if (zoom === 1) return box;
  // The page's scroll has been taken off after the zoom was.
  const { scrollX, scrollY } = viewOf(element);
  const { x, y, width, height } = box;
  return new DOMRect((x + scrollX) * zoom - scrollX, (y + scrollY) * zoom - scrollY, width * zoom, height * zoom);
}

/** `getBoundingClientRect()`, the same on every engine. */
export function rectOf(element: Element): DOMRect {
  return inViewport(element, element.getBoundingClientRect());
}
