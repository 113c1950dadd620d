/** Unlike Chromium, WebKit runs many default actions for untrusted events too. They must not happen twice. */
import { dispatch, flushMicrotasks } from "./events.ts";

/** A probe: does Enter click a button by itself? */
export const ENGINE_ACTS: boolean = (() => {
  let isClicked = false;
  const button = document.createElement("button");
  button.addEventListener("click", () => isClicked = true);
  button.dispatchEvent(new KeyboardEvent("keypress", { charCode: 13, keyCode: 13 }));
  return isClicked;
})();

/** Calls `last` once the page's listeners have had an event that is on its way, unless one stops it immediately. */
export function afterListeners(event: Event, signal: AbortSignal, last: () => void): void {
  const path = event.composedPath();
  for (const node of path) {
    for (const capture of [true, false]) {
      node.addEventListener(event.type, (seen) => {
        if (seen === event && (event.cancelBubble || (!capture && node === path.at(-1)))) last();
      }, { capture, signal, passive: false });
    }
  }
}

/** Runs `action`, and shows `listener` the first event of `type` that it causes around `element`. */
export function watching(
  element: Element,
  type: string,
  listener: (event: Event, signal: AbortSignal) => void,
  action: () => void,
): void {
  const watch = new AbortController();
  const { signal } = watch;
  const options = { capture: true, once: true, signal };
  element.ownerDocument.defaultView?.addEventListener(type, (event) => listener(event, signal), options);
  try {
    action();
  } finally {
    watch.abort();
  }
}

/**
 * Dispatches `event`, and cancels it after the page has seen it, so that the engine does not act on it.
 *
 * @returns Whether the page allows the default action. Undefined if the engine got to it after all.
 */
export function dispatchSealed(target: Element, event: Event): boolean | undefined {
  if (!ENGINE_ACTS) return dispatch(target, event);
  let isAllowed: boolean | undefined;
  const seal = () => {
    isAllowed ??= !event.defaultPrevented;
    event.preventDefault();
  };
  watching(
    target,
    event.type,
    (_, signal) => afterListeners(event, signal, seal),
    () => dispatch(target, event),
  );
  return isAllowed ?? (event.defaultPrevented ? false : undefined);
}

export async function fireSealed(target: Element, event: Event): Promise<boolean | undefined> {
  const isAllowed = dispatchSealed(target, event);
  await flushMicrotasks();
  return isAllowed;
}
