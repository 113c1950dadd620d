/**
 * How the cmux driver talks to its program in a session of cmux's REPL (the resident). A session runs one cell at a
 * time and pushes nothing. So work goes on between cells, and each cell (a turn) brings orders in and takes news out.
 */
import type { Dialog, DialogAnswer } from "../dialog_policy.ts";

/** A call of the layer beneath the REPL's page API, without its tab. */
export type NativeCall = [name: string, params: Record<string, unknown>];

export type Task =
  | { do: "attach" }
  /** Unless it is standing, it waits for the input that was ordered before it. */
  | { do: "call"; call: NativeCall }
  | { do: "input"; calls: NativeCall[] }
  | { do: "screenshot" }
  | { do: "resize"; width: number; height: number }
  | { do: "listCookies" }
  | { do: "addCookies"; cookies: unknown[] }
  | { do: "answerDialog"; dialog: number; answer: DialogAnswer };

export interface Order {
  id: number;
  tab: string;
  task: Task;
  /** It only waits for the page's events, so no turn waits for it. */
  isStanding: boolean;
}

export interface Turn {
  /** A turn that comes twice is answered twice and done once. */
  number: number;
  orders: Order[];
  /** Orders whose input is to stop. */
  withdrawn: number[];
}

export type TabEvent =
  | { type: "dialog"; id: number; dialog: Dialog }
  | { type: "popup"; popup: string; url: string }
  | { type: "download"; id: number; url: string; filename: string }
  | { type: "downloaded"; id: number; path?: string; error?: string }
  | { type: "response"; url: string; status: number }
  | { type: "documentFailed"; url: string }
  | { type: "crash" | "close" | "chooserDismissed" };

export type News =
  | { tab: string; event: TabEvent }
  | { order: number; error: { code: string; message: string } }
  | { order: number; value?: unknown };

/** A turn prints one line: a piece of the news as ASCII JSON, between the first of these and one of the others. */
export const MARKS = { start: "tabspec<", more: ">more", end: ">end" } as const;

/** What a frame says of itself. */
export interface FrameReport {
  /** Its place among its parent's frames, and that of each ancestor, from the top down. */
  path: number[];
  doc: string;
  url: string;
  name: string;
  state: DocumentReadyState;
  /** How often its document has been about to unload. */
  leavings: number;
}
