/** What the host and a script's process say to each other, one JSON line each. */
import * as z from "zod";
import { LIMITS } from "../base/limits.ts";
import type { Json } from "../base/value_codec.ts";
import type { FrameInfo, Viewport } from "../tab/driver.ts";

const id = z.number().int();
/** Lines and columns in the bundle, innermost first. */
const stack = z.array(z.tuple([z.number(), z.number()]));
const failure = z.object({ name: z.string(), message: z.string(), at: stack });
/** In the stored form of the value codec. */
const stored = z.custom<Json>((value) => value !== undefined);

export const EVENT_NAMES = ["dialog", "popup", "download", "response", "console", "pageerror"] as const;
export type EventName = typeof EVENT_NAMES[number];
export const PAGE_EVENT_NAMES = [
  ...EVENT_NAMES,
  "request",
  "requestfinished",
  "requestfailed",
  "domcontentloaded",
  "load",
  "framenavigated",
  "close",
] as const;
export type PageEventName = typeof PAGE_EVENT_NAMES[number];

/** Marks a module's `page`, and all that is reached through it. */
export interface Dialect {
  playwright?: true;
}

const title = z.string().max(2000).transform((text) => text.toWellFormed());
const annotation = z.object({ type: title, description: z.string().optional() });
const declaredTest = z.object({
  titles: z.array(title),
  tags: z.array(title),
  annotations: z.array(annotation),
  at: stack,
  isOnly: z.boolean(),
  retries: id.nullable(),
  /** Tests with one number run in order, in one process. */
  chain: id,
  /** Tests with one number are retried together. */
  unit: id,
});

export type Annotation = z.infer<typeof annotation>;
export type DeclaredTest = z.infer<typeof declaredTest>;

/** A script is not trusted, so all that it sends is checked. */
export const scriptMessageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("call"), id, on: stored, member: z.string(), args: stored, at: stack }),
  z.object({ type: z.literal("awaited"), id }),
  z.object({ type: z.literal("return"), id, value: stored.optional(), error: z.string().optional() }),
  z.object({
    type: z.literal("listen"),
    tab: id,
    event: z.enum(PAGE_EVENT_NAMES),
    isOn: z.boolean(),
    at: stack,
    playwright: z.literal(true).optional(),
    /** Of all the dialog listeners that there now are. */
    sources: z.array(z.string()).optional(),
  }),
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("lastTexts"), texts: z.array(z.string()).max(LIMITS.lastOutputChars) }),
  z.object({ type: z.literal("image"), data: z.string(), mimeType: z.string() }),
  z.object({ type: z.literal("passed"), value: stored }),
  z.object({ type: z.literal("failed"), error: failure }),
  z.object({ type: z.literal("stopped") }),
  // The rest are a module's.
  z.object({ type: z.literal("loaded"), tests: z.array(declaredTest), usesTest: z.boolean() }),
  z.object({ type: z.literal("isScript") }),
  z.object({ type: z.literal("skipped") }),
  z.object({ type: z.literal("deadline"), limitMs: z.number(), leftMs: z.number().nullable() }),
  z.object({ type: z.literal("within"), titles: z.array(title) }),
  z.object({ type: z.literal("annotations"), annotations: z.array(annotation) }),
  z.object({ type: z.literal("cannotRetry") }),
  z.object({ type: z.literal("cannotRun"), tests: z.array(z.array(title)) }),
]);

export type ScriptMessage = z.infer<typeof scriptMessageSchema>;
export type ScriptFailure = z.infer<typeof failure>;
export type Stack = z.infer<typeof stack>;

/** What a script can ask of a tab without waiting. */
export interface TabState {
  tab: number;
  frames: readonly FrameInfo[];
  viewport: Viewport;
  isClosed: boolean;
  baseUrl?: string;
}

export type ObjectKind = "tab" | "frame" | "handle" | "locator" | "response" | "download" | "route" | "browser";

/** The calls that the host answers, from which the script's objects are built. */
export interface Vocabulary {
  members: Record<ObjectKind, string[]>;
  /** Members that make a locator from what they are called on. */
  refiners: Record<"any" | "locator", string[]>;
  events: readonly string[];
  /** The members that change something. */
  actions: string[];
  /** Only for a module. */
  playwright?: { members: Record<ObjectKind | "context" | "request", string[]>; events: readonly string[] };
}

/** A spec file, and what it sees before it has a tab. */
export interface Source {
  code: string;
  params: Record<string, unknown>;
  secrets: [name: string, value: string][];
}

export interface ScriptOrder extends Source {
  type: "run";
  /** More scripts will follow in this process, and see its variables. */
  isOneOfMany?: boolean;
}

export interface TestOrder {
  type: "test";
  id: string;
  /** Its titles, joined as in its id. */
  title: string;
  /** Of the test that this process runs next. The hooks of any suite that it is not in run now. */
  nextTitle: string | undefined;
  file: string;
  line: number | undefined;
  timeoutMs: number;
  retry: number;
  repeatEachIndex: number;
  workerIndex: number;
  parallelIndex: number;
  outputDir: string;
}

export interface GivenTab {
  state: TabState;
  endpoint: string;
  vocabulary: Vocabulary;
}

export type HostMessage =
  | (ScriptOrder & GivenTab)
  | ({ type: "load"; fullyParallel: boolean } & Source)
  | (TestOrder & GivenTab)
  | { type: "timedOut" }
  /** Abandons whatever the script still waits for. The answer is `stopped`. */
  | { type: "stop" }
  | { type: "state"; state: TabState }
  | { type: "result"; id: number; value?: Json; error?: { name: string; message: string } }
  | { type: "invoke"; id: number; fn: number; args: Json }
  /** With an id, the host waits for the listeners. */
  | ({ type: "event"; id?: number; tab: number; event: PageEventName; value: Json } & Dialect);

/** What a call is made on. */
export type Receiver =
  & Dialect
  & (
    | { kind: "global" | "browser" | "context" }
    /** Jar 0 is the browser's own. */
    | { kind: "request"; jar: number }
    | { kind: "tab" | "page"; tab: number }
    | { kind: "frame"; tab: number; frameId: string }
    | { kind: "handle" | "response" | "download" | "route"; id: number }
    | { kind: "locator"; base: Receiver; chain: { member: string; args: unknown[] }[]; timeout?: number }
  );

export interface ResponseFacts {
  url: string;
  status: number;
  statusText: string;
  headers: Record<string, string>;
  fromServiceWorker: boolean;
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
}

/** An object of the host's, as it is handed to a script. */
export type Remote =
  & Dialect
  & (
    | { kind: "tab" | "page"; tab: number }
    | { kind: "frame"; tab: number; frameId: string }
    | { kind: "handle"; id: number }
    | { kind: "response"; id: number; facts: ResponseFacts }
    | { kind: "download"; id: number; url: string; filename: string }
    | { kind: "route"; id: number; request: RequestFacts }
    | { kind: "request"; request: RequestFacts }
    | { kind: "url"; href: string }
    | { kind: "console"; level: string; text: string }
    | { kind: "boxed"; value: unknown }
  );
