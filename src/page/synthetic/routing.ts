/** Finds where input lands, through same-origin frames. */
import type { Point } from "../protocol.ts";
import { focusedIn, isFrame, styleOf } from "./tree.ts";

/** An element, and a point in the viewport of its own frame. */
export interface Hit extends Point {
  element: Element;
}

export function documentIn(frame: HTMLIFrameElement): Document {
  if (frame.contentDocument) return frame.contentDocument;
  throw new Error("this driver cannot send input into cross-origin frames");
}

export function keyTarget(): Element {
  let focused = focusedIn(document);
  while (isFrame(focused)) focused = focusedIn(documentIn(focused));
  return focused;
}

function elementAt(doc: Document, { x, y }: Point): Element {
  let element = doc.elementFromPoint(x, y) ?? doc.documentElement;
  while (element.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

function intoFrame(frame: HTMLIFrameElement, { x, y }: Point): Point & { isInside: boolean } {
  const box = frame.getBoundingClientRect();
  const style = styleOf(frame);
  const [left, top] = [parseFloat(style.paddingLeft), parseFloat(style.paddingTop)];
  // The layout size is rounded, so a difference below a pixel is no scale.
  const scale = (shown: number, laidOut: number) => Math.abs(shown - laidOut) < 1 ? 1 : shown / laidOut;
  x = (x - box.left) / scale(box.width, frame.offsetWidth) - frame.clientLeft - left;
  y = (y - box.top) / scale(box.height, frame.offsetHeight) - frame.clientTop - top;
  const isInside = x >= 0 && x < frame.clientWidth - left - parseFloat(style.paddingRight) &&
    y >= 0 && y < frame.clientHeight - top - parseFloat(style.paddingBottom);
  return { x, y, isInside };
}

/**
 * One hit for each document on the way to `point`, outermost first.
 *
 * @param holders Frame elements that keep the pointer wherever it goes, as they do during a press.
 */
export function hitsAt(point: Point, holders: readonly Element[] = []): Hit[] {
  const hits: Hit[] = [];
  for (let doc = document;;) {
    const holder = holders.find((frame) => frame.isConnected && frame.ownerDocument === doc);
    const element = holder ?? elementAt(doc, point);
    hits.push({ element, x: point.x, y: point.y });
    if (!isFrame(element)) return hits;
    const inner = intoFrame(element, point);
    if (!inner.isInside && !holder) return hits;
    [doc, point] = [documentIn(element), inner];
  }
}
