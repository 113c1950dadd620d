/** What the host needs of a browser engine: about what cmux gets from WKWebView, and no more. */

export interface EngineCookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  secure: boolean;
  /** Seconds since the epoch, or null for a session cookie. */
  expires: number | null;
}

export type ViewEvent =
  /** The top frame has a new document. */
  | { type: "committed"; url: string }
  /** A navigation of the top frame ended without one. The old document is still there, or an engine's own error page. */
  | { type: "failed"; url: string; message: string; cancelled: boolean }
  | { type: "urlChanged"; url: string }
  | { type: "titleChanged"; title: string }
  /** A navigation or a link turned into a download, and that has ended. */
  | { type: "download"; url: string; filename: string; path?: string; outcome: "saved" | "cancelled" | "failed" }
  | { type: "crashed" };

export type ScriptResult =
  /** The JSON text of the value, with non-finite numbers as null. Absent for undefined. */
  | { ok: true; json?: string }
  /** `gone`: the document went away while the promise was pending. */
  | { ok: false; message: string; gone?: boolean };

/** One web view. Dialogs that a page opens stay unanswered, and windows that it opens are refused. */
export interface View extends AsyncDisposable {
  /** Chromium, unlike WebKit, runs no `call` from the start of a navigation to its end. That is not a hang. */
  readonly isHoldingCalls?: boolean;
  /** These four resolve once the load has been started. */
  load(url: string): Promise<void>;
  /** Shows `html` as the document of `baseUrl`, without a request. */
  loadHtml(html: string, baseUrl: string): Promise<void>;
  traverse(direction: "back" | "forward"): Promise<void>;
  reload(): Promise<void>;
  /**
   * Runs `body` as an async function in the top frame. The page's CSP does not stop that, but in the page world it does
   * stop an `eval` inside. The isolated world keeps its globals for as long as the document lives, reaches the same
   * world of same-origin frames, and may always use `eval`. There is no time limit here.
   */
  call(body: string, world: "page" | "isolated"): Promise<ScriptResult>;
  /** Runs in the page world at the start of every later document, in every frame. */
  addStartScript(source: string): Promise<void>;
  /** Resolves once the page has that size. */
  resize(width: number, height: number): Promise<void>;
  /** A PNG of the viewport. */
  snapshot(): Promise<Uint8Array>;
}

/** Cookies and storage that its views share with each other and with no other profile's. */
export interface Profile extends AsyncDisposable {
  /** The view starts on `about:blank`, for which no event is sent. */
  openView(size: { width: number; height: number }, onEvent: (event: ViewEvent) => void): Promise<View>;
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
