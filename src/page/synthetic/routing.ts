/** Finds where input lands, through same-origin frames. */
import { frameProjection } from "../frame_projection.ts";
import { invert, project } from "../projection.ts";
import type { Point } from "../protocol.ts";
import { legacyZoom } from "../zoom.ts";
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

function intoFrame(frame: HTMLIFrameElement, point: Point): Point & { isInside: boolean } {
  const style = styleOf(frame);
  const [left, top] = [parseFloat(style.paddingLeft), parseFloat(style.paddingTop)];
  const { x, y } = project(invert(frameProjection(frame)), point);
  const zoom = legacyZoom(frame);
  const isInside = x >= 0 && x / zoom < frame.clientWidth - left - parseFloat(style.paddingRight) &&
    y >= 0 && y / zoom < frame.clientHeight - top - parseFloat(style.paddingBottom);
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
