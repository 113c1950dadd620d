/**
 * How the cmux driver hears from a page. cmux sends no events, so an init script (the hook) writes them to a log in
 * the page's world, and a small program in our world (the courier) carries that log out with every reply.
 */
import type { Dialog, DialogAnswer } from "../dialog_policy.ts";

export const HOOK_GLOBAL = "__tabspecHook";
export const COURIER_GLOBAL = "__tabspecCourier";
export const TOOLS_GLOBAL = "__tabspecTools";
export const MAIN_FRAME = "main";
/** Begins the default text of a prompt that carries a dialog to the driver. */
export const DIALOG_MARK = "tabspec:dialog";

/** The two worlds share only the DOM, so they talk by events on the top window. */
export const EVENTS = {
  ask: "tabspec:ask",
  answer: "tabspec:answer",
  wake: "tabspec:wake",
  job: "tabspec:job",
} as const;

/** Newer cmux refuses a result of over a million characters, and JSON inside JSON grows. */
export const MAIL_CHARS = 350_000;
export const INLINE_RESULT_CHARS = 100_000;

export type Headers = Record<string, string>;
export type RedirectMode = "follow" | "manual" | "error";
export type JobResult = { value: string } | { error: string };
export type Arrived = { bytes: Uint8Array } | {
  missing: "incomplete" | "lost" | "tooLarge" | "failed";
  reason: string;
  partial?: Uint8Array;
};

/** One line of the log. */
export type Line =
  /** With `mayBeNewView`, no page led here and the history is as short as a new web view's. */
  | {
    type: "commit";
    frame: string;
    url: string;
    at: number;
    status: number;
    isFetched: boolean;
    mayBeNewView: boolean;
  }
  /** The top document is not rendered. */
  | { type: "hidden" }
  /** The top document's last line, which a crash leaves out. */
  | { type: "left" }
  /** The page was left although its `beforeunload` dialog was dismissed. */
  | { type: "unstopped" }
  | { type: "moved"; frame: string; url: string }
  | { type: "state"; frame: string; state: "domcontentloaded" | "load" }
  /** Unless `isSure`, the page has only done what usually leads away. */
  | { type: "leaving"; frame: string; url: string; isSure: boolean }
  | {
    type: "request";
    id: string;
    frame: string;
    method: string;
    url: string;
    kind: string;
    headers: Headers;
    body?: "follows";
    /** The calls that made it. */
    stack?: string;
  }
  /** A blocking request could not wait, and has failed. */
  | { type: "held"; id: string; isBlocking: boolean; redirect: RedirectMode }
  | { type: "requestBody" | "body"; id: string; body: Arrived }
  | { type: "response"; id: string; url: string; status: number; statusText: string; headers: Headers }
  | { type: "resource"; url: string; kind: string; status: number; at: number }
  | { type: "console"; level: string; text: string }
  | { type: "error"; message: string; stack: string }
  | { type: "dialog"; dialog: Dialog; answer: DialogAnswer }
  | { type: "popup" | "connection"; url: string }
  | { type: "download"; id: string; url: string; attribute: string; disposition: string; mediaType: string }
  | { type: "chooser"; frame: string; input: number; isMultiple: boolean }
  | { type: "started"; ticket: string }
  | { type: "result"; ticket: string; result: JobResult };

export type Commit = Extract<Line, { type: "commit" }>;

/** What becomes of a request that the page has held. */
export type Release =
  | { kind: "abort" }
  /** A redirect that the page asked not to follow. */
  | { kind: "opaque" }
  | {
    kind: "continue";
    isRedirected?: boolean;
    changes?: { url?: string; method?: string; headers?: Headers; body?: Uint8Array<ArrayBuffer> };
  }
  | {
    kind: "fulfill";
    url: string;
    isRedirected: boolean;
    status: number;
    statusText: string;
    headers: Headers;
    body: Uint8Array<ArrayBuffer>;
  };

/** A part of one document's log. It is ASCII, so it may be cut anywhere. */
export interface Stream {
  doc: string;
  start: number;
  text: string;
}

/** How much of each document's log the driver has. */
export type Cursors = Record<string, number>;

export interface Mail {
  doc: string;
  /** Counts up within a document, since replies on different connections may overtake each other. */
  sequence: number;
  /** `index` is the place among its parent's frames. The hook cannot see into one that `isForeign`. */
  frames: { id: string; parentId?: string; name: string; url: string; index?: number; isForeign?: true }[];
  /** What earlier documents could not hand over comes first. */
  streams: Stream[];
}

export type Question =
  | { ask: "mail"; cursors: Cursors; holder?: string }
  | { ask: "post"; line: Line }
  | { ask: "run"; ticket: string; source: string; frame: string }
  /** Answered with the window as the event's `relatedTarget`. */
  | { ask: "window"; frame: string }
  /** About the window that was the `relatedTarget` of the event before. */
  | { ask: "frame" };

export interface Visit {
  cursors: Cursors;
  /** On a surface of the user's, who is asking. */
  holder?: string;
  /** How long to wait for the job or, without one, for mail. */
  waitMs: number;
  /** Without a job, waits for the page to begin leaving rather than for mail. */
  isStandby?: true;
  /** Under which a late or large result is posted. */
  ticket: string;
  /** Do not start the job in any document but this. */
  onlyIn?: string;
}

/** Without mail, the document has no hook. Without a result, that will be posted. */
export interface Reply {
  mail: Mail | null;
  result?: JobResult;
  wasSkipped?: true;
}
