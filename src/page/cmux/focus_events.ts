/** Gives focus events to a page that does not have the keyboard, as none has while the user is in a terminal. */
import { FOCUS_MOVED } from "../focusing.ts";
import { focusedIn, isFrame, isTextField, type TextField, type View, viewOf } from "../synthetic/tree.ts";
import { apply, intercept, listen, quietly } from "./natives.ts";

const { hasFocus } = Document.prototype;
const { dispatchEvent } = EventTarget.prototype;
/** Real keys move the focus unseen. The page must have heard of that by the time that it hears these. */
const LATER_EVENTS = ["keydown", "keyup", "beforeinput", "DOMContentLoaded", "load", "close", "toggle"];

interface Place {
  view: View;
  element?: Element;
}

function whereFocusIs(): Place {
  let element = focusedIn(document);
  while (isFrame(element) && element.contentDocument?.documentElement) element = focusedIn(element.contentDocument);
  const isNothing = element === element.ownerDocument.body && !(element as HTMLElement).isContentEditable;
  return {
    view: viewOf(element),
    element: isNothing || isFrame(element) || element.matches("html") ? undefined : element,
  };
}

/** One for the top document and all its frames. */
export class FocusAnnouncer {
  /** Where the page believes that the focus is. */
  #told: Place = { view: self as View };
  /** A field with edits that no `change` has reported, and its value before them. */
  #edited: { field: TextField; before: string } | undefined;

  constructor(readonly isOn: () => boolean) {}

  /** Follows what the engine does tell. Within a shadow root, its events do not come out. */
  watch(root: EventTarget): void {
    for (const type of ["focus", "blur", "beforeinput", "change"]) listen(root, type, this.#hear);
  }

  readonly #hear = (event: Event) =>
    quietly(() => {
      const target = event.composedPath()[0] as Element;
      if (event.type === "change" && target === this.#edited?.field) this.#edited = undefined;
      if (event.type === "beforeinput" && isTextField(target) && target !== this.#edited?.field) {
        this.#edited = { field: target, before: target.value };
      }
      if (!event.isTrusted || !/^(focus|blur)$/.test(event.type)) return;
      this.#note(whereFocusIs());
      if (this.#told.element !== this.#edited?.field) this.#edited = undefined;
    });

  #note(place: Place): void {
    this.#told = place;
    const root = place.element?.getRootNode();
    if (root && root !== place.element!.ownerDocument) this.watch(root);
  }

  /** Sends what the engine has left out. A handler may move the focus again, and so come back here. */
  readonly catchUp = (): void => quietly(() => this.#announce());

  #announce(): void {
    const [from, to] = [this.#told, whereFocusIs()];
    if (from.element === to.element && from.view === to.view) return;
    if (!this.isOn() || apply(hasFocus, document, [])) return this.#note(to);
    const between = this.#told = { view: from.view };
    const isSameView = from.view === to.view;
    if (from.element?.isConnected) {
      this.#commit(from.element);
      this.#send(from.element, ["blur", "focusout"], isSameView ? to.element : undefined);
    }
    if (this.#told !== between) return;
    if (whereFocusIs().element !== to.element) return this.#announce();
    this.#note(to);
    if (!isSameView) {
      quietly(() => apply(dispatchEvent, from.view, [new from.view.FocusEvent("blur")]));
      apply(dispatchEvent, to.view, [new to.view.FocusEvent("focus")]);
    }
    if (to.element) this.#send(to.element, ["focus", "focusin"], isSameView ? from.element : undefined);
  }

  #commit(element: Element): void {
    const edited = this.#edited;
    this.#edited = undefined;
    if (edited?.field !== element || edited.field.value === edited.before) return;
    apply(dispatchEvent, element, [new (viewOf(element).Event)("change", { bubbles: true })]);
  }

  #send(element: Element, types: [local: string, bubbling: string], relatedTarget?: Element): void {
    const view = viewOf(element);
    for (const type of types) {
      const init = { view, relatedTarget, composed: true, bubbles: type === types[1] };
      apply(dispatchEvent, element, [new view.FocusEvent(type, init)]);
    }
  }
}

/** Lets the announcer know of this frame. */
export function listenForFocus(announcer: FocusAnnouncer): void {
  for (const type of [FOCUS_MOVED, ...LATER_EVENTS]) listen(self, type, announcer.catchUp);
  announcer.watch(self);
}

/** The page's own ways of moving the focus. */
export function interceptFocus({ catchUp }: FocusAnnouncer): void {
  const movers: [owner: object, methods: string[]][] = [
    [HTMLElement.prototype, ["focus", "blur", "showPopover", "hidePopover", "togglePopover"]],
    [SVGElement.prototype, ["focus", "blur"]],
    [HTMLDialogElement.prototype, ["show", "showModal", "close"]],
    [HTMLInputElement.prototype, ["select", "reportValidity"]],
    [HTMLTextAreaElement.prototype, ["select"]],
    [HTMLFormElement.prototype, ["reportValidity", "requestSubmit"]],
  ];
  for (const [owner, methods] of movers) {
    for (const method of methods) {
      intercept(owner as Record<string, unknown>, method, (proceed) => {
        const result = proceed();
        catchUp();
        return result;
      });
    }
  }
  intercept(Document.prototype, "hasFocus", (proceed, _, doc) => {
    const holdsFocus = (view: Window | null): boolean =>
      !!view && (view === top || (focusedIn(view.parent.document) === view.frameElement && holdsFocus(view.parent)));
    return proceed() || !!quietly(() => holdsFocus(doc.defaultView));
  });
}
