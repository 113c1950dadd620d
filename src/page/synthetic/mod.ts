/** Replays device input as DOM events and default actions, for a driver that has no trusted input. */
import { type InputEvent, paceOf } from "../input_events.ts";
import { nextFrame, pause } from "../pacing.ts";
import { insertText } from "./editing.ts";
import { keyDown, keyUp } from "./keyboard.ts";
import { mouseDown, mouseMove, mouseUp, wheel } from "./pointer.ts";
import { keyTarget } from "./routing.ts";

function replay(event: InputEvent): Promise<unknown> | undefined {
  switch (event.type) {
    case "mouseMove":
      return mouseMove(event);
    case "mouseDown":
      return mouseDown(event);
    case "mouseUp":
      return mouseUp(event);
    case "wheel":
      return wheel(event);
    case "keyDown":
      return keyDown(event);
    case "keyUp":
      return keyUp(event);
    case "insertText":
      return insertText(keyTarget(), event.text);
  }
}

/** Runs in the top frame. What is hovered, pressed or dragged is remembered from call to call. */
export async function dispatchInput(events: readonly InputEvent[]): Promise<void> {
  for (const [i, event] of events.entries()) {
    const { awaitsFrame, restMs } = paceOf(events, i);
    if (awaitsFrame) await nextFrame();
    await replay(event);
    if (restMs !== undefined) await pause(restMs);
  }
}
