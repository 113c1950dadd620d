/** A key as X names it. */
import type { KeyInput } from "../engine.ts";
import { editingCommand, numberKeys } from "../keyboard.ts";

const KEYCODES = numberKeys({
  9: "Escape 1 2 3 4 5 6 7 8 9 0 Minus Equal Backspace Tab Q W E R T Y U I O P BracketLeft BracketRight Enter",
  37: "ControlLeft A S D F G H J K L Semicolon Quote Backquote ShiftLeft Backslash Z X C V B N M Comma Period Slash",
  62: "ShiftRight NumpadMultiply AltLeft Space CapsLock F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 NumLock ScrollLock",
  79: "Numpad7 Numpad8 Numpad9 NumpadSubtract Numpad4 Numpad5 Numpad6 NumpadAdd Numpad1 Numpad2 Numpad3 Numpad0",
  91: "NumpadDecimal",
  95: "F11 F12",
  104: "NumpadEnter ControlRight NumpadDivide PrintScreen AltRight",
  110: "Home ArrowUp PageUp ArrowLeft ArrowRight End ArrowDown PageDown Insert Delete",
  133: "MetaLeft MetaRight ContextMenu",
});

const SYMBOLS: Record<string, string> = {
  Enter: "Return",
  Backspace: "BackSpace",
  PageUp: "Page_Up",
  PageDown: "Page_Down",
  CapsLock: "Caps_Lock",
  ContextMenu: "Menu",
};

export function toXKey(input: KeyInput) {
  const { type, key, code, modifiers } = input;
  const isModifier = /^(Alt|Control|Meta|Shift)$/.test(key);
  return {
    type,
    symbol: isModifier ? `${key}_${code.endsWith("Right") ? "R" : "L"}` : SYMBOLS[key] ?? key.replace("Arrow", ""),
    character: [...key].length === 1 ? key.codePointAt(0) : undefined,
    keycode: KEYCODES.get(code) ?? 0,
    modifiers,
    command: editingCommand(input),
  };
}
