import * as z from "zod";
import type { MouseInput, View } from "../../engine.ts";
import { editingCommand } from "../../keyboard.ts";
import { locate } from "../../page/key_layout.ts";
import type { Attachment } from "../attachment.ts";
import { evaluate } from "../evaluation.ts";
import { NativeError } from "../native_error.ts";
import { AGENT } from "../wire.ts";
import { type NativeCalls, onPage } from "./call.ts";
import { Files } from "./prompts.ts";

const DRAG_STEPS = 5;
const Modifier = z.enum(["Alt", "Control", "Meta", "Shift"]);
const modifiers = z.array(Modifier).default([]);
const button = z.enum(["left", "middle", "right"]).default("left");

function mouse(attachment: Attachment, view: View, given: Partial<MouseInput> & Pick<MouseInput, "type">) {
  const { x, y } = attachment.pointer = { x: given.x ?? attachment.pointer.x, y: given.y ?? attachment.pointer.y };
  const modifiers = [...new Set([...given.modifiers ?? [], ...attachment.tab.heldModifiers])];
  const input = { button: "left", clickCount: 1, deltaX: 0, deltaY: 0, ...given, x, y, modifiers } as const;
  return attachment.act(() => view.mouse(input));
}

export const INPUT_CALLS: NativeCalls = {
  "input.mouse": onPage({
    type: z.enum(["move", "down", "up", "wheel"]),
    x: z.number().optional(),
    y: z.number().optional(),
    clickCount: z.number().int().optional(),
    deltaX: z.number().optional(),
    deltaY: z.number().optional(),
    button,
    modifiers,
  }, (attachment, input, view) => mouse(attachment, view, input)),

  "input.drag": onPage(
    { path: z.array(z.object({ x: z.number(), y: z.number() })).min(2), button, modifiers },
    async (attachment, { path: [first, ...rest], ...held }, view) => {
      for (const type of ["move", "down"] as const) await mouse(attachment, view, { type, ...first, ...held });
      for (const to of rest) {
        for (let left = DRAG_STEPS; left > 0; left--) {
          const { x, y } = attachment.pointer;
          await mouse(attachment, view, { type: "move", x: x + (to.x - x) / left, y: y + (to.y - y) / left, ...held });
        }
      }
      await mouse(attachment, view, { type: "up", ...held });
    },
  ),

  "input.key": onPage(
    {
      type: z.enum(["down", "up"]),
      key: z.string(),
      code: z.string().optional(),
      text: z.string().optional(),
      modifiers,
    },
    (attachment, given, view) => {
      const { type, key, text } = given;
      const input = { ...given, code: given.code || locate(key)[0] };
      if (!input.code) {
        // With no such key on a Mac's keyboard, the page gets only the text.
        if (type === "down" && !text) throw new NativeError("invalid", `Unknown key: "${key}"`);
        return type === "down" ? attachment.act(() => view.insertText(text!)) : undefined;
      }
      const command = editingCommand(input);
      if (!attachment.isOwn && ["Copy", "Cut", "Paste"].includes(command ?? "")) {
        throw new NativeError("unsupported", `${command} is refused in a tab that the session did not open`);
      }
      const modifier = Modifier.safeParse(key).data;
      if (modifier) attachment.tab.heldModifiers[type === "down" ? "add" : "delete"](modifier);
      return attachment.act(() => view.key(input));
    },
  ),

  "input.insertText": onPage({ text: z.string() }, (attachment, { text }, view) => {
    return text ? attachment.act(() => view.insertText(text)) : undefined;
  }),

  "input.setFiles": onPage(
    { frameId: z.string().optional(), element: z.string(), files: Files },
    (_, { frameId, element, files }, view) =>
      evaluate(view, { source: `${AGENT}.setFiles`, frameId, handles: [element], args: [files] }),
  ),
};
