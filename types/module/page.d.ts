/** A module's `page` and its frames, in Playwright's dialect. */
import type { Truthy } from "../evaluation.d.ts";
import type { Predicate } from "../events.d.ts";
import type { Finding } from "../finding.d.ts";
import type { Keyboard, Mouse } from "../input.d.ts";
import type { RoutePattern } from "../network.d.ts";
import type { ScreenshotOptions } from "../pictures.d.ts";
import type { Bytes, LoadState, NavigationOptions, Pattern, Size, TimeOptions } from "../values.d.ts";
import type { APIRequestContext } from "./api_requests.d.ts";
import type { BrowserContext, Configuring, MediaOptions } from "./context.d.ts";
import type {
  Acting,
  DragOptions,
  ElementHandle,
  FrameLocator,
  Locator,
  Querying,
  Snapshotting,
} from "./elements.d.ts";
import type { Emitting, PageEvents, PageMessage, Worker } from "./events.d.ts";
import type { Evaluating, HandleOf, InDocument } from "./handles.d.ts";
import type { Request, Response } from "./traffic.d.ts";

/** A selector takes its first match, unless `strict` makes several a failure. */
interface StrictOption {
  strict?: boolean;
}

/** It takes one of the three. A path is from the workspace. */
interface Tag {
  url?: string;
  path?: string;
  content?: string;
}

type Length = number | string;

export interface PdfOptions extends TimeOptions {
  /** A workspace file to write it to. */
  path?: string;
  /** Such as `A4` or `Letter`. */
  format?: string;
  width?: Length;
  height?: Length;
  margin?: { top?: Length; right?: Length; bottom?: Length; left?: Length };
  scale?: number;
  landscape?: boolean;
  pageRanges?: string;
  preferCSSPageSize?: boolean;
  printBackground?: boolean;
  displayHeaderFooter?: boolean;
  headerTemplate?: string;
  footerTemplate?: string;
  tagged?: boolean;
  outline?: boolean;
}

export interface PageStorage {
  items(): Promise<{ name: string; value: string }[]>;
  getItem(name: string): Promise<string | null>;
  setItem(name: string, value: string): Promise<void>;
  removeItem(name: string): Promise<void>;
  clear(): Promise<void>;
}

export interface Coverage {
  startJSCoverage(
    options?: TimeOptions & { resetOnNavigation?: boolean; reportAnonymousScripts?: boolean },
  ): Promise<void>;
  /** In V8's format. */
  stopJSCoverage(): Promise<{
    url: string;
    scriptId: string;
    source?: string;
    functions: {
      functionName: string;
      isBlockCoverage: boolean;
      ranges: { count: number; startOffset: number; endOffset: number }[];
    }[];
  }[]>;
  startCSSCoverage(options?: TimeOptions & { resetOnNavigation?: boolean }): Promise<void>;
  stopCSSCoverage(): Promise<{ url: string; text?: string; ranges: { start: number; end: number }[] }[]>;
}

type HistoryOptions = TimeOptions & { filter?: "all" | "since-navigation" };

interface DocumentCalls
  extends Evaluating, Acting<[selector: string], StrictOption>, Querying<StrictOption>, Finding<Locator, FrameLocator> {
  /** As of the latest call or event. */
  url(): string;
  title(): Promise<string>;
  content(): Promise<string>;
  setContent(html: string, options?: NavigationOptions): Promise<void>;
  /** A relative URL goes to the base URL. An HTTP error status is still a page. */
  goto(url: string, options?: NavigationOptions & { referer?: string }): Promise<Response | null>;
  addScriptTag(tag: Tag & { type?: string }): Promise<ElementHandle>;
  addStyleTag(tag: Tag): Promise<ElementHandle>;
  dragAndDrop(source: string, target: string, options?: DragOptions & StrictOption): Promise<void>;
  /** Runs `fn` in the page until it gives a truthy value. */
  waitForFunction<Result, Arg = unknown>(
    fn: InDocument<Arg, Result>,
    arg?: Arg,
    options?: TimeOptions & { polling?: number | "raf" },
  ): Promise<HandleOf<Truthy<Result>>>;
  /** A string is a glob for the whole URL. */
  waitForURL(url: RoutePattern, options?: NavigationOptions): Promise<void>;
  waitForNavigation(options?: NavigationOptions & { url?: RoutePattern }): Promise<Response | null>;
  waitForLoadState(state?: LoadState, options?: TimeOptions): Promise<void>;
  /** A pause. Prefer waiting for something. */
  waitForTimeout(ms: number): Promise<void>;
}

export interface Frame extends DocumentCalls {
  name(): string;
  isDetached(): boolean;
  childFrames(): Frame[];
  parentFrame(): Frame | null;
  frameElement(): Promise<ElementHandle>;
  page(): Page;
}

export interface Page extends DocumentCalls, Configuring, Snapshotting, Emitting<PageEvents> {
  goBack(options?: NavigationOptions): Promise<Response | null>;
  goForward(options?: NavigationOptions): Promise<Response | null>;
  reload(options?: NavigationOptions): Promise<Response | null>;
  bringToFront(): Promise<void>;
  /** Takes back every `locator.highlight()`. */
  hideHighlight(): Promise<void>;
  close(options?: TimeOptions & { runBeforeUnload?: boolean; reason?: string }): Promise<void>;
  isClosed(): boolean;
  viewportSize(): Size;
  setViewportSize(size: Size): Promise<void>;
  emulateMedia(options?: TimeOptions & MediaOptions & { media?: "screen" | "print" | null }): Promise<void>;
  screenshot(options?: ScreenshotOptions): Promise<Bytes>;
  /** Set it up before its action. A string is a glob for the whole URL. */
  waitForRequest(url: Pattern | Predicate<Request>, options?: TimeOptions): Promise<Request>;
  /** Set it up before its action. A string is a glob for the whole URL. */
  waitForResponse(url: Pattern | Predicate<Response>, options?: TimeOptions): Promise<Response>;
  frames(): Frame[];
  mainFrame(): Frame;
  /** A string is the frame's name. */
  frame(which: string | { name?: string; url?: RoutePattern }): Frame | null;
  opener(): Promise<Page | null>;
  workers(): Worker[];
  /** The latest 200, by default since the last navigation. */
  consoleMessages(options?: HistoryOptions): Promise<PageMessage[]>;
  pageErrors(options?: HistoryOptions): Promise<Error[]>;
  clearConsoleMessages(): Promise<void>;
  clearPageErrors(): Promise<void>;
  /** The latest 100. */
  requests(): Promise<Request[]>;
  /** `handler` runs before any action or assertion at which `locator` is visible, and should make it go. */
  addLocatorHandler(
    locator: Locator,
    handler: (locator: Locator) => unknown,
    options?: TimeOptions & { times?: number; noWaitAfter?: boolean },
  ): Promise<void>;
  removeLocatorHandler(locator: Locator): Promise<void>;
  pdf(options?: PdfOptions): Promise<Bytes>;
  requestGC(): Promise<void>;
  /** No video is made. */
  video(): null;
  readonly coverage: Coverage;
  readonly localStorage: PageStorage;
  readonly sessionStorage: PageStorage;
  /** It needs `hasTouch`. */
  readonly touchscreen: { tap(x: number, y: number): Promise<void> };
  context(): BrowserContext;
  /** It shares the browser's cookies. */
  readonly request: APIRequestContext;
  readonly keyboard: Omit<Keyboard, "sendCharacter">;
  readonly mouse: Mouse;
}

// Without this, a declaration file exports its private names too.
export {};
