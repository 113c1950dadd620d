/** Lets the reader pick an element of a page state, and tells how to select it. */
import { copyButton } from "../view/copy_button.ts";
import { notice } from "../view/blobs.ts";
import { button, el, withAttributes } from "../view/dom.ts";
import { facts } from "../view/labels.ts";

/** src/page/picker_entry.ts, for the window of one state. */
export type Namer = (view: Window) => (element: Element) => { tag: string; script: string; playwright: string };

const TINT = { outline: "2px solid #2357c6", outlineOffset: "-2px", boxShadow: "inset 0 0 0 100vmax #2357c633" };

export class Picker {
  readonly toggle = withAttributes(button("chip", "Pick element", () => this.#setOn(!this.#isOn)), {
    "aria-pressed": "false",
  });
  readonly result = withAttributes(el("div", "picked"), { role: "status" });
  #isOn = false;
  #tint: Animation | undefined;

  constructor(readonly loadNamer: () => Promise<Namer>) {}

  /** @param documents Those of the state that is now shown. */
  watch(documents: Document[]): void {
    this.result.replaceChildren();
    for (const page of documents) {
      const on = <Type extends keyof DocumentEventMap>(
        type: Type,
        act: (element: Element, event: DocumentEventMap[Type]) => void,
      ) => page.addEventListener(type, (event) => this.#isOn && act(event.composedPath()[0] as Element, event));
      on("pointermove", (element) => this.#mark(element));
      on("focusin", (element) => this.#mark(element));
      on("mousedown", (_, event) => event.preventDefault());
      // A disabled control gets no click.
      on("pointerup", (element) => this.#pick(element, documents[0]!));
      on("keydown", (element, { key }) => key === "Enter" && this.#pick(element, documents[0]!));
    }
  }

  #setOn(isOn: boolean): void {
    this.#isOn = isOn;
    this.toggle.ariaPressed = `${isOn}`;
    this.#tint?.cancel();
  }

  /** As an animation, which leaves the markup as it was. */
  #mark(element: Element): void {
    this.#tint?.cancel();
    this.#tint = element.animate([TINT, TINT], { fill: "forwards" });
  }

  async #pick(element: Element, top: Document): Promise<void> {
    this.#setOn(false);
    this.#mark(element);
    try {
      const namer = await this.loadNamer();
      const name = (each: Element) => namer(each.ownerDocument.defaultView!)(each);
      const frames = [];
      for (let page = element.ownerDocument; page !== top; page = page.defaultView!.frameElement!.ownerDocument) {
        frames.unshift(name(page.defaultView!.frameElement!));
      }
      const { tag, script, playwright } = name(element);
      const path = frames.map((frame) => `.frameLocator(${JSON.stringify(frame.playwright)})`).join("");
      const copyable = (text: string) => [el("code", "", text), " ", copyButton(() => text)];
      this.result.replaceChildren(facts([
        ["Element", tag],
        ["In frame", frames.map((frame) => frame.script).join(", then ")],
        ["Selector", copyable(script)],
        ["Playwright", copyable(`page${path}.locator(${JSON.stringify(playwright)})`)],
      ]));
    } catch (error) {
      this.result.replaceChildren(notice(`Cannot name this element: ${(error as Error).message}`));
    }
  }
}
