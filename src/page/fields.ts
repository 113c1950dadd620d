/** Gets form controls ready for input, and sets those that no input can set. */
import { getAriaChecked, getAriaCheckedRoles } from "ivya/utils";
import {
  closest,
  contains,
  controlOf,
  descendants,
  focusedElement,
  isEditingHost,
  isVisible,
  normalizeSpace,
  preview,
  roleOf,
} from "./dom.ts";
import { arm, type Verdict } from "./guard.ts";
import { blur, giveFocus } from "./focusing.ts";
import { nextFrame } from "./pacing.ts";
import { describeWithSelector } from "./nearest.ts";
import { NotYet, Refusal } from "./outcome.ts";
import { type PasswordField, passwordIn } from "./passwords.ts";
import { requireEnabled, requireVisible } from "./pointer.ts";
import { releaseSelection, selectionKeeper } from "./selection.ts";

type TextField = HTMLInputElement | HTMLTextAreaElement;

const TYPED_INPUTS = new Set(["text", "search", "email", "url", "tel", "password", "number"]);
/** Inputs that take a whole value, with an example of its form. */
const PICKED_INPUTS: Record<string, string> = {
  "date": "2030-01-31",
  "time": "13:45",
  "datetime-local": "2030-01-31T13:45",
  "month": "2030-01",
  "week": "2030-W05",
  "color": "#336699",
  "range": "50",
};
const UPDATE_PATIENCE_MS = 500;
const OTHER_CALLS: Record<string, string> = { checkbox: "check", radio: "check", file: "uploadFile" };

export function isTextField(element: Element): element is TextField {
  return element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement && TYPED_INPUTS.has(element.type));
}

/** An application may take a moment to show its new state in a control. */
async function holdsSoon(test: () => boolean): Promise<boolean> {
  for (const end = performance.now() + UPDATE_PATIENCE_MS; !test() && performance.now() < end;) await nextFrame();
  return test();
}

export function announceChange(element: Element): void {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

function wrongKind(element: Element, wanted: string, fits: (inner: Element) => boolean, next?: string): Refusal {
  const inside = descendants(element).filter(fits).slice(0, 5).map((each) => describeWithSelector(each));
  next ??= inside.length ? "Use the selector of a control inside it" : "Call tab.observe() to find the control";
  return new Refusal(`${preview(element)} is not ${wanted}`, next, inside);
}

export function notEditable(element: Element): Refusal {
  let next: string | undefined;
  if (element instanceof HTMLSelectElement) next = "Use tab.select(selector, value)";
  if (element instanceof HTMLInputElement) next = `Use tab.${OTHER_CALLS[element.type] ?? "click"}(selector)`;
  return wrongKind(element, "a text field", (inner) => isTextField(inner) || isEditingHost(inner), next);
}

export function isReadOnly(element: Element): boolean {
  return (element as TextField).readOnly === true || element.getAttribute("aria-readonly") === "true";
}

export function requireWritable(element: Element): void {
  requireVisible(element);
  requireEnabled(element);
  if (isReadOnly(element)) throw new NotYet("it is read-only", "Do what makes it editable first");
}

/** @returns The element that has the focus now. */
export function focus(target: Element): Element {
  const control = controlOf(target);
  const element = closest(control, isEditingHost) ?? control;
  requireEnabled(element);
  const hasFocus = () => {
    const focused = focusedElement();
    return !!focused && contains(element, focused);
  };
  if (element === document.body && !isEditingHost(element)) {
    blur(focusedElement() ?? element);
    return element;
  }
  if (globalThis.top !== globalThis.self && !document.hasFocus()) globalThis.focus();
  giveFocus(element);
  if (hasFocus()) return element;
  requireVisible(element);
  if ((element as HTMLElement).tabIndex < 0 && !isEditingHost(element)) {
    throw wrongKind(element, "focusable", (inner) => (inner as HTMLElement).tabIndex >= 0);
  }
  throw new NotYet(
    `it does not take the focus, which is on ${preview(focusedElement() ?? document.body)}`,
    "Close any open dialog first",
  );
}

function setPicked(input: HTMLInputElement, wanted: string): void {
  const value = input.type === "color" ? wanted.trim().toLowerCase() : wanted.trim();
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = value;
  // The browser drops seconds that are zero.
  if (trial.value !== value && `${trial.value}:00` !== value) {
    throw new Refusal(
      `${JSON.stringify(wanted)} is not a value that this ${input.type} input takes`,
      input.type === "range" ? "Keep to its min, max and step" : `Write it like "${PICKED_INPUTS[input.type]}"`,
    );
  }
  focus(input);
  // Not by assignment, which a framework may be watching in order to ignore it.
  Reflect.set(HTMLInputElement.prototype, "value", value, input);
  announceChange(input);
}

/** @returns Whether it is an input that takes a whole value. */
export function setIfPicked(element: Element, value: string): boolean {
  const isPicked = element instanceof HTMLInputElement && element.type in PICKED_INPUTS;
  if (isPicked) setPicked(element, value);
  return isPicked;
}

function checkFits(field: TextField, value: string): void {
  if (field.type === "number" && value && !/^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value)) {
    throw new Refusal(`${JSON.stringify(value)} is not a number, and this is a number input`);
  }
  if (field.type !== "number" && field.maxLength >= 0 && value.length > field.maxLength) {
    throw new Refusal(
      `the value has ${value.length} characters, but the field's maxlength is ${field.maxLength}`,
      "Shorten it, or use tab.type() to see how the page cuts it",
    );
  }
}

/** Focuses the field and selects its content. @returns False if no input need follow. */
export function prepareFill(target: Element, value: string): false | { password?: PasswordField } {
  const element = controlOf(target);
  if (element instanceof HTMLInputElement && element.type in PICKED_INPUTS) {
    requireWritable(element);
    setPicked(element, value);
    return false;
  }
  if (!isTextField(element) && !(element as HTMLElement).isContentEditable) throw notEditable(element);
  requireWritable(element);
  if (isTextField(element)) checkFits(element, value);

  const focused = focus(element);
  releaseSelection(element);
  const content = () => isTextField(element) ? element.value : element.textContent;
  const before = content();
  const selectAll = () => {
    if (!isTextField(element)) getSelection()?.selectAllChildren(element);
    else if (element.selectionStart !== 0 || element.selectionEnd !== element.value.length) element.select();
  };
  selectAll();
  if (!value && !before && !(element as TextField).validity?.badInput) return false;

  // A page may reformat what it was given, but the field must not be as it was.
  const essence = (text: string | null) => text?.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();
  const hasTaken = () =>
    !element.isConnected || content() !== before || content() === value ||
    (!!essence(value) && essence(before) === essence(value));
  const check = async (): Promise<Verdict> => {
    if (await holdsSoon(hasTaken)) return { kind: "delivered" };
    return {
      kind: "failed",
      reason: "the page cancelled or undid the edit",
      next: "If it is meant to, use tab.type(), which only presses keys",
    };
  };
  // An editor may have put the selection in its own terms, which is no reason to select again.
  const restore = () => (isTextField(element) || getSelection()?.isCollapsed) && selectAll();
  arm("keyboard", [focused], { check, restore });
  return { password: passwordIn(element) };
}

function moveCaretToEnd(field: TextField): void {
  const { length } = field.value;
  if (field.selectionStart === null) getSelection()?.modify("move", "forward", "documentboundary");
  else if (field.selectionStart !== length) field.setSelectionRange(length, length);
}

/** @returns What puts it there again, if that may be needed. */
function placeCaret(element: Element): (() => void) | undefined {
  if (isTextField(element)) {
    moveCaretToEnd(element);
    return () => moveCaretToEnd(element);
  } else if ((element as HTMLElement).isContentEditable) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  }
}

/** Focuses the element and puts the caret after its content, unless the script has selected some of that. */
export function prepareType(target: Element, hasText: boolean): { password?: PasswordField } {
  const element = controlOf(target);
  if (element instanceof HTMLInputElement && element.type in PICKED_INPUTS) {
    throw new Refusal(
      `a ${element.type} input takes a whole value`,
      `Use tab.fill(selector, "${PICKED_INPUTS[element.type]}")`,
    );
  }
  const listensForKeys = !element.matches("input, select, button") && element.matches("[tabindex], body");
  const isEditable = isTextField(element) || (element as HTMLElement).isContentEditable;
  if (!isEditable && !listensForKeys) throw notEditable(element);
  requireWritable(element);
  const reselect = selectionKeeper(element);
  const focused = focus(element);
  const place = reselect?.() ? reselect : placeCaret(element);
  const restore = () => {
    place?.();
    releaseSelection(element);
  };
  if (hasText) arm("keyboard", [focused], { restore });
  return { password: passwordIn(element) };
}

export type OptionChoice = string | { value?: string; label?: string; index?: number };

export async function selectOptions(target: Element, choices: OptionChoice[]): Promise<string[]> {
  const select = controlOf(target);
  if (!(select instanceof HTMLSelectElement)) {
    const next = "For a custom dropdown, click it and then click the option";
    throw wrongKind(select, "a <select>", (inner) => inner.localName === "select", next);
  }
  requireVisible(select);
  requireEnabled(select);
  if (choices.length !== 1 && !select.multiple) throw new Refusal(`it takes one value, not ${choices.length}`);

  const options = [...select.options];
  const find = ({ value, label, index }: Exclude<OptionChoice, string>) =>
    options.find((option) =>
      (value === undefined || option.value === value) && (index === undefined || option.index === index) &&
      (label === undefined || normalizeSpace(option.label) === normalizeSpace(label))
    );
  const chosen = choices.map((choice) => {
    const option = typeof choice === "string" ? find({ value: choice }) ?? find({ label: choice }) : find(choice);
    if (option?.matches(":disabled")) throw new NotYet(`the option ${JSON.stringify(choice)} is disabled`);
    if (option) return option;
    const listed = options.slice(0, 30).map(({ value, label }) =>
      `${JSON.stringify(value)} (${normalizeSpace(label)})`
    );
    const more = options.length > listed.length ? ` and ${options.length - listed.length} more` : "";
    throw new NotYet(
      `it has no option ${JSON.stringify(choice)}`,
      `Choose from ${listed.join(", ") || "none yet"}${more}`,
    );
  });
  giveFocus(select);
  if (select.multiple) { for (const option of options) option.selected = chosen.includes(option); }
  else select.selectedIndex = chosen[0]!.index;
  announceChange(select);
  // A framework undoes a change in a microtask.
  await Promise.resolve();
  if (!await holdsSoon(() => chosen.every((option) => option.selected || !option.isConnected))) {
    throw new Refusal(`the page undid the choice, and ${JSON.stringify(select.value)} is selected`);
  }
  return options.filter((option) => chosen.includes(option)).map(({ value }) => value);
}

/** The checkbox, radio button or switch that `target` stands for, and what to click to toggle it. */
export function toggleOf(target: Element): { toggle: Element; checked: boolean; isRadio: boolean; surface: Element } {
  const isNative = (element: Element) => element.matches("input[type=checkbox], input[type=radio]");
  const isToggle = (element: Element) => isNative(element) || getAriaCheckedRoles().includes(roleOf(element) ?? "");
  const toggle = closest(controlOf(target), isToggle);
  if (!toggle) throw wrongKind(target, "a checkbox, radio button or switch", isToggle);
  const label = [...(toggle as HTMLInputElement).labels ?? []].find(isVisible);
  const { width, right } = toggle.getBoundingClientRect();
  const isStyledAway = !isVisible(toggle) || width <= 1 || right + scrollX <= 0;
  return {
    toggle,
    checked: isNative(toggle) ? (toggle as HTMLInputElement).checked : getAriaChecked(toggle) === true,
    isRadio: roleOf(toggle)?.endsWith("radio") ?? false,
    surface: isStyledAway && label ? label : toggle,
  };
}

export interface Upload {
  name: string;
  type: string;
  bytes: Uint8Array<ArrayBuffer>;
}

function fileInputFor(target: Element, count: number, isLenient: boolean): HTMLInputElement {
  const input = controlOf(target);
  const isFileInput = (element: Element) => element.matches("input[type=file]");
  if (!(input instanceof HTMLInputElement) || !isFileInput(input)) {
    throw wrongKind(
      input,
      "a file input",
      isFileInput,
      'Use the input itself, even if it is hidden: "input[type=file]". If a click makes it, wait for "filechooser"',
    );
  }
  if (!isLenient) requireEnabled(input);
  if (isLenient && input.webkitdirectory && count) throw new Refusal("it takes a folder, not files");
  if (count > 1 && !input.multiple) throw new Refusal(`it takes one file, not ${count}`);
  return input;
}

/** @returns A selector that holds until the input has its files, unless it is in a frame or a shadow root. */
export function markFileInput(target: Element, count: number, isLenient = false): string | undefined {
  const input = fileInputFor(target, count, isLenient);
  if (self !== top || input.getRootNode() !== document) return undefined;
  const mark = `data-tabspec-upload-${Math.random().toString(36).slice(2)}`;
  input.setAttribute(mark, "");
  addEventListener("input", () => input.removeAttribute(mark), { capture: true, once: true });
  return `[${mark}]`;
}

export function setFiles(target: Element, uploads: Upload[], isLenient = false): void {
  const input = fileInputFor(target, uploads.length, isLenient);
  input.files = transferOf(uploads).files;
  announceChange(input);
}

export function transferOf(uploads: Upload[]): DataTransfer {
  const transfer = new DataTransfer();
  // A fixed time keeps what the page sends the same from run to run.
  for (const { name, type, bytes } of uploads) transfer.items.add(new File([bytes], name, { type, lastModified: 0 }));
  return transfer;
}
