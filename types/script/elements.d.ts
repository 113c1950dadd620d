/** Handles and locators in the script form. */
import type { ElementFunction } from "../evaluation.d.ts";
import type { Finding, Narrowing } from "../finding.d.ts";
import type { AimOptions, Choice, ClickOptions, DoubleClickOptions, HoverOptions, KeyOptions } from "../input.d.ts";
import type { Screenshot, ScreenshotOptions } from "../pictures.d.ts";
import type { Box, Bytes, ElementState, OneOrMany, Selector, TimeOptions, Typed } from "../values.d.ts";
import type { ScriptFrame } from "./document.d.ts";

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

/** Calls about one element. `At` is the selector that a tab or frame takes first, and a handle or locator does not. */
export interface ElementCalls<At extends unknown[]> {
  /** Waits until the element is visible, enabled, still and not covered, then clicks it. */
  click(...args: [...At, options?: ClickOptions]): Promise<void>;
  dblclick(...args: [...At, options?: DoubleClickOptions]): Promise<void>;
  hover(...args: [...At, options?: HoverOptions]): Promise<void>;
  focus(...args: [...At, options?: TimeOptions]): Promise<void>;
  blur(...args: [...At, options?: TimeOptions]): Promise<void>;
  check(...args: [...At, options?: AimOptions]): Promise<void>;
  uncheck(...args: [...At, options?: AimOptions]): Promise<void>;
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
  uploadFile(...args: [...At, ...paths: OneOrMany<string>[]]): Promise<void>;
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
  /** Answers at once. */
  isVisible(...args: At): Promise<boolean>;
  /** Answers at once. */
  isHidden(...args: At): Promise<boolean>;
  /** How many elements match now. */
  count(...args: At): Promise<number>;
  boundingBox(...args: [...At, options?: TimeOptions]): Promise<Box | null>;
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

interface OwnCalls extends ElementCalls<[]>, Searching {
  /** Runs `fn` in the page, on the element. */
  evaluate<Result, Args extends unknown[] = unknown[], Subject extends Element = HTMLElement>(
    fn: ElementFunction<Subject, Args, Result>,
    ...args: Args
  ): Promise<Awaited<Result>>;
  press(key: string, options?: KeyOptions): Promise<void>;
  dragTo(target: Selector, options?: TimeOptions): Promise<void>;
  ariaSnapshot(options?: SnapshotOptions): Promise<string>;
}

/** One element. It stays bound to its node, and is stale once that has left the page. */
export interface Handle extends OwnCalls, Finding<ScriptLocator>, Picturing {
  /** The document in this `<iframe>`. */
  contentFrame(): Promise<ScriptFrame>;
  dispose(): Promise<void>;
}

/** A promise of a handle that can also be used at once, as in `await tab.ref("e5").click()`. */
export interface PendingHandle extends Promise<Handle>, Omit<Handle, keyof Finding<never>> {}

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
