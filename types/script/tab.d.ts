/** `tab`, and `page` and `browser` as a script has them. */
import type { AnsweredDialog, ConsoleMessage, Dialog, Listening, Predicate } from "../events.d.ts";
import type { Finding } from "../finding.d.ts";
import type { History } from "./history.d.ts";
import type { Keyboard, Mouse } from "../input.d.ts";
import type { FilePayload } from "../module/elements.d.ts";
import type { Page } from "../module/page.d.ts";
import type {
  Cookie,
  NavigationOptions,
  NewCookie,
  OneOrMany,
  Pattern,
  Size,
  TimeOptions,
  Typed,
  Viewport,
} from "../values.d.ts";
import type { BoxedWaiting, DocumentCalls, PlainWaiting, ScriptFrame } from "./document.d.ts";
import type { Displaying, Handle, PendingHandle, Picturing, ScriptLocator, TabLocator } from "./elements.d.ts";
import type { Emulating, InitScripts, ScriptContext, Storing } from "./surroundings.d.ts";
import type {
  InterceptedRequest,
  ScriptDownload,
  ScriptRequest,
  ScriptRequests,
  ScriptResponse,
  ScriptRouting,
} from "./traffic.d.ts";

/** The current page's `localStorage` or `sessionStorage`. */
export interface WebStorage {
  getItem(key: Typed): Promise<string | null>;
  setItem(key: Typed, value: Typed): Promise<void>;
  removeItem(key: Typed): Promise<void>;
  clear(): Promise<void>;
  all(): Promise<Record<string, string>>;
}

/** A file chooser that the page has asked for. It does not open. */
export interface ScriptFileChooser {
  /** Gives it workspace files. */
  accept(...files: OneOrMany<string | FilePayload>[]): Promise<void>;
  setFiles: this["accept"];
  cancel(): Promise<void>;
  isMultiple(): boolean;
  element(): Handle;
  page(): ScriptPage;
}

/** What a listener gets for each event. */
export interface TabEvents<Popup> {
  dialog: Dialog;
  popup: Popup;
  download: ScriptDownload;
  response: ScriptResponse;
  console: ConsoleMessage;
  pageerror: Error;
  filechooser: ScriptFileChooser;
  request: InterceptedRequest;
  requestfinished: ScriptRequest;
  requestfailed: ScriptRequest;
  domcontentloaded: ScriptPage;
  load: ScriptPage;
  close: ScriptPage;
  framenavigated: ScriptFrame;
  frameattached: ScriptFrame;
  framedetached: ScriptFrame;
}

type TabArrivals<Popup> = Omit<TabEvents<Popup>, "dialog"> & { dialog: AnsweredDialog };

/** What `tab` and a script's `page` share. `Reached` is what a navigation gives. */
interface TabCalls<Popup, Reached>
  extends
    DocumentCalls,
    Omit<History, "request">,
    ScriptRouting,
    Emulating,
    InitScripts,
    Storing,
    Pick<Page, "bringToFront" | "clock" | "hideHighlight" | "pdf" | "viewportSize">,
    Listening<TabEvents<Popup>, TabArrivals<Popup>> {
  /** A relative URL goes to the base URL. An HTTP error status is still a page. */
  goto(url: string, options?: NavigationOptions): Promise<Reached>;
  back(options?: NavigationOptions): Promise<Reached>;
  goBack: this["back"];
  forward(options?: NavigationOptions): Promise<Reached>;
  goForward: this["forward"];
  reload(options?: NavigationOptions): Promise<Reached>;
  /** Changes the URL without loading, and tells the page's router by `popstate`. Gives the URL. */
  pushState(url: string): Promise<string>;
  /** For later calls but `evaluate` and assertions. */
  setDefaultTimeout(ms: number): void;
  setDefaultNavigationTimeout(ms: number): void;
  /** While on, a listener for `request` must `continue`, `abort` or `respond` to each. */
  setRequestInterception(isOn: boolean): Promise<void>;
  exposeFunction: ScriptContext["exposeFunction"];
  removeAllListeners(event?: keyof TabEvents<Popup>): this;
  context(): ScriptContext;
  browser(): ScriptBrowser;

  /** As of the latest call or event. */
  viewport(): Viewport;
  setViewport(viewport: Size & { deviceScaleFactor?: number }): Promise<void>;
  setViewportSize: this["setViewport"];
  readyInfo(): Promise<{ url: string; title: string; viewport: Viewport; targetId: string }>;
  /** Closes a popup. The spec's own tab closes when the spec ends. */
  close(): Promise<void>;
  isClosed(): boolean;
  frames(): ScriptFrame[];
  mainFrame(): ScriptFrame;

  /** The element that `observe()` gave this id. */
  id(id: number | `${number}`): PendingHandle;
  /** The element that `ariaSnapshot()` gave this ref, such as `e5`. */
  ref(ref: string): PendingHandle;
  readonly keyboard: Keyboard;
  readonly mouse: Mouse;
  keyDown: Keyboard["down"];
  keyUp: Keyboard["up"];
  mouseMove: Mouse["move"];
  mouseDown: Mouse["down"];
  mouseUp: Mouse["up"];
  clickAt: Mouse["click"];
  wheel: Mouse["wheel"];
  clipboardRead(): Promise<{ text: string }>;
  clipboardWrite(text: Typed): Promise<void>;
  /** Copies what is selected. */
  clipboardCopy(): Promise<void>;
  /** Pastes into what has the focus. */
  clipboardPaste(): Promise<void>;

  /** May be set up before its action, or awaited straight after it. A string is a part of the URL, or with `*` a glob. */
  waitForResponse(url: Pattern | Predicate<ScriptResponse>, options?: TimeOptions): Promise<ScriptResponse>;
  waitForRequest(url: Pattern | Predicate<ScriptRequest>, options?: TimeOptions): Promise<ScriptRequest>;
  waitForFileChooser(options?: TimeOptions): Promise<ScriptFileChooser>;
  waitForNetworkIdle(options?: TimeOptions & { idleTime?: number; concurrency?: number }): Promise<void>;
  waitForPopup(options?: TimeOptions): Promise<Popup>;
  waitForDownload(options?: TimeOptions): Promise<ScriptDownload>;
  waitForDialog(options?: TimeOptions): Promise<AnsweredDialog>;
  /** Those begun so far. */
  downloads(): Promise<ScriptDownload[]>;
  /** Those answered so far. */
  dialogs(): Promise<AnsweredDialog[]>;
  /** How later dialogs are answered. By default they are dismissed. */
  setDialogPolicy(action: "accept" | "dismiss", options?: TimeOptions & { promptText?: string }): Promise<void>;
  setDialogs(action: "accept" | "dismiss" | null): Promise<void>;

  /** By default for the current page, else the base URL. */
  cookies(...urls: OneOrMany<string>[]): Promise<Cookie[]>;
  cookies(filter: { urls: readonly string[] }): Promise<Cookie[]>;
  setCookies: this["setCookie"];
  setCookie(...cookies: OneOrMany<NewCookie>[]): Promise<void>;
  deleteCookie(...cookies: OneOrMany<string | Partial<NewCookie> & { name: string }>[]): Promise<void>;
  clearCookies(only?: { names: readonly string[] }): Promise<void>;
  readonly localStorage: WebStorage;
  readonly sessionStorage: WebStorage;
}

/** A browser tab. A selector takes its first match. */
export interface Tab
  extends TabCalls<Tab, void>, Finding<TabLocator>, PlainWaiting, Displaying, Pick<History, "request"> {
  /** The same tab in puppeteer's words. */
  readonly page: ScriptPage;
}

/** A script's `page`: the same tab in puppeteer's words. */
export interface ScriptPage
  extends TabCalls<ScriptPage, ScriptResponse | null>, Finding<ScriptLocator>, BoxedWaiting, Picturing {
  readonly request: ScriptRequests;
}

export interface ScriptBrowser {
  pages(): Promise<ScriptPage[]>;
  /** Opens another tab, which shares cookies and storage with the first. */
  newPage(): Promise<ScriptPage>;
  version(): Promise<string>;
  /** A name such as `headless://<id>`, not an address. */
  wsEndpoint(): string;
  readonly connected: boolean;
  isConnected(): boolean;
  /** Ends only the script's own view of the browser. */
  disconnect(): Promise<void>;
  close: this["disconnect"];
}

// Without this, a declaration file exports its private names too.
export {};
