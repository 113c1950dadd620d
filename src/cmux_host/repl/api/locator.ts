/** Locators by plain CSS, whose actions wait as Playwright's do. */
import type { Rectangle } from "../../engine.ts";
import type { Agent, Step } from "../../page/agent_entry.ts";
import { AGENT } from "../wire.ts";
import type { FrameCore, PageCore, PageFunction } from "./core.ts";
import { type FileGiven, readFiles } from "./files.ts";
import type { ClickOptions } from "./input.ts";
import { only, refuse, refusing } from "./session.ts";

export const NOT_CSS = ["Role", "Text", "Label", "Placeholder", "AltText", "Title", "TestId"].map((by) => `getBy${by}`);

interface Timed {
  timeout?: number;
}
interface Found {
  frame: FrameCore;
  handle: string;
}

export function frameLocator(owner: Locator) {
  const locator = (selector: string) => new Locator(owner.page(), () => owner._contentFrame(), []).locator(selector);
  return { locator, frameLocator: (selector: string): unknown => frameLocator(locator(selector)) };
}

export class Locator {
  readonly #page: PageCore;
  readonly #frame: () => Promise<FrameCore>;
  readonly #steps: Step[];

  constructor(page: PageCore, frame: () => Promise<FrameCore>, steps: Step[]) {
    this.#page = page;
    this.#frame = frame;
    this.#steps = steps;
  }

  page(): PageCore {
    return this.#page;
  }

  toString(): string {
    return `locator(${this.#steps.map((step) => JSON.stringify(step)).join(" >> ")})`;
  }

  locator(selector: string): Locator {
    if (/^(\w[\w:-]*=|\/\/|e\d+$)|>>/.test(selector)) refuse(`The selector "${selector}", which is not plain CSS,`);
    return new Locator(this.#page, this.#frame, [...this.#steps, selector]);
  }

  nth(index: number): Locator {
    return new Locator(this.#page, this.#frame, [...this.#steps, index]);
  }

  first(): Locator {
    return this.nth(0);
  }

  last(): Locator {
    return this.nth(-1);
  }

  async #all(): Promise<Found[]> {
    const frame = await this.#frame();
    const handles = await frame._run<string[]>("agent", `${AGENT}.query`, [this.#steps]);
    return handles.map((handle) => ({ frame, handle }));
  }

  async #one(): Promise<Found | undefined> {
    const all = await this.#all();
    if (all.length > 1) throw new Error(`strict mode violation: ${this} resolved to ${all.length} elements`);
    return all[0];
  }

  /** Waits for the element, and then until `check` gives anything but a complaint. */
  #until<T extends object>(
    title: string,
    options: Timed = {},
    check: (found: Found) => Promise<T | string>,
  ): Promise<T> {
    return this.#page._session.poll(
      `locator.${title}`,
      only(`locator.${title}`, options, "timeout").timeout,
      async () => {
        const found = await this.#one();
        return found ? check(found) : `waiting for ${this}`;
      },
    );
  }

  #find(title: string, options?: Timed): Promise<Found> {
    return this.#until(title, options, (found) => Promise.resolve(found));
  }

  async #read<T>(title: string, options: Timed | undefined, action: (element: never, arg: never) => T, arg?: unknown) {
    const { frame, handle } = await this.#find(title, options);
    return frame._run<T>("agent", action, [arg], [handle]);
  }

  #aim(title: string, options?: Timed): Promise<{ x: number; y: number }> {
    return this.#until(title, options, async ({ frame, handle }) => {
      const point = await frame._run<Awaited<ReturnType<Agent["aim"]>>>("agent", `${AGENT}.aim`, [], [handle]);
      if (typeof point === "string") return point;
      const { x, y } = await frame._origin();
      return { x: x + point.x, y: y + point.y };
    });
  }

  async _contentFrame(): Promise<FrameCore> {
    const { frame, handle: element } = await this.#find("frameLocator");
    const content = await this.#page._call<{ frameId: string } | null>("frame.contentFrame", {
      frameId: frame._id,
      element,
    });
    if (!content) throw Object.assign(new Error(`${this} holds no frame`), { code: "stale" });
    return this.#page._frameFor(content.frameId, frame);
  }

  async count(): Promise<number> {
    return (await this.#all()).length;
  }

  async isVisible(): Promise<boolean> {
    const found = await this.#one();
    return !!found && await found.frame._run<boolean>("agent", `${AGENT}.isVisible`, [], [found.handle]);
  }

  async waitFor({ state = "visible", timeout }: Timed & { state?: string } = {}): Promise<void> {
    const isPresent = () => /tached$/.test(state) ? this.count().then(Boolean) : this.isVisible();
    const wanted = state === "visible" || state === "attached";
    await this.#page._session.poll("locator.waitFor", timeout, async () => {
      return await isPresent() === wanted ? {} : `waiting for ${this} to be ${state}`;
    });
  }

  async evaluate(action: PageFunction, arg?: unknown, options?: Timed): Promise<unknown> {
    const { frame, handle } = await this.#find("evaluate", options);
    return frame._inPage(action, arg, [handle]);
  }

  async boundingBox(options?: Timed): Promise<Rectangle> {
    const box = await this.#read("boundingBox", options, (element: Element) => element.getBoundingClientRect());
    const { x, y } = await (await this.#frame())._origin();
    return { x: x + box.x, y: y + box.y, width: box.width, height: box.height };
  }

  textContent(options?: Timed) {
    return this.#read("textContent", options, (element: Element) => element.textContent);
  }

  innerText(options?: Timed) {
    return this.#read("innerText", options, (element: HTMLElement) => element.innerText);
  }

  innerHTML(options?: Timed) {
    return this.#read("innerHTML", options, (element: Element) => element.innerHTML);
  }

  inputValue(options?: Timed) {
    return this.#read("inputValue", options, (input: HTMLInputElement) => input.value);
  }

  getAttribute(name: string, options?: Timed) {
    return this.#read("getAttribute", options, (element: Element, name: string) => element.getAttribute(name), name);
  }

  isChecked(options?: Timed) {
    return this.#read("isChecked", options, (element: Element) => element.matches(":checked"));
  }

  isEnabled(options?: Timed) {
    return this.#read("isEnabled", options, (element: Element) => !element.matches(":disabled"));
  }

  async focus(options?: Timed): Promise<void> {
    await this.#read("focus", options, (element: HTMLElement) => element.focus());
  }

  async hover(options?: Timed): Promise<void> {
    const { x, y } = await this.#aim("hover", options);
    await this.#page.mouse.move(x, y);
  }

  async click({ timeout, ...options }: Timed & ClickOptions = {}): Promise<void> {
    const { x, y } = await this.#aim("click", { timeout });
    await this.#page.mouse.click(x, y, options);
    await this.#page._refresh().catch(() => {});
  }

  dblclick(options?: Timed & ClickOptions): Promise<void> {
    return this.click({ ...options, clickCount: 2 });
  }

  async setChecked(checked: boolean, options?: Timed): Promise<void> {
    if (await this.isChecked(options) === checked) return;
    await this.click(options);
    if (await this.isChecked(options) !== checked) throw new Error(`Clicking ${this} did not change its state`);
  }

  check(options?: Timed): Promise<void> {
    return this.setChecked(true, options);
  }

  uncheck(options?: Timed): Promise<void> {
    return this.setChecked(false, options);
  }

  async dragTo(target: Locator, options?: Timed): Promise<void> {
    const path = [await this.#aim("dragTo", options), await target.#aim("dragTo", options)];
    await this.#page._input("input.drag", { path });
  }

  async press(chord: string, options?: Timed): Promise<void> {
    await this.focus(options);
    await this.#page.keyboard.press(chord);
  }

  async pressSequentially(text: string, options?: Timed): Promise<void> {
    await this.focus(options);
    await this.#page.keyboard.type(text);
  }

  async fill(text: string, options?: Timed): Promise<void> {
    const selectAll = (field: HTMLElement) => {
      if (!field.matches(":read-write") || !field.getClientRects().length) return "element is not editable";
      field.focus();
      document.execCommand("selectAll");
      return {};
    };
    await this.#until(
      "fill",
      options,
      ({ frame, handle }) => frame._run<object | string>("agent", selectAll, [], [handle]),
    );
    await (text ? this.#page.keyboard.insertText(text) : this.#page.keyboard.press("Delete"));
  }

  /** Each is an option's value or label. */
  selectOption(wanted: string | string[], options?: Timed): Promise<string[]> {
    const select = (list: HTMLSelectElement, names: string[]) => {
      const chosen = names.map((name) =>
        [...list.options].find(({ value, label }) => value === name || label === name)
      );
      if (chosen.includes(undefined)) return "did not find some options";
      for (const option of list.options) option.selected = chosen.includes(option);
      for (const type of ["input", "change"]) list.dispatchEvent(new Event(type, { bubbles: true }));
      return [...list.selectedOptions].map(({ value }) => value);
    };
    return this.#until("selectOption", options, ({ frame, handle }) => {
      return frame._run<string[] | string>("agent", select, [[wanted].flat()], [handle]);
    });
  }

  async setInputFiles(files: FileGiven | FileGiven[], options?: Timed): Promise<void> {
    const { frame, handle: element } = await this.#find("setInputFiles", options);
    await this.#page._call("input.setFiles", { frameId: frame._id, element, files: readFiles(files) });
  }
}

Object.assign(
  Locator.prototype,
  refusing("locator.", [...NOT_CSS, "filter", "and", "or", "screenshot", "dispatchEvent"]),
);
