/** Calls about one document, which tabs and frames both have. */
import type { Boxed, PageFunction, Truthy } from "../evaluation.d.ts";
import type { Predicate } from "../events.d.ts";
import type { Finding } from "../finding.d.ts";
import type { KeyOptions } from "../input.d.ts";
import type { EvaluateOptions, InDocument } from "../module/handles.d.ts";
import type { Frame } from "../module/page.d.ts";
import type { LoadState, NavigationOptions, Pattern, Point, Selector, TimeOptions } from "../values.d.ts";
import type { ElementCalls, Handle, ScriptHandleOf, ScriptLocator, Searching } from "./elements.d.ts";
import type { Seeing } from "./seeing.d.ts";
import type { ScriptPage } from "./tab.d.ts";
import type { ScriptResponse } from "./traffic.d.ts";

export interface PollingOptions extends TimeOptions {
  /** Milliseconds between tries. */
  polling?: number | "raf" | "mutation";
}

export interface DocumentCalls extends ElementCalls<[selector: Selector]>, Searching, Seeing {
  /** As of the latest call or event. */
  url(): string;
  title(): Promise<string>;
  /** The whole document's HTML. */
  content(): Promise<string>;
  /** The page's main content, by default as Markdown. Fails when there is none. */
  extract(format?: "markdown" | "text", options?: TimeOptions): Promise<string>;
  /** Runs `fn` in the page. It sees none of the spec's variables: pass those as `args`. */
  evaluate<Result, Args extends unknown[] = unknown[]>(
    fn: PageFunction<Args, Result>,
    ...args: Args
  ): Promise<Awaited<Result>>;
  /** Leaves the result in the page. */
  evaluateHandle<Result, Arg = unknown>(
    fn: InDocument<Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<ScriptHandleOf<Awaited<Result>>>;
  setContent: Frame["setContent"];
  addScriptTag(...tag: Parameters<Frame["addScriptTag"]>): Promise<Handle>;
  addStyleTag(...tag: Parameters<Frame["addStyleTag"]>): Promise<Handle>;

  /** Takes a key or a chord: `Enter`, `a`, `Shift+Tab`, `ControlOrMeta+a`. */
  press(key: string, options?: KeyOptions & { selector?: Selector }): Promise<void>;
  press(selector: Selector, key: string, options?: KeyOptions): Promise<void>;
  drag(from: Selector | Point, to: Selector | Point, options?: TimeOptions): Promise<void>;
  dragAndDrop: this["drag"];
  /** Scrolls the page, or the element of `selector`, by that many pixels. */
  scroll(dx: number, dy: number, options?: TimeOptions & { selector?: Selector }): Promise<void>;

  /** The element that `observe()` gave this id. */
  id(id: number | `${number}`): Promise<Handle>;
  /** The element that `ariaSnapshot()` gave this ref, such as `e5`. */
  ref(ref: string): Promise<Handle>;
  /** Finds a frame by its name, its `<iframe>` or its URL. */
  frame(which: Selector | { name?: string; url?: Pattern }, options?: TimeOptions): Promise<ScriptFrame>;

  waitForFrame(url: Pattern | Predicate<ScriptFrame>, options?: TimeOptions): Promise<ScriptFrame>;
  /** Waits for visible text. */
  waitForText(text: Pattern, options?: TimeOptions & { selector?: Selector; exact?: boolean }): Promise<void>;
  /** Gives the URL. A string is a part of it, or with `*` a glob. */
  waitForUrl(url: Pattern | Predicate<string>, options?: NavigationOptions): Promise<string>;
  waitForURL: this["waitForUrl"];
  /** Reloads and `pushState` count. */
  waitForNavigation(options?: NavigationOptions): Promise<ScriptResponse | null>;
  waitForLoadState(state?: LoadState, options?: TimeOptions): Promise<void>;
  /** A pause. Prefer waiting for something. */
  waitForTimeout(ms: number): Promise<void>;
}

/** `waitForFunction` as puppeteer has it. */
export interface BoxedWaiting {
  /** Runs `fn` in the page until it gives a truthy value. */
  waitForFunction<Result, Args extends unknown[] = unknown[]>(
    fn: PageFunction<Args, Result>,
    options?: PollingOptions | null,
    ...args: Args
  ): Promise<Boxed<Truthy<Result>>>;
  /** In Playwright's order. */
  waitForFunction<Result, Arg>(
    fn: InDocument<Arg, Result>,
    arg: Arg,
    options?: PollingOptions,
  ): Promise<Boxed<Truthy<Result>>>;
}

/** `waitForFunction` as `tab` has it. */
export interface PlainWaiting {
  /** Runs `fn` in the page until it gives a truthy value, and gives that. */
  waitForFunction<Result, Args extends unknown[] = unknown[]>(
    fn: PageFunction<Args, Result>,
    options?: PollingOptions | null,
    ...args: Args
  ): Promise<Truthy<Result>>;
  /** In Playwright's order. */
  waitForFunction<Result, Arg>(
    fn: InDocument<Arg, Result>,
    arg: Arg,
    options?: PollingOptions,
  ): Promise<Truthy<Result>>;
}

export interface ScriptFrame extends DocumentCalls, Finding<ScriptLocator>, BoxedWaiting {
  name(): string;
  page(): ScriptPage;
  isDetached(): boolean;
  childFrames(): ScriptFrame[];
  parentFrame(): ScriptFrame | null;
}
