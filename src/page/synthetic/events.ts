/** Sends events that the guard knows as ours. */
import { MODIFIER_BITS } from "../input_events.ts";
import { type Guard, GUARD_GLOBAL } from "../protocol.ts";
import { lineage, viewOf } from "./tree.ts";

export const USER_EVENT = { bubbles: true, cancelable: true, composed: true } as const;

/** Script cannot see the queue run empty, so this is a depth that frameworks' chains of promises stay below. */
const MICROTASK_TURNS = 24;

export async function flushMicrotasks(): Promise<void> {
  for (let turn = 0; turn < MICROTASK_TURNS; turn++) await undefined;
}

/** Whether the guard keeps an event of this type from the page. */
export function isStopped(element: Element, type: string): boolean {
  const guard = Reflect.get(viewOf(element), GUARD_GLOBAL) as Guard | undefined;
  return !!guard?.(type, lineage(element));
}

/** @returns Whether the default action may follow. */
export function dispatch(target: EventTarget, event: Event): boolean {
  return !("tagName" in target && isStopped(target as Element, event.type)) && target.dispatchEvent(event);
}

/** Dispatches, and lets the page's microtasks run. */
export async function fire(target: EventTarget, event: Event): Promise<boolean> {
  const isAllowed = dispatch(target, event);
  await flushMicrotasks();
  return isAllowed;
}

export function announce(control: Element, type: "input" | "change"): Promise<boolean> {
  return fire(control, new (viewOf(control).Event)(type, { bubbles: true, composed: type === "input" }));
}

export async function announceChange(control: Element): Promise<void> {
  await announce(control, "input");
  await announce(control, "change");
}

export function modifierKeys(modifiers: number) {
  return {
    altKey: !!(modifiers & MODIFIER_BITS.Alt),
    ctrlKey: !!(modifiers & MODIFIER_BITS.Control),
    metaKey: !!(modifiers & MODIFIER_BITS.Meta),
    shiftKey: !!(modifiers & MODIFIER_BITS.Shift),
  };
}

/** The click by which a key activates a control. */
export function clickByKey(element: Element, modifiers = 0): Promise<boolean> {
  const view = viewOf(element);
  const init = { ...USER_EVENT, ...modifierKeys(modifiers), view, pointerId: -1 };
  return fire(element, new view.PointerEvent("click", init));
}
