/** Turns input into the REPL's native events. */
import { type InputEvent, type KeyInput, MODIFIER_BITS } from "../../../page/input_events.ts";
import type { NativeCall } from "../../../page/repl/wire.ts";
import { unsupported } from "../../../tab/capabilities.ts";

const MOUSE_TYPES = { mouseMove: "move", mouseDown: "down", mouseUp: "up", wheel: "wheel" } as const;

export type Stretch = { calls: NativeCall[] } | { pauseMs: number } | { synthetic: KeyInput };

/** cmux refuses these in a tab that its session has not opened. */
function usesClipboard({ code, modifiers }: KeyInput): boolean {
  return /^Key[CXV]$/.test(code) && !!(modifiers & (MODIFIER_BITS.Meta | MODIFIER_BITS.Control));
}

function toCall(event: Exclude<InputEvent, { type: "pause" }>): NativeCall {
  if (event.type === "insertText") return ["input.insertText", { text: event.text }];
  if (event.type === "tap") throw unsupported("fullControl");
  const modifiers = Object.entries(MODIFIER_BITS).filter(([, bit]) => event.modifiers & bit).map(([name]) => name);
  if ("key" in event) {
    const { type, key, code, text, location } = event;
    const isDown = type === "keyDown";
    return ["input.key", {
      type: isDown ? "down" : "up",
      key,
      code,
      location,
      modifiers,
      ...isDown && text && { text },
    }];
  }
  const { type, buttons: _, ...rest } = event;
  return ["input.mouse", { button: "left", clickCount: 0, ...rest, type: MOUSE_TYPES[type], modifiers }];
}

/**
 * Native events that follow each other go together.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const text = { type: "insertText", text: "a" } as const;
 * const stretches = toStretches([text, text, { type: "pause", ms: 5 }, text]);
 * assert.deepEqual(stretches.map((each) => "calls" in each && each.calls.length), [2, false, 1]);
 * ```
 */
export function toStretches(events: readonly InputEvent[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const event of events) {
    const last = stretches.at(-1);
    if (event.type === "pause") stretches.push({ pauseMs: event.ms });
    else if ("key" in event && usesClipboard(event)) stretches.push({ synthetic: event });
    else if (last && "calls" in last) last.calls.push(toCall(event));
    else stretches.push({ calls: [toCall(event)] });
  }
  return stretches;
}
