/** Builds pointer and mouse events with the fields that Chromium gives them. */
import type { MouseInput } from "../input_events.ts";
import { fireSealed } from "./engine_defaults.ts";
import { fire, modifierKeys, USER_EVENT } from "./events.ts";
import type { Hit } from "./routing.ts";
import { isInDisabledControl, viewOf } from "./tree.ts";

const CLICKS = ["click", "auxclick", "contextmenu"];
const NOT_FOR_DISABLED = ["mousedown", "mouseup", "click", "dblclick"];

let knownId: number | undefined;

/** The id of the engine's own mouse, the only one for which `setPointerCapture` does not throw. */
export function pointerId(): number {
  return knownId ??= [1, 0].find((id) => {
    try {
      document.createElement("div").releasePointerCapture(id);
      return true;
    } catch {
      return false;
    }
  }) ?? 1;
}

export function mouseInit(hit: Hit, input: MouseInput, round: (n: number) => number = Math.floor): MouseEventInit {
  return {
    ...USER_EVENT,
    ...modifierKeys(input.modifiers),
    view: viewOf(hit.element),
    clientX: round(hit.x),
    clientY: round(hit.y),
    screenX: round(input.x + screenX),
    screenY: round(input.y + screenY),
    buttons: input.buttons,
  };
}

/** @returns Whether the default action may follow. */
export async function fireMouse(
  type: string,
  hit: Hit,
  input: MouseInput,
  extra: PointerEventInit = {},
  target: EventTarget = hit.element,
): Promise<boolean> {
  if (NOT_FOR_DISABLED.includes(type) && isInDisabledControl(hit.element)) return true;
  const { MouseEvent, PointerEvent } = viewOf(hit.element);
  const mouse = { pointerId: pointerId(), pointerType: "mouse" };
  if (type.includes("pointer")) {
    const state = { ...mouse, isPrimary: true, button: -1, pressure: input.buttons ? 0.5 : 0 };
    return await fire(target, new PointerEvent(type, { ...mouseInit(hit, input, Number), ...state, ...extra }));
  }
  const init = { ...mouseInit(hit, input), ...mouse, ...extra };
  // WebKit would move the slider, or open a native menu that nothing can close.
  if (type === "mousedown" && hit.element.closest("select, input[type=range]")) {
    return await fireSealed(hit.element, new MouseEvent(type, init)) !== false;
  }
  return await fire(target, CLICKS.includes(type) ? new PointerEvent(type, init) : new MouseEvent(type, init));
}
