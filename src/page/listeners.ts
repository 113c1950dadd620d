/** Which elements the page listens on for presses. Only its own world knows, so ours asks by an event. */

const QUESTION = "tabspec:listens";
const PRESSES = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "dragstart"];
/** A framework's root listens for every event there is, on behalf of all below it. */
const MOST_TYPES = 20;

const { apply } = Reflect;
const { keys } = Object;
const { addEventListener } = EventTarget.prototype;
const { composedPath, preventDefault } = Event.prototype;

/** An element's listeners, by the type of event. */
export type ListenersOf = (element: EventTarget) => Record<string, ArrayLike<unknown> | undefined>;
let listenersOf: ListenersOf;

function answer(event: Event): void {
  try {
    const element = apply(composedPath, event, [])[0] as EventTarget & Record<string, unknown>;
    const listeners = listenersOf(element);
    if (keys(listeners).length > MOST_TYPES) return;
    for (let i = 0; i < PRESSES.length; i++) {
      const type = PRESSES[i]!;
      // To read a handler that an attribute gave would compile it, and report its errors.
      const isInMarkup = (element as unknown as Element).hasAttribute(`on${type}`);
      if (listeners[type]?.length || isInMarkup || element[`on${type}`]) return apply(preventDefault, event, []);
    }
  } catch {
    // The page must not hear of our trouble with an element that it has changed.
  }
}

/** For the page's world. It may be called again, as it must be after `document.open()`. */
export function answerAboutListeners(source: ListenersOf): void {
  listenersOf = source;
  apply(addEventListener, self, [QUESTION, answer, true]);
}

export function listensForPresses(element: Element): boolean {
  return !element.dispatchEvent(new Event(QUESTION, { cancelable: true, composed: true }));
}
