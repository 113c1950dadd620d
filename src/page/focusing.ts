/** Moves the focus from our world. A page without the keyboard gets no events for that, so cmux's hook is told. */

export const FOCUS_MOVED = "tabspec:focus";

export function reportFocus(view: Window | null): void {
  view?.dispatchEvent(new Event(FOCUS_MOVED));
}

export function giveFocus(element: Element, options?: FocusOptions & { focusVisible?: boolean }): void {
  (element as HTMLElement).focus?.(options);
  reportFocus(element.ownerDocument.defaultView);
}

export function blur(element: Element): void {
  (element as HTMLElement).blur?.();
  reportFocus(element.ownerDocument.defaultView);
}
