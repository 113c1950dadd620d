/** Moves the focus as a press and the Tab key do. */
import { blur, giveFocus, reportFocus } from "../focusing.ts";
import { radioGroup } from "./controls.ts";
import { flushMicrotasks } from "./events.ts";
import { topModal } from "./overlays.ts";
import { documentIn } from "./routing.ts";
import { scrollsItself } from "./scroll.ts";
import {
  focusedIn,
  inputOf,
  isFrame,
  isRichText,
  isTag,
  isTextField,
  lineage,
  renderedChildren,
  styleOf,
  viewOf,
} from "./tree.ts";

const FOCUSABLE = "a[href], area[href], button, input, select, textarea, iframe, frame, " +
  "details > summary:first-of-type, audio[controls], video[controls]";

let lastPressed: Element | undefined;

/** Where keys act from: the focus or, while nothing has it, the last press. */
export function startingPoint(focused: Element): Element {
  const isUsable = lastPressed?.isConnected && lastPressed.ownerDocument.body === focused;
  return isUsable ? lastPressed! : focused;
}

/** Not `tabIndex`, on whose defaults the engines differ. Undefined for what takes no focus. */
function tabIndexOf(element: Element): number | undefined {
  if (element.matches(":disabled")) return;
  const given = parseInt(element.getAttribute("tabindex") ?? "");
  if (!isNaN(given)) return given;
  const isEditingHost = isRichText(element) && !element.parentElement?.isContentEditable;
  if (isEditingHost || (element.matches(FOCUSABLE) && !(isTag(element, "a") && isRichText(element)))) return 0;
}

function isShown(element: Element): boolean {
  return styleOf(element).visibility === "visible" && element.getClientRects().length > 0;
}

function enterFrameOf(element: Element): void {
  let doc: Document | null = document;
  while (doc && isFrame(focusedIn(doc))) doc = (focusedIn(doc) as HTMLIFrameElement).contentDocument;
  if (doc === element.ownerDocument) return;
  if (doc) blurIn(doc);
  viewOf(element).focus();
  reportFocus(viewOf(element));
}

function blurIn(doc: Document): void {
  blur(focusedIn(doc));
}

export async function focusByPress(element: Element): Promise<void> {
  lastPressed = element;
  const taker = lineage(element).find((outer) =>
    (tabIndexOf(outer) !== undefined || outer.shadowRoot?.delegatesFocus || outer.matches("dialog")) && isShown(outer)
  );
  enterFrameOf(element);
  if (taker) giveFocus(taker, { preventScroll: true, focusVisible: isTextField(taker) });
  else blurIn(element.ownerDocument);
  await flushMicrotasks();
}

/** The tab stops among `roots` in order, with `start` in its place even if it is none. */
function tabOrder(roots: Element[], start?: Element): Element[] {
  const groups: { index: number; stops: Element[] }[] = [];
  const visit = (element: Element) => {
    if (element.hasAttribute("inert") || styleOf(element).display === "none") return;
    const index = tabIndexOf(element);
    const isStop = index !== undefined && index >= 0 && isShown(element) && !element.shadowRoot?.delegatesFocus;
    const group = { index: Math.max(index ?? 0, 0), stops: isStop || element === start ? [element] : [] };
    const count = groups.push(group);
    const isFolded = isTag(element, "details") && !element.open;
    const children = renderedChildren(element).filter((child) => !isFolded || isTag(child, "summary"));
    // Shadow roots and slots order their content among itself.
    if (element.shadowRoot || isTag(element, "slot")) {
      const isSkipped = (index ?? 0) < 0 && !(start && lineage(start).includes(element));
      if (!isSkipped) group.stops.push(...tabOrder(children, start));
    } else children.forEach(visit);
    // A scroller is a stop if there is no other way to scroll it by key.
    const isPlain = index === undefined && !element.matches("html, body, :disabled");
    if (isPlain && scrollsItself(element).includes(true) && groups.slice(count - 1).every((g) => !g.stops.length)) {
      group.stops.push(element);
    }
  };
  roots.forEach(visit);
  const rank = (index: number) => index || Number.MAX_SAFE_INTEGER;
  return groups.sort((a, b) => rank(a.index) - rank(b.index)).flatMap(({ stops }) => stops);
}

/** A radio group is one stop: its checked button, if it has one. */
function isPassedOver(element: Element, start?: Element): boolean {
  const radio = inputOf(element, "radio");
  return !!radio && radioGroup(radio).some((other) => other !== radio && (other === start || other.checked));
}

function focusNextIn(doc: Document, start: Element | undefined, isBackward: boolean): boolean {
  const order = tabOrder([topModal(doc) ?? doc.documentElement], start);
  if (isBackward) order.reverse();
  for (const element of order.slice(start ? order.indexOf(start) + 1 : 0)) {
    if (isPassedOver(element, start)) continue;
    if (isFrame(element)) {
      const inner = documentIn(element);
      if (!focusNextIn(inner, undefined, isBackward)) enterFrameOf(inner.documentElement);
      return true;
    }
    enterFrameOf(element);
    const before = focusedIn(doc);
    giveFocus(element, { focusVisible: true });
    if (focusedIn(doc) === before && before !== element && tabIndexOf(element) === undefined) continue;
    if (isTag(element, "input") && isTextField(element) && focusedIn(doc) === element) element.select();
    return true;
  }
  return false;
}

export function focusNext(focused: Element, isBackward: boolean): void {
  let start: Element | null = startingPoint(focused);
  lastPressed = undefined;
  for (; start; start = viewOf(start).frameElement) {
    if (focusNextIn(start.ownerDocument, start.matches("html, body") ? undefined : start, isBackward)) return;
  }
  // Past the last stop, the focus leaves the page.
  blurIn(focused.ownerDocument);
  enterFrameOf(document.documentElement);
}
