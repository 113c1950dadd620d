/** Edits through `execCommand`, which keeps maxlength, the undo stack and the browser's own `input` event. */
import { noteEdit } from "./commit.ts";
import { afterListeners, dispatchSealed, watching } from "./engine_defaults.ts";
import { fire, flushMicrotasks, isStopped, USER_EVENT } from "./events.ts";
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
/** Edits that we make with the command of another, so that the engine would announce them wrongly. */
const IMITATED = /Cut|Paste|Word/;

export function isWritable(element: Element): boolean {
  return isTextField(element) ? !element.readOnly && !element.disabled : isRichText(element);
}

export function beforeInput(element: Element, edit: Omit<Edit, "command">): InputEvent {
  const view = viewOf(element);
  const selection = view.getSelection();
  const isRich = isRichText(element);
  const targetRanges = isRich && selection?.rangeCount ? [new view.StaticRange(selection.getRangeAt(0))] : [];
  const content = isRich && edit.dataTransfer ? { dataTransfer: edit.dataTransfer } : { data: edit.data };
  return new view.InputEvent("beforeinput", { ...USER_EVENT, ...content, inputType: edit.inputType, targetRanges });
}

/** Sends the older `textInput`, from which React makes its `onBeforeInput`. @returns Whether the edit may follow. */
function announceText(element: Element, { inputType, data }: Edit): boolean {
  if (!inputType.startsWith("insert")) return true;
  const event = element.ownerDocument.createEvent("TextEvent");
  event.initTextEvent("textInput", true, true, viewOf(element), data ?? "\n");
  return !!dispatchSealed(element, event);
}

function isFull(element: Element): boolean {
  if (!isTextField(element) || element.type === "number" || element.maxLength < 0) return false;
  return element.value.length >= element.maxLength && !selectedText(element);
}

export async function applyEdit(element: Element, edit: Edit): Promise<void> {
  if (isStopped(element, "beforeinput") || !isWritable(element)) return;
  const doc = element.ownerDocument;
  // WebKit would report an edit of nothing.
  const isRefused = () => edit.command === "insertText" && isFull(element);
  const leavesToEngine = ENGINE_ANNOUNCES && !IMITATED.test(edit.inputType) && !isRefused();
  if (!leavesToEngine) {
    if (!await fire(element, beforeInput(element, edit)) || !announceText(element, edit)) return;
    await flushMicrotasks();
  }
  const focused = focusedIn(doc);
  if (!hasCaret(focused) || isRefused()) return;
  if (isTextField(focused)) noteEdit(focused);
  edit.prepare?.();

  let isAnnounced = !leavesToEngine;
  const onAnnounced = (event: Event, signal: AbortSignal) => {
    if (isAnnounced) return event.stopImmediatePropagation();
    isAnnounced = true;
    afterListeners(
      event,
      signal,
      () => event.defaultPrevented || announceText(element, edit) || event.preventDefault(),
    );
  };
  const run = () => doc.execCommand(edit.command, false, edit.data);
  if (ENGINE_ANNOUNCES) watching(element, "beforeinput", onAnnounced, run);
  else run();
  // WebKit is silent when there is nothing to delete, but an editor may have a use for that.
  if (!isAnnounced && edit.inputType.startsWith("delete")) await fire(element, beforeInput(element, edit));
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
