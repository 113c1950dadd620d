/** What a spec does to a page as a script would, rather than as a user. */
import { controlOf } from "./dom.ts";
import { transferOf, type Upload } from "./fields.ts";
import { giveFocus } from "./focusing.ts";
import { Refusal } from "./outcome.ts";
import { requireVisible } from "./pointer.ts";
import type { Point } from "./protocol.ts";
import { claimSelections } from "./selection.ts";

export function drop(element: Element, { x, y }: Point, files: Upload[], data: Record<string, string>): void {
  const dataTransfer = transferOf(files);
  for (const [type, text] of Object.entries(data)) dataTransfer.setData(type, text);
  const init = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, dataTransfer };
  const isAccepted = (type: string) => !element.dispatchEvent(new DragEvent(type, init));
  isAccepted("dragenter");
  if (isAccepted("dragover")) return void isAccepted("drop");
  isAccepted("dragleave");
  throw new Refusal("the drop target did not accept the drop", "Its dragover listener must call preventDefault()");
}

export function selectText(target: Element, force = false): void {
  const element = controlOf(target) as HTMLElement;
  if (!force) requireVisible(element);
  giveFocus(element);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  claimSelections("focus");
}

/** Chromium calls a written document complete as soon as it is closed, while its frames and images still load. */
let isLoadDue = false;

export function readyState(): DocumentReadyState {
  return isLoadDue && document.readyState === "complete" ? "interactive" : document.readyState;
}

export function setContent(html: string): void {
  document.open();
  isLoadDue = true;
  addEventListener("load", () => isLoadDue = false, { once: true });
  document.write(html);
  document.close();
}
