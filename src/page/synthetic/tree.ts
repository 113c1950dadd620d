/** Questions about elements of any same-origin frame, where `instanceof` would give the wrong answer. */

export type View = Window & typeof globalThis;
export type TextField = HTMLInputElement | HTMLTextAreaElement;

const TYPED_INPUTS = ["text", "search", "email", "url", "tel", "password", "number"];

export function viewOf(element: Element): View {
  // A handler may have removed the frame.
  return element.ownerDocument.defaultView ?? document.defaultView!;
}

export function isTag<K extends keyof HTMLElementTagNameMap>(
  element: Element,
  tag: K,
): element is HTMLElementTagNameMap[K] {
  return element.localName === tag;
}

export function inputOf(element: Element, ...types: string[]): HTMLInputElement | undefined {
  return isTag(element, "input") && types.includes(element.type) ? element : undefined;
}

export function isTextField(element: Element): element is TextField {
  return isTag(element, "textarea") || !!inputOf(element, ...TYPED_INPUTS);
}

export function isRichText(element: Element): boolean {
  return (element as HTMLElement).isContentEditable === true && !element.matches("input, textarea, select");
}

export function hasCaret(element: Element): boolean {
  return isTextField(element) || isRichText(element);
}

export function isFrame(element: Element): element is HTMLIFrameElement {
  return element.localName === "iframe" || element.localName === "frame";
}

/** The element and its rendered ancestors within its document, innermost first. */
export function lineage(start: Element): Element[] {
  const chain: Element[] = [];
  let element: Element | undefined = start;
  while (element) {
    chain.push(element);
    element = element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  }
  return chain;
}

export function renderedChildren(element: Element): Element[] {
  if (isTag(element, "slot") && element.assignedNodes().length) return element.assignedElements();
  return [...(element.shadowRoot ?? element).children];
}

export function styleOf(element: Element): CSSStyleDeclaration {
  return viewOf(element).getComputedStyle(element);
}

export function isInDisabledControl(element: Element): boolean {
  return lineage(element).some((outer) => outer.matches(":is(button, input, select, textarea, option):disabled"));
}

/** The focused element of one document, through open shadow roots. */
export function focusedIn(doc: Document): Element {
  let focused = doc.activeElement ?? doc.body ?? doc.documentElement;
  while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused;
}

/** Matches of `selector`, also in open shadow roots. */
export function queryDeep<T extends Element>(root: ParentNode, selector: string): T[] {
  return [...root.querySelectorAll<T>("*")].flatMap((element) => [
    ...element.matches(selector) ? [element] : [],
    ...element.shadowRoot ? queryDeep<T>(element.shadowRoot, selector) : [],
  ]);
}
