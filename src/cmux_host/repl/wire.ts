/** What the host and a session's worker say to each other. */
import type { Exchange } from "../engine.ts";

export interface Line {
  level: string;
  text: string;
}

export interface Setup {
  cwd: string;
  /** The session's own temporary folder. */
  folder: string;
  isStrict: boolean;
  /** The source of the API, which runs beside the cells. */
  api: string;
}

/** Params and results travel as JSON text, as they do between the app and its JavaScript context. */
export type ToApi =
  | { type: "result"; id: number; json?: string }
  | { type: "failure"; id: number; code: string; name: string; message: string }
  | { type: "event"; name: string; json: string };

export type ToWorker =
  | ToApi
  | { type: "setup"; setup: Setup }
  | { type: "cell"; code: string; maxOutput: number }
  | { type: "cancel" };

export type NativeEvent =
  | { event: "tab.created"; openerTargetId: string }
  | { event: "tab.closed" | "tab.crashed" | "tab.replaced" }
  | { event: "tab.navigated"; frameId?: string; url: string }
  | { event: "tab.loadState"; state: string }
  | { event: "dialog.opened"; dialogId: string; type: string; message: string; defaultValue: string }
  | { event: "filechooser.opened"; chooserId: string; frameId?: string; element?: string; multiple: boolean }
  | { event: "download.started"; downloadId: string; url: string; suggestedFilename: string }
  | { event: "download.finished" }
  | { event: "console"; type: string; text: string }
  | { event: "pageerror"; message: string; stack: string }
  | { event: "request" | "response" | "requestfinished" | "requestfailed" } & Exchange;

export interface NativeRequest {
  type: "call";
  id: number;
  name: string;
  json: string;
}

export type FromWorker = NativeRequest | { type: "print"; line: Line } | { type: "done"; error?: string };

/** What the worker gives the API. */
export interface Bridge {
  send(request: NativeRequest): void;
  /** Calls `undo` if the running cell times out, in a release that cleans up after such a cell. */
  ifTimedOut(undo: () => void): void;
}

/** The key of page/agent_entry.ts in a frame's agent world. */
export const AGENT = `globalThis[Symbol.for("cmux.browserRepl.agent")]`;
