/** The mouse: which events a move, a press and a release send, and what follows from them. */
import { BUTTON_BITS, MODIFIER_BITS, type MouseInput } from "../input_events.ts";
import { zoomOf } from "../zoom.ts";
import type { Point } from "../protocol.ts";
import { allowCapture, confirmCapture, endCapture, settleCapture } from "./capture.ts";
import { extendSelection, placeCaret } from "./caret.ts";
import { pickOption, type Slide, startSlide } from "./controls.ts";
import { draggableAt, dragTo, drop, isDragging, startDrag } from "./drag.ts";
import { fireSealed } from "./engine_defaults.ts";
import { focusByPress } from "./focus.ts";
import { hoverOver } from "./hover.ts";
import { fireMouse, mouseInit } from "./mouse_events.ts";
import { dismissOutside } from "./overlays.ts";
import { type Hit, hitsAt } from "./routing.ts";
import { scrollFrom } from "./scroll.ts";
import { isInDisabledControl, lineage, viewOf } from "./tree.ts";

type ButtonInput = Extract<MouseInput, { button: unknown }>;

interface Press {
  hit: Hit;
  origin: Point;
  chain: Element[];
  frames: Element[];
  /** A cancelled pointerdown holds back mouse events until the release. */
  isMuted?: boolean;
  draggable?: Element;
  slide?: Slide;
  isSelecting?: boolean;
}

const BUTTON_NUMBERS = { left: 0, middle: 1, right: 2 };
const DRAG_THRESHOLD_PX = 4;

let press: Press | undefined;

/** Moves the hover to the input's point. @returns The innermost hit, and the frame elements around it. */
async function arrive(input: MouseInput, held?: Press): Promise<[hit: Hit, frames: Element[], isCaptured: boolean]> {
  const hits = hitsAt(input, held?.frames);
  const button = "button" in input ? BUTTON_NUMBERS[input.button] : undefined;
  const captor = await settleCapture(hits.at(-1)!, input, button);
  // What captures the pointer keeps it over a frame too.
  const depth = hits.findIndex(({ element }) => element.ownerDocument === captor?.ownerDocument);
  if (depth >= 0) hits.length = depth + 1;
  const last = hits.at(-1)!;
  last.element = captor ?? held?.slide?.range ?? last.element;
  await hoverOver(hits, input);
  if (captor) await confirmCapture(last, input, button);
  return [last, hits.slice(0, -1).map(({ element }) => element), !!captor];
}

/** Where the mouse event goes if a handler of the pointer event removed the target. */
function surviving(hit: Hit, chain: Element[]): Hit {
  return { ...hit, element: chain.find((element) => element.isConnected) ?? hit.element };
}

export async function mouseMove(input: MouseInput): Promise<void> {
  if (isDragging()) return dragTo(input);
  if (!input.buttons) {
    press = undefined;
    endCapture();
  }
  const held = press;
  const [hit] = await arrive(input, held);
  await fireMouse("pointermove", hit, input);
  if (!held?.isMuted) await fireMouse("mousemove", hit, input);
  if (!held) return;

  await held.slide?.move(hit);
  const distance = Math.max(Math.abs(input.x - held.origin.x), Math.abs(input.y - held.origin.y));
  if (held.draggable && distance >= DRAG_THRESHOLD_PX) {
    const source = { ...held.hit, element: held.draggable };
    held.draggable = undefined;
    if (!await startDrag(source, input)) return;
    press = undefined;
    await fireMouse("pointercancel", { ...hit, x: 0, y: 0 }, { ...input, buttons: 0 }, {
      cancelable: false,
      button: 0,
    });
    endCapture();
    await settleCapture(hit, { ...input, buttons: 0 }, 0);
    await hoverOver([], { ...input, buttons: 0 }, ["pointer"]);
    // Chromium enters what is under the pointer and moves over it at once.
    await dragTo(input);
    await dragTo(input);
  } else if (held.isSelecting && !held.draggable) extendSelection(held.hit, hit);
}

export async function mouseDown(input: ButtonInput): Promise<void> {
  if (isDragging()) return;
  const button = BUTTON_NUMBERS[input.button];
  const isChord = input.buttons !== BUTTON_BITS[input.button];
  const [aimed, frames] = await arrive(input, isChord ? press : undefined);
  const chain = lineage(aimed.element);
  const held: Press = press = { hit: aimed, origin: input, chain, frames, isMuted: isChord && press?.isMuted };

  if (!isChord) allowCapture(aimed.element);
  if (isChord) await fireMouse("pointermove", aimed, input, { button });
  else held.isMuted = !await fireMouse("pointerdown", aimed, input, { button });
  const hit = surviving(aimed, chain);
  if (!held.isMuted && await fireMouse("mousedown", hit, input, { button, detail: input.clickCount })) {
    const isUse = input.button === "left" && !isInDisabledControl(hit.element);
    if (isUse) held.slide = await startSlide(hit);
    await focusByPress(hit.element);
    if (isUse) {
      held.draggable = held.slide ? undefined : draggableAt(hit.element);
      await pickOption(hit.element, input.modifiers);
      held.isSelecting = await placeCaret(hit, input.clickCount, !!(input.modifiers & MODIFIER_BITS.Shift));
    }
  }
  if (input.button === "right") await fireMouse("contextmenu", hit, input, { button });
}

export async function mouseUp(input: ButtonInput): Promise<void> {
  if (isDragging()) return drop(input);
  const held = press;
  if (!input.buttons) press = undefined;
  const [aimed, , isCaptured] = await arrive(input, held);
  const chain = lineage(aimed.element);
  const button = BUTTON_NUMBERS[input.button];
  const init = { button, detail: input.clickCount };

  if (held && !input.buttons) dismissOutside(held.chain, chain);
  await fireMouse(input.buttons ? "pointermove" : "pointerup", aimed, input, { button });
  if (!held?.isMuted) await fireMouse("mouseup", surviving(aimed, chain), input, init);
  await held?.slide?.end();
  if (!input.buttons) {
    endCapture();
    await settleCapture(aimed, input, button);
  }

  const pressed = isCaptured ? aimed.element : held?.hit.element;
  const element = pressed?.isConnected && !isInDisabledControl(pressed) &&
    lineage(pressed).find((outer) => chain.includes(outer));
  if (element) {
    await fireMouse(button ? "auxclick" : "click", { ...aimed, element }, input, init);
    if (!button && input.clickCount === 2) await fireMouse("dblclick", { ...aimed, element }, input, init);
  }
  // The pointer is back over what is really under it.
  if (isCaptured && !input.buttons) await hoverOver(hitsAt(input), input);
}

export async function wheel(input: Extract<MouseInput, { type: "wheel" }>): Promise<void> {
  const [hit] = await arrive(input);
  const { deltaX, deltaY } = input;
  const event = new (viewOf(hit.element).WheelEvent)("wheel", { ...mouseInit(hit, input), deltaX, deltaY });
  // With Control, the wheel is for zooming.
  if (!await fireSealed(hit.element, event) || event.ctrlKey) return;
  scrollFrom(hit.element, (scroller) => [deltaX / zoomOf(scroller), deltaY / zoomOf(scroller)]);
}
