/** Tells the tab which input goes into a password field, so that the record can leave it out. */
import { focusedElement, isFrame } from "./dom.ts";

export interface PasswordField {
  value: string;
  /** What a request may call it. */
  names: string[];
}

/** A "show password" button turns the field into a text field, and its content is a password still. */
const known = new WeakSet<Element>();

export function holdsPassword(element: Element | undefined): element is HTMLInputElement {
  return element instanceof HTMLInputElement &&
    (element.type === "password" || /\b(current|new)-password\b/.test(element.autocomplete) || known.has(element));
}

export function passwordIn(element: Element | undefined): PasswordField | undefined {
  if (!holdsPassword(element)) return undefined;
  known.add(element);
  const label = element.getAttribute("aria-label") ?? element.labels?.[0]?.textContent?.trim();
  return { value: element.value, names: [element.name, element.id, label ?? ""].filter(Boolean) };
}

export interface Focus {
  password?: PasswordField;
  isInFrame?: true;
}

export function describeFocus(): Focus {
  const focused = focusedElement();
  return focused && isFrame(focused) ? { isInFrame: true } : { password: passwordIn(focused) };
}
