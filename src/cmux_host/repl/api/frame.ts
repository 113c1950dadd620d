import type { Rectangle } from "../../engine.ts";
import type { FrameCore, PageCore, PageFunction } from "./core.ts";
import { frameLocator, Locator, NOT_CSS } from "./locator.ts";
import { refusing } from "./session.ts";

/** Locator methods that a frame has too, with the selector first. */
export const SHORTCUTS = [
  ...["click", "dblclick", "hover", "fill", "press", "focus", "check", "uncheck", "selectOption", "setInputFiles"],
  ...["textContent", "innerText", "innerHTML", "inputValue", "getAttribute", "isVisible", "isChecked", "isEnabled"],
] as const;

function sourceOf(action: PageFunction): string {
  return typeof action === "string" ? `() => (0, eval)(${JSON.stringify(action)})` : String(action);
}

export class Frame implements FrameCore {
  /** Undefined for the main frame. */
  readonly _id: string | undefined;
  _known: { url: string; name: string; parent: FrameCore | null } = { url: "about:blank", name: "", parent: null };
  readonly #page: PageCore;

  constructor(page: PageCore, id?: string) {
    this.#page = page;
    this._id = id;
  }

  page = () => this.#page;
  url = () => this._known.url;
  name = () => this._known.name;
  parentFrame = () => this._known.parent;
  childFrames = (): FrameCore[] => this.#page.frames().filter((frame) => frame.parentFrame() === this);
  isDetached = (): boolean => !this.#page.frames().includes(this);
  locator = (selector: string): Locator => new Locator(this.#page, () => Promise.resolve(this), []).locator(selector);
  frameLocator = (selector: string) => frameLocator(this.locator(selector));
  title = () => this.evaluate("document.title");
  evaluate = (action: PageFunction, arg?: unknown) => this._inPage(action, arg);
  evaluateHandle = this.evaluate;

  content = () =>
    this._run<string>("agent", () => {
      const { doctype, documentElement } = document;
      return (doctype ? `<!DOCTYPE ${doctype.name}>` : "") + (documentElement?.outerHTML ?? "");
    });

  async waitForFunction(action: PageFunction, arg?: unknown, { timeout }: { timeout?: number } = {}): Promise<unknown> {
    const [value] = await this.#page._session.poll("waitForFunction", timeout, async () => {
      const value = await this.evaluate(action, arg);
      return value ? [value] : "the result is falsy";
    });
    return value;
  }

  async waitForSelector(selector: string, options?: Parameters<Locator["waitFor"]>[0]): Promise<Locator> {
    const locator = this.locator(selector).first();
    await locator.waitFor(options);
    return locator;
  }

  _run<Result>(world: "page" | "agent", action: PageFunction, args: unknown[] = [], handles: string[] = []) {
    const params = { frameId: this._id, world, source: String(action), args, handles, awaitPromise: true };
    return this.#page._unlessBlocked(() => this.#page._call<Result>("frame.evaluate", params));
  }

  /** JSON has no `undefined`, so the value travels as a property. */
  async _inPage(action: PageFunction, arg: unknown, handles?: string[]): Promise<unknown> {
    const source = `async (...args) => ({ value: await (${sourceOf(action)})(...args) })`;
    return (await this._run<{ value?: unknown }>("page", source, arg === undefined ? [] : [arg], handles)).value;
  }

  /** Where its viewport begins in the tab's. */
  async _origin(): Promise<{ x: number; y: number }> {
    const { parent } = this._known;
    if (!parent) return { x: 0, y: 0 };
    const box = await this.#page._call<Rectangle>("frame.ownerBox", { frameId: this._id });
    const { x, y } = await parent._origin();
    return { x: x + box.x, y: y + box.y };
  }
}

Object.assign(
  Frame.prototype,
  refusing("frame.", [...NOT_CSS, "$", "$$", "$eval", "$$eval"]),
  Object.fromEntries(SHORTCUTS.map((name) => [name, function (this: Frame, selector: string, ...args: unknown[]) {
    return Reflect.apply(Locator.prototype[name], this.locator(selector), args);
  }])),
);
