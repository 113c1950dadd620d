/** Edits through `execCommand`, which keeps maxlength, the undo stack and the browser's own `input` event. */
import { noteEdit } from "./commit.ts";
import { fire, flushMicrotasks, USER_EVENT } from "./events.ts";
import { focusedIn, hasCaret, isRichText, isTag, isTextField, viewOf } from "./tree.ts";

export interface Edit {
  inputType: string;
  command: string;
  data?: string;
  dataTransfer?: DataTransfer;
  /** Runs once the page has agreed. */
  prepare?(): void;
}

/** WebKit announces an `execCommand` with `beforeinput`, and Chromium does not. */
const ENGINE_ANNOUNCES = navigator.vendor.startsWith("Apple");

export function isWritable(element: Element): boolean {
  return isTextField(element) ? !element.readOnly && !element.disabled : isRichText(element);
}

export function announceEdit(element: Element, edit: Omit<Edit, "command">): Promise<boolean> {
  const view = viewOf(element);
  const selection = view.getSelection();
  const isRich = isRichText(element);
  const targetRanges = isRich && selection?.rangeCount ? [new view.StaticRange(selection.getRangeAt(0))] : [];
  const content = isRich && edit.dataTransfer ? { dataTransfer: edit.dataTransfer } : { data: edit.data };
  const init = { ...USER_EVENT, ...content, inputType: edit.inputType, targetRanges };
  return fire(element, new view.InputEvent("beforeinput", init));
}

/** React makes its `onBeforeInput` from this older event. */
function announceText(element: Element, text: string): Promise<boolean> {
  const event = element.ownerDocument.createEvent("TextEvent");
  event.initTextEvent("textInput", true, true, viewOf(element), text);
  return fire(element, event);
}

export async function applyEdit(element: Element, edit: Edit): Promise<void> {
  if (!isWritable(element)) return;
  const doc = element.ownerDocument;
  if (!ENGINE_ANNOUNCES) {
    if (!await announceEdit(element, edit)) return;
    if (edit.inputType === "insertText" && !await announceText(element, edit.data!)) return;
  }
  const focused = focusedIn(doc);
  if (!hasCaret(focused)) return;
  if (isTextField(focused)) noteEdit(focused);
  edit.prepare?.();
  doc.execCommand(edit.command, false, edit.data);
  await flushMicrotasks();
}

export function insertText(element: Element, text: string): Promise<void> {
  return applyEdit(element, { inputType: "insertText", command: "insertText", data: text });
}

export function insertBreak(element: Element, isSoft: boolean): Promise<void> {
  const command = isSoft || isTag(element, "textarea") ? "insertLineBreak" : "insertParagraph";
  return applyEdit(element, { inputType: command, command });
}

export function selectedText(element: Element): string {
  if (!isTextField(element) || element.selectionStart === null) return String(element.ownerDocument.getSelection());
  return element.value.slice(element.selectionStart, element.selectionEnd!);
}

export function deleteText(element: Element, isForward: boolean, unit: "Content" | "Word"): Promise<void> {
  const direction = isForward ? "Forward" : "Backward";
  if (selectedText(element)) unit = "Content";
  return applyEdit(element, {
    inputType: `delete${unit}${direction}`,
    command: isForward ? "forwardDelete" : "delete",
    prepare() {
      if (unit === "Word") element.ownerDocument.getSelection()?.modify("extend", direction.toLowerCase(), "word");
    },
  });
}
