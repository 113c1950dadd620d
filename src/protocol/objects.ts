/** How the two processes name the host's objects to each other. */

/** A set of calls. Whatever is reached through an object has that object's dialect. */
export const DIALECT_NAMES = ["script", "playwright"] as const;
export type DialectName = typeof DIALECT_NAMES[number];

export interface Viewport {
  width: number;
  height: number;
  deviceScaleFactor: number;
}

export interface FrameInfo {
  id: string;
  /** Absent for the main frame. */
  parentId?: string;
  name: string;
  url: string;
}

export interface WorkerInfo {
  id: string;
  url: string;
  isService: boolean;
}

/** What a script can ask of a tab without waiting. */
export interface TabState {
  tab: number;
  context: number;
  opener?: number;
  frames: readonly FrameInfo[];
  workers?: WorkerInfo[];
  viewport: Viewport;
  isClosed: boolean;
  baseUrl?: string;
}

/** What a call is made on. */
export type Receiver =
  & { dialect: DialectName }
  & (
    | { kind: "global" | "browser" }
    | { kind: "context"; context: number }
    /** Without a jar, it has the context's cookies. */
    | { kind: "request"; context: number; jar?: number }
    | { kind: "tab" | "page"; tab: number }
    | { kind: "frame" | "worker"; tab: number; frameId: string }
    /** A handle is for an element, and a value for anything else that stays in its page. */
    | { kind: "handle" | "value"; tab: number; id: number }
    | { kind: "response" | "download" | "route"; id: number }
    | { kind: "locator"; base: Receiver; chain: { member: string; args: unknown[] }[]; timeout?: number }
  );

export type Kind = Receiver["kind"];
export type ReceiverOf<Wanted extends Kind> = Receiver & { kind: Wanted };

/** What `read`, `wait` and their kind are called on, in every form of spec. */
export const GLOBAL: Receiver = { kind: "global", dialect: "script" };

/** What a locator was made from. Anything else is its own root. */
export function rootOf(receiver: Receiver): Receiver {
  return receiver.kind === "locator" ? rootOf(receiver.base) : receiver;
}

export interface ResponseFacts {
  url: string;
  status: number;
  statusText: string;
  headers: Record<string, string>;
  fromServiceWorker: boolean;
  /** With their own case and order, where those are known. */
  rawHeaders?: [name: string, value: string][];
  /** Why the status and headers are not known, if they are not. */
  unseen?: string;
  request: RequestFacts;
}

export interface RequestFacts {
  url: string;
  method: string;
  headers: Record<string, string>;
  resourceType: string;
  body?: Uint8Array;
  /** Its exchange, unless it is still held by a route. */
  id?: number;
  failure?: string;
  tab?: number;
  frameId?: string;
  redirectedFrom?: RequestFacts;
  timing?: Record<string, number>;
  /** It is as a route sees it, with what earlier routes have changed. */
  isHeld?: true;
}

/** Whose events a listener is for. An object is one that the host has handed out, such as a socket. */
export interface Owner {
  kind: "tab" | "context" | "object";
  id: number | string;
}

/** An object of the host's, as it is handed to a script. */
export type Remote =
  | { kind: "tab" | "page"; tab: number }
  | { kind: "frame"; tab: number; frameId: string }
  | { kind: "handle"; tab: number; id: number }
  | { kind: "response"; id: number; facts: ResponseFacts }
  | { kind: "download"; id: number; url: string; filename: string; tab?: number }
  | { kind: "route"; id: number; request: RequestFacts }
  | { kind: "request"; request: RequestFacts }
  | { kind: "url"; href: string }
  | { kind: "console"; level: string; text: string }
  | { kind: "boxed"; value: unknown }
  /** One that its dialect builds from `facts`. */
  | { kind: "own"; sort: string; facts: Record<string, unknown> };

export type SpokenRemote = Remote & { dialect: DialectName };
