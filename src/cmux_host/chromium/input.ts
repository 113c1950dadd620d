import type { CDPSession } from "puppeteer-core";
import type { KeyInput, Modifier, MouseInput } from "../engine.ts";
import { editingCommand, numberKeys } from "../keyboard.ts";

const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const BUTTON_BITS = { left: 1, right: 2, middle: 4 };
const MOUSE_TYPES = { move: "mouseMoved", down: "mousePressed", up: "mouseReleased", wheel: "mouseWheel" } as const;

/** By code, or for a key that has several codes by its name. */
const KEY_CODES = numberKeys({
  8: "Backspace Tab",
  13: "Enter",
  16: "Shift Control Alt Pause CapsLock",
  27: "Escape",
  32: "Space PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown",
  45: "Insert Delete",
  48: "0 1 2 3 4 5 6 7 8 9",
  65: "A B C D E F G H I J K L M N O P Q R S T U V W X Y Z Meta MetaRight ContextMenu",
  96: "Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9 NumpadMultiply NumpadAdd",
  109: "NumpadSubtract NumpadDecimal NumpadDivide F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12",
  186: "Semicolon Equal Comma Minus Period Slash Backquote",
  219: "BracketLeft Backslash BracketRight Quote",
});

const bitsOf = (modifiers: Modifier[]) => modifiers.reduce((bits, name) => bits | MODIFIER_BITS[name], 0);

export class Input {
  readonly #held = new Set<MouseInput["button"]>();

  constructor(readonly session: CDPSession) {}

  async key(input: KeyInput): Promise<void> {
    const { type, key, code, modifiers } = input;
    const types = type === "down" && !modifiers.includes("Control") && !modifiers.includes("Meta");
    const text = types ? input.text || (key === "Enter" ? "\r" : undefined) : undefined;
    const command = editingCommand(input);
    if (key === "Escape" && this.#held.size) await this.session.send("Input.cancelDragging");
    await this.session.send("Input.dispatchKeyEvent", {
      type: type === "up" ? "keyUp" : text ? "keyDown" : "rawKeyDown",
      key,
      code,
      text,
      windowsVirtualKeyCode: KEY_CODES.get(code) ?? KEY_CODES.get(key),
      location: ["Left", "Right"].findIndex((side) => code === key + side) + 1,
      isKeypad: code.startsWith("Numpad"),
      modifiers: bitsOf(modifiers),
      commands: command ? [command] : [],
    });
  }

  async mouse({ type, button, clickCount, modifiers, deltaX, deltaY, x, y }: MouseInput): Promise<void> {
    if (type === "down") this.#held.add(button);
    if (type === "up") this.#held.delete(button);
    const buttons = [...this.#held].reduce((bits, name) => bits | BUTTON_BITS[name], 0);
    await this.session.send("Input.dispatchMouseEvent", {
      type: MOUSE_TYPES[type],
      x,
      y,
      buttons,
      force: buttons ? 0.5 : 0,
      modifiers: bitsOf(modifiers),
      ...type === "wheel"
        ? { deltaX, deltaY }
        : type === "move"
        ? { button: [...this.#held][0] }
        : { button, clickCount },
    });
  }
}
