import { TabspecError } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import { quote } from "../base/text.ts";
import { type InputEvent, type KeyInput, MODIFIER_BITS } from "../page/input_events.ts";
import { type KeyDefinition, LAYOUT } from "./key_layout.ts";

const ALIASES: Record<string, string> = {
  controlormeta: Deno.build.os === "darwin" ? "Meta" : "Control",
  ctrl: "Control",
  cmd: "Meta",
  command: "Meta",
  option: "Alt",
  esc: "Escape",
  return: "Enter",
  del: "Delete",
  up: "ArrowUp",
  down: "ArrowDown",
  left: "ArrowLeft",
  right: "ArrowRight",
  "\t": "Tab",
};

function define(name: string): KeyDefinition {
  const alias = Object.hasOwn(ALIASES, name.toLowerCase()) ? ALIASES[name.toLowerCase()]! : name;
  const known = LAYOUT.get(alias);
  if (known) return known;
  if ([...name].length === 1) return { key: name };
  const names = [...LAYOUT.keys()].filter((key) => key.length > 1);
  const sameButCase = names.find((key) => key.toLowerCase() === name.toLowerCase());
  if (sameButCase) return LAYOUT.get(sameButCase)!;
  const meant = suggest(name, names);
  throw new TabspecError(`there is no key ${quote(name)}`, {
    next: meant
      ? `Did you mean "${meant}"?`
      : 'Keys are like "Enter", "ArrowDown" or "Control+a". For text, use type()',
  });
}

function splitChord(chord: string): string[] {
  return chord.split(/(?<=[^+])\+(?=.)/s);
}

/** Whether `text` names a key or a chord. */
export function isChord(text: string): boolean {
  try {
    splitChord(text).forEach(define);
    return true;
  } catch {
    return false;
  }
}

export function pause(ms: number | undefined): InputEvent[] {
  return ms ? [{ type: "pause", ms }] : [];
}

/**
 * A US keyboard that remembers which keys are down, and turns calls into events.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const keys = new Keyboard().press("Shift+a").map((event) => "key" in event && `${event.type} ${event.key}`);
 * assert.deepEqual(keys, ["keyDown Shift", "keyDown A", "keyUp A", "keyUp Shift"]);
 * ```
 */
export class Keyboard {
  modifiers = 0;
  readonly #held = new Set<string>();

  down(name: string): KeyInput {
    return this.#event("keyDown", name);
  }

  up(name: string): KeyInput {
    return this.#event("keyUp", name);
  }

  press(chord: string, holdMs?: number): InputEvent[] {
    const names = splitChord(chord);
    return this.holding(names, () => pause(holdMs));
  }

  /** The events of `during`, with `names` held down around them. */
  holding(names: readonly string[], during: () => InputEvent[]): InputEvent[] {
    // A bad name must not leave the keys before it down.
    names.forEach(define);
    return [...names.map((name) => this.down(name)), ...during(), ...names.toReversed().map((name) => this.up(name))];
  }

  /** The events of `during`, with just these modifiers down, whichever were before. Without a list, with those. */
  modifiedBy(names: readonly string[] | undefined, during: () => InputEvent[]): InputEvent[] {
    if (!names) return during();
    const held = Object.entries(MODIFIER_BITS).filter(([, bit]) => this.modifiers & bit).map(([name]) => name);
    const wanted = names.map((name) => define(name).key);
    const lifted = held.filter((name) => !wanted.includes(name));
    return [
      ...lifted.map((name) => this.up(name)),
      ...this.holding(wanted.filter((name) => !held.includes(name)), during),
      ...lifted.map((name) => this.down(name)),
    ];
  }

  type(text: string, delayMs?: number): InputEvent[] {
    return [...text.replaceAll("\r\n", "\n")].flatMap((character, i): InputEvent[] => [
      ...pause(i ? delayMs : 0),
      // The Tab key would move the focus, and the rest of the text with it.
      ...character === "\t"
        ? [{ type: "insertText", text: character } as const]
        : [this.down(character), this.up(character)],
    ]);
  }

  #event(type: KeyInput["type"], name: string): KeyInput {
    const definition = define(name);
    const { code = "", keyCode = 0, location = 0 } = definition;
    let { key } = definition;
    const bit = Object.hasOwn(MODIFIER_BITS, key) ? MODIFIER_BITS[key as keyof typeof MODIFIER_BITS] : 0;
    this.modifiers = type === "keyDown" ? this.modifiers | bit : this.modifiers & ~bit;
    if (this.modifiers & MODIFIER_BITS.Shift) key = definition.shiftKey ?? LAYOUT.get(code)?.shiftKey ?? key;

    const repeat = type === "keyDown" && this.#held.has(code || key);
    if (type === "keyDown") this.#held.add(code || key);
    else this.#held.delete(code || key);
    const isCommand = this.modifiers & ~MODIFIER_BITS.Shift;
    const text = isCommand ? "" : definition.text ?? ([...key].length === 1 ? key : "");
    return { type, key, code, keyCode, location, text, modifiers: this.modifiers, repeat };
  }
}
