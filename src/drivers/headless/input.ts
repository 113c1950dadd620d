import type { CDPSession, Protocol } from "puppeteer-core";
import { assetText } from "../../base/assets.ts";
import type { Progress } from "../../base/progress.ts";
import { BUTTON_BITS, type InputEvent, type KeyInput, type MouseButton } from "../../page/input_events.ts";
import { RETURN_MARK } from "../../page/protocol.ts";
import { macCommandFor } from "./mac_commands.ts";
import { AGENT_WORLD } from "./worlds.ts";

const NUMPAD = 3;
const heldButtons = new WeakMap<CDPSession, number>();

/** The sessions whose tab has its pointer parked. */
const parked = new WeakSet<CDPSession>();

/** A move waits for the next frame, and merges with a later one. The release of no button, which no page hears, ends that. */
function moveAtOnce(
  session: CDPSession,
  move: Omit<Protocol.Input.DispatchMouseEventRequest, "type">,
): Promise<unknown> {
  const types = ["mouseMoved", "mouseReleased"] as const;
  return Promise.all(types.map((type) => session.send("Input.dispatchMouseEvent", { ...move, type })));
}

/** A frame remembers the pointer from page to page, and the protocol cannot make it leave. A new frame may have it at 0, 0. */
export function parkPointer(session: CDPSession): Promise<unknown> {
  return moveAtOnce(session, { x: -1, y: -1 });
}

/** Makes the first move in a new session look like a pointer's first: it is sent twice, and pages hear the second. */
export function takeOverParkedPointer(session: CDPSession): Promise<unknown> {
  parked.add(session);
  const source = `${assetText("page_parked_pointer.js")}()`;
  return session.send("Page.addScriptToEvaluateOnNewDocument", {
    source,
    worldName: AGENT_WORLD,
    runImmediately: true,
  });
}

export function isHoldingButton(session: CDPSession): boolean {
  return !!heldButtons.get(session);
}

export function sendKey(session: CDPSession, event: KeyInput, os = Deno.build.os): Promise<unknown> {
  const { type, key, code, keyCode, location, text, modifiers, repeat } = event;
  const command = os === "darwin" && macCommandFor(event);
  return session.send("Input.dispatchKeyEvent", {
    type: type === "keyUp" ? type : text ? "keyDown" : "rawKeyDown",
    key,
    code,
    windowsVirtualKeyCode: keyCode,
    location,
    isKeypad: location === NUMPAD,
    modifiers,
    autoRepeat: repeat,
    ...type === "keyDown" && { text, unmodifiedText: text },
    ...command && { commands: [command] },
  });
}

function send(session: CDPSession, event: Exclude<InputEvent, { type: "pause" }>): Promise<unknown> {
  if (event.type === "insertText") return session.send("Input.insertText", { text: event.text });
  if ("key" in event) return sendKey(session, event);
  if (event.type === "tap") {
    const { x, y, modifiers } = event;
    return Promise.all([
      session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }], modifiers }),
      session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], modifiers }),
    ]);
  }
  const { x, y, buttons, modifiers } = event;
  const state = { x, y, buttons, modifiers, force: buttons ? 0.5 : 0 };
  if (event.type === "wheel") {
    return session.send("Input.dispatchMouseEvent", {
      ...state,
      type: "mouseWheel",
      deltaX: event.deltaX,
      deltaY: event.deltaY,
    });
  }
  if (event.type === "mouseMove") {
    const held = (Object.keys(BUTTON_BITS) as MouseButton[]).find((button) => buttons & BUTTON_BITS[button]);
    return session.send("Input.dispatchMouseEvent", { ...state, type: "mouseMoved", button: held ?? "none" });
  }
  const type = event.type === "mouseDown" ? "mousePressed" : "mouseReleased";
  return session.send("Input.dispatchMouseEvent", {
    ...state,
    type,
    button: event.button,
    clickCount: event.clickCount,
  });
}

/** Sends trusted input. Events go out together, except where the browser would merge or reorder them. */
export async function dispatchInput(
  progress: Progress,
  session: CDPSession,
  events: readonly InputEvent[],
): Promise<void> {
  const unacknowledged: Promise<unknown>[] = [];
  const flush = () => progress.race(Promise.all(unacknowledged.splice(0)));
  let device = "";
  for (const [i, event] of events.entries()) {
    const nextDevice = "key" in event ? "keyboard" : "x" in event ? "mouse" : event.type;
    if (nextDevice !== device && unacknowledged.length) await flush();
    device = nextDevice;
    if (event.type === "pause") {
      await progress.sleep(event.ms);
      continue;
    }
    if ("buttons" in event && parked.delete(session) && event.type === "mouseMove") {
      const { x, y, modifiers } = event;
      unacknowledged.push(moveAtOnce(session, { x, y, modifiers, tangentialPressure: RETURN_MARK }));
    }
    if ("buttons" in event) heldButtons.set(session, event.buttons);
    // A drag belongs to the system's own loop, which no key event reaches.
    const endsDrag = event.type === "keyDown" && event.key === "Escape" && heldButtons.get(session);
    if (endsDrag) await progress.race(session.send("Input.cancelDragging"));
    unacknowledged.push(send(session, event));
    const isPathStep = event.type === "mouseMove" && (event.buttons !== 0 || events[i + 1]?.type === "mouseMove");
    // A page gets to render between keys, as it would with a person typing.
    if (isPathStep || event.type === "keyUp") await flush();
  }
  await flush();
}
