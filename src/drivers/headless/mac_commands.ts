/** On macOS, editing shortcuts belong to the menu bar and the text system. A key that we send passes neither. */
import { type KeyInput, MODIFIER_BITS } from "../../page/input_events.ts";

/** By `code`: the command of Chromium's editor under Meta, and that under Shift and Meta. */
const COMMANDS: Record<string, [plain: string, shifted?: string]> = {
  KeyA: ["selectAll"],
  KeyC: ["copy"],
  KeyV: ["paste", "pasteAndMatchStyle"],
  KeyX: ["cut"],
  KeyZ: ["undo", "redo"],
  Backspace: ["deleteToBeginningOfLine", "deleteToBeginningOfLine"],
  ArrowLeft: ["moveToBeginningOfLine", "moveToBeginningOfLineAndModifySelection"],
  ArrowRight: ["moveToEndOfLine", "moveToEndOfLineAndModifySelection"],
  ArrowUp: ["moveToBeginningOfDocument", "moveToBeginningOfDocumentAndModifySelection"],
  ArrowDown: ["moveToEndOfDocument", "moveToEndOfDocumentAndModifySelection"],
};

/** The editing command that must go with this event, if any. Chromium runs it unless the page prevents the default. */
export function macCommandFor({ type, code, modifiers }: KeyInput): string | undefined {
  const { Meta, Shift } = MODIFIER_BITS;
  if (type !== "keyDown" || (modifiers & ~Shift) !== Meta || !Object.hasOwn(COMMANDS, code)) return undefined;
  return COMMANDS[code]![modifiers & Shift ? 1 : 0];
}
