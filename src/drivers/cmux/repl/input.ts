/** Turns input into the REPL's native events. */
import { FRAME_MS, type InputEvent, MODIFIER_BITS, paceOf } from "../../../page/input_events.ts";
import type { NativeCall } from "../../../page/repl/wire.ts";
import { unsupported } from "../../../tab/capabilities.ts";

const MOUSE_TYPES = { mouseMove: "move", mouseDown: "down", mouseUp: "up", wheel: "wheel" } as const;

export type Stretch = { calls: NativeCall[] } | { pauseMs: number } | { synthetic: InputEvent };

const MOVING_KEY = /^(Tab|Home|End|PageUp|PageDown)$/;
const EDITING_CODE = /^(Key[ABCIUVXYZ]|Arrow\w+|Backspace|Delete)$/;

/**
 * Whether a key is left to synthetic input. On macOS Tab skips links and buttons, Home only scrolls, and Control+A
 * selects nothing. And cmux refuses the clipboard's keys in a tab that its session has not opened.
 */
export function isImitated(event: InputEvent): boolean {
  if (!("key" in event)) return false;
  const isChord = !!(event.modifiers & (MODIFIER_BITS.Meta | MODIFIER_BITS.Control));
  return MOVING_KEY.test(event.key) || (isChord && EDITING_CODE.test(event.code));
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
 * const stretches = toStretches([text, text, { type: "pause", ms: 5 }, text], true);
 * assert.deepEqual(stretches.map((each) => "calls" in each && each.calls.length), [2, false, 1]);
 * ```
 */
export function toStretches(events: readonly InputEvent[], imitates: boolean): Stretch[] {
  const stretches: Stretch[] = [];
  for (const [i, event] of events.entries()) {
    const { awaitsFrame, restMs } = paceOf(events, i);
    if (awaitsFrame) stretches.push({ pauseMs: FRAME_MS });
    const last = stretches.at(-1);
    if (event.type === "pause") stretches.push({ pauseMs: event.ms });
    else if (imitates && isImitated(event)) stretches.push({ synthetic: event });
    else if (last && "calls" in last) last.calls.push(toCall(event));
    else stretches.push({ calls: [toCall(event)] });
    if (restMs) stretches.push({ pauseMs: restMs });
  }
  return stretches;
}
