/** Parts that change in place, so that scrolling, selection, focus and what is open all stay. */
import { append, type Child, el } from "../../../report/html/view/dom.ts";

export interface View<Data> {
  element: HTMLElement;
  update(data: Data): void;
}

/** Drawn anew only when its data differs. */
export class Slot<Data> {
  readonly element: HTMLElement;
  #shown: string | undefined;

  constructor(readonly render: (data: Data) => Child, className = "") {
    this.element = el("div", `slot ${className}`);
  }

  show(data: Data): void {
    const key = JSON.stringify({ data });
    if (key === this.#shown) return;
    this.#shown = key;
    this.element.replaceChildren();
    append(this.element, this.render(data));
  }
}

/** Makes a change, and keeps `box` at its end if it was there. */
export function following(box: HTMLElement, change: () => void): void {
  const wasAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 8;
  change();
  if (wasAtEnd) box.scrollTop = box.scrollHeight;
}

/** Hides a control. If it has the focus, that goes to `heir`, and not back to the top of the page. */
export function hideKeepingFocus(control: HTMLElement, heir: HTMLElement): void {
  if (document.activeElement === control && document.hasFocus()) heir.focus({ preventScroll: true });
  control.hidden = true;
}

/** Text that mostly grows at its end. */
export function growingText(element: HTMLElement): View<string> {
  let shown = "";
  const update = (text: string) => {
    if (text.startsWith(shown)) append(element, text.slice(shown.length));
    else {
      element.replaceChildren();
      append(element, text);
    }
    element.normalize();
    shown = text;
  };
  return { element, update };
}

/** Keeps one view for each item, in their order. */
export function keyedList<Item>(
  element: HTMLElement,
  keyOf: (item: Item, index: number) => string,
  create: (item: Item, index: number) => View<Item>,
): View<Item[]> {
  let views = new Map<string, View<Item>>();
  const update = (items: Item[]) => {
    const keys = items.map(keyOf);
    const next = new Map(keys.map((key, i) => [key, views.get(key) ?? create(items[i]!, i)]));
    for (const [key, view] of views) if (!next.has(key)) view.element.remove();
    views = next;
    let place = element.firstChild;
    for (const [i, key] of keys.entries()) {
      const view = views.get(key)!;
      if (view.element === place) place = place.nextSibling;
      else element.insertBefore(view.element, place);
      view.update(items[i]!);
    }
    element.hidden = items.length === 0;
  };
  return { element, update };
}
