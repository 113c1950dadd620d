/** Scrolling by wheel and by key. */
import { lineage, styleOf, viewOf } from "./tree.ts";

const LINE_PX = 40;
const PAGE_SHARE = 0.875;

export function scrollsItself(element: Element): [x: boolean, y: boolean] {
  const { overflowX, overflowY } = styleOf(element);
  return [
    /auto|scroll/.test(overflowX) && element.scrollWidth > element.clientWidth,
    /auto|scroll/.test(overflowY) && element.scrollHeight > element.clientHeight,
  ];
}

/** Whether it is the containing block of what is fixed inside it. */
function holdsFixed(style: CSSStyleDeclaration): boolean {
  const { transform, translate, rotate, scale, perspective, filter, contain, willChange } = style;
  return [transform, translate, rotate, scale, perspective, filter].some((value) => value && value !== "none") ||
    /layout|paint|strict|content/.test(contain) || /transform|perspective|filter/.test(willChange);
}

/** The element and the boxes that carry it when they scroll. What is positioned passes some ancestors by. */
function* carriers(start: Element): Generator<Element> {
  let position = "static";
  for (const element of lineage(start)) {
    const style = styleOf(element);
    const isPassedBy = position === "fixed" || (position === "absolute" && style.position === "static");
    if (isPassedBy && !holdsFixed(style)) continue;
    yield element;
    if (element.matches(":modal") || (element.hasAttribute("popover") && element.matches(":popover-open"))) return;
    position = style.position;
  }
}

/** Scrolls the nearest box that can still move that way, going out through frames. */
export function scrollFrom(start: Element, distance: (scroller: Element) => [x: number, y: number]): void {
  /** @returns Whether the scroll ends here: the box has moved, or does not pass it on. */
  const takes = (scroller: Element, [mayX, mayY]: boolean[], style: CSSStyleDeclaration) => {
    const [x, y] = distance(scroller);
    const { scrollLeft, scrollTop } = scroller;
    if (mayX || mayY) scroller.scrollBy({ left: mayX ? x : 0, top: mayY ? y : 0, behavior: "instant" });
    return scroller.scrollLeft !== scrollLeft || scroller.scrollTop !== scrollTop ||
      /contain|none/.test(Math.abs(x) > Math.abs(y) ? style.overscrollBehaviorX : style.overscrollBehaviorY);
  };
  const { body, documentElement: root, scrollingElement } = start.ownerDocument;
  // The body's overflow is the viewport's, unless the root has its own.
  const viewportSource = body && styleOf(root).overflow === "visible" ? body : root;
  for (const element of carriers(start)) {
    const style = styleOf(element);
    if (element === root || element === viewportSource || !/auto|scroll|hidden/.test(style.overflow)) continue;
    if (takes(element, scrollsItself(element), style)) return;
  }
  const { overflowX, overflowY } = styleOf(viewportSource);
  const axes = [overflowX, overflowY].map((value) => !/hidden|clip/.test(value));
  if (takes(scrollingElement ?? root, axes, styleOf(root))) return;
  const frame = viewOf(start).frameElement;
  if (frame) scrollFrom(frame, distance);
}

export function scrollByKey(start: Element, key: string): void {
  if (!/^(Arrow|Page|Home$|End$)/.test(key)) return;
  const sign = /Up|Left|Home/.test(key) ? -1 : 1;
  scrollFrom(start, ({ clientHeight, scrollHeight }) => {
    if (/Left|Right/.test(key)) return [sign * LINE_PX, 0];
    if (key.startsWith("Arrow")) return [0, sign * LINE_PX];
    return [0, sign * (key.startsWith("Page") ? Math.floor(clientHeight * PAGE_SHARE) : scrollHeight)];
  });
}
