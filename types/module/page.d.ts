/** A module's `page` and its frames, in Playwright's dialect. */
import type { Boxed, InPage, Truthy } from "../evaluation.d.ts";
import type { ConsoleMessage, Dialog, Listening, Predicate } from "../events.d.ts";
import type { Finding } from "../finding.d.ts";
import type { Keyboard, Mouse } from "../input.d.ts";
import type { RoutePattern } from "../network.d.ts";
import type { ScreenshotOptions } from "../pictures.d.ts";
import type { Bytes, LoadState, NavigationOptions, Pattern, Size, TimeOptions } from "../values.d.ts";
import type { APIRequestContext } from "./api_requests.d.ts";
import type { BrowserContext, Configuring, MediaOptions } from "./context.d.ts";
import type { Acting, DragOptions, FrameLocator, Locator, Querying } from "./elements.d.ts";
import type { Download, Request, Response } from "./traffic.d.ts";

/** A selector takes its first match, unless `strict` makes several a failure. */
interface StrictOption {
  strict?: boolean;
}

type InDocument<Arg, Result> = string | ((arg: InPage<Arg>) => Result);

interface DocumentCalls
  extends Acting<[selector: string], StrictOption>, Querying<StrictOption>, Finding<Locator, FrameLocator> {
  /** As of the latest call or event. */
  url(): string;
  title(): Promise<string>;
  content(): Promise<string>;
  setContent(html: string, options?: NavigationOptions): Promise<void>;
  /** Runs `fn` in the page. It sees none of the test's variables: pass those in `arg`. */
  evaluate<Result, Arg = unknown>(fn: InDocument<Arg, Result>, arg?: Arg): Promise<Awaited<Result>>;
  dragAndDrop(source: string, target: string, options?: DragOptions & StrictOption): Promise<void>;
  /** Runs `fn` in the page until it gives a truthy value. */
  waitForFunction<Result, Arg = unknown>(
    fn: InDocument<Arg, Result>,
    arg?: Arg,
    options?: TimeOptions & { polling?: number | "raf" },
  ): Promise<Boxed<Truthy<Result>>>;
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
  page(): Page;
}

/** What a listener or a wait gets for each event. */
export interface PageEvents {
  close: Page;
  console: ConsoleMessage;
  dialog: Dialog;
  domcontentloaded: Page;
  download: Download;
  framenavigated: Frame;
  load: Page;
  pageerror: Error;
  popup: Page;
  request: Request;
  requestfailed: Request;
  requestfinished: Request;
  response: Response;
}

export interface Page extends DocumentCalls, Configuring, Listening<PageEvents> {
  /** A relative URL goes to the base URL. An HTTP error status is still a page. */
  goto(url: string, options?: NavigationOptions): Promise<Response | null>;
  goBack(options?: NavigationOptions): Promise<Response | null>;
  goForward(options?: NavigationOptions): Promise<Response | null>;
  reload(options?: NavigationOptions): Promise<Response | null>;
  bringToFront(): Promise<void>;
  close(): Promise<void>;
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
  frame(which: string | { name?: string; url?: Exclude<RoutePattern, string> }): Frame | null;
  addListener: this["on"];
  removeAllListeners(event?: keyof PageEvents): this;
  context(): BrowserContext;
  /** It shares the browser's cookies. */
  readonly request: APIRequestContext;
  readonly keyboard: Omit<Keyboard, "sendCharacter">;
  readonly mouse: Mouse;
}

// Without this, a declaration file exports its private names too.
export {};
