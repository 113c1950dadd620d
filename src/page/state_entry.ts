/** Writes a document down with rrweb-snapshot, and changes nothing in it. Installed only when a state is asked for. */
import { genId, type Mirror, snapshot, stringifyStylesheet } from "rrweb-snapshot";
import type { Serialized, StateNode } from "./state_node.ts";

const ELEMENT = 2;
/** No page has it, so a page's own `rr-block` and `rr-mask` hide nothing. */
const NO_CLASS = "tabspec-no-such-class";
const MAX_CANVAS_PIXELS = 4096 * 4096;

/** A node keeps its id, so that a part which has not changed is written the same. */
const ids = new WeakMap<object, number>();

// It is null in Chromium's isolated worlds, and rrweb would throw and catch an error for every element.
if (!self.customElements) Object.defineProperty(self, "customElements", { value: { get: () => undefined } });

function pictureOf(canvas: HTMLCanvasElement): string | undefined {
  try {
    return canvas.width * canvas.height <= MAX_CANVAS_PIXELS ? canvas.toDataURL() : undefined;
  } catch {
    // Another origin has drawn on it.
    return undefined;
  }
}

/** rrweb leaves the markup's value and tick on a field that has been emptied since. */
function correctField(field: HTMLInputElement, attributes: NonNullable<StateNode["attributes"]>): void {
  if (!field.checked) delete attributes.checked;
  if (field.indeterminate) attributes.rr_indeterminate = true;
  if (!field.value && "value" in attributes) attributes.value = "";
}

const linkedSheets = new WeakMap<CSSStyleSheet, { rules: number; text: string | null }>();

function rulesOf(sheet: CSSStyleSheet): CSSRuleList | [] {
  try {
    return sheet.cssRules;
  } catch {
    // It is another origin's.
    return [];
  }
}

/** An application's sheets take longer to write down than all of its elements, and those in files seldom change. */
function textOfLinked(sheet: CSSStyleSheet): string | null {
  const [rules, known] = [rulesOf(sheet), linkedSheets.get(sheet)];
  if (known?.rules === rules.length) return known.text;
  const text = stringifyStylesheet(sheet);
  const awaitsImport = [...rules].some((rule) => rule instanceof CSSImportRule && document.readyState !== "complete");
  if (!awaitsImport) linkedSheets.set(sheet, { rules: rules.length, text });
  return text;
}

function inlineSheet({ sheet }: HTMLLinkElement, attributes: NonNullable<StateNode["attributes"]>): void {
  const text = sheet && textOfLinked(sheet);
  if (!text) return;
  delete attributes.rel;
  delete attributes.href;
  attributes._cssText = text;
}

/** Adopted sheets have no element, so they get one. */
function adoptedStyles(root: Document | ShadowRoot): StateNode[] {
  const sheets = [...root.adoptedStyleSheets ?? []].filter(({ disabled }) => !disabled);
  if (!sheets.length) return [];
  const owner = root instanceof ShadowRoot ? root : ids;
  if (!ids.has(owner)) ids.set(owner, genId());
  const attributes = { _cssText: sheets.map((sheet) => stringifyStylesheet(sheet) ?? "").join("\n") };
  const style = { type: ELEMENT, id: ids.get(owner)!, tagName: "style", attributes, childNodes: [] };
  return [root instanceof ShadowRoot ? { ...style, isShadow: true } : style];
}

/** rrweb would put a frame into the page to get at untouched built-ins. If it cannot, it uses those that are here. */
function withoutNewFrames<T>(work: () => T): T {
  const own = Object.getOwnPropertyDescriptor(document, "createElement");
  const value = (name: string) => {
    if (name === "iframe") throw new Error("The page must stay as it is");
    return Document.prototype.createElement.call(document, name);
  };
  Object.defineProperty(document, "createElement", { value, configurable: true });
  try {
    return work();
  } finally {
    if (own) Object.defineProperty(document, "createElement", own);
    else Reflect.deleteProperty(document, "createElement");
  }
}

export default function serialize(isPassword: (element: Element) => boolean): Serialized {
  const elements = new Map<Element, StateNode>();
  // rrweb's own mirror would keep every node alive that the page ever had.
  const mirror = {
    hasNode: (node: Node) => ids.has(node),
    getId: (node: Node) => ids.get(node) ?? -1,
    add(node: Node, written: StateNode) {
      ids.set(node, written.id);
      if (written.type === ELEMENT && written.id > 0) elements.set(node as Element, written);
    },
  };
  const options = {
    mirror: mirror as unknown as Mirror,
    inlineStylesheet: false,
    ...{ blockClass: NO_CLASS, maskTextClass: NO_CLASS, slimDOM: { script: true, comment: true } },
  };
  const node: StateNode = withoutNewFrames(() => snapshot(document, options));
  for (const [element, { attributes = {}, childNodes = [] }] of elements) {
    if (element instanceof HTMLInputElement) correctField(element, attributes);
    if (element instanceof HTMLLinkElement) inlineSheet(element, attributes);
    if (attributes.value && isPassword(element)) attributes.value = "••••••••";
    if ("popover" in attributes && "showPopover" in element && element.matches(":popover-open")) {
      attributes.rr_open_mode = "popover";
    }
    const picture = element instanceof HTMLCanvasElement && pictureOf(element);
    if (picture) attributes.rr_dataURL = picture;
    if (element.shadowRoot) childNodes.push(...adoptedStyles(element.shadowRoot));
    if (element === document.documentElement) childNodes.push(...adoptedStyles(document));
  }
  return { node, elements };
}
