/** Locators and handles in Playwright's dialect. */
import type { Finding, Narrowing } from "../finding.d.ts";
import type { AimOptions, Choice, ClickOptions, DoubleClickOptions, HoverOptions, KeyOptions } from "../input.d.ts";
import type { ScreenshotOptions } from "../pictures.d.ts";
import type { SnapshotOptions } from "../script/elements.d.ts";
import type { Box, Bytes, ElementState, Located, OneOrMany, Point, TimeOptions, Typed } from "../values.d.ts";
import type { Disposable, EvaluateOptions, EvaluatingOn, JSHandle, OnSubject } from "./handles.d.ts";
import type { Frame, Page } from "./page.d.ts";

export interface FilePayload {
  name: string;
  mimeType: string;
  buffer: Uint8Array;
}

export interface ForceOptions extends TimeOptions {
  force?: boolean;
}

interface NoWait {
  /** Ends the call with its input, whatever navigation that starts. */
  noWaitAfter?: boolean;
}

interface Trying extends NoWait {
  /** Makes only the checks. */
  trial?: boolean;
  scroll?: "auto" | "none";
}

interface Stepping extends Trying {
  /** How many moves the pointer makes on its way. */
  steps?: number;
}

type AriaOptions = SnapshotOptions & { mode?: "default" | "ai" };

export interface Snapshotting {
  /** The accessibility tree as YAML. With `mode: "ai"`, it has refs and the content of frames. */
  ariaSnapshot(options?: AriaOptions): Promise<string>;
  ariaSnapshotJSON(options?: AriaOptions): Promise<unknown[]>;
}

export interface DragOptions extends ForceOptions, Stepping {
  sourcePosition?: Point;
  targetPosition?: Point;
}

/** Calls about one element. A page or frame takes the selector `At` first, and the options `More` besides. */
export interface Acting<At extends unknown[], More = unknown> {
  /** Waits until the element is visible, enabled, still and not covered, then clicks it. */
  click(...args: [...At, options?: ClickOptions & Stepping & More]): Promise<void>;
  dblclick(...args: [...At, options?: DoubleClickOptions & Stepping & More]): Promise<void>;
  hover(...args: [...At, options?: HoverOptions & Trying & More]): Promise<void>;
  /** It needs `hasTouch`. */
  tap(...args: [...At, options?: HoverOptions & Trying & More]): Promise<void>;
  focus(...args: [...At, options?: TimeOptions & More]): Promise<void>;
  check(...args: [...At, options?: AimOptions & Trying & More]): Promise<void>;
  uncheck(...args: [...At, options?: AimOptions & Trying & More]): Promise<void>;
  setChecked(...args: [...At, checked: boolean, options?: AimOptions & Trying & More]): Promise<void>;
  /** Replaces the content of a field or rich editor. */
  fill(...args: [...At, value: Typed, options?: ForceOptions & NoWait & More]): Promise<void>;
  /** Types key by key. */
  type(...args: [...At, text: Typed, options?: KeyOptions & NoWait & More]): Promise<void>;
  /** Takes a key or a chord: `Enter`, `a`, `Shift+Tab`, `ControlOrMeta+a`. */
  press(...args: [...At, key: string, options?: KeyOptions & NoWait & More]): Promise<void>;
  /** Gives the values that are then selected. */
  selectOption(
    ...args: [...At, values: OneOrMany<Choice | ElementHandle> | null, options?: ForceOptions & NoWait & More]
  ): Promise<string[]>;
  /** A path is from the workspace, and may be a folder's. */
  setInputFiles(
    ...args: [...At, files: OneOrMany<string | FilePayload>, options?: TimeOptions & NoWait & More]
  ): Promise<void>;
  dispatchEvent(...args: [...At, type: string, init?: object, options?: TimeOptions & More]): Promise<void>;

  innerText(...args: [...At, options?: TimeOptions & More]): Promise<string>;
  textContent(...args: [...At, options?: TimeOptions & More]): Promise<string>;
  innerHTML(...args: [...At, options?: TimeOptions & More]): Promise<string>;
  inputValue(...args: [...At, options?: TimeOptions & More]): Promise<string>;
  getAttribute(...args: [...At, name: string, options?: TimeOptions & More]): Promise<string | null>;
  isChecked(...args: [...At, options?: TimeOptions & More]): Promise<boolean>;
  isEnabled(...args: [...At, options?: TimeOptions & More]): Promise<boolean>;
  isDisabled(...args: [...At, options?: TimeOptions & More]): Promise<boolean>;
  isEditable(...args: [...At, options?: TimeOptions & More]): Promise<boolean>;
  /** Answers at once. */
  isVisible(...args: [...At, options?: TimeOptions & More]): Promise<boolean>;
  /** Answers at once. */
  isHidden(...args: [...At, options?: TimeOptions & More]): Promise<boolean>;
}

/** Calls that look for a selector inside a page, a frame or a handle. */
export interface Querying<More = unknown> {
  /** The first match, without waiting. */
  $(selector: string, options?: TimeOptions & More): Promise<ElementHandle | null>;
  $$(selector: string): Promise<ElementHandle[]>;
  $eval<Result, Arg = unknown, Subject extends Element = HTMLElement>(
    selector: string,
    fn: OnSubject<Subject, Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions & More,
  ): Promise<Awaited<Result>>;
  $$eval<Result, Arg = unknown, Subject extends Element = HTMLElement>(
    selector: string,
    fn: OnSubject<Subject[], Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions & More,
  ): Promise<Awaited<Result>>;
  /** By default until it is visible. */
  waitForSelector(
    selector: string,
    options?: TimeOptions & More & { state?: "attached" | "visible" },
  ): Promise<ElementHandle>;
  waitForSelector(
    selector: string,
    options: TimeOptions & More & { state?: ElementState },
  ): Promise<ElementHandle | null>;
}

interface OwnCalls extends Acting<[]>, EvaluatingOn<HTMLElement> {
  boundingBox(options?: TimeOptions): Promise<Box | null>;
  screenshot(options?: ScreenshotOptions): Promise<Bytes>;
  scrollIntoViewIfNeeded(options?: TimeOptions): Promise<void>;
  selectText(options?: ForceOptions): Promise<void>;
}

/** One element. It stays bound to its node, and is stale once that has left the page. */
export interface ElementHandle
  extends OwnCalls, JSHandle<HTMLElement>, Querying<{ strict?: boolean }>, Finding<Locator, FrameLocator> {
  /** The document in this `<iframe>`. */
  contentFrame(): Promise<Frame>;
  ownerFrame(): Promise<Frame>;
  waitForElementState(
    state: "visible" | "hidden" | "stable" | "enabled" | "disabled" | "editable",
    options?: TimeOptions,
  ): Promise<void>;
}

/** Finds its element anew at each call, and fails when it matches several. */
export interface Locator extends OwnCalls, Snapshotting, Finding<Locator, FrameLocator>, Narrowing<Locator> {
  blur(options?: TimeOptions): Promise<void>;
  clear(options?: ForceOptions & NoWait): Promise<void>;
  pressSequentially: this["type"];
  dragTo(target: Located, options?: DragOptions): Promise<void>;
  /** By default until it is visible. */
  waitFor(options?: TimeOptions & { state?: ElementState }): Promise<void>;
  count(): Promise<number>;
  allTextContents(): Promise<string[]>;
  allInnerTexts(): Promise<string[]>;
  /** Runs `fn` in the page, on the list of matches. */
  evaluateAll<Result, Arg = unknown, Subject extends Element = HTMLElement>(
    fn: OnSubject<Subject[], Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<Awaited<Result>>;
  /** Runs `fn` on the element until it gives a truthy value. */
  waitForFunction<Arg = unknown>(
    fn: OnSubject<HTMLElement, Arg, unknown>,
    arg?: Arg,
    options?: TimeOptions,
  ): Promise<void>;
  /** As if from outside the browser. */
  drop(
    payload: { files?: OneOrMany<string | FilePayload>; data?: Record<string, string> },
    options?: TimeOptions & { position?: Point },
  ): Promise<void>;
  elementHandle(options?: TimeOptions): Promise<ElementHandle>;
  elementHandles(): Promise<ElementHandle[]>;
  /** Looks inside this `<iframe>`. */
  contentFrame(): FrameLocator;
  /** A locator for the same element by its test id, role or text. It does not wait. */
  normalize(): Promise<Locator>;
  /** Draws a box over each match. `style` is CSS for the boxes. */
  highlight(options?: TimeOptions & { style?: string | Record<string, string | number> }): Promise<Disposable>;
  hideHighlight(): Promise<void>;
  describe(description: string): Locator;
  description(): string | null;
  toString(): string;
  page(): Page;
}

export interface FrameLocator
  extends Finding<Locator, FrameLocator>, Pick<Narrowing<FrameLocator>, "first" | "last" | "nth"> {
  /** The `<iframe>` itself. */
  owner(): Locator;
}

// Without this, a declaration file exports its private names too.
export {};
