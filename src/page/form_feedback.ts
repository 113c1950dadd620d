/** What a page says about its fields, and about why it refused them. */
import { isVisible, normalizeSpace, shorten } from "./dom.ts";
import { passwordIn } from "./passwords.ts";
import { shownText } from "./text_engine.ts";

const MAX_CHARS = 300;
const FIELDS = "input, select, textarea";
const FIELD_ROLES = new Set("textbox searchbox combobox listbox checkbox radio switch slider spinbutton".split(" "));
const ERROR_CLASS =
  /(^|[\s_-])(error(s|list)?|(alert|text|is)-danger|invalid-feedback)([_-]?(message|msg|text))?(\s|$)/i;

export interface Feedback {
  description?: string;
  error?: string;
}

/** An empty required field is invalid from the start, which is no news until something has checked it. */
const checked = new WeakSet<EventTarget>();
self.addEventListener("invalid", ({ target }) => checked.add(target!), true);
self.addEventListener("reset", ({ target }) => {
  if (target instanceof HTMLFormElement) target.querySelectorAll(FIELDS).forEach((field) => checked.delete(field));
}, true);

/** Pages keep their messages ready, hidden, so only those that are shown count. */
function referredText(element: Element, attribute: string): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const referred = (element.getAttribute(attribute) ?? "").split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
  return normalizeSpace(referred.filter(isVisible).map((each) => shownText(each)).join(" "));
}

function nativeMessage(element: Element, isMarked: boolean): string {
  if (!element.matches(FIELDS)) return "";
  const field = element as HTMLInputElement;
  if (!field.willValidate || field.validity.valid) return "";
  const wasRefused = checked.has(field) || (CSS.supports("selector(:user-invalid)") && field.matches(":user-invalid"));
  if (!isMarked && !wasRefused) return "";
  // The browser's own words tell how long it is.
  const isShortPassword = field.validity.tooShort && !field.validity.customError && passwordIn(field);
  return isShortPassword ? `Use at least ${field.minLength} characters.` : normalizeSpace(field.validationMessage);
}

export function feedbackOn(element: Element, role: string): Feedback {
  if (!FIELD_ROLES.has(role) && !element.matches("input[type=file]")) return {};
  const isMarked = !/^(false)?$/.test(element.getAttribute("aria-invalid") ?? "");
  const error = (isMarked && referredText(element, "aria-errormessage")) || nativeMessage(element, isMarked);
  const description = referredText(element, "aria-describedby") ||
    normalizeSpace(element.getAttribute("aria-description") ?? "");
  return {
    ...description && description !== error && { description: shorten(description, MAX_CHARS) },
    ...error && { error: shorten(error, MAX_CHARS) },
  };
}

/** Whether it is a form's error message by its class alone, as on the many pages that give those no role. */
export function looksLikeError(element: Element): boolean {
  if (!ERROR_CLASS.test(element.getAttribute("class") ?? "") || element.querySelector(FIELDS)) return false;
  if (element instanceof HTMLLabelElement && (element.control as HTMLInputElement | null)?.labels?.[0] === element) {
    return false;
  }
  return !!(element.closest("form") ?? element.parentElement?.querySelector("form"));
}

/** The fields' messages, which need no second mention. */
export function messagesOfFields(root: Element): Set<Element> {
  const tree = root.getRootNode() as Document | ShadowRoot;
  const idsOf = (field: Element) => [
    field.getAttribute("aria-describedby"),
    field.getAttribute("aria-invalid") === "true" ? field.getAttribute("aria-errormessage") : null,
  ];
  const ids = [...root.querySelectorAll(FIELDS)].filter(isVisible).flatMap(idsOf).flatMap((list) =>
    list?.split(/\s+/) ?? []
  );
  return new Set(ids.flatMap((id) => tree.getElementById(id) ?? []));
}

export function messageOf(element: Element): string {
  return shorten(normalizeSpace(shownText(element)), MAX_CHARS);
}
