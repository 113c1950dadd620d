/** Small questions about elements, asked of the tree as it is rendered: through open shadow roots and slots. */
import { getAriaDisabled, getAriaRole, isElementVisible } from "ivya/utils";

export { isElementVisible as isVisible };

const INTERACTIVE_ROLES = new Set(
  ("button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio searchbox slider " +
    "spinbutton switch tab textbox treeitem").split(" "),
);
const UNRENDERED_TAGS = new Set(["head", "script", "style", "noscript", "template"]);

export function normalizeSpace(text: string): string {
  return text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();
}

export function shorten(text: string, limit: number): string {
  const characters = [...text.slice(0, 2 * limit + 2)];
  return characters.length <= limit ? text : `${characters.slice(0, limit - 1).join("")}…`;
}

export function isElement(node: Node): node is Element {
  return node.nodeType === Node.ELEMENT_NODE;
}

export function isFrame(element: Element): boolean {
  return element.localName === "iframe" || element.localName === "frame";
}

export function isUnrendered(element: Element): boolean {
  return UNRENDERED_TAGS.has(element.localName);
}

export function renderedChildren(node: Node): Iterable<Node> {
  if (!isElement(node)) return node.childNodes;
  if (node instanceof HTMLDetailsElement && !node.open) return node.querySelectorAll(":scope > summary");
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
}

function renderedParent(element: Element): Element | undefined {
  return element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
}

/** The element and its ancestors, innermost first. */
export function* lineage(element: Element | undefined): Generator<Element> {
  for (; element; element = renderedParent(element)) yield element;
}

export function closest(element: Element, test: (element: Element) => boolean): Element | undefined {
  for (const candidate of lineage(element)) if (test(candidate)) return candidate;
}

export function contains(outer: Element, inner: Element): boolean {
  return !!closest(inner, (element) => element === outer);
}

/** Every element below `root` in the order rendered, and `root` too if it is one. */
export function descendants(root: Node): Element[] {
  const elements: Element[] = [];
  const visit = (node: Node) => {
    if (isElement(node)) {
      if (isUnrendered(node)) return;
      elements.push(node);
    }
    const children = node instanceof HTMLDetailsElement ? node.childNodes : renderedChildren(node);
    for (const child of children) visit(child);
  };
  visit(root);
  return elements;
}

export function isEditingHost(element: Element): boolean {
  return element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** The ARIA role, or the one that a user would perceive where ARIA gives none. */
export function roleOf(element: Element): string | undefined {
  const role = getAriaRole(element);
  if (role && role !== "presentation" && role !== "none" && role !== "generic") return role;
  if (isEditingHost(element)) return "textbox";
  if (element.localName === "summary") return "button";
}

export function isInteractive(element: Element): boolean {
  if (INTERACTIVE_ROLES.has(roleOf(element) ?? "")) return true;
  const isContainer = element === document.body || isFrame(element);
  return !isContainer && (element.hasAttribute("onclick") || Number(element.getAttribute("tabindex") ?? -1) >= 0);
}

/** The control that acting on `element` reaches: itself, or that of the label it is in. */
export function controlOf(element: Element): Element {
  if (element.matches("input, textarea, select, button, a[href]") || isEditingHost(element)) return element;
  return element.closest("label")?.control ?? element;
}

export function isDisabled(element: Element): boolean {
  const control = controlOf(element);
  return element.matches("optgroup:disabled") ||
    isAriaDisabled(closest(control, (candidate) => INTERACTIVE_ROLES.has(roleOf(candidate) ?? "")) ?? control);
}

/** `aria-disabled` also reaches the controls inside its element, up to one that says otherwise. */
export function isAriaDisabled(element: Element): boolean {
  if (getAriaDisabled(element) || element.matches("option:disabled, optgroup:disabled")) return true;
  const speaker = closest(element, (each) => /^(true|false)$/i.test(each.getAttribute("aria-disabled") ?? ""));
  return speaker?.getAttribute("aria-disabled")?.toLowerCase() === "true" &&
    INTERACTIVE_ROLES.has(roleOf(element) ?? "");
}

export function focusedElement(): Element | undefined {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused ?? undefined;
}

export function elementAt(x: number, y: number): Element | undefined {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const hit: Element | null = element.shadowRoot.elementFromPoint(x, y);
    // Over text in a slot that is the host, while the list starts with the element around the slot.
    const inner: Element | null | undefined = hit === element ? element.shadowRoot.elementsFromPoint(x, y)[0] : hit;
    if (!inner || inner === element || (inner !== hit && inner.getRootNode() !== element.shadowRoot)) break;
    element = inner;
  }
  return element ?? undefined;
}

/** An opening tag and a little text, by which a reader can find the element in the source. */
export function preview(element: Element): string {
  const attributes = ["id", "class", "type", "name", "role", "aria-label", "data-testid", "href"]
    .filter((name) => element.getAttribute(name))
    .map((name) => ` ${name}=${JSON.stringify(shorten(element.getAttribute(name)!, 40))}`);
  const isField = element.matches("html, body, select, textarea");
  const text = isField ? "" : shorten(normalizeSpace((element.textContent ?? "").slice(0, 500)), 40);
  const tag = element.localName;
  return `<${tag}${attributes.slice(0, 3).join("")}>${text && `${text}</${tag}>`}`;
}
