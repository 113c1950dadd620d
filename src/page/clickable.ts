/**
 * Finds what a user can click or drag although its markup does not say so. No size or place decides, since those differ
 * with the fonts, and a snapshot counts in a digest.
 */
import { isFrame, isVisible, lineage, normalizeSpace } from "./dom.ts";
import { listensForPresses } from "./listeners.ts";

const INVITING_CURSOR = /(^|, )(pointer|grab|move)$/;
/** Their cursor or listener is meant for their items. */
const COLLECTIONS = "html, body, main, nav, form, dialog, ul, ol, menu, table, thead, tbody, tfoot";
const WIDE_ROLES = new Set(
  "list table grid tree menu menubar tablist toolbar form main navigation dialog alertdialog iframe".split(" "),
);
const ITEM = { mostControls: 2, mostChars: 200, mostAlikeParts: 2 };

/** As much of a node of the accessibility tree as matters here. */
interface Part {
  element: Element;
  role: string;
  interactive: boolean;
  children: (Part | string)[];
}

/** `looks`: the page shows that it can be pressed. `listens`: it only has a listener, perhaps on behalf of others. */
export type Sign = "looks" | "listens";

function hasOwnCursor(element: Element, { cursor }: CSSStyleDeclaration): boolean {
  if (!INVITING_CURSOR.test(cursor)) return false;
  const [, parent] = lineage(element);
  return !parent || getComputedStyle(parent).cursor !== cursor || parent.matches("ul, ol, menu, tbody");
}

/** @param around The role of the nearest control that it is in. */
export function signOf(element: Element, style: CSSStyleDeclaration, around: string | undefined): Sign | undefined {
  if (around === "button" || around === "link" || style.pointerEvents === "none") return;
  if (isFrame(element) || element.matches(COLLECTIONS)) return;
  if (element instanceof HTMLLabelElement && element.control && isVisible(element.control)) return;
  const isInControl = around !== undefined && around !== "generic";
  const looks = element.getAttribute("draggable") === "true" || (!isInControl && hasOwnCursor(element, style));
  const sign = looks ? "looks" : listensForPresses(element) ? "listens" : undefined;
  return sign && isVisible(element) ? sign : undefined;
}

interface Content {
  controls: number;
  /** What is outside of those. */
  text: string;
  isWide: boolean;
}

function contentOf(children: (Part | string)[], content = { controls: 0, text: "", isWide: false }): Content {
  for (const child of children) {
    if (typeof child === "string") content.text += child;
    else if (child.interactive) content.controls++;
    else {
      content.isWide ||= WIDE_ROLES.has(child.role);
      content.text += " ";
      contentOf(child.children, content).text += " ";
    }
  }
  return content;
}

function holdsItems(element: Element): boolean {
  const blocks = [...element.children].filter((child) =>
    child.textContent?.trim() && !/^(inline|table-cell|none)$/.test(getComputedStyle(child).display)
  );
  const kinds = Map.groupBy(blocks, (block) => `${block.localName} ${block.classList[0]}`);
  return [...kinds.values()].some((alike) => alike.length > ITEM.mostAlikeParts);
}

/** Whether it is a thing to press, rather than a wrapper of such things. */
export function isOneTarget(element: Element, sign: Sign, children: (Part | string)[]): boolean {
  const { controls, text: spaced, isWide } = contentOf(children);
  const text = normalizeSpace(spaced);
  if (element.getAttribute("draggable") === "true") return true;
  if (controls && !text) return false;
  return sign === "looks" ||
    (!isWide && controls <= ITEM.mostControls && text.length <= ITEM.mostChars && !holdsItems(element));
}

/** What a reader would call an element whose role gives it no name. */
export function captionOf({ element, children }: Part): string {
  const titled = element.matches("[aria-label], [title]")
    ? element
    : element.querySelector("[aria-label], [title], [alt]");
  const title = ["aria-label", "title", "alt"].map((name) => titled?.getAttribute(name)).find(Boolean);
  return normalizeSpace(contentOf(children).text) || normalizeSpace(title ?? "");
}
