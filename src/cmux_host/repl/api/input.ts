/** `page.keyboard` and `page.mouse`. */
import type { Modifier, MouseInput } from "../../engine.ts";
import { locate, needsShift } from "../../page/key_layout.ts";
import { only, sleep } from "./session.ts";

export interface ClickOptions extends Partial<Pick<MouseInput, "button" | "clickCount">> {
  delay?: number;
}

interface Receiver {
  _input(name: string, params: object, isRelease?: boolean): Promise<void>;
}

const isModifier = (key: string): key is Modifier => /^(Alt|Control|Meta|Shift)$/.test(key);

const ALIASES = new Map([["ControlOrMeta", "Meta"], ["Space", " "], ["\n", "Enter"], ["\r", "Enter"], ["\t", "Tab"]]);
const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));

/** The `key` for a key's name or code. */
function keyFor(name: string, isShifted: boolean): string {
  const key = ALIASES.get(name) ?? name.replace(/^(Alt|Control|Meta|Shift)(Left|Right)$/, "$1");
  const code = locate(key)[0] || key;
  const wantsShift = isShifted || needsShift(key);
  return PRINTABLE.find((each) => locate(each)[0] === code && needsShift(each) === wantsShift) ?? key;
}

export function createKeyboard(page: Receiver) {
  const held = new Set<Modifier>();
  function send(type: "down" | "up", name: string, isRelease = false): Promise<void> {
    const key = keyFor(name, held.has("Shift"));
    const [code] = locate(key);
    const isCharacter = [...key].length === 1;
    if (!code && !isCharacter) throw new Error(`Unknown key: "${name}"`);
    if (isModifier(key)) held[type === "down" ? "add" : "delete"](key);
    const text = isCharacter && [...held].every((modifier) => modifier === "Shift") ? key : undefined;
    return page._input("input.key", { type, key, code, text, modifiers: [...held] }, isRelease);
  }
  const keyboard = {
    down: async (key: string) => await send("down", key),
    up: async (key: string) => await send("up", key),
    insertText: (text: string) => page._input("input.insertText", { text }),
    async press(chord: string, { delay }: { delay?: number } = {}) {
      const pressed: string[] = [];
      try {
        for (const key of chord.split(/(?<=[^+])\+/)) {
          await send("down", key);
          pressed.unshift(key);
        }
        if (delay) await sleep(delay);
      } finally {
        for (const key of pressed) await send("up", key, true);
      }
    },
    async type(text: string, options?: { delay?: number }) {
      for (const character of text) await keyboard.press(character, options);
    },
  };
  return keyboard;
}

export function createMouse(page: Receiver) {
  const at = { x: 0, y: 0 };
  const send = (type: string, more = {}, isRelease = false) =>
    page._input("input.mouse", { type, ...at, ...more }, isRelease);
  const mouse = {
    async move(x: number, y: number, { steps = 1 } = {}) {
      for (let left = steps; left > 0; left--) {
        Object.assign(at, { x: at.x + (x - at.x) / left, y: at.y + (y - at.y) / left });
        await send("move");
      }
    },
    down: (options: ClickOptions = {}) => send("down", only("mouse.down", options, "button", "clickCount")),
    up: (options: ClickOptions = {}) => send("up", only("mouse.up", options, "button", "clickCount")),
    wheel: (deltaX: number, deltaY: number) => send("wheel", { deltaX, deltaY }),
    async click(x: number, y: number, options: ClickOptions = {}) {
      const { button, clickCount: count = 1, delay } = only("click", options, "button", "clickCount", "delay");
      await mouse.move(x, y);
      for (let clickCount = 1; clickCount <= count; clickCount++) {
        await send("down", { button, clickCount });
        if (delay) await sleep(delay);
        await send("up", { button, clickCount }, true);
      }
    },
    dblclick: (x: number, y: number, options?: ClickOptions): Promise<void> =>
      mouse.click(x, y, { ...options, clickCount: 2 }),
  };
  return mouse;
}
