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

/** Scrolls the nearest box that can still move that way, going out through frames. */
export function scrollFrom(start: Element, distance: (scroller: Element) => [x: number, y: number]): void {
  const moves = (scroller: Element, [mayX, mayY]: boolean[]) => {
    const [x, y] = distance(scroller);
    const { scrollLeft, scrollTop } = scroller;
    if (mayX || mayY) scroller.scrollBy({ left: mayX ? x : 0, top: mayY ? y : 0, behavior: "instant" });
    return scroller.scrollLeft !== scrollLeft || scroller.scrollTop !== scrollTop;
  };
  const { body, documentElement: root, scrollingElement } = start.ownerDocument;
  // The body's overflow is the viewport's, unless the root has its own.
  const viewportSource = body && styleOf(root).overflow === "visible" ? body : root;
  for (const element of lineage(start)) {
    if (element === root || element === viewportSource) continue;
    const axes = scrollsItself(element);
    if (moves(element, axes)) return;
    if (axes.includes(true) && /contain|none/.test(styleOf(element).overscrollBehavior)) return;
  }
  const { overflowX, overflowY } = styleOf(viewportSource);
  if (moves(scrollingElement ?? root, [overflowX, overflowY].map((value) => !/hidden|clip/.test(value)))) return;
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
