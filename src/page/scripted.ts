/** What a spec does to a page as a script would, rather than as a user. */
import { controlOf } from "./dom.ts";
import { requireVisible } from "./pointer.ts";
import { claimSelections } from "./selection.ts";

const EVENT_CLASSES: [RegExp, new (type: string, init: EventInit) => Event][] = [
  [/^(mouse|(aux|dbl)?click$|contextmenu$)/, MouseEvent],
  [/^key(down|up|press)$/, KeyboardEvent],
  [/^(got|lost)?pointer/, PointerEvent],
  [/^(focus|blur$)/, FocusEvent],
  [/^(drag|drop$)/, DragEvent],
  [/^wheel$/, WheelEvent],
];

export function dispatchEvent(element: Element, type: string, init: EventInit): void {
  const Class = EVENT_CLASSES.find(([names]) => names.test(type))?.[1] ?? Event;
  element.dispatchEvent(new Class(type, { bubbles: true, cancelable: true, composed: true, ...init }));
}

export function selectText(target: Element): void {
  const element = controlOf(target) as HTMLElement;
  requireVisible(element);
  element.focus();
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  claimSelections("focus");
}

export function setContent(html: string): void {
  document.open();
  document.write(html);
  document.close();
}
