/** What both engines need to know of a Mac's keyboard. */
import type { KeyInput } from "./engine.ts";

/** By chord, with the modifiers in alphabetical order. Both engines' editors know these names. */
const COMMANDS: Record<string, string> = {
  "Meta+KeyA": "SelectAll",
  "Meta+KeyC": "Copy",
  "Meta+KeyX": "Cut",
  "Meta+KeyV": "Paste",
  "Meta+KeyZ": "Undo",
  "Meta+Shift+KeyZ": "Redo",
  "Meta+Backspace": "DeleteToBeginningOfLine",
  "Meta+ArrowLeft": "MoveToBeginningOfLine",
  "Meta+ArrowRight": "MoveToEndOfLine",
  "Meta+ArrowUp": "MoveToBeginningOfDocument",
  "Meta+ArrowDown": "MoveToEndOfDocument",
  "Meta+Shift+ArrowLeft": "MoveToBeginningOfLineAndModifySelection",
  "Meta+Shift+ArrowRight": "MoveToEndOfLineAndModifySelection",
  "Meta+Shift+ArrowUp": "MoveToBeginningOfDocumentAndModifySelection",
  "Meta+Shift+ArrowDown": "MoveToEndOfDocumentAndModifySelection",
  "Control+KeyA": "MoveToBeginningOfParagraph",
  "Control+KeyE": "MoveToEndOfParagraph",
};

/** The editing command that macOS gives this key, where Linux gives another or none. */
export function editingCommand({ type, code, modifiers }: KeyInput): string | undefined {
  return type === "down" && modifiers.length ? COMMANDS[[...modifiers.toSorted(), code].join("+")] : undefined;
}

/** @param runs Names that are numbered in a row, by the first one's number. */
export function numberKeys(runs: Record<number, string>): Map<string, number> {
  return new Map(
    Object.entries(runs).flatMap(([first, names]) =>
      names.split(" ").map((name, index): [string, number] => {
        return [name.replace(/^[A-Z]$/, "Key$&").replace(/^\d$/, "Digit$&"), Number(first) + index];
      })
    ),
  );
}
