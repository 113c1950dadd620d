/** Where the content of a frame is seen in the document around it. */
import { lineage, styleOf, viewOf } from "./synthetic/tree.ts";
import { between, boundsOf, chain, cornersOf, project, type Projection, type Quad } from "./projection.ts";
import type { Box, Point } from "./protocol.ts";
import { legacyZoom, rectOf } from "./zoom.ts";

/** No page listens for it. */
const PROBE_EVENT = "tabspec-probe";
/** Engines round a layout size and an event's offset to whole pixels. */
const ROUNDING_PX = 1.5;

/**
 * A point of the viewport, from the element's corner and before any transform. No API gives an element's whole
 * transform, but the engine undoes it to work out an event's offset.
 */
function offsetOf(element: Element, { x, y }: Point): Point {
  const view = viewOf(element);
  const event = new view.PointerEvent(PROBE_EVENT, { view, clientX: x, clientY: y });
  let offset = { x, y };
  element.addEventListener(PROBE_EVENT, () => offset = { x: event.offsetX, y: event.offsetY }, { once: true });
  element.dispatchEvent(event);
  return offset;
}

/** From offsets to the viewport, going by four points of the viewport. */
function measure(frame: HTMLElement, samples: Point[], zoom: number): Projection {
  const seen = samples.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
  const own = seen.map((point) => offsetOf(frame, point)).map(({ x, y }) => ({ x: x / zoom, y: y / zoom }));
  return between(own as Quad, seen as Quad);
}

function farthestApart(one: Quad, other: Quad): number {
  return Math.max(...one.map(({ x, y }, i) => Math.hypot(x - other[i]!.x, y - other[i]!.y)));
}

/** From the frame's border box to the viewport. Undefined if it is at most moved and stretched. */
function slantOf(frame: HTMLElement, shown: Box): Projection | undefined {
  const { clientLeft, clientTop, offsetWidth, offsetHeight, currentCSSZoom: zoom = legacyZoom(frame) } = frame;
  const own = cornersOf({ x: 0, y: 0, width: offsetWidth, height: offsetHeight });
  const { x, y, width, height } = shown;
  // Under perspective, a corner of the bounding box may lie beyond the horizon. So start near the middle.
  const middle = { x: x + width / 3, y: y + height / 3, width: width / 3, height: height / 3 };
  const rough = measure(frame, cornersOf(middle), zoom);
  const exact = measure(frame, own.map((corner) => project(rough, corner)), zoom);

  // Chromium counts offsets from the padding box, and WebKit from the border box.
  const cornersFrom = (left: number, top: number) =>
    own.map(({ x, y }) => project(exact, { x: x - left, y: y - top })) as Quad;
  const misfit = (quad: Quad) => farthestApart(cornersOf(boundsOf(quad)), cornersOf(shown));
  const [inner, outer] = [cornersFrom(clientLeft, clientTop), cornersFrom(0, 0)];
  const seen = misfit(inner) < misfit(outer) ? inner : outer;
  const slack = ROUNDING_PX * Math.max(1, width / offsetWidth, height / offsetHeight);
  if (!(farthestApart(seen, cornersOf(shown)) > slack)) return undefined;
  // The bounding box is not rounded, so it corrects what is left.
  return chain(between(own, seen), between(cornersOf(boundsOf(seen)), cornersOf(shown)));
}

/** Takes a point of the frame's own viewport to the viewport of the document that holds `element`. */
export function frameProjection(element: Element): Projection {
  const frame = element as HTMLElement;
  const zoom = legacyZoom(frame);
  const shown = rectOf(frame);
  const style = styleOf(frame);
  const [left, top] = [
    frame.clientLeft + parseFloat(style.paddingLeft),
    frame.clientTop + parseFloat(style.paddingTop),
  ];
  // The layout size is rounded, so a difference below a pixel is no scale.
  const scale = (seen: number, laidOut: number) => Math.abs(seen - laidOut) < 1 || !laidOut ? 1 : seen / laidOut;
  const [across, down] = [scale(shown.width, frame.offsetWidth), scale(shown.height, frame.offsetHeight)];
  const slant = isTransformed(frame) ? slantOf(frame, shown) : undefined;
  return chain(
    [1 / zoom, 0, left, 0, 1 / zoom, top, 0, 0, 1],
    slant ?? [across, 0, shown.x, 0, down, shown.y, 0, 0, 1],
  );
}

/** Whether it or an ancestor may be turned, mirrored or slanted. */
function isTransformed(frame: Element): boolean {
  return lineage(frame).some((element) => {
    const { transform, rotate, scale, offsetPath } = styleOf(element);
    const { is2D, a, b, c, d } = new DOMMatrix(transform);
    return !is2D || b || c || a < 0 || d < 0 || scale?.includes("-") ||
      [rotate, offsetPath].some((value) => value && value !== "none");
  });
}
