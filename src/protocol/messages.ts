/** What the host and a script's process say to each other, one JSON line each. */
import * as z from "zod";
import { LIMITS } from "../base/limits.ts";
import type { Json } from "../base/value_codec.ts";
import { DIALECT_NAMES, type DialectName, type Owner, type TabState } from "./objects.ts";
import type { SuiteTurn } from "./suite_turn.ts";
import type { Vocabulary } from "./vocabulary.ts";

const id = z.number().int();
/** Lines and columns, innermost first. They are in the bundle, or for a team's suite in the file that follows them. */
const stack = z.array(z.tuple([z.number(), z.number(), z.string().optional()]));
const failure = z.object({ name: z.string(), message: z.string(), at: stack });
/** In the stored form of the value codec. */
const stored = z.custom<Json>((value) => value !== undefined);

const title = z.string().max(2000).transform((text) => text.toWellFormed());
const annotation = z.object({ type: title, description: z.string().optional() });
const declaredTest = z.object({
  titles: z.array(title),
  tags: z.array(title),
  annotations: z.array(annotation),
  at: stack,
  isOnly: z.boolean(),
  /** No two tests with one of these run at a time. */
  locks: z.array(title),
  retries: id.nullable(),
  /** Tests with one number run in order, in one process. */
  chain: id,
  /** Tests with one number are retried together. */
  unit: id,
});

/** What the code of a team's suite has read in its process so far. Paths are absolute. */
const codeEvidence = z.object({
  files: z.array(z.object({
    path: z.string(),
    ...{ digest: z.string().optional(), size: id.optional() },
    ...{ missing: z.literal(true).optional(), folder: z.literal(true).optional() },
  })),
  variables: z.array(z.string()),
  unrepeatable: z.string().optional(),
});

export type CodeEvidence = z.infer<typeof codeEvidence>;
export type Annotation = z.infer<typeof annotation>;
export type DeclaredTest = z.infer<typeof declaredTest>;

/** A script is not trusted, so all that it sends is checked. */
export const scriptMessageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("call"), id, on: stored, member: z.string(), args: stored, at: stack }),
  z.object({ type: z.literal("awaited"), id }),
  z.object({ type: z.literal("abort"), id, reason: z.string() }),
  z.object({ type: z.literal("return"), id, value: stored.optional(), error: z.string().optional() }),
  z.object({
    type: z.literal("listen"),
    owner: z.object({ kind: z.enum(["tab", "context"]), id }),
    event: z.string(),
    isOn: z.boolean(),
    at: stack,
    dialect: z.enum(DIALECT_NAMES),
    /** Of all the dialog listeners that there now are. */
    sources: z.array(z.string()).optional(),
  }),
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("lastTexts"), texts: z.array(z.string()).max(LIMITS.lastOutputChars) }),
  z.object({ type: z.literal("image"), data: z.string(), mimeType: z.string() }),
  z.object({ type: z.literal("passed"), value: stored }),
  z.object({ type: z.literal("failed"), error: failure }),
  /** It has failed, and goes on for now. */
  z.object({ type: z.literal("failing") }),
  z.object({ type: z.literal("stopped") }),
  // The rest are a module's.
  z.object({ type: z.literal("loaded"), tests: z.array(declaredTest), usesTest: z.boolean() }),
  z.object({ type: z.literal("isScript") }),
  z.object({ type: z.literal("skipped") }),
  z.object({ type: z.literal("deadline"), limitMs: z.number(), leftMs: z.number().nullable() }),
  z.object({ type: z.literal("within"), titles: z.array(title) }),
  z.object({ type: z.literal("annotations"), annotations: z.array(annotation) }),
  z.object({ type: z.literal("cannotRetry") }),
  z.object({ type: z.literal("keepsOpen") }),
  z.object({ type: z.literal("evidence"), evidence: codeEvidence }),
  z.object({ type: z.literal("cannotRun"), tests: z.array(z.array(title)) }),
]);

export type ScriptMessage = z.infer<typeof scriptMessageSchema>;
export type ScriptFailure = z.infer<typeof failure>;
export type Stack = z.infer<typeof stack>;

export type Listen = Extract<ScriptMessage, { type: "listen" }>;

/** A spec file, and what it sees before it has a tab. */
export interface Source {
  code: string;
  params: Record<string, unknown>;
  secrets: [name: string, value: string][];
  vocabulary: Vocabulary;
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
  /** As `browser.version()` gives it, where that must answer at once. */
  browserVersion?: string;
  suite?: SuiteTurn;
}

export interface GivenTab {
  /** Of every tab that there is. The first is the spec's own. */
  states: TabState[];
  endpoint: string;
}

export type HostMessage =
  | (ScriptOrder & GivenTab)
  | ({ type: "load"; fullyParallel: boolean; devices?: Record<string, object> } & Source)
  | (TestOrder & GivenTab)
  | { type: "timedOut" }
  /** Abandons whatever the script still waits for. The answer is `stopped`. */
  | { type: "stop" }
  | { type: "state"; state: TabState }
  | { type: "result"; id: number; value?: Json; error?: { name: string; message: string; matcherResult?: Json } }
  /** The answer is whether it gave something truthy, or with `forValue` what it gave or threw. */
  | { type: "invoke"; id: number; fn: number; args: Json; forValue?: true }
  /** With an id, the host waits for the listeners. */
  | { type: "event"; id?: number; owner: Owner; event: string; value: Json; dialect: DialectName };
