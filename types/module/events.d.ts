/** What happens to a page or a context, and the objects that tell of it. */
import type { ConsoleMessage, Dialog, Listening } from "../events.d.ts";
import type { Bytes } from "../values.d.ts";
import type { BrowserContext } from "./context.d.ts";
import type { ElementHandle } from "./elements.d.ts";
import type { Evaluating, JSHandle } from "./handles.d.ts";
import type { Frame, Page } from "./page.d.ts";
import type { Download, Request, Response } from "./traffic.d.ts";

export interface Emitting<Events> extends Listening<Events> {
  addListener: this["on"];
  prependListener: this["on"];
  removeAllListeners(event?: keyof Events): this;
  /** Says what becomes of the listeners that are still running. */
  removeAllListeners(
    event: keyof Events | undefined,
    options: { behavior?: "wait" | "ignoreErrors" | "default" },
  ): Promise<void>;
}

export interface PageMessage extends ConsoleMessage {
  args(): JSHandle[];
  /** Lines and columns count from 0. */
  location(): { url: string; line: number; column: number; lineNumber: number; columnNumber: number };
  timestamp(): number;
  page(): Page;
  worker(): Worker | null;
  toString(): string;
}

export interface PageDialog extends Dialog {
  page(): Page;
}

export interface FileChooser {
  element(): ElementHandle;
  isMultiple(): boolean;
  page(): Page;
  setFiles: ElementHandle["setInputFiles"];
}

export interface WebError {
  error(): Error;
  location(): { url: string; line: number; column: number };
  page(): Page;
}

export interface Worker extends Evaluating, Emitting<{ close: Worker; console: PageMessage }> {
  url(): string;
}

type SocketFrame = { payload: string | Bytes };

export interface WebSocket
  extends Emitting<{ framesent: SocketFrame; framereceived: SocketFrame; socketerror: string; close: WebSocket }> {
  url(): string;
  isClosed(): boolean;
}

/** Those that a context has for all its pages. */
interface SharedEvents {
  console: PageMessage;
  dialog: PageDialog;
  dialogclosed: PageDialog;
  download: Download;
  frameattached: Frame;
  framedetached: Frame;
  framenavigated: Frame;
  request: Request;
  requestfailed: Request;
  requestfinished: Request;
  response: Response;
}

/** What a listener or a wait gets for each event. */
export interface PageEvents extends SharedEvents {
  close: Page;
  crash: Page;
  domcontentloaded: Page;
  filechooser: FileChooser;
  load: Page;
  pageerror: Error;
  popup: Page;
  websocket: WebSocket;
  worker: Worker;
}

export interface ContextEvents extends SharedEvents {
  close: BrowserContext;
  page: Page;
  pageclose: Page;
  pageload: Page;
  serviceworker: Worker;
  weberror: WebError;
}

// Without this, a declaration file exports its private names too.
export {};
