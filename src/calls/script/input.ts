/** The keyboard, the mouse and the clipboard, as calls of the tab itself. */
import { controlOf } from "../../tab/control.ts";
import { evaluate } from "../../tab/evaluation.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { text } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { DEVICES } from "../core/shared/devices.ts";

const USE_CLIPBOARD = `(member, ...args) => {
  if (!navigator.clipboard) throw new Error("Only a page on https or localhost has a clipboard");
  return navigator.clipboard[member](...args);
}`;

async function useClipboard({ context, tab, progress, frameId }: OnTab, ...args: string[]): Promise<unknown> {
  await controlOf(context.driver).grantPermissions(["clipboard-read", "clipboard-write"]);
  return await evaluate(tab, progress, { frameId, code: USE_CLIPBOARD, args });
}

function pressing(verb: string, key: string): Call<OnTab> {
  return onTab({
    effect: "acts",
    verb,
    run(scope) {
      // Synthetic keys do not reach the clipboard.
      controlOf(scope.tab.driver);
      return DEVICES["keyboard.press"].run(scope, { key, options: {} });
    },
  });
}

export const INPUT_CALLS: Calls<OnTab> = {
  keyDown: DEVICES["keyboard.down"],
  keyUp: DEVICES["keyboard.up"],
  mouseMove: DEVICES["mouse.move"],
  mouseDown: DEVICES["mouse.down"],
  mouseUp: DEVICES["mouse.up"],
  clickAt: DEVICES["mouse.click"],
  wheel: DEVICES["mouse.wheel"],
  clipboardRead: onTab({
    effect: "reads",
    about: "pageData",
    verb: "read the clipboard",
    run: async (scope) => ({ text: await useClipboard(scope, "readText") }),
  }),
  clipboardWrite: onTab({
    effect: "sets",
    verb: "write to the clipboard",
    parameters: { text },
    run: async (scope, { text }) => void await useClipboard(scope, "writeText", text),
  }),
  clipboardCopy: pressing("copy", "ControlOrMeta+c"),
  clipboardPaste: pressing("paste", "ControlOrMeta+v"),
};
