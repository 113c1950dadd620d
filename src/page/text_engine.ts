/** The `text/` selector, and visible text in general. */
import { closest, isElement, isInteractive, isUnrendered, isVisible, normalizeSpace, renderedChildren } from "./dom.ts";

/**
 * The text that `node` shows, with spaces between blocks.
 *
 * @param visit Sees each element's text after its children's.
 */
export function shownText(node: Node, includeHidden = false, visit?: (element: Element, text: string) => void): string {
  const style = isElement(node) ? getComputedStyle(node) : undefined;
  if (isElement(node) && (isUnrendered(node) || (!includeHidden && style?.display === "none"))) return "";

  let text = "";
  if (node instanceof HTMLInputElement) {
    text = ["button", "submit", "reset"].includes(node.type) ? node.value : "";
  } else if (node instanceof HTMLSelectElement && !includeHidden && !node.multiple && node.size <= 1) {
    text = node.selectedOptions[0]?.label ?? "";
  } else if (!(node instanceof HTMLTextAreaElement)) {
    const showsOwnText = includeHidden || !style || style.visibility === "visible";
    for (const child of renderedChildren(node)) {
      if (isElement(child)) text += shownText(child, includeHidden, visit);
      else if (child.nodeType === Node.TEXT_NODE && showsOwnText) text += child.nodeValue;
    }
  }
  if (!isElement(node)) return text;
  visit?.(node, text);
  const isInline = node.localName !== "br" && (style?.display === "inline" || style?.display === "contents");
  return isInline ? text : ` ${text} `;
}

/** The innermost elements that show `wanted`: exact matches first, and among equals those in a control. */
export function queryText(root: Node, wanted: string, includeHidden: boolean): Element[] {
  const needle = normalizeSpace(wanted);
  const folded = needle.toLowerCase();
  const candidates: { element: Element; text: string }[] = [];
  shownText(root, includeHidden, (element, raw) => {
    if (raw.length < needle.length) return;
    const text = normalizeSpace(raw);
    if (text.toLowerCase().includes(folded) && (includeHidden || isVisible(element))) {
      candidates.push({ element, text });
    }
  });

  // Case counts, except for a whole text that matches no other way, as when CSS changes it.
  const sameCase = candidates.filter(({ text }) => text.includes(needle));
  const matches = sameCase.length ? sameCase : candidates.filter(({ text }) => text.length === needle.length);
  // Children come before their parent, so a wrapper directly follows a match inside it.
  const innermost = matches.filter(({ element }, i) =>
    i === 0 || !closest(matches[i - 1]!.element, (ancestor) => ancestor === element)
  );
  return innermost
    .map(({ element, text }) => ({
      element,
      rank: (text.length === needle.length ? 0 : 2) + (closest(element, isInteractive) ? 0 : 1),
    }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ element }) => element);
}
