/** cmux's selector actions: synthetic events, with no check that a person could have done the same. */
import { isVisible, textOf } from "./elements.ts";

/** Any element, with the members that some kinds have. */
type Target = HTMLElement & Partial<Pick<HTMLInputElement, "value" | "checked" | "disabled" | "type">>;
/** False is a failure, for which cmux gives no reason. */
type Outcome = void | false | { value: unknown };

export interface Upload {
  name: string;
  type: string;
  base64: string;
}

const HIGHLIGHT_MS = 1200;
const SUMMARY_STYLES = ["display", "visibility", "opacity", "color", "background", "width", "height"];

function point(element: Element, types: string[], more: MouseEventInit = {}): void {
  const { x, y, width, height } = element.getBoundingClientRect();
  for (const type of types) {
    const bubbles = !type.endsWith("enter");
    const init = { bubbles, cancelable: bubbles, composed: true, clientX: x + width / 2, clientY: y + height / 2 };
    element.dispatchEvent(
      type.startsWith("pointer")
        ? new PointerEvent(type, { ...init, ...more, pointerId: 1, pointerType: "mouse", isPrimary: true })
        : new MouseEvent(type, { ...init, ...more }),
    );
  }
}

function announce(element: Element, ...types: string[]): void {
  for (const type of types) element.dispatchEvent(new Event(type, { bubbles: true }));
}

/** Past any setter that a framework has put on the element itself. */
function setThroughPrototype(element: Element, name: string, value: unknown): void {
  Reflect.set(Object.getPrototypeOf(element), name, value, element);
}

function hover(element: Target): void {
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
  point(element, ["pointerover", "mouseover", "pointerenter", "mouseenter", "pointermove", "mousemove"]);
}

function click(element: Target): Outcome {
  if (element.disabled) return false;
  hover(element);
  point(element, ["pointerdown", "mousedown"], { buttons: 1, detail: 1 });
  element.focus({ preventScroll: true });
  point(element, ["pointerup", "mouseup"], { detail: 1 });
  // SVG elements have no such method.
  if (typeof element.click === "function") element.click();
  else point(element, ["click"]);
}

function edit(element: Target, data: string, inputType: "insertText" | "insertReplacementText"): Outcome {
  element.focus();
  const init = { bubbles: true, composed: true, inputType, data };
  if (!element.dispatchEvent(new InputEvent("beforeinput", { ...init, cancelable: true }))) return false;
  const property = "value" in element ? "value" : "textContent";
  setThroughPrototype(element, property, (inputType === "insertText" ? element[property] ?? "" : "") + data);
  element.dispatchEvent(new InputEvent("input", init));
  if (property === "value") announce(element, "change");
}

function setChecked(element: Target, wanted: boolean): Outcome {
  if (element.checked === undefined || element.disabled) return false;
  element.scrollIntoView({ block: "nearest", inline: "nearest" });
  element.focus({ preventScroll: true });
  if (element.checked === wanted) return;
  if (element.type === "radio" && !wanted) {
    setThroughPrototype(element, "checked", false);
    announce(element, "input", "change");
  } else {
    element.click();
  }
  if (element.checked !== wanted) return false;
}

function setFiles(element: Target, uploads: Upload[]): Outcome {
  const input = element as HTMLInputElement;
  if (input.type !== "file" || input.disabled || (uploads.length > 1 && !input.multiple)) return false;
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of uploads) {
    transfer.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name, { type }));
  }
  input.files = transfer.files;
  announce(element, "input", "change");
}

const ACTIONS = {
  hover,
  click,
  dblclick(element) {
    if (click(element) === false) return false;
    click(element);
    point(element, ["dblclick"], { detail: 2 });
  },
  focus: (element) => element.focus(),
  type: (element, text) => edit(element, text, "insertText"),
  fill: (element, text) => edit(element, text, "insertReplacementText"),
  check: (element) => setChecked(element, true),
  uncheck: (element) => setChecked(element, false),
  select(element, value) {
    if (element.value === undefined) return false;
    setThroughPrototype(element, "value", value);
    announce(element, "input", "change");
  },
  set_input_files: (element, uploads) => setFiles(element, JSON.parse(uploads)),
  scroll_into_view: (element) => element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" }),
  highlight({ style }) {
    const { outline } = style;
    style.outline = "3px solid orange";
    setTimeout(() => style.outline = outline, HIGHLIGHT_MS);
  },
  "get.text": (element) => ({ value: textOf(element) }),
  "get.html": (element) => ({ value: element.outerHTML }),
  "get.value": (element) => ({ value: String(element.value ?? element.textContent) }),
  "get.attr": (element, name) => ({ value: element.getAttribute(name) }),
  "get.box": (element) => ({ value: element.getBoundingClientRect().toJSON() }),
  "get.styles"(element, property) {
    const style = getComputedStyle(element);
    const read = (name: string) => style.getPropertyValue(name);
    return { value: property ? read(property) : Object.fromEntries(SUMMARY_STYLES.map((name) => [name, read(name)])) };
  },
  "is.visible": (element) => ({ value: isVisible(element) }),
  "is.enabled": (element) => ({ value: !element.disabled }),
  "is.checked": (element) => ({ value: !!element.checked }),
} satisfies Record<string, (element: Target, argument: string) => Outcome>;

export type ActionName = keyof typeof ACTIONS;

export function act(document: Document, action: ActionName, selector: string, argument: string) {
  const element = document.querySelector<Target>(selector);
  if (!element) return { status: "missing" };
  const outcome: Outcome = ACTIONS[action](element, argument);
  return outcome === false ? { status: "failed" } : { status: "done", ...outcome || {} };
}

/** @returns Whether there was anything to scroll. */
export function scroll(document: Document, selector: string | null, left: number, top: number): boolean {
  const target = selector === null ? self : document.querySelector(selector);
  target?.scrollBy({ left, top, behavior: "instant" });
  return !!target;
}
