/** The seam between the one `Tab` and a browser. A driver supplies primitives; it never waits for elements or retries. */
import type { Emitter } from "../base/emitter.ts";
import { EnvironmentError, TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import type { Dialog, DialogAnswer, DialogPolicy } from "../page/dialog_policy.ts";
import type { Upload } from "../page/fields.ts";
import type { InputEvent } from "../page/input_events.ts";
import type { Box } from "../page/protocol.ts";
import type { FrameInfo, Viewport } from "../protocol/objects.ts";
import type { CmuxWay, Feature } from "./capabilities.ts";
import type { Answerer, ContextControl, ExchangeDetails, PageValue, Socket, TabControl } from "./control.ts";
import type { Interceptor } from "./interception.ts";

export type { FrameInfo, Viewport };

/** What pages are told of their surroundings. What is left out stays as it is, and null goes back to the default. */
export interface Emulation {
  locale?: string;
  timezoneId?: string;
  userAgent?: string;
  colorScheme?: "light" | "dark" | "no-preference" | null;
  reducedMotion?: "reduce" | "no-preference" | null;
  forcedColors?: "active" | "none" | null;
  contrast?: "more" | "no-preference" | null;
  media?: "screen" | "print" | null;
  extraHTTPHeaders?: Record<string, string>;
  isMobile?: boolean;
  hasTouch?: boolean;
  screen?: { width: number; height: number };
  geolocation?: { latitude: number; longitude: number; accuracy?: number } | null;
  offline?: boolean;
  javaScriptEnabled?: boolean;
  bypassCSP?: boolean;
  ignoreHTTPSErrors?: boolean;
  httpCredentials?: Credentials | Credentials[] | null;
  acceptDownloads?: boolean;
  /** Pages get the function by which they reach a script's own, and the tab hears `binding`. */
  hasBinding?: true;
}

export interface Credentials {
  username: string;
  password: string;
  /** Only this origin gets them. */
  origin?: string;
}

export interface ProxySettings extends Partial<Omit<Credentials, "origin">> {
  server: string;
  /** Hosts, separated by commas. */
  bypass?: string;
}

/** An expression for one document. It gives a string, or a promise of one. */
export interface PageScript {
  frameId: string;
  /** The page's own globals, or a world of ours that shares only the DOM with them. */
  world: "page" | "agent";
  expression: string;
  /** It runs the page's handlers. A navigation that they start is to be reported before the result. */
  firesEvents?: boolean;
}

export type Body =
  | { bytes: Uint8Array }
  | { missing: "incomplete" | "lost" | "tooLarge" | "redirect" | "failed"; reason: string; partial?: Uint8Array };

export const LOST_BODY = { missing: "lost", reason: "the browser did not keep it" } as const;

/** One request and what came of it. Each hop of a redirect is its own. */
export interface Exchange {
  method: string;
  url: string;
  type: string;
  requestHeaders: Record<string, string>;
  requestBody?: Promise<Body>;
  isMainDocument: boolean;
  frameId?: string;
  redirectedFrom?: Exchange;
  /** Known by the time that the body is. */
  redirectedTo?: Exchange;
  /** For a script that asks. The record has none of it. */
  details?: ExchangeDetails;
  byBrowser: boolean;
  /** Who answered or stopped it, if not the network. Known by the time that the body is. */
  answeredBy?: Answerer;
  /** The response's Set-Cookie header, where the driver hears of it apart from the rest. */
  setCookie?: string;
  /** What the request had once it was sent, such as Cookie and Accept. It may come after the response. */
  sentHeaders?: Record<string, string>;
  /** The headers of the server's 304, if the HTTP cache then gave the page its copy as a 200. */
  notModified?: Record<string, string>;
  /** What the driver knows of why a page made it. Absent if no page told of it as it began. */
  cause?: {
    /** Names the document that made it. */
    document?: string;
    /** The calls that made it, innermost first. */
    stack?: string;
    /** The kind of timer that led to those calls. Absent if the driver cannot tell. */
    timer?: "interval" | "timeout" | "none";
  };
  /** Milliseconds since the epoch, if it began some time before we heard of it. */
  beganAt?: number;
  /** A status of 0 means that the driver cannot see it. */
  response?: { status: number; statusText: string; headers: Record<string, string>; fromServiceWorker: boolean };
  /** Never rejects. */
  body: Promise<Body>;
}

export interface Download {
  url: string;
  filename: string;
  cancel?(): Promise<void>;
  /** Never rejects. */
  body: Promise<Body>;
}

export interface Cookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** Seconds since the epoch, or -1 for a session cookie. */
  expires: number;
  secure: boolean;
  httpOnly?: boolean;
  sameSite?: "Strict" | "Lax" | "None";
  /** The top-level site under which alone it is sent. */
  partitionKey?: string;
  /** With that: whether it was set inside another site's frame. Playwright's storage states have this name for it. */
  _crHasCrossSiteAncestor?: boolean;
}

export type NewCookie = Pick<Cookie, "name" | "value"> & Partial<Cookie> & { url?: string };

/** What ran of the scripts whose every use was seen. Nothing is known of any other script. */
export interface Coverage {
  /** `ran` has the offset at which each function that ran ends. Offsets and `length` count UTF-16 units. */
  scripts: { url: string; length: number; ran: number[] }[];
  /** The texts of functions and classes that a page read with `toString`. */
  readSources: string[];
}

/** An event is emitted before the call that caused it returns. That is how it gets anchored to the right step. */
export interface DriverEvents {
  /** A frame began to fetch a new document. It ends with `navigated` or `navigationDropped`. */
  navigationStarted: { frameId: string; url: string };
  navigationDropped: { frameId: string };
  /** With `error`, the new document is the browser's error page. */
  navigated: { frameId: string; url: string; sameDocument: boolean; error?: string };
  /** With `error`, the load has ended because the rest of the document will never come. */
  loadState: { frameId: string; state: "domcontentloaded" | "load"; error?: string };
  framesChanged: undefined;
  viewportChanged: undefined;
  request: Exchange;
  response: Exchange;
  /** More is known of its response, for the record alone. */
  amended: Exchange;
  /** The URL of a connection that is not an exchange, such as a WebSocket. */
  connection: {
    url: string;
    /** It only waits for a development server to order a reload. It is told of again if it carries anything else. */
    isIdle?: boolean;
  };
  socket: Socket;
  /** An `EventSource` has got one more event. */
  streamEvent: Exchange;
  console: {
    level: string;
    text: string;
    /** The frame or worker, its arguments and its place, where the driver knows them. */
    source?: { frameId: string; args: PageValue[]; url: string; lineNumber: number; columnNumber: number; at: number };
  };
  /** What the browser itself says in the console, such as that a resource failed to load. */
  browserLog: { level: string; text: string; url: string };
  binding: { frameId: string; payload: string };
  fileChooser: { input: PageValue; isMultiple: boolean };
  workersChanged: undefined;
  pageError: {
    message: string;
    stack?: string;
    /** What was thrown and where, if the driver knows. Lines and columns count from 0. */
    source?: { name?: string; summary?: string; url: string; line: number; column: number };
  };
  dialog: { dialog: Dialog; answer: Promise<DialogAnswer> };
  popup: Driver;
  download: Download;
  /** Something that a reader of the record should know. */
  note: string;
  /** The tab is gone for good. */
  closed: { reason: string; crashed: boolean };
}

/** What can be set for one tab, or for all the tabs of a context, later popups included. */
export interface Surroundings {
  emulate(progress: Progress, emulation: Emulation): Promise<void>;
  /** Runs statements in the page's world of each later document, before its own scripts. */
  addInitScript(progress: Progress, source: string): Promise<void>;
}

/** One tab of a browser. Disposing of it closes that tab alone. */
export interface Driver extends Surroundings, AsyncDisposable {
  readonly targetId: string;
  /** A name for this tab, such as `headless://<id>`. */
  readonly endpoint: string;
  readonly events: Emitter<DriverEvents>;
  readonly lacks: ReadonlySet<Feature>;
  readonly control?: TabControl;
  /** It compiles the same text only once, so a program is worth a round trip of its own, apart from its first call. */
  readonly keepsCompiledCode?: boolean;
  readonly way?: CmuxWay;

  /** As of the latest call or event, in document order, the main frame first. */
  frames(): readonly FrameInfo[];
  /** Emits the events that have happened but not reached us yet. */
  refresh(progress: Progress): Promise<void>;
  viewport(): Viewport;
  setViewport(progress: Progress, viewport: Viewport): Promise<void>;

  /** Resolves once the main frame has committed. Rejects if the page could not be fetched, or history has no entry. */
  navigate(progress: Progress, to: URL | "back" | "forward" | "reload"): Promise<void>;

  /** @throws {DocumentGoneError} @throws {FrameGoneError} */
  evaluate(progress: Progress, script: PageScript): Promise<string>;
  /** Lets the next evaluation in a frame learn which elements have listeners, for a driver whose pages cannot always. */
  revealListeners?(frameId: string): void;
  /** The frame inside the element that `script` gives, once there is one. */
  contentFrame(progress: Progress, script: PageScript): Promise<string | undefined>;
  /** Delivers `events` and then evaluates `then`, which gives undefined if its document has gone by that time. */
  input(progress: Progress, events: readonly InputEvent[], then: PageScript): Promise<string | undefined>;
  /**
   * Gives `files` to a file input, if the browser has a better way for them than a script.
   *
   * @param mark Gives a CSS selector for the input, if one can reach it from the main document.
   */
  upload?(progress: Progress, files: readonly Upload[], mark: () => Promise<string | undefined>): Promise<boolean>;
  /** A PNG of the viewport, or of `clip`, which is in the main document's coordinates. */
  screenshot(progress: Progress, area?: { clip: Box; view: Box }): Promise<Uint8Array>;

  setDialogPolicy(progress: Progress, policy: DialogPolicy): Promise<void>;
  /** While set, `handler` is asked first. Its undefined leaves the dialog to the policy. */
  handleDialogs(handler: ((dialog: Dialog) => Promise<DialogAnswer | undefined>) | undefined): void;

  /** Whether it is a tab of the user's, which was there before us and stays after us. */
  readonly isBorrowed?: boolean;
  /** Ends a navigation that is under way or was given up on, for a driver without {@link interruptPage}. */
  stopLoading?(progress: Progress): Promise<void>;
  /** Ends a loop in the page and a navigation that is under way, where the browser can. */
  interruptPage?(progress: Progress): Promise<void>;
  /** Hears from our site server, for a driver that cannot see such traffic itself. */
  onServed?(exchange: Exchange): void;
  /** Ends the record of traffic: bodies that are still on their way resolve as incomplete. */
  abandonTransfers(): Promise<void>;
}

/** Tabs that share cookies and storage with each other and with nothing else. Disposing of it closes them all. */
export interface ContextDriver extends Surroundings, AsyncDisposable {
  /** The tab that it was opened with. */
  readonly firstTab: Driver;
  readonly lacks: ReadonlySet<Feature>;
  readonly control?: ContextControl<Driver>;

  /** For a driver that limits cookie calls to the spec's sites. */
  onBaseUrl?(url: string): void;
  cookies(progress: Progress, urls: readonly string[] | "all"): Promise<Cookie[]>;
  setCookies(progress: Progress, cookies: readonly NewCookie[]): Promise<void>;
  deleteCookies(progress: Progress, cookies: readonly Cookie[] | "all"): Promise<void>;

  /**
   * Has `interceptor` decide the requests of its tabs from now on.
   *
   * @param refuse Hears of a request that the driver could neither hold nor let go.
   */
  intercept(progress: Progress, interceptor: Interceptor, refuse: (error: TabspecError) => void): Promise<void>;
  /** Ends the record that `recordsCoverage` asked for, also after disposal. Absent if the browser cannot keep one. */
  takeCoverage?(): Promise<Coverage | undefined>;
}

export interface ContextOptions {
  baseUrl: string | undefined;
  /** Whether that is our own site server. */
  servesBaseUrl: boolean;
  /** A cmux surface of the user's to work in, which is left open. */
  surface?: string;
  /** If given, the tab stays open when the browser reloads a page that hung, and this hears of it. */
  onPageReplaced?(): void;
  /** If given, no connection of any kind may be made to another host. */
  reachableHosts?: readonly string[];
  proxy?: ProxySettings;
  recordsCoverage?: boolean;
  viewport: Viewport;
  /** Run in the page's world of every document, before its own scripts. */
  initScripts: readonly string[];
  /** @throws {TabspecError} If pages may not load this `file:` URL. */
  checkFileUrl(url: URL): void;
}

/** One worker's place in a browser, where its tab waits between specs. Disposing of it closes that tab. */
export interface Seat extends AsyncDisposable {
  /** Where this worker's other contexts come from. */
  readonly backend: Backend;
  /** Gives the tab that was kept, if its reset has passed every check, and a fresh context otherwise. */
  open(progress: Progress, options: ContextOptions): Promise<ContextDriver>;
  /** What the latest `open` gave. */
  readonly latest: Seating;
  /** Takes back the context that it gave last, whose spec has passed. Its tab is closed to that spec from now on. */
  keep(): void;
}

export interface Seating {
  tab: "reset" | "fresh";
  /** Why the tab of the spec before could not serve. */
  reason?: string;
}

/** A browser that hands out contexts, each with nothing of any other. */
export interface Backend extends AsyncDisposable {
  readonly name: string;
  /** Whether its drivers can hold every request, rather than only fetch and XHR calls. */
  readonly canIntercept: boolean;
  /** Changes whenever the browser does, and is known without starting it. */
  fingerprint?(): Promise<string>;
  /** For a browser that can be driven in several ways, the one that new tabs get. */
  way?(): Promise<CmuxWay>;
  /** Starts or reaches the browser if need be. @throws {EnvironmentError} */
  version(): Promise<string>;
  /** @throws {EnvironmentError} */
  open(progress: Progress, options: ContextOptions): Promise<ContextDriver>;
  /** Gives none if it does not reset tabs. */
  newSeat?(): Seat | undefined;
}

/** That of the server which stands in for a site or a recording. Each spec has its own, on a new port. */
export function servedOriginOf({ servesBaseUrl, baseUrl }: ContextOptions): string | undefined {
  return servesBaseUrl ? new URL(baseUrl!).origin : undefined;
}

/** The document was replaced before it answered. */
export class DocumentGoneError extends TabspecError {
  constructor() {
    super("the page navigated before it answered", {
      next: "Wait for the navigation first. To start one, do not await anything after it in the same evaluate",
    });
  }
}

export class FrameGoneError extends TabspecError {
  constructor() {
    super("it is stale: its frame has left the page", { next: "Find the frame again" });
  }
}

/** A tab's process died before anything had been done in it. */
export class DeadTabError extends EnvironmentError {}
