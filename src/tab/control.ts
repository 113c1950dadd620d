/** What only a driver with full control of its browser can do. Any other has no `control`, and lacks `fullControl`. */
import type { Emitter } from "../base/emitter.ts";
import type { Progress } from "../base/progress.ts";
import type { WorkerInfo } from "../protocol/objects.ts";
import type { Closure } from "../protocol/sockets.ts";
import { unsupported } from "./capabilities.ts";

export type Answerer = "route" | "replay" | "allowHosts";

/** A value in a page or a worker that the browser has told of. */
export interface PageValue {
  frameId: string;
  preview: string;
  isNode: boolean;
  /** Gives it to our program there, which then knows it by `key`. */
  hold(key: string): Promise<unknown>;
}

export interface Socket {
  url: string;
  /** The subprotocol, which may be empty. Absent until it is open. */
  protocol?: string;
  answeredBy?: Answerer;
  /** It has only waited for a development server to order a reload. */
  isIdle?: boolean;
  /** How it ended, where that is known. It may be set just after `close`. */
  closure?: Closure & { by: "page" | "server" };
  events: Emitter<{
    framesent: { payload: string | Uint8Array };
    framereceived: { payload: string | Uint8Array };
    socketerror: string;
    close: undefined;
  }>;
}

/** Filled in as the browser tells of it. Headers are as they travelled, with repeated values joined by line feeds. */
export interface ExchangeDetails {
  requestHeaders?: Record<string, string>;
  responseHeaders?: Record<string, string>;
  /** Those of a response that we fetched ourselves, in their order. */
  rawHeaders?: [name: string, value: string][];
  /** Resolves once those are final. */
  headersKnown: PromiseWithResolvers<void>;
  protocol?: string;
  serverAddr?: { ipAddress: string; port: number };
  securityDetails?: { protocol: string; subjectName: string; issuer: string; validFrom: number; validTo: number };
  /** `startTime` is since the epoch, and the others are from then, in milliseconds. */
  timing: Record<string, number>;
  headerBytes?: number;
  allBytes?: number;
  /** A service worker made it, and no page. */
  byServiceWorker?: boolean;
}

export interface PdfOptions {
  scale?: number;
  displayHeaderFooter?: boolean;
  headerTemplate?: string;
  footerTemplate?: string;
  printBackground?: boolean;
  landscape?: boolean;
  pageRanges?: string;
  preferCSSPageSize?: boolean;
  tagged?: boolean;
  outline?: boolean;
  /** In inches. */
  paper: { width: number; height: number };
  margin: Record<"top" | "right" | "bottom" | "left", number>;
}

export interface CoverageOptions {
  /** Forgets what earlier documents had. */
  resetOnNavigation: boolean;
  reportAnonymousScripts?: boolean;
}

/** Measures which parts of a page's scripts or style sheets are used. @returns What ends that, and gives the entries. */
export type CoverageMeter = Record<"JS" | "CSS", (options: CoverageOptions) => Promise<() => Promise<object[]>>>;

export interface ProtocolSession {
  send(method: string, params?: object): Promise<unknown>;
  onEvent(listener: (method: string, params: unknown) => void): void;
  detach(): Promise<void>;
}

export interface TabControl {
  /** Its dedicated workers and service workers. The id of each can stand for a frame's in `evaluate`. */
  workers(): WorkerInfo[];
  /** Resolves once the frame has committed. */
  navigateFrame(progress: Progress, frameId: string, url: URL, referer?: string): Promise<void>;
  /** From now on, the tab hears `browserLog`. */
  hearBrowserLog(): void;
  /** While on, a file chooser does not open, and the tab hears `fileChooser`. */
  holdFileChoosers(isOn: boolean): Promise<unknown>;
  /** @param expression Gives the file input, in our own world. */
  uploadFolder(progress: Progress, frameId: string, expression: string, path: string): Promise<unknown>;
  removeInitScript(source: string): Promise<unknown>;
  pdf(options: PdfOptions): Promise<Uint8Array>;
  collectGarbage(): Promise<unknown>;
  /** Until the result is disposed of, there is no white behind the page. */
  omitBackground(): Promise<AsyncDisposable>;
  readonly coverage: CoverageMeter;
  /** A line to the browser that nothing watches over. */
  openSession(): Promise<ProtocolSession>;
  /** Closes the tab as a user would, so that its page may object. */
  askToClose(): Promise<unknown>;
}

export interface ContextControl<Tab> {
  newTab(): Promise<Tab>;
  /** A tab that nobody records, in which every address has an empty page. It shows an origin's storage. */
  newEmptyTab(): Promise<Tab>;
  removeInitScript(source: string): Promise<unknown>;
  /** @param origin Without it, all. */
  grantPermissions(names: readonly string[], origin?: string): Promise<unknown>;
  clearPermissions(): Promise<unknown>;
  /** While on, no request is answered from the HTTP cache. */
  bypassCache(isOn: boolean): Promise<unknown>;
  /** The browser's own, whatever is emulated. */
  userAgent(): Promise<string>;
}

export function controlOf<Control>({ control }: { control?: Control }): Control {
  if (control) return control;
  throw unsupported("fullControl");
}
