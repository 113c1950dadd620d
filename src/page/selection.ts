/** Knows the fields in which the script has selected. Typing replaces what is selected there, and only there. */
import { closest, contains, descendants, focusedElement, isEditingHost } from "./dom.ts";

/** Keys and the pointer select where the focus is. Code may select in any field. */
export type SelectionReach = "focus" | "document";

const claimed = new Map<Element, SelectionReach>();

function isField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
}

function hasSelection(element: Element): boolean {
  // Email and number inputs have no selection API.
  if (isField(element) && element.selectionStart !== null) return element.selectionStart !== element.selectionEnd;
  const selection = getSelection();
  if (selection?.type !== "Range") return false;
  // The document tells that there is a range in a field or a shadow root, but not where.
  if (focusedElement() === element) return true;
  if (isField(element)) return false;
  const range = selection.getRangeAt(0);
  const { commonAncestorContainer: around } = range;
  const inner = around instanceof Element ? around : around.parentElement;
  return !!inner && contains(editorOf(element), inner) && range.intersectsNode(element);
}

function editorOf(element: Element): Element {
  return isField(element) ? element : closest(element, isEditingHost) ?? element;
}

/** Takes what is selected now for the script's doing. */
export function claimSelections(reach: SelectionReach): void {
  const others = reach === "document"
    ? descendants(document).filter((each) => isField(each) || isEditingHost(each))
    : [];
  for (const element of [focusedElement() ?? [], others].flat()) if (hasSelection(element)) claimed.set(element, reach);
}

/** The script has clicked since it selected with keys or the pointer, as on a toolbar's button, and so is done with that. */
export function releaseInputSelections(): void {
  for (const [element, reach] of claimed) if (reach === "focus") claimed.delete(element);
}

/** Its selection has been typed over, so a later one may be the page's. */
export function releaseSelection(element: Element): void {
  claimed.delete(editorOf(element));
}

/**
 * Notes the script's selection in `element`, since getting the focus may move it.
 *
 * @returns What puts it back and says whether there is one. Undefined if the script has not selected there.
 */
export function selectionKeeper(element: Element): (() => boolean) | undefined {
  if (!claimed.has(editorOf(element))) return undefined;
  if (!isField(element) || element.selectionStart === null) return () => hasSelection(element);
  const { selectionStart: start, selectionEnd: end, selectionDirection: direction } = element;
  if (start === end) return undefined;
  return () => {
    if (element.selectionStart !== start || element.selectionEnd !== end) {
      element.setSelectionRange(start, end, direction ?? undefined);
    }
    return true;
  };
}
