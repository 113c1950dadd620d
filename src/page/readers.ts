/** What a script can read off an element. */
import { controlOf, isDisabled, isVisible, preview } from "./dom.ts";
import { isReadOnly, toggleOf } from "./fields.ts";
import { Refusal } from "./outcome.ts";
import { passwordIn } from "./passwords.ts";
import type { Box } from "./protocol.ts";
import { rectOf } from "./zoom.ts";

export function boxOf(element: Element): Box {
  const { x, y, width, height } = rectOf(element);
  return { x, y, width, height };
}

function innerText(element: Element): string {
  return (element as HTMLElement).innerText ?? element.textContent ?? "";
}

export const readers = {
  text: (element: Element): string => innerText(element).trim(),
  innerText,
  textContent: (element: Element): string | null => element.textContent,
  html: (element: Element): string => element.outerHTML,
  innerHTML: (element: Element): string => element.innerHTML,
  attr: (element: Element, name: string): string | null => element.getAttribute(name),
  value(element: Element): string {
    const control = controlOf(element);
    if ("value" in control && control.localName !== "li") return String(control.value);
    if ((control as HTMLElement).isContentEditable) return innerText(control).replace(/\n$/, "");
    throw new Refusal(`${preview(control)} has no value`, "Use tab.text(selector) for its text");
  },
  /** Null for what is not a password field. */
  password: (element: Element): string | null => passwordIn(controlOf(element))?.value ?? null,
  isChecked: (element: Element): boolean => toggleOf(element).checked,
  isDisabled,
  isEnabled: (element: Element): boolean => !isDisabled(element),
  isEditable: (element: Element): boolean => !isDisabled(element) && !isReadOnly(controlOf(element)),
  box: (element: Element): Box | null => isVisible(element) ? boxOf(element) : null,
};

export type Reader = keyof typeof readers;
