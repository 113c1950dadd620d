/** Form actions as Playwright does them: they are tried, whether or not they can have an effect. */
import { controlOf, focusedElement, isEditingHost, lineage, normalizeSpace, preview } from "./dom.ts";
import { announceChange, isTextField, notEditable, type OptionChoice, requireWritable, setIfPicked } from "./fields.ts";
import { giveFocus } from "./focusing.ts";
import { elementByKey } from "./nodes.ts";
import { NotYet, Refusal } from "./outcome.ts";
import { type PasswordField, passwordIn } from "./passwords.ts";
import { requireEnabled, requireVisible } from "./pointer.ts";
import { releaseSelection, selectionKeeper } from "./selection.ts";

/** @param resetsCaret An input that had no focus gets its caret at the start, unless the script has selected in it. */
export function focusLeniently(target: Element, resetsCaret = false): { password?: PasswordField } {
  const element = controlOf(target) as HTMLElement;
  const hadFocus = focusedElement() === element;
  if (globalThis.top !== globalThis.self && !document.hasFocus()) globalThis.focus();
  const reselect = resetsCaret && selectionKeeper(element);
  giveFocus(element);
  if (reselect && reselect()) releaseSelection(element);
  else if (resetsCaret && !hadFocus && element instanceof HTMLInputElement && element.selectionStart !== null) {
    element.setSelectionRange(0, 0);
  }
  return { password: passwordIn(focusedElement() ?? element) };
}

/** Focuses the field and selects its content. @returns False if no input need follow. */
export function prepareFillLeniently(
  target: Element,
  value: string,
  force = false,
): false | { password?: PasswordField } {
  const element = controlOf(target) as HTMLElement;
  const isField = element.matches("input, textarea") || element.isContentEditable;
  if (!force && isField) requireWritable(element);
  if (setIfPicked(element, value)) return false;
  if (!isTextField(element) && !element.isContentEditable) throw notEditable(element);
  if ((element as HTMLInputElement).type === "number" && Number.isNaN(Number(value))) {
    throw new Refusal(`${JSON.stringify(value)} is not a number, and this is a number input`);
  }
  focusLeniently([...lineage(element)].find(isEditingHost) ?? element);
  if (isTextField(element)) element.select();
  else getSelection()?.selectAllChildren(element);
  return { password: passwordIn(element) };
}

export type LenientChoice = OptionChoice | { key: string };

function fits(option: HTMLOptionElement, choice: LenientChoice): boolean {
  const hasLabel = (label: string) => normalizeSpace(option.label) === normalizeSpace(label);
  if (typeof choice === "string") return option.value === choice || hasLabel(choice);
  if ("key" in choice) return option === elementByKey(choice.key);
  const { value = option.value, index = option.index, label = option.label } = choice;
  return option.value === value && option.index === index && hasLabel(label);
}

export function selectLeniently(target: Element, choices: LenientChoice[], force = false): string[] {
  const select = controlOf(target);
  if (!(select instanceof HTMLSelectElement)) throw new Refusal(`${preview(select)} is not a <select>`);
  if (!force) [requireVisible, requireEnabled].forEach((check) => check(select));
  const options = [...select.options];
  const found = choices.map((choice) => options.find((option) => fits(option, choice)));
  const inOrder = options.filter((option) => found.includes(option));
  const chosen = select.multiple ? inOrder : inOrder.slice(0, 1);
  if (found.includes(undefined) && (select.multiple || !chosen.length)) {
    const listed = options.slice(0, 30).map(({ value, label }) =>
      `${JSON.stringify(value)} (${normalizeSpace(label)})`
    );
    const missing = JSON.stringify(choices[found.indexOf(undefined)]);
    throw new NotYet(`it has no option ${missing}`, `Choose from ${listed.join(", ") || "none yet"}`);
  }
  const disabled = chosen.find((option) => option.matches(":disabled"));
  if (disabled && !force) throw new NotYet(`the option ${JSON.stringify(disabled.value)} is disabled`);
  select.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announceChange(select);
  return chosen.map(({ value }) => value);
}
