/** The editing chords of Control and Meta. The clipboard is our own: the user's is never read or written. */
import { applyEdit, isWritable, selectedText } from "./editing.ts";
import { fire, USER_EVENT } from "./events.ts";
import { inputOf, isRichText, viewOf } from "./tree.ts";

const FORMATS: Record<string, string> = { b: "Bold", i: "Italic", u: "Underline" };

let clipboard: [type: string, data: string][] = [];

function fireClipboard(element: Element, type: string, clipboardData: DataTransfer): Promise<boolean> {
  return fire(element, new (viewOf(element).ClipboardEvent)(type, { ...USER_EVENT, clipboardData }));
}

async function copy(element: Element, type: "copy" | "cut"): Promise<void> {
  if (inputOf(element, "password")) return;
  const transfer = new (viewOf(element).DataTransfer)();
  if (!await fireClipboard(element, type, transfer)) {
    if (transfer.types.length) clipboard = transfer.types.map((format) => [format, transfer.getData(format)]);
    return;
  }
  const text = selectedText(element);
  if (!text || (type === "cut" && !isWritable(element))) return;
  clipboard = [["text/plain", text]];
  if (type === "cut") await applyEdit(element, { inputType: "deleteByCut", command: "delete" });
}

async function paste(element: Element): Promise<void> {
  const dataTransfer = new (viewOf(element).DataTransfer)();
  for (const [type, data] of clipboard) dataTransfer.setData(type, data);
  const data = dataTransfer.getData("text/plain");
  if (!await fireClipboard(element, "paste", dataTransfer) || !data) return;
  await applyEdit(element, { inputType: "insertFromPaste", command: "insertText", data, dataTransfer });
}

export async function runShortcut(element: Element, letter: string, isShifted: boolean): Promise<void> {
  if (letter === "v") await paste(element);
  else if (letter === "z" && !isShifted) await applyEdit(element, { inputType: "historyUndo", command: "undo" });
  else if (letter === "z" || letter === "y") await applyEdit(element, { inputType: "historyRedo", command: "redo" });
  else if (isShifted) return;
  else if (letter === "a") element.ownerDocument.execCommand("selectAll");
  else if (letter === "c" || letter === "x") await copy(element, letter === "c" ? "copy" : "cut");
  else if (FORMATS[letter] && isRichText(element)) {
    await applyEdit(element, { inputType: `format${FORMATS[letter]}`, command: FORMATS[letter] });
  }
}
