/** What `expect` reads off an element, by Playwright's definitions. The host does the comparing. */
import {
  getAriaChecked,
  getAriaCheckedRoles,
  getAriaRole,
  getElementAccessibleDescription,
  getElementAccessibleErrorMessage,
} from "ivya/utils";
import { nameOf } from "./aria_engine.ts";
import { invalidityOf, outlineOf } from "./aria_outline.ts";
import { isAriaDisabled, isElement, isVisible, lineage, normalizeSpace, preview } from "./dom.ts";
import { keyOf } from "./nodes.ts";
import { Refusal } from "./outcome.ts";
import { shownText } from "./text_engine.ts";
import { rectOf } from "./zoom.ts";

const FIELDS = "input, textarea, select";
const BUTTONS = "button, [role=button], [role=checkbox], [role=radio]";
const MAY_BE_READ_ONLY =
  /^(checkbox|combobox|grid|gridcell|listbox|radiogroup|slider|spinbutton|textbox|columnheader|rowheader|searchbox|switch|treegrid)$/;
/** Observers never report in a window that is off screen. */
const OBSERVER_PATIENCE_MS = 250;

/** The control that an element is a part or the label of. */
function control(element: Element): Element {
  if (element.matches(FIELDS) || (element as HTMLElement).isContentEditable) return element;
  return element.closest(BUTTONS) ?? (element.matches("a, [role=link]") ? null : element.closest("label")?.control) ??
    element;
}

function notA(element: Element, kind: string): never {
  throw new Refusal(`${preview(element)} is not ${kind}`, "Use a locator for the control itself, or another check");
}

/** Like textContent, but with shadow trees and the captions of input buttons, and without code. */
function fullText(node: Node): string {
  if (node.nodeType === Node.TEXT_NODE) return node.nodeValue!;
  if (!isElement(node)) return [...node.childNodes].map(fullText).join("");
  if (node.matches("script, noscript, style, head, head *")) return "";
  if (node.matches("input[type=submit], input[type=button], input[type=reset]")) {
    return (node as HTMLInputElement).value;
  }
  return [...node.childNodes, ...node.shadowRoot ? [node.shadowRoot] : []].map(fullText).join("");
}

/** `ivya` heeds `aria-invalid` only on some roles, and Playwright on all. */
function errorMessage(element: Element): string {
  const message = getElementAccessibleErrorMessage(element);
  if (message || !invalidityOf(element)) return message;
  const ids = element.getAttribute("aria-errormessage")?.split(/\s+/) ?? [];
  return ids.flatMap((id) => (element.getRootNode() as Document).getElementById(id) ?? [])
    .map((source) => normalizeSpace(shownText(source, !isVisible(source)))).join(" ");
}

function measureShareInView(element: Element): number {
  const box = rectOf(element);
  const clips = [...lineage(element)].slice(1)
    .filter((outer) => !outer.matches("html, body") && getComputedStyle(outer).overflow !== "visible")
    .map((outer) => rectOf(outer));
  const all = [box, new DOMRect(0, 0, innerWidth, innerHeight), ...clips];
  const overlap = (from: "left" | "top", to: "right" | "bottom") =>
    Math.max(0, Math.min(...all.map((each) => each[to])) - Math.max(...all.map((each) => each[from])));
  return overlap("left", "right") * overlap("top", "bottom") / (box.width * box.height) || 0;
}

function shareInView(element: Element): Promise<number> {
  // Observers report with a frame.
  if (document.hidden) return Promise.resolve(measureShareInView(element));
  return new Promise((resolve) => {
    const finish = (share: number) => {
      observer.disconnect();
      clearTimeout(timer);
      resolve(share);
    };
    const observer = new IntersectionObserver(([entry]) => finish(entry!.intersectionRatio));
    const timer = setTimeout(() => finish(measureShareInView(element)), OBSERVER_PATIENCE_MS);
    observer.observe(element);
  });
}

export const probes = {
  attached: () => "attached",
  visible: (element: Element) => isVisible(element) ? "visible" : "hidden",
  enabled: (element: Element) => isAriaDisabled(control(element)) ? "disabled" : "enabled",
  focused: (element: Element) =>
    (element.getRootNode() as Document).activeElement === element ? "focused" : "not focused",
  empty: (element: Element) =>
    (element.matches("input, textarea") ? (element as HTMLInputElement).value : element.textContent?.trim())
      ? "not empty"
      : "empty",
  editable(element: Element) {
    const field = control(element);
    const isReadOnly = field.matches(FIELDS)
      ? field.hasAttribute("readonly")
      : MAY_BE_READ_ONLY.test(getAriaRole(field) ?? "")
      ? field.getAttribute("aria-readonly") === "true"
      : !(field as HTMLElement).isContentEditable && notA(field, "a field");
    return isAriaDisabled(field) ? "disabled" : isReadOnly ? "read-only" : "editable";
  },
  checked(element: Element, allowMixed?: string) {
    const toggle = control(element);
    const isNative = toggle.matches("input[type=checkbox], input[type=radio]");
    if (!isNative && !getAriaCheckedRoles().includes(getAriaRole(toggle) ?? "")) {
      notA(toggle, "a checkbox or radio button");
    }
    const state = getAriaChecked(toggle);
    if (allowMixed && state === "mixed") return "indeterminate";
    return (isNative ? (toggle as HTMLInputElement).checked : state === true) ? "checked" : "unchecked";
  },
  value(element: Element) {
    const field = control(element);
    return field.matches(FIELDS) ? (field as HTMLInputElement).value : notA(field, "an input, a textarea or a select");
  },
  values(element: Element) {
    const field = control(element);
    if (!field.matches("select[multiple]")) notA(field, "a <select multiple>");
    return [...(field as HTMLSelectElement).selectedOptions].map(({ value }) => value);
  },
  text: (element: Element) => fullText(element),
  innerText: (element: Element) => (element as HTMLElement).innerText ?? fullText(element),
  attribute: (element: Element, name?: string) => element.getAttribute(name!),
  id: (element: Element) => element.getAttribute("id") ?? "",
  classes: (element: Element) => element.getAttribute("class") ?? "",
  css: (element: Element, name?: string, pseudo?: string) =>
    getComputedStyle(element, pseudo && `::${pseudo}`).getPropertyValue(name!),
  role: (element: Element) => getAriaRole(element) ?? "",
  name: (element: Element) => nameOf(element),
  description: (element: Element) => getElementAccessibleDescription(element, false),
  errorMessage,
  shareInView,
  outline: (element: Element) => outlineOf(element, {}),
  key: (element: Element) => keyOf(element),
};

export type Probe = keyof typeof probes;
export type Probed<Name extends Probe> = Awaited<ReturnType<typeof probes[Name]>>;
