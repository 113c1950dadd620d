import { withAriaCaches } from "./aria_engine.ts";
import { type AriaNode, buildAriaTree, statesOf, valueOf } from "./aria_tree.ts";
import { isVisible, normalizeSpace, shorten } from "./dom.ts";
import { keyOf, RefCounter } from "./nodes.ts";
import { mainScroller } from "./scrolling.ts";
import { shownText } from "./text_engine.ts";

const MAX_NAME_CHARS = 200;
/** Roles that only group others, and say nothing without a name. */
const STRUCTURE = new Set(["list", "rowgroup", "row", "group", "separator"]);

export interface ObservedElement {
  id: number;
  role: string;
  name: string;
  value?: string;
  states: string[];
}

export interface Observation {
  title: string;
  scroll: { x: number; y: number; width: number; height: number; scrollWidth: number; scrollHeight: number };
  /** A frame stands where its elements belong. */
  entries: (ObservedElement | { frame: string })[];
  nextRef: number;
}

export interface ObserveOptions {
  includeAll?: boolean;
  viewportOnly?: boolean;
}

function isOnScreen(element: Element): boolean {
  const box = element.getBoundingClientRect();
  return box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
}

export function observe({ includeAll = false, viewportOnly = false }: ObserveOptions, nextRef: number): Observation {
  const counter = new RefCounter(nextRef);
  const entries: Observation["entries"] = [];

  const visit = (node: AriaNode | string) => {
    if (typeof node === "string") return;
    const { element, role } = node;
    const isWanted = node.interactive || role === "iframe" || (includeAll && (node.name || !STRUCTURE.has(role)));
    if (isWanted && isVisible(element) && (!viewportOnly || isOnScreen(element))) {
      const value = valueOf(element);
      const holdsText = value === undefined && node.children.some((child) => typeof child === "string");
      const name = shorten(node.name || (holdsText ? normalizeSpace(shownText(element)) : ""), MAX_NAME_CHARS);
      entries.push(
        role === "iframe"
          ? { frame: keyOf(element) }
          : { id: counter.refOf(element), role, name, value, states: statesOf(node) },
      );
    }
    node.children.forEach(visit);
  };
  const root = document.body ?? document.documentElement;
  withAriaCaches(() => buildAriaTree(root, includeAll).forEach(visit));

  const scroller = mainScroller();
  const { scrollLeft: x, scrollTop: y, scrollWidth, scrollHeight } = scroller;
  const [width, height] = scroller === document.scrollingElement
    ? [innerWidth, innerHeight]
    : [scroller.clientWidth, scroller.clientHeight];
  const scroll = { x, y, width, height, scrollWidth, scrollHeight };
  return { title: document.title, scroll, entries, nextRef: counter.next };
}
