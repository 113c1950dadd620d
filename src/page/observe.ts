import { withAriaCaches } from "./aria_engine.ts";
import { type AriaNode, buildAriaTree, statesOf, valueOf } from "./aria_tree.ts";
import { captionOf } from "./clickable.ts";
import { isVisible, normalizeSpace, shorten } from "./dom.ts";
import { type Feedback, feedbackOn, messageOf, messagesOfFields } from "./form_feedback.ts";
import { keyOf, RefCounter } from "./nodes.ts";
import { mainScroller } from "./scrolling.ts";
import { shownText } from "./text_engine.ts";
import { rectOf } from "./zoom.ts";

const MAX_NAME_CHARS = 200;
/** Roles that only group others, and say nothing without a name. */
const STRUCTURE = new Set(["list", "rowgroup", "row", "group", "separator"]);

export interface ObservedElement extends Feedback {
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
  /** Leaves out what has no name and cannot be acted on. */
  compact?: boolean;
}

function isOnScreen(element: Element): boolean {
  const box = rectOf(element);
  return box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight;
}

function nameFor(node: AriaNode): string {
  const { element, name, children } = node;
  if (node.isError || node.role === "alert") return messageOf(element) || name;
  const holdsText = valueOf(element) === undefined && children.some((child) => typeof child === "string");
  const text = name || (node.isClickable ? captionOf(node) : holdsText ? normalizeSpace(shownText(element)) : "");
  return shorten(text, MAX_NAME_CHARS);
}

export function observe(root: Element, options: ObserveOptions, nextRef: number): Observation {
  const { includeAll = false, viewportOnly = false, compact = false } = options;
  const counter = new RefCounter(nextRef);
  const entries: Observation["entries"] = [];
  const toldWithFields = messagesOfFields(root);

  const add = (node: AriaNode) => {
    const { element, role } = node;
    if (role === "iframe") return entries.push({ frame: keyOf(element) });
    const name = nameFor(node);
    if (compact && !name && !node.interactive) return;
    const feedback = feedbackOn(element, role);
    const states = statesOf(node);
    if (feedback.error && !states.includes("invalid")) states.push("invalid");
    if (node.isError) states.push("error");
    entries.push({ id: counter.refOf(element), role, name, value: valueOf(element), states, ...feedback });
  };
  const visit = (node: AriaNode | string) => {
    if (typeof node === "string") return;
    const { element, role } = node;
    const objects = (role === "alert" || node.isError) && !toldWithFields.has(element) && messageOf(element);
    const isWanted = node.interactive || role === "iframe" || objects ||
      (includeAll && (node.name || !STRUCTURE.has(role)));
    if (isWanted && isVisible(element) && (!viewportOnly || isOnScreen(element))) add(node);
    node.children.forEach(visit);
  };
  withAriaCaches(() => buildAriaTree(root, { textHolders: includeAll, errors: true }).forEach(visit));

  const scroller = mainScroller();
  const { scrollLeft: x, scrollTop: y, scrollWidth, scrollHeight } = scroller;
  const [width, height] = scroller === document.scrollingElement
    ? [innerWidth, innerHeight]
    : [scroller.clientWidth, scroller.clientHeight];
  const scroll = { x, y, width, height, scrollWidth, scrollHeight };
  return { title: document.title, scroll, entries, nextRef: counter.next };
}
