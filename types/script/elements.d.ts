/** Handles and locators in the script form. */
import type { ElementFunction } from "../evaluation.d.ts";
import type { Finding, Narrowing } from "../finding.d.ts";
import type { Choice, HoverOptions, KeyOptions } from "../input.d.ts";
import type { Acting, ElementHandle, FilePayload, ForceOptions } from "../module/elements.d.ts";
import type { EvaluateOptions, OnSubject } from "../module/handles.d.ts";
import type { Screenshot, ScreenshotOptions } from "../pictures.d.ts";
import type {
  Box,
  Bytes,
  ElementState,
  OneOrMany,
  ParsedJson,
  Point,
  Selector,
  TimeOptions,
  Typed,
} from "../values.d.ts";
import type { ScriptFrame } from "./document.d.ts";
import type { ScriptPage } from "./tab.d.ts";

export interface StateOptions extends TimeOptions {
  visible?: boolean;
  hidden?: boolean;
  state?: ElementState;
}

/** Options with which a wait can end only on an element. */
export interface PresenceOptions extends StateOptions {
  hidden?: false;
  state?: "attached" | "visible";
}

export interface SnapshotOptions extends TimeOptions {
  depth?: number;
  /** Adds each node's place and size. */
  boxes?: boolean;
}

type AsInPlaywright =
  | ("click" | "dblclick" | "hover" | "check" | "uncheck" | "setChecked" | "dispatchEvent")
  | ("isVisible" | "isHidden");

/** Calls about one element. `At` is the selector that a tab or frame takes first, and a handle or locator does not. */
export interface ElementCalls<At extends unknown[]> extends Pick<Acting<At>, AsInPlaywright> {
  tap(...args: [...At, options?: HoverOptions]): Promise<void>;
  selectText(...args: [...At, options?: ForceOptions]): Promise<void>;
  /** Draws a box around the element, for `duration` milliseconds or until `hideHighlight()`. */
  highlight(...args: [...At, options?: TimeOptions & { duration?: number }]): Promise<void>;
  focus(...args: [...At, options?: TimeOptions]): Promise<void>;
  blur(...args: [...At, options?: TimeOptions]): Promise<void>;
  /** Replaces the content of a field or rich editor. */
  fill(...args: [...At, value: Typed, options?: TimeOptions]): Promise<void>;
  clear(...args: [...At, options?: TimeOptions]): Promise<void>;
  /** Appends, key by key. */
  type(...args: [...At, text: Typed, options?: KeyOptions]): Promise<void>;
  pressSequentially: this["type"];
  /** Gives the values that are then selected. */
  select(...args: [...At, ...values: OneOrMany<Choice>[]]): Promise<string[]>;
  selectOption: this["select"];
  /** Gives workspace files to a file input or its label. */
  uploadFile(...args: [...At, ...paths: OneOrMany<string | FilePayload>[]]): Promise<void>;
  setInputFiles: this["uploadFile"];
  scrollIntoView(...args: [...At, options?: TimeOptions]): Promise<void>;
  scrollIntoViewIfNeeded: this["scrollIntoView"];

  text(...args: [...At, options?: TimeOptions]): Promise<string>;
  innerText(...args: [...At, options?: TimeOptions]): Promise<string>;
  textContent(...args: [...At, options?: TimeOptions]): Promise<string>;
  /** The outer HTML. */
  html(...args: [...At, options?: TimeOptions]): Promise<string>;
  innerHTML(...args: [...At, options?: TimeOptions]): Promise<string>;
  value(...args: [...At, options?: TimeOptions]): Promise<string>;
  inputValue: this["value"];
  attr(...args: [...At, name: string, options?: TimeOptions]): Promise<string | null>;
  getAttribute: this["attr"];
  isChecked(...args: [...At, options?: TimeOptions]): Promise<boolean>;
  isEnabled(...args: [...At, options?: TimeOptions]): Promise<boolean>;
  isDisabled(...args: [...At, options?: TimeOptions]): Promise<boolean>;
  isEditable(...args: [...At, options?: TimeOptions]): Promise<boolean>;
  /** How many elements match now. */
  count(...args: At): Promise<number>;
  boundingBox(...args: [...At, options?: TimeOptions]): Promise<Box | null>;
  box: this["boundingBox"];
  /** Computed values, by default of a few common properties. */
  styles(...args: [...At, names?: readonly string[], options?: TimeOptions]): Promise<Record<string, string>>;
  /** Gives a handle once the element exists, or for a locator once it is visible. */
  waitFor(...args: [...At, options?: PresenceOptions]): Promise<Handle>;
  waitFor(...args: [...At, options: StateOptions]): Promise<Handle | null>;
}

/** Calls that look for a selector inside what they are called on. */
export interface Searching {
  waitForSelector(selector: Selector, options?: PresenceOptions): Promise<Handle>;
  waitForSelector(selector: Selector, options: StateOptions): Promise<Handle | null>;
  /** The first match, without waiting. */
  $(selector: Selector): Promise<Handle | null>;
  /** Every match, without waiting. */
  $$(selector: Selector): Promise<Handle[]>;
  /** Runs `fn` in the page, on the first match. */
  $eval<Result, Args extends unknown[] = unknown[], Subject extends Element = HTMLElement>(
    selector: Selector,
    fn: ElementFunction<Subject, Args, Result>,
    ...args: Args
  ): Promise<Awaited<Result>>;
  /** Runs `fn` in the page, on the list of matches. */
  $$eval<Result, Args extends unknown[] = unknown[], Subject extends Element = HTMLElement>(
    selector: Selector,
    fn: ElementFunction<Subject[], Args, Result>,
    ...args: Args
  ): Promise<Awaited<Result>>;
}

/** `screenshot` as puppeteer has it: it gives the picture, and displays nothing. */
export interface Picturing {
  screenshot(options: ScreenshotOptions & { encoding: "base64" }): Promise<string>;
  screenshot(options?: ScreenshotOptions & { encoding?: "binary" }): Promise<Bytes>;
}

/** `screenshot` as `tab` has it. */
export interface Displaying {
  /** Saves a picture and, unless `silent`, displays a small copy. */
  screenshot(options?: ScreenshotOptions): Promise<Screenshot>;
}

export type ScriptHandleOf<Value> = [Value] extends [Node] ? Handle : ValueHandle<Value>;

interface Holding<Own> {
  /** Leaves the result in the page. */
  evaluateHandle<Result, Arg = unknown, Subject = Own>(
    fn: OnSubject<Subject, Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<ScriptHandleOf<Awaited<Result>>>;
}

interface Held<Value> {
  jsonValue(): Promise<Value>;
  getProperty(name: string): Promise<ValueHandle>;
  getProperties(): Promise<Map<string, ValueHandle>>;
  dispose(): Promise<void>;
}

/** A value that stays in its page. */
export interface ValueHandle<Value = ParsedJson> extends Held<Value>, Holding<Value> {
  evaluate<Result, Arg = unknown>(
    fn: OnSubject<Value, Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<Awaited<Result>>;
  asElement(): Handle | null;
  toString(): string;
}

interface OwnCalls extends ElementCalls<[]>, Searching, Holding<HTMLElement> {
  /** Runs `fn` in the page, on the element. */
  evaluate<Result, Args extends unknown[] = unknown[], Subject extends Element = HTMLElement>(
    fn: ElementFunction<Subject, Args, Result>,
    ...args: Args
  ): Promise<Awaited<Result>>;
  press(key: string, options?: KeyOptions): Promise<void>;
  dragTo(target: Selector, options?: ForceOptions & { sourcePosition?: Point; targetPosition?: Point }): Promise<void>;
  ariaSnapshot(options?: SnapshotOptions): Promise<string>;
}

/** One element. It stays bound to its node, and is stale once that has left the page. */
export interface Handle extends OwnCalls, Finding<ScriptLocator>, Picturing, Held<ParsedJson> {
  /** The document in this `<iframe>`. */
  contentFrame(): Promise<ScriptFrame>;
  ownerFrame(): Promise<ScriptFrame>;
  asElement(): Handle;
  isIntersectingViewport(): Promise<boolean>;
  waitForElementState: ElementHandle["waitForElementState"];
}

/** A promise of a handle that can also be used at once, as in `await tab.ref("e5").click()`. */
export interface PendingHandle extends Promise<Handle>, Omit<Handle, keyof Finding<never> | "asElement"> {}

interface LocatorCalls<Self> extends OwnCalls, Finding<Self>, Narrowing<Self> {
  /** Gives a locator whose calls have this many milliseconds. */
  setTimeout(ms: number): Self;
  /** Looks inside this `<iframe>`. */
  contentFrame(): Self;
  /** The `<iframe>` that this locator looks inside. */
  owner(): Self;
  describe(description: string): Self;
  waitHandle(options?: PresenceOptions): Promise<Handle>;
  waitHandle(options: StateOptions): Promise<Handle | null>;
  elementHandle: this["waitHandle"];
  elementHandles(): Promise<Handle[]>;
  wait: this["waitFor"];
  /** Scrolls the element to that position. */
  scroll(options?: TimeOptions & { scrollTop?: number; scrollLeft?: number }): Promise<void>;
  page(): ScriptPage;
  /** Runs `fn` in the page, on the list of matches. */
  evaluateAll<Result, Args extends unknown[] = unknown[], Subject extends Element = HTMLElement>(
    fn: ElementFunction<Subject[], Args, Result>,
    ...args: Args
  ): Promise<Awaited<Result>>;
  allTextContents(): Promise<string[]>;
  allInnerTexts(): Promise<string[]>;
}

/** Finds its element anew at each call. One made with `getBy…` fails when it matches several. */
export interface ScriptLocator extends LocatorCalls<ScriptLocator>, Picturing {}

/** A locator that was made from `tab`, and so takes screenshots as `tab` does. */
export interface TabLocator extends LocatorCalls<TabLocator>, Displaying {}

// Without this, a declaration file exports its private names too.
export {};
