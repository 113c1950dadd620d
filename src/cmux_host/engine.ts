/** What the host needs of a browser engine: about what cmux gets from WKWebView, and no more. */

export interface EngineCookie {
  name: string;
  value: string;
  /** With a leading dot it covers subdomains. Without one the cookie is host-only. */
  domain: string;
  path: string;
  secure: boolean;
  httpOnly: boolean;
  /** Seconds since the epoch, or null for a session cookie. */
  expires: number | null;
  sameSite?: "Strict" | "Lax" | "None";
}

export interface Size {
  width: number;
  height: number;
}

export interface Rectangle extends Size {
  x: number;
  y: number;
}

/** The page is blocked until it is answered. */
export interface Dialog {
  /** Unique in the host. */
  id: string;
  type: "alert" | "confirm" | "prompt" | "beforeunload";
  message: string;
  defaultText: string;
}

export interface Exchange {
  requestId: string;
  url: string;
  method: string;
  resourceType: string;
  status?: number;
  /** The request's in a `request` event, and later the response's. */
  headers: Record<string, string>;
  failure?: string;
}

export type ViewEvent =
  /** The top frame has a new document. Its status is known for certain only while the view is watched. */
  | { type: "committed"; url: string; status?: number }
  /** A navigation of the top frame ended without one. The old document is still there, or an engine's own error page. */
  | { type: "failed"; url: string; message: string; cancelled: boolean }
  | { type: "urlChanged"; url: string }
  | { type: "titleChanged"; title: string }
  | { type: "loadState"; state: "domcontentloaded" | "load" }
  | { type: "downloadStarted"; id: string; url: string; filename: string }
  /** A navigation or a link turned into a download, and that has ended. */
  | {
    type: "download";
    id: string;
    url: string;
    filename: string;
    path?: string;
    outcome: "saved" | "cancelled" | "failed";
  }
  | { type: "dialog"; dialog: Dialog }
  | { type: "dialogClosed"; id: string }
  /** Pending and later calls end as `gone`, until `load`, `loadHtml` or `reload` starts a new process. */
  | { type: "crashed" }
  /** The page has called `window.close()`, and may. */
  | { type: "closeRequested" }
  | WatchedEvent;

/** Sent only while the view is watched. */
export type WatchedEvent =
  /** Of any frame but the top one. */
  | { type: "frameNavigated"; frameId: string; url: string; sameDocument: boolean }
  | { type: "network"; stage: "request" | "response" | "requestfinished" | "requestfailed"; exchange: Exchange }
  | { type: "console"; level: string; text: string }
  | { type: "pageError"; message: string; stack: string }
  | { type: "fileChooser"; id: string; multiple: boolean }
  /** The listener must call `open`, and owns that view. */
  | { type: "popup"; url: string; open: OpenView };

export type OpenView = (size: Size, onEvent: (event: ViewEvent) => void) => Promise<View>;

export type ScriptResult =
  /** The JSON text of the value, with non-finite numbers as null. Absent for undefined. */
  | { ok: true; json?: string }
  /** `gone`: the document went away while the promise was pending. */
  | { ok: false; message: string; gone?: boolean };

/** `isolated` is the ordinary methods' own world, and `agent` is the REPL's. */
export type World = "page" | "isolated" | "agent";

export type Modifier = "Alt" | "Control" | "Meta" | "Shift";

export interface KeyInput {
  type: "down" | "up";
  /** As in a `KeyboardEvent`. */
  key: string;
  code: string;
  /** What the key types. Nothing is typed while Control or Meta is held. */
  text?: string;
  /** Those held, counting this key if it is one and goes down. */
  modifiers: Modifier[];
}

export interface MouseInput {
  type: "move" | "down" | "up" | "wheel";
  x: number;
  y: number;
  button: "left" | "middle" | "right";
  clickCount: number;
  modifiers: Modifier[];
  deltaX: number;
  deltaY: number;
}

export interface FrameInfo {
  /** It stays the same when the frame navigates. */
  frameId: string;
  parentFrameId: string | null;
  url: string;
  name: string;
  origin: string;
}

/** One web view. It starts shown, without focus and unwatched. */
export interface View extends AsyncDisposable {
  /** Chromium, unlike WebKit, runs no `call` from the start of a navigation to its end. That is not a hang. */
  readonly isHoldingCalls?: boolean;
  readonly topFrameId: string;
  /** Those that are open, oldest first. `beforeunload` is one too, and holds up its navigation. */
  readonly dialogs: readonly Dialog[];
  /** These four resolve once the load has been started. A 401 shows its body, unless the URL has credentials. */
  load(url: string): Promise<void>;
  /** Shows `html` as the document of `baseUrl`, without a request. With none it commits as `about:blank`. */
  loadHtml(html: string, baseUrl?: string): Promise<void>;
  /** @returns Whether there is such an entry. */
  traverse(direction: "back" | "forward"): Promise<boolean>;
  reload(): Promise<void>;
  /**
   * Runs `body` as an async function, by default in the top frame. The page's CSP does not stop that, but in the page
   * world it does stop an `eval` inside. Another world keeps its globals for as long as the document lives, reaches the
   * same world of same-origin frames, and may always use `eval`. There is no time limit here.
   */
  call(body: string, world: World, frameId?: string): Promise<ScriptResult>;
  /** Runs at the start of every later document, in every frame, by default in the page world. */
  addStartScript(source: string, world?: World): Promise<void>;
  /** Resolves once the page has that size. */
  resize(width: number, height: number): Promise<void>;
  /** A PNG of the viewport, or of `area` of the document. The view may be hidden. */
  snapshot(area?: Rectangle): Promise<Uint8Array>;
  /**
   * A hidden page gets no animation frames and slow timers. One without focus gets no focus or blur events. Calls that
   * are made afterwards see the new state. It does not wait for the page, which may be blocked.
   */
  present(state: { isShown: boolean; isFocused: boolean }): Promise<void>;
  /** Does nothing if the dialog has closed. */
  answerDialog(id: string, accept: boolean, text?: string): Promise<void>;
  /**
   * Trusted input, with its default action. Editing keys are those of macOS, so Meta+A selects all. Each resolves once
   * the page has handled it, so not while a dialog that it opened is open.
   */
  key(input: KeyInput): Promise<void>;
  mouse(input: MouseInput): Promise<void>;
  insertText(text: string): Promise<void>;

  /** Unwatched, it refuses popups, cancels file choosers and sends no {@link WatchedEvent}. */
  watch(isWatched: boolean): Promise<void>;
  /** Parents come before their children. */
  frames(): Promise<FrameInfo[]>;
  /** With no paths it is cancelled. */
  answerFileChooser(id: string, paths: string[]): Promise<void>;
  /** Sizes are in inches. Absent if the engine cannot print. */
  pdf?(paper: Size & { landscape: boolean; printBackground: boolean }): Promise<Uint8Array>;
  /** With none, the engine's own. */
  setUserAgent(userAgent?: string): Promise<void>;
}

/** Cookies and storage that its views share with each other and with no other profile's. */
export interface Profile extends AsyncDisposable {
  /** The view starts on `about:blank`, for which no event is sent. */
  openView: OpenView;
  cookies(): Promise<EngineCookie[]>;
  /** A cookie that has expired removes the one that it replaces. */
  setCookie(cookie: EngineCookie): Promise<void>;
  deleteCookie(cookie: EngineCookie): Promise<void>;
}

export interface Engine extends AsyncDisposable {
  /** Resolves, with the cause, if the engine ends by itself. */
  readonly died: Promise<string>;
  createProfile(): Promise<Profile>;
}
